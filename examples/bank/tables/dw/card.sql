-- Debit and credit cards.
CREATE SET TABLE bank_dw.card ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      card_id BIGINT NOT NULL,
      account_id BIGINT NOT NULL,
      masked_pan CHAR(16) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL,
      expiry_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL,
      credit_limit DECIMAL(11,2) COMPRESS 0.00)
UNIQUE PRIMARY INDEX ( card_id );
