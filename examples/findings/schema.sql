-- ready
CREATE MULTISET TABLE shop.orders (
    order_id INTEGER NOT NULL,
    store_id INTEGER NOT NULL
) UNIQUE PRIMARY INDEX (order_id);

-- ready, with a note: shop.stores is not in this repository
REPLACE VIEW shop.order_stores AS
SELECT o.order_id, s.store_id FROM shop.orders o JOIN shop.stores s ON s.store_id = o.store_id;

-- review: the longest values are wider than any Redshift type
CREATE MULTISET TABLE shop.notes (
    order_id INTEGER NOT NULL,
    body VARCHAR(30000) CHARACTER SET UNICODE
) PRIMARY INDEX (order_id);

-- manual: Redshift has no AMPs to count rows on
REPLACE VIEW shop.order_skew AS
SELECT HASHAMP(HASHBUCKET(HASHROW(order_id))) AS amp_no, COUNT(*) AS row_cnt
FROM shop.orders GROUP BY 1;

-- ready, but left out of deploy.sql with the view that it reads
REPLACE VIEW shop.fullest_amp AS SELECT MAX(row_cnt) AS row_cnt FROM shop.order_skew;

-- unparsed: a comma too many
REPLACE VIEW shop.typo AS SELECT order_id, FROM shop.orders;
