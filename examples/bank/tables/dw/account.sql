-- Accounts of every product. Status: A active, D dormant, C closed.
CREATE SET TABLE bank_dw.account ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      account_id BIGINT NOT NULL,
      iban VARCHAR(34) CHARACTER SET LATIN CASESPECIFIC NOT NULL,
      customer_id INTEGER NOT NULL,
      product_id INTEGER NOT NULL,
      branch_id INTEGER NOT NULL,
      currency_cd CHAR(3) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL,
      status_cd CHAR(1) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL COMPRESS ('A','C','D'),
      opened_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL,
      closed_dt DATE FORMAT 'YYYY-MM-DD' COMPRESS,
      FOREIGN KEY ( customer_id ) REFERENCES WITH NO CHECK OPTION bank_dw.customer ( customer_id ))
UNIQUE PRIMARY INDEX ( account_id )
UNIQUE INDEX ( iban );

COLLECT STATISTICS COLUMN (account_id), COLUMN (customer_id) ON bank_dw.account;
