CREATE MULTISET TABLE tpcds.customer_address, NO FALLBACK
(
    ca_address_sk    INTEGER NOT NULL,
    ca_address_id    CHAR(16) CASESPECIFIC,
    ca_street_number CHAR(10) CASESPECIFIC,
    ca_street_name   VARCHAR(60) CASESPECIFIC,
    ca_street_type   CHAR(15) CASESPECIFIC,
    ca_suite_number  CHAR(10) CASESPECIFIC,
    ca_city          VARCHAR(60) CASESPECIFIC,
    ca_county        VARCHAR(30) CASESPECIFIC,
    ca_state         CHAR(2) CASESPECIFIC,
    ca_zip           CHAR(10) CASESPECIFIC,
    ca_country       VARCHAR(20) CASESPECIFIC,
    ca_gmt_offset    DECIMAL(5,2),
    ca_location_type CHAR(20) CASESPECIFIC
)
UNIQUE PRIMARY INDEX (ca_address_sk);
