CREATE MULTISET TABLE tpcds.warehouse, NO FALLBACK
(
    w_warehouse_sk    INTEGER NOT NULL,
    w_warehouse_id    CHAR(16) CASESPECIFIC,
    w_warehouse_name  VARCHAR(20) CASESPECIFIC,
    w_warehouse_sq_ft INTEGER,
    w_street_number   CHAR(10) CASESPECIFIC,
    w_street_name     VARCHAR(60) CASESPECIFIC,
    w_street_type     CHAR(15) CASESPECIFIC,
    w_suite_number    CHAR(10) CASESPECIFIC,
    w_city            VARCHAR(60) CASESPECIFIC,
    w_county          VARCHAR(30) CASESPECIFIC,
    w_state           CHAR(2) CASESPECIFIC,
    w_zip             CHAR(10) CASESPECIFIC,
    w_country         VARCHAR(20) CASESPECIFIC,
    w_gmt_offset      DECIMAL(5,2)
)
UNIQUE PRIMARY INDEX (w_warehouse_sk);
