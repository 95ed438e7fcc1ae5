-- Old postings, kept for the regulator and seldom read.
CREATE MULTISET TABLE bank_dw.txn_archive ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      txn_id BIGINT NOT NULL,
      account_id BIGINT NOT NULL,
      txn_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL,
      amount DECIMAL(15,2) NOT NULL)
PRIMARY INDEX ( account_id )
PARTITION BY RANGE_N(txn_dt BETWEEN DATE '2005-01-01' AND DATE '2035-12-31' EACH INTERVAL '1' YEAR );
