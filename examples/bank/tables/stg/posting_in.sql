-- Tonight's postings.
CREATE MULTISET TABLE bank_stg.posting_in ,NO FALLBACK
     (
      txn_id BIGINT NOT NULL,
      account_id BIGINT NOT NULL,
      txn_dt DATE FORMAT 'YYYY-MM-DD' NOT NULL,
      txn_type_cd CHAR(4) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL,
      amount DECIMAL(15,2) NOT NULL,
      narrative VARCHAR(140) CHARACTER SET UNICODE NOT CASESPECIFIC)
PRIMARY INDEX ( txn_id );
