CREATE MULTISET TABLE tpcds.time_dim, NO FALLBACK
(
    t_time_sk   INTEGER NOT NULL,
    t_time_id   CHAR(16) CASESPECIFIC,
    t_time      INTEGER,
    t_hour      INTEGER,
    t_minute    INTEGER,
    t_second    INTEGER,
    t_am_pm     CHAR(2) CASESPECIFIC,
    t_shift     CHAR(20) CASESPECIFIC,
    t_sub_shift CHAR(20) CASESPECIFIC,
    t_meal_time CHAR(20) CASESPECIFIC
)
UNIQUE PRIMARY INDEX (t_time_sk);
