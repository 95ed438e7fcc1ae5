CREATE MULTISET TABLE tpcds.customer, NO FALLBACK
(
    c_customer_sk          INTEGER NOT NULL,
    c_customer_id          CHAR(16) CASESPECIFIC,
    c_current_cdemo_sk     INTEGER,
    c_current_hdemo_sk     INTEGER,
    c_current_addr_sk      INTEGER,
    c_first_shipto_date_sk INTEGER,
    c_first_sales_date_sk  INTEGER,
    c_salutation           CHAR(10) CASESPECIFIC,
    c_first_name           CHAR(20) CASESPECIFIC,
    c_last_name            CHAR(30) CASESPECIFIC,
    c_preferred_cust_flag  CHAR(1) CASESPECIFIC,
    c_birth_day            INTEGER,
    c_birth_month          INTEGER,
    c_birth_year           INTEGER,
    c_birth_country        VARCHAR(20) CASESPECIFIC,
    c_login                CHAR(13) CASESPECIFIC,
    c_email_address        CHAR(50) CASESPECIFIC,
    c_last_review_date_sk  INTEGER
)
UNIQUE PRIMARY INDEX (c_customer_sk);
