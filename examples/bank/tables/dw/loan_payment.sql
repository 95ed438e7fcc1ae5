-- The repayment schedule, and what was paid.
CREATE SET TABLE bank_dw.loan_payment ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      loan_id INTEGER NOT NULL,
      due_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL,
      due_amt DECIMAL(13,2) NOT NULL,
      paid_dt DATE FORMAT 'YYYY-MM-DD',
      paid_amt DECIMAL(13,2) COMPRESS)
UNIQUE PRIMARY INDEX ( loan_id ,due_dt )
PARTITION BY RANGE_N(due_dt BETWEEN DATE '2015-01-01' AND DATE '2035-12-31' EACH INTERVAL '1' MONTH ,
 NO RANGE);
