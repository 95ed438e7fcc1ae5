-- Closing exchange rates.
CREATE SET TABLE bank_ref.fx_rate ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      currency_cd CHAR(3) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL,
      rate_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL,
      rate_to_eur DECIMAL(12,6) NOT NULL)
UNIQUE PRIMARY INDEX ( currency_cd ,rate_dt );
