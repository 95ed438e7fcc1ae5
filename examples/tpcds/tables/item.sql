CREATE MULTISET TABLE tpcds.item, NO FALLBACK
(
    i_item_sk        INTEGER NOT NULL,
    i_item_id        CHAR(16) CASESPECIFIC,
    i_rec_start_date DATE FORMAT 'YYYY-MM-DD',
    i_rec_end_date   DATE FORMAT 'YYYY-MM-DD',
    i_item_desc      VARCHAR(200) CASESPECIFIC,
    i_current_price  DECIMAL(7,2),
    i_wholesale_cost DECIMAL(7,2),
    i_brand_id       INTEGER,
    i_brand          CHAR(50) CASESPECIFIC,
    i_class_id       INTEGER,
    i_class          CHAR(50) CASESPECIFIC,
    i_category_id    INTEGER,
    i_category       CHAR(50) CASESPECIFIC,
    i_manufact_id    INTEGER,
    i_manufact       CHAR(50) CASESPECIFIC,
    i_size           CHAR(20) CASESPECIFIC,
    i_formulation    CHAR(20) CASESPECIFIC,
    i_color          CHAR(20) CASESPECIFIC,
    i_units          CHAR(10) CASESPECIFIC,
    i_container      CHAR(10) CASESPECIFIC,
    i_manager_id     INTEGER,
    i_product_name   CHAR(50) CASESPECIFIC
)
UNIQUE PRIMARY INDEX (i_item_sk);
