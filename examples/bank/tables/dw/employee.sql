-- Branch staff.
CREATE SET TABLE bank_dw.employee ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      employee_id INTEGER NOT NULL,
      manager_id INTEGER,
      branch_id INTEGER NOT NULL,
      job_title VARCHAR(40) CHARACTER SET LATIN NOT CASESPECIFIC,
      hired_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL)
UNIQUE PRIMARY INDEX ( employee_id );
