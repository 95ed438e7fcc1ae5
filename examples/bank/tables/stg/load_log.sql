-- What each run of the nightly load did.
CREATE MULTISET TABLE bank_stg.load_log ,NO FALLBACK
     (
      run_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL,
      outcome VARCHAR(20) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL)
PRIMARY INDEX ( run_dt );
