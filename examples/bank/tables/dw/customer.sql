-- One row for each customer, as of today.
CREATE SET TABLE bank_dw.customer ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      customer_id INTEGER NOT NULL,
      full_nm VARCHAR(120) CHARACTER SET UNICODE NOT CASESPECIFIC NOT NULL TITLE 'Customer name',
      birth_dt DATE FORMAT 'YYYY-MM-DD',
      segment_cd CHAR(3) CHARACTER SET LATIN NOT CASESPECIFIC COMPRESS ('PRV','RET','SME'),
      country_cd CHAR(2) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL,
      email VARCHAR(120) CHARACTER SET LATIN NOT CASESPECIFIC,
      joined_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL)
UNIQUE PRIMARY INDEX ( customer_id );

COMMENT ON TABLE bank_dw.customer IS 'Current customers; customer_history has earlier versions';
