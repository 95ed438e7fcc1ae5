CREATE MULTISET TABLE tpcds.household_demographics, NO FALLBACK
(
    hd_demo_sk        INTEGER NOT NULL,
    hd_income_band_sk INTEGER,
    hd_buy_potential  CHAR(15) CASESPECIFIC,
    hd_dep_count      INTEGER,
    hd_vehicle_count  INTEGER
)
UNIQUE PRIMARY INDEX (hd_demo_sk);
