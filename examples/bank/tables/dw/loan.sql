-- Loans and mortgages.
CREATE SET TABLE bank_dw.loan ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      loan_id INTEGER NOT NULL,
      account_id BIGINT NOT NULL,
      principal DECIMAL(15,2) NOT NULL CHECK ( principal > 0 ),
      annual_rate DECIMAL(7,4) NOT NULL,
      term_months SMALLINT NOT NULL,
      drawn_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL)
UNIQUE PRIMARY INDEX ( loan_id );
