CREATE MULTISET TABLE tpcds.reason, NO FALLBACK
(
    r_reason_sk   INTEGER NOT NULL,
    r_reason_id   CHAR(16) CASESPECIFIC,
    r_reason_desc CHAR(100) CASESPECIFIC
)
UNIQUE PRIMARY INDEX (r_reason_sk);
