CREATE MULTISET TABLE tpcds.ship_mode, NO FALLBACK
(
    sm_ship_mode_sk INTEGER NOT NULL,
    sm_ship_mode_id CHAR(16) CASESPECIFIC,
    sm_type         CHAR(30) CASESPECIFIC,
    sm_code         CHAR(10) CASESPECIFIC,
    sm_carrier      CHAR(20) CASESPECIFIC,
    sm_contract     CHAR(20) CASESPECIFIC
)
UNIQUE PRIMARY INDEX (sm_ship_mode_sk);
