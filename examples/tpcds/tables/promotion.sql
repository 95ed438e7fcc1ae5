CREATE MULTISET TABLE tpcds.promotion, NO FALLBACK
(
    p_promo_sk        INTEGER NOT NULL,
    p_promo_id        CHAR(16) CASESPECIFIC,
    p_start_date_sk   INTEGER,
    p_end_date_sk     INTEGER,
    p_item_sk         INTEGER,
    p_cost            DECIMAL(15,2),
    p_response_target INTEGER,
    p_promo_name      CHAR(50) CASESPECIFIC,
    p_channel_dmail   CHAR(1) CASESPECIFIC,
    p_channel_email   CHAR(1) CASESPECIFIC,
    p_channel_catalog CHAR(1) CASESPECIFIC,
    p_channel_tv      CHAR(1) CASESPECIFIC,
    p_channel_radio   CHAR(1) CASESPECIFIC,
    p_channel_press   CHAR(1) CASESPECIFIC,
    p_channel_event   CHAR(1) CASESPECIFIC,
    p_channel_demo    CHAR(1) CASESPECIFIC,
    p_channel_details VARCHAR(100) CASESPECIFIC,
    p_purpose         CHAR(15) CASESPECIFIC,
    p_discount_active CHAR(1) CASESPECIFIC
)
UNIQUE PRIMARY INDEX (p_promo_sk);
