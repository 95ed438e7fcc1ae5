REPLACE VIEW tpch.supplier_revenue AS
LOCKING ROW FOR ACCESS
SEL l_suppkey AS supplier_no,
    SUM(l_extendedprice * (1 - l_discount)) AS total_revenue
FROM tpch.lineitem
WHERE l_shipdate BETWEEN DATE '1996-01-01' AND DATE '1996-03-31'
GROUP BY 1;
