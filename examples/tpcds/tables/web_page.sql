CREATE MULTISET TABLE tpcds.web_page, NO FALLBACK
(
    wp_web_page_sk      INTEGER NOT NULL,
    wp_web_page_id      CHAR(16) CASESPECIFIC,
    wp_rec_start_date   DATE FORMAT 'YYYY-MM-DD',
    wp_rec_end_date     DATE FORMAT 'YYYY-MM-DD',
    wp_creation_date_sk INTEGER,
    wp_access_date_sk   INTEGER,
    wp_autogen_flag     CHAR(1) CASESPECIFIC,
    wp_customer_sk      INTEGER,
    wp_url              VARCHAR(100) CASESPECIFIC,
    wp_type             CHAR(50) CASESPECIFIC,
    wp_char_count       INTEGER,
    wp_link_count       INTEGER,
    wp_image_count      INTEGER,
    wp_max_ad_count     INTEGER
)
UNIQUE PRIMARY INDEX (wp_web_page_sk);
