-- Card authorisations. Cash withdrawals have no merchant.
CREATE MULTISET TABLE bank_dw.card_auth ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      auth_id BIGINT NOT NULL,
      card_id BIGINT NOT NULL,
      merchant_id INTEGER,
      auth_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL,
      auth_ts TIMESTAMP(0) NOT NULL,
      amount DECIMAL(11,2) NOT NULL,
      response_cd CHAR(2) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL COMPRESS ('00','05','51'))
PRIMARY INDEX ( merchant_id )
PARTITION BY RANGE_N(auth_dt BETWEEN DATE '2015-01-01' AND DATE '2035-12-31' EACH INTERVAL '1' MONTH ,
 NO RANGE);
