CREATE MULTISET TABLE tpch.lineitem, NO FALLBACK
(
    l_orderkey      BIGINT NOT NULL,
    l_partkey       INTEGER NOT NULL,
    l_suppkey       INTEGER NOT NULL,
    l_linenumber    INTEGER NOT NULL,
    l_quantity      DECIMAL(15,2) NOT NULL,
    l_extendedprice DECIMAL(15,2) NOT NULL,
    l_discount      DECIMAL(15,2) NOT NULL,
    l_tax           DECIMAL(15,2) NOT NULL,
    l_returnflag    CHAR(1) CASESPECIFIC NOT NULL,
    l_linestatus    CHAR(1) CASESPECIFIC NOT NULL,
    l_shipdate      DATE FORMAT 'YYYY-MM-DD' NOT NULL,
    l_commitdate    DATE FORMAT 'YYYY-MM-DD' NOT NULL,
    l_receiptdate   DATE FORMAT 'YYYY-MM-DD' NOT NULL,
    l_shipinstruct  CHAR(25) CASESPECIFIC NOT NULL,
    l_shipmode      CHAR(10) CASESPECIFIC NOT NULL,
    l_comment       VARCHAR(44) CASESPECIFIC NOT NULL
)
PRIMARY INDEX (l_orderkey, l_linenumber)
PARTITION BY RANGE_N(l_shipdate BETWEEN DATE '1992-01-01' AND DATE '1998-12-31' EACH INTERVAL '1' MONTH)
UNIQUE INDEX (l_orderkey, l_linenumber);
