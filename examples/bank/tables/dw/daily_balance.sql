-- End-of-day balances.
CREATE MULTISET TABLE bank_dw.daily_balance ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      account_id BIGINT NOT NULL,
      balance_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL,
      closing_bal DECIMAL(15,2) NOT NULL COMPRESS 0.00,
      accrued_int DECIMAL(13,4) COMPRESS)
PRIMARY INDEX ( account_id ,balance_dt )
PARTITION BY RANGE_N(balance_dt BETWEEN DATE '2015-01-01' AND DATE '2035-12-31' EACH INTERVAL '1' MONTH ,
 NO RANGE);
