-- Products on sale, and withdrawn ones that still have accounts.
CREATE SET TABLE bank_ref.product ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      product_id INTEGER NOT NULL,
      product_nm VARCHAR(60) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL,
      product_line CHAR(4) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL COMPRESS ('CARD','CURR','LOAN','SAVE'),
      base_rate DECIMAL(7,4) COMPRESS 0.0000)
UNIQUE PRIMARY INDEX ( product_id );
