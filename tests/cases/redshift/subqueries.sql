-- case: correlated-count-is-zero-without-matches
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, (SELECT COUNT(*) FROM sales a WHERE a.shop = s.shop) FROM shops s ORDER BY 1;
-- expect:
-- 1|2
-- 2|2
-- 3|0
-- NULL|0

-- case: correlated-total-feeds-an-expression
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, (SELECT NVL(SUM(amount), -1) + s.quota FROM sales a WHERE a.shop = s.shop) FROM shops s ORDER BY 1;
-- expect:
-- 1|30
-- 2|80
-- 3|NULL
-- NULL|4

-- case: scalar-correlated-by-an-inequality
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, (SELECT COUNT(*) FROM sales a WHERE a.amount < s.quota) FROM shops s ORDER BY 1;
-- expect:
-- 1|2
-- 2|4
-- 3|0
-- NULL|0

-- case: aggregate-of-inner-and-outer-columns
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, (SELECT MAX(a.amount - s.quota) FROM sales a WHERE a.shop = s.shop) FROM shops s ORDER BY 1;
-- expect:
-- 1|2
-- 2|-20
-- 3|NULL
-- NULL|NULL

-- case: scalar-without-an-aggregate-looks-up-a-row
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT amount, (SELECT quota FROM shops s WHERE s.shop = a.shop) FROM sales a ORDER BY 1;
-- expect:
-- 7|NULL
-- 8|10
-- 12|10
-- 30|50
-- NULL|50

-- case: correlated-scalar-with-two-rows-fails
-- basis: Redshift guide, Scalar subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT (SELECT amount FROM sales a WHERE a.shop = s.shop) FROM shops s;
-- expect: error

-- case: duplicates-that-no-outer-row-meets-do-no-harm
-- basis: Redshift guide, Scalar subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT (SELECT amount FROM sales a WHERE a.shop = s.shop) FROM shops s WHERE shop = 3;
-- expect:
-- NULL

-- case: scalar-with-two-rows-fails
-- basis: Redshift guide, Scalar subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT (SELECT amount FROM sales) FROM shops;
-- expect: error

-- case: scalar-without-rows-is-null
-- basis: Redshift guide, Scalar subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT (SELECT amount FROM sales WHERE amount > 99), (SELECT MIN(amount) FROM sales);
-- expect:
-- NULL|7

-- case: scalar-with-two-columns-is-refused
-- basis: Redshift guide, Scalar subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
SELECT (SELECT shop, amount FROM sales) FROM shops;
-- expect: error

-- case: scalar-with-order-and-limit
-- basis: Redshift guide, Scalar subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops WHERE shop = (SELECT shop FROM sales WHERE amount IS NOT NULL ORDER BY amount DESC LIMIT 1);
-- expect:
-- 2

-- case: correlated-scalar-with-having
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, (SELECT COUNT(*) FROM sales a WHERE a.shop = s.shop HAVING COUNT(amount) < 2) FROM shops s ORDER BY 1;
-- expect:
-- 1|NULL
-- 2|2
-- 3|0
-- NULL|0

-- case: exists-in-the-select-list
-- basis: Redshift guide, EXISTS condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, CASE WHEN EXISTS (SELECT 1 FROM sales a WHERE a.shop = s.shop AND a.amount > s.quota) THEN 'over' ELSE 'under' END FROM shops s ORDER BY 1;
-- expect:
-- 1|over
-- 2|under
-- 3|under
-- NULL|under

-- case: exists-under-or
-- basis: Redshift guide, EXISTS condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops s WHERE quota = 5 OR EXISTS (SELECT * FROM sales a WHERE a.shop = s.shop AND amount > 20) ORDER BY 1;
-- expect:
-- 2
-- NULL

-- case: not-exists-with-null-safe-matching
-- basis: Redshift guide, EXISTS condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops s WHERE NOT EXISTS (SELECT 1 FROM sales a WHERE a.shop = s.shop OR (a.shop IS NULL AND s.shop IS NULL));
-- expect:
-- 3

-- case: exists-over-an-aggregate-is-always-true
-- basis: Redshift guide, EXISTS condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT COUNT(*) FROM shops s WHERE EXISTS (SELECT MAX(amount) FROM sales a WHERE a.shop = s.shop);
-- expect:
-- 4

-- case: exists-with-group-by-and-having
-- basis: Redshift guide, EXISTS condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops s WHERE EXISTS (SELECT 1 FROM sales a WHERE a.shop = s.shop GROUP BY a.shop HAVING SUM(amount) > s.quota);
-- expect:
-- 1

-- case: exists-without-correlation
-- basis: Redshift guide, EXISTS condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT COUNT(*) FROM shops WHERE EXISTS (SELECT 1 FROM sales) AND NOT EXISTS (SELECT 1 FROM sales WHERE amount > 99);
-- expect:
-- 4

-- case: exists-over-a-union
-- basis: Redshift guide, EXISTS condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops s WHERE EXISTS (SELECT 1 FROM sales a WHERE a.amount = s.quota + 2 UNION ALL SELECT 1 FROM sales a WHERE a.amount = s.shop * 15) ORDER BY 1;
-- expect:
-- 1
-- 2
-- NULL

-- case: exists-correlated-in-an-inner-join
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops s WHERE EXISTS (SELECT 1 FROM sales a JOIN sales b ON a.shop = b.shop AND a.amount < b.amount AND a.shop = s.shop);
-- expect:
-- 1

-- case: subqueries-nest-one-level-at-a-time
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops s WHERE EXISTS (SELECT 1 FROM sales a WHERE a.shop = s.shop AND a.amount > (SELECT MIN(amount) FROM sales b WHERE b.shop = a.shop));
-- expect:
-- 1

-- case: not-in-a-list-with-null-keeps-nothing
-- basis: Redshift guide, IN condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT COUNT(*) FROM shops WHERE shop NOT IN (SELECT shop FROM sales);
-- expect:
-- 0

-- case: not-in-drops-a-null-operand
-- basis: Redshift guide, IN condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops WHERE shop NOT IN (SELECT shop FROM sales WHERE shop IS NOT NULL);
-- expect:
-- 3

-- case: not-in-an-empty-result-keeps-null-too
-- basis: Redshift guide, IN condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT COUNT(*) FROM shops WHERE shop NOT IN (SELECT shop FROM sales WHERE amount > 99);
-- expect:
-- 4

-- case: in-has-three-values
-- basis: Redshift guide, IN condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, shop IN (SELECT shop FROM sales), shop IN (SELECT shop FROM sales WHERE shop > 1) FROM shops ORDER BY 1;
-- expect:
-- 1|true|false
-- 2|true|true
-- 3|NULL|false
-- NULL|NULL|NULL

-- case: correlated-not-in-sees-only-its-own-nulls
-- basis: Redshift guide, IN condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops s WHERE quota NOT IN (SELECT amount FROM sales a WHERE a.shop = s.shop) ORDER BY 1;
-- expect:
-- 1
-- 3
-- NULL

-- case: not-in-under-or
-- basis: Redshift guide, IN condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops WHERE quota = 50 OR shop NOT IN (SELECT shop FROM sales);
-- expect:
-- 2

-- case: rows-in-a-subquery
-- basis: Redshift guide, IN condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops WHERE (shop, quota + 2) IN (SELECT shop, amount FROM sales);
-- expect:
-- 1

-- case: rows-not-in-need-one-sure-difference
-- basis: Redshift guide, IN condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops WHERE (shop, quota) NOT IN (SELECT shop, amount FROM sales) ORDER BY 1;
-- expect:
-- 1

-- case: rows-in-a-list
-- basis: Redshift guide, Expression lists
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops WHERE (shop, quota) IN ((1, 10), (2, 10));
-- expect:
-- 1

-- case: greater-than-all-and-any
-- basis: Redshift guide, Comparison condition
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, quota > ALL (SELECT amount FROM sales WHERE shop = 1), quota > ANY (SELECT amount FROM sales) FROM shops ORDER BY 1;
-- expect:
-- 1|false|true
-- 2|true|true
-- 3|NULL|NULL
-- NULL|false|NULL

-- case: subquery-in-having
-- basis: Redshift guide, HAVING clause
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM sales GROUP BY shop HAVING SUM(amount) IN (SELECT quota * 2 FROM shops);
-- expect:
-- 1

-- case: subquery-beside-aggregates-reads-a-key
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, SUM(amount), (SELECT quota FROM shops s WHERE s.shop = a.shop) FROM sales a GROUP BY shop ORDER BY 1;
-- expect:
-- 1|20|10
-- 2|30|50
-- NULL|7|NULL

-- case: subquery-beside-aggregates-cannot-read-other-columns
-- basis: Redshift guide, GROUP BY clause
CREATE TABLE shops (shop INTEGER, quota INTEGER);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
SELECT shop, (SELECT MAX(quota) FROM shops s WHERE s.quota = a.amount) FROM sales a GROUP BY shop;
-- expect: error

-- case: subquery-inside-an-aggregate
-- basis: Redshift guide, Scalar subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT SUM(CASE WHEN shop IN (SELECT shop FROM shops WHERE quota > 20) THEN amount END), SUM(CASE WHEN shop IN (SELECT shop FROM shops WHERE quota < 20) THEN amount END) FROM sales;
-- expect:
-- 30|20

-- case: subquery-inside-a-window
-- basis: Redshift guide, Scalar subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, RANK() OVER (ORDER BY ABS(quota - (SELECT MAX(amount) FROM sales)), shop) FROM shops ORDER BY 1;
-- expect:
-- 1|1
-- 2|2
-- 3|4
-- NULL|3

-- case: subquery-in-order-by
-- basis: Redshift guide, Scalar subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops s ORDER BY (SELECT COUNT(amount) FROM sales a WHERE a.shop = s.shop), shop;
-- expect:
-- 3
-- NULL
-- 2
-- 1

-- case: subquery-alias-used-twice
-- basis: Redshift guide, SELECT list
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop, (SELECT COUNT(amount) FROM sales a WHERE a.shop = s.shop) AS n, n * n FROM shops s WHERE n > 0 ORDER BY 1;
-- expect:
-- 1|2|4
-- 2|1|1

-- case: correlated-subquery-in-an-inner-join-condition
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT s.shop, a.amount FROM shops s JOIN sales a ON a.shop = s.shop AND a.amount = (SELECT MAX(amount) FROM sales b WHERE b.shop = s.shop) ORDER BY 1;
-- expect:
-- 1|12
-- 2|30

-- case: plain-subquery-in-an-outer-join-condition
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT s.shop, a.amount FROM shops s LEFT JOIN sales a ON a.shop = s.shop AND a.amount = (SELECT MAX(amount) FROM sales) AND a.shop IN (SELECT shop FROM shops) ORDER BY 1;
-- expect:
-- 1|NULL
-- 2|30
-- 3|NULL
-- NULL|NULL

-- case: correlated-subquery-in-an-outer-join-condition-is-refused
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
SELECT 1 FROM shops s LEFT JOIN sales a ON a.amount = (SELECT MAX(amount) FROM sales b WHERE b.shop = a.shop);
-- expect: error

-- case: correlated-subquery-with-a-window-is-refused
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
SELECT 1 FROM shops s WHERE quota NOT IN (SELECT SUM(amount) OVER () FROM sales a WHERE a.shop = s.shop);
-- expect: error

-- case: grouping-by-a-correlated-result-is-refused
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
SELECT (SELECT COUNT(*) FROM sales a WHERE a.shop = s.shop) AS n FROM shops s GROUP BY n;
-- expect: error

-- case: correlated-in-with-grouped-sums-is-refused
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
SELECT 1 FROM shops s WHERE quota IN (SELECT SUM(amount) FROM sales WHERE quota > 4 GROUP BY shop);
-- expect: error

-- case: correlated-in-with-grouped-maxima-runs
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE shops (shop INTEGER, quota INTEGER);
INSERT INTO shops VALUES (1, 10), (2, 50), (3, NULL), (NULL, 5);
CREATE TABLE sales (shop INTEGER, amount INTEGER);
INSERT INTO sales VALUES (1, 8), (1, 12), (2, 30), (2, NULL), (NULL, 7);
SELECT shop FROM shops s WHERE quota + 2 IN (SELECT MAX(amount) FROM sales WHERE quota > 6 GROUP BY shop);
-- expect:
-- 1

-- case: correlated-limit-needs-no-order
-- basis: Redshift guide, Correlated subqueries
CREATE TABLE farms (farm INTEGER);
INSERT INTO farms VALUES (1), (3);
SELECT farm FROM farms f WHERE EXISTS (SELECT 1 FROM farms g WHERE g.farm > f.farm LIMIT 1);
-- expect:
-- 1

-- case: in-list-that-starts-with-a-subquery
-- basis: general knowledge (unconfirmed)
CREATE TABLE farms (farm INTEGER);
INSERT INTO farms VALUES (1), (2), (3), (4);
SELECT farm FROM farms
WHERE farm IN ((SELECT MAX(farm) FROM farms) - 1, 1, 2) AND farm NOT IN ((SELECT MIN(farm) FROM farms), 9)
  AND farm IN ((SELECT 3) UNION (SELECT 1));
-- expect:
-- 3

-- case: in-and-not-in-under-or-and-not-keep-null-unknown
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER);
INSERT INTO bins VALUES (1), (2), (3), (NULL);
CREATE TABLE picks (bin_id INTEGER);
INSERT INTO picks VALUES (1), (NULL);
SELECT (SELECT COUNT(*) FROM bins WHERE bin_id = 3 OR bin_id IN (SELECT bin_id FROM picks)),
       (SELECT COUNT(*) FROM bins WHERE NOT (bin_id = 3 OR bin_id IN (SELECT bin_id FROM picks))),
       (SELECT COUNT(*) FROM bins WHERE NOT (bin_id < 3 AND bin_id NOT IN (SELECT bin_id FROM picks))),
       (SELECT COUNT(CASE WHEN bin_id NOT IN (SELECT bin_id FROM picks) THEN 1 END) FROM bins);
-- expect:
-- 2|0|2|0
