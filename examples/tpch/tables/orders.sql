CREATE MULTISET TABLE tpch.orders, NO FALLBACK
(
    o_orderkey      BIGINT NOT NULL,
    o_custkey       INTEGER NOT NULL,
    o_orderstatus   CHAR(1) CASESPECIFIC NOT NULL,
    o_totalprice    DECIMAL(15,2) NOT NULL,
    o_orderdate     DATE FORMAT 'YYYY-MM-DD' NOT NULL,
    o_orderpriority CHAR(15) CASESPECIFIC NOT NULL,
    o_clerk         CHAR(15) CASESPECIFIC NOT NULL,
    o_shippriority  INTEGER NOT NULL,
    o_comment       VARCHAR(79) CASESPECIFIC NOT NULL
)
PRIMARY INDEX (o_orderkey)
PARTITION BY RANGE_N(o_orderdate BETWEEN DATE '1992-01-01' AND DATE '1998-12-31' EACH INTERVAL '1' MONTH)
UNIQUE INDEX (o_orderkey);
