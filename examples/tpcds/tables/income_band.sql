CREATE MULTISET TABLE tpcds.income_band, NO FALLBACK
(
    ib_income_band_sk INTEGER NOT NULL,
    ib_lower_bound    INTEGER,
    ib_upper_bound    INTEGER
)
UNIQUE PRIMARY INDEX (ib_income_band_sk);
