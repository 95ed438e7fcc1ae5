CREATE MULTISET TABLE tpch.part, NO FALLBACK
(
    p_partkey     INTEGER NOT NULL,
    p_name        VARCHAR(55) CASESPECIFIC NOT NULL,
    p_mfgr        CHAR(25) CASESPECIFIC NOT NULL,
    p_brand       CHAR(10) CASESPECIFIC NOT NULL,
    p_type        VARCHAR(25) CASESPECIFIC NOT NULL,
    p_size        INTEGER NOT NULL,
    p_container   CHAR(10) CASESPECIFIC NOT NULL,
    p_retailprice DECIMAL(15,2) NOT NULL,
    p_comment     VARCHAR(23) CASESPECIFIC NOT NULL
)
UNIQUE PRIMARY INDEX (p_partkey);
