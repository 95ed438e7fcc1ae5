-- Postings by branch and month.
CREATE SET TABLE bank_mart.branch_month ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      branch_id INTEGER NOT NULL,
      month_start DATE FORMAT 'YYYY-MM-DD' NOT NULL,
      txn_cnt INTEGER NOT NULL,
      net_amt DECIMAL(18,2) NOT NULL)
UNIQUE PRIMARY INDEX ( branch_id ,month_start );
