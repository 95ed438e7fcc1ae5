CREATE MULTISET TABLE tpcds.customer_demographics, NO FALLBACK
(
    cd_demo_sk            INTEGER NOT NULL,
    cd_gender             CHAR(1) CASESPECIFIC,
    cd_marital_status     CHAR(1) CASESPECIFIC,
    cd_education_status   CHAR(20) CASESPECIFIC,
    cd_purchase_estimate  INTEGER,
    cd_credit_rating      CHAR(10) CASESPECIFIC,
    cd_dep_count          INTEGER,
    cd_dep_employed_count INTEGER,
    cd_dep_college_count  INTEGER
)
UNIQUE PRIMARY INDEX (cd_demo_sk);
