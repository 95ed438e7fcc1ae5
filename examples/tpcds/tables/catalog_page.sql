CREATE MULTISET TABLE tpcds.catalog_page, NO FALLBACK
(
    cp_catalog_page_sk     INTEGER NOT NULL,
    cp_catalog_page_id     CHAR(16) CASESPECIFIC,
    cp_start_date_sk       INTEGER,
    cp_end_date_sk         INTEGER,
    cp_department          VARCHAR(50) CASESPECIFIC,
    cp_catalog_number      INTEGER,
    cp_catalog_page_number INTEGER,
    cp_description         VARCHAR(100) CASESPECIFIC,
    cp_type                VARCHAR(100) CASESPECIFIC
)
UNIQUE PRIMARY INDEX (cp_catalog_page_sk);
