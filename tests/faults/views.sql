REPLACE VIEW shop.running AS
SELECT item_id, SUM(price) OVER (ORDER BY item_id ROWS UNBOUNDED PRECEDING) AS total, added + 7 AS due
FROM shop.item;

REPLACE VIEW shop.matched AS
SELECT i.item_id, COUNT(*) AS tags
FROM shop.item i JOIN shop.feed f ON f.tag = i.sku
GROUP BY i.item_id;

CREATE JOIN INDEX shop.per_tag AS SELECT tag, COUNT(*) AS uses FROM shop.feed GROUP BY tag;
