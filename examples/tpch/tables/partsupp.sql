CREATE MULTISET TABLE tpch.partsupp, NO FALLBACK
(
    ps_partkey    INTEGER NOT NULL,
    ps_suppkey    INTEGER NOT NULL,
    ps_availqty   INTEGER NOT NULL,
    ps_supplycost DECIMAL(15,2) NOT NULL,
    ps_comment    VARCHAR(199) CASESPECIFIC NOT NULL
)
UNIQUE PRIMARY INDEX (ps_partkey, ps_suppkey);
