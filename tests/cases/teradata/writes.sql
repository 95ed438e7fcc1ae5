-- case: upsert-whose-update-changes-what-matched
-- basis: Teradata DML manual, UPDATE (Upsert Form)
CREATE MULTISET TABLE job (id INTEGER, state CHAR(1), note VARCHAR(5), due DATE) PRIMARY INDEX (id);
INSERT INTO job VALUES (1, 'N', NULL, NULL);
UPDATE job SET state = 'D' WHERE id = 1 AND state = 'N' ELSE INSERT INTO job VALUES (1, 'X', NULL, NULL);
UPDATE job SET state = 'D' WHERE id = 2 AND state = 'N' ELSE INSERT INTO job VALUES (2, 'X', 'too long', NULL);
SELECT id, state, note FROM job ORDER BY id;
-- expect:
-- 1|D|NULL
-- 2|X|too l

-- case: merge-whose-source-reads-the-target
-- basis: Teradata DML manual, MERGE Syntax
CREATE MULTISET TABLE tier (id INTEGER, n INTEGER) PRIMARY INDEX (id);
INSERT INTO tier VALUES (1, 10);
INSERT INTO tier VALUES (2, 20);
MERGE INTO tier t USING (SELECT id + 1 AS id, n FROM tier) s ON t.id = s.id
WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, s.n)
WHEN MATCHED THEN UPDATE SET n = s.n;
SELECT id, n FROM tier ORDER BY id;
-- expect:
-- 1|10
-- 2|10
-- 3|20

-- case: merge-with-a-further-condition-and-stored-values
-- basis: Teradata DML manual, MERGE Syntax
CREATE MULTISET TABLE dim (id INTEGER, live CHAR(1) DEFAULT 'Y', nm VARCHAR(4) UPPERCASE, amt INTEGER) PRIMARY INDEX (id);
CREATE MULTISET TABLE stg (id INTEGER, nm VARCHAR(10), amt DECIMAL(6,2)) PRIMARY INDEX (id);
INSERT INTO dim VALUES (1, 'Y', 'a', 0);
INSERT INTO dim VALUES (2, 'N', 'b', 0);
INSERT INTO stg VALUES (1, 'first', 1.90);
INSERT INTO stg VALUES (2, 'second', 2.90);
MERGE dim AS d USING stg AS s ON d.id = s.id AND d.live = 'y'
WHEN MATCHED THEN UPDATE SET live = 'N', nm = s.nm, amt = s.amt
WHEN NOT MATCHED THEN INSERT VALUES (id, DEFAULT, nm, amt);
SELECT id, live, nm, amt FROM dim ORDER BY id, live;
-- expect:
-- 1|N|FIRS|1
-- 2|N|B|0
-- 2|Y|SECO|2

-- case: merge-on-a-constant
-- basis: Teradata DML manual, MERGE Syntax
CREATE SET TABLE dial (id INTEGER NOT NULL, n INTEGER) UNIQUE PRIMARY INDEX (id);
MERGE INTO dial USING VALUES (5) AS s (v) ON id = 1 WHEN MATCHED THEN UPDATE SET n = n + s.v WHEN NOT MATCHED THEN INSERT (1, s.v);
MERGE INTO dial USING VALUES (7) AS s (v) ON id = 1 WHEN MATCHED THEN UPDATE SET n = n + s.v WHEN NOT MATCHED THEN INSERT (1, s.v);
SELECT id, n FROM dial;
-- expect:
-- 1|12

-- case: merge-between-namesakes-in-two-databases
-- basis: Teradata DML manual, MERGE Syntax
CREATE DATABASE live AS PERM = 1000000;
CREATE DATABASE landing AS PERM = 1000000;
CREATE MULTISET TABLE live.item (id INTEGER, n INTEGER) PRIMARY INDEX (id);
CREATE MULTISET TABLE landing.item (id INTEGER, n INTEGER) PRIMARY INDEX (id);
INSERT INTO live.item VALUES (1, 1);
INSERT INTO landing.item VALUES (1, 10);
INSERT INTO landing.item VALUES (2, 20);
MERGE INTO live.item t USING landing.item ON t.id = item.id WHEN MATCHED THEN UPDATE SET n = t.n + item.n WHEN NOT MATCHED THEN INSERT (item.id, item.n);
DATABASE live;
SELECT id, n FROM item ORDER BY id;
-- expect:
-- 1|11
-- 2|20

-- case: delete-whose-alias-hides-the-table-name
-- basis: Teradata DML manual, DELETE Syntax
CREATE MULTISET TABLE quote (sku INTEGER, seq_no INTEGER) PRIMARY INDEX (sku);
INSERT INTO quote VALUES (1, 1);
INSERT INTO quote VALUES (1, 2);
INSERT INTO quote VALUES (2, 1);
DELETE FROM quote q WHERE EXISTS (SELECT 1 FROM quote WHERE quote.sku = q.sku AND quote.seq_no > q.seq_no);
SELECT sku, seq_no FROM quote ORDER BY sku;
-- expect:
-- 1|2
-- 2|1

-- case: update-from-a-self-join-and-a-subquery
-- basis: Teradata DML manual, FROM Clause and UPDATE
CREATE MULTISET TABLE staff (id INTEGER, boss_id INTEGER, pay INTEGER) PRIMARY INDEX (id);
INSERT INTO staff VALUES (1, NULL, 100);
INSERT INTO staff VALUES (2, 1, 50);
INSERT INTO staff VALUES (3, 2, 20);
UPDATE e FROM staff e, staff b SET pay = b.pay - 1 WHERE e.boss_id = b.id;
UPDATE staff SET pay = (SELECT MAX(pay) FROM staff) * 2 WHERE id IN (SELECT MIN(id) FROM staff);
SELECT id, pay FROM staff ORDER BY id;
-- expect:
-- 1|200
-- 2|99
-- 3|49

-- case: stored-casts-come-after-distinct-and-grouping
-- basis: Teradata DML manual, Valid and Invalid INSERT Operations
CREATE MULTISET TABLE feed (code VARCHAR(8), n INTEGER) NO PRIMARY INDEX;
CREATE MULTISET TABLE kept (code VARCHAR(2), n INTEGER, seen DATE) NO PRIMARY INDEX;
INSERT INTO feed VALUES ('AB1', 1);
INSERT INTO feed VALUES ('AB2', 1);
INSERT INTO kept SELECT DISTINCT code, n, NULL FROM feed;
INSERT INTO kept SELECT code, SUM(n), NULL FROM feed GROUP BY 1;
INSERT INTO kept SELECT code || 'x' AS longer, n, NULL FROM feed WHERE longer = 'AB2x';
SELECT code, COUNT(*), SUM(n) FROM kept GROUP BY 1;
-- expect:
-- AB|5|5

-- case: set-table-compares-omitted-columns-by-their-defaults
-- basis: general Teradata knowledge (unconfirmed)
CREATE SET TABLE kept (id INTEGER, stage INTEGER DEFAULT 1, note VARCHAR(5)) PRIMARY INDEX (id);
INSERT INTO kept VALUES (1, 1, NULL);
INSERT INTO kept VALUES (2, 9, NULL);
INSERT INTO kept VALUES (3, 1, 'x');
INSERT INTO kept (id) SELECT id FROM kept;
SELECT id, COUNT(*) FROM kept GROUP BY 1 ORDER BY 1;
-- expect:
-- 1|1
-- 2|2
-- 3|2

-- case: set-table-takes-a-union-a-top-and-constants
-- basis: Teradata DML manual, Duplicate Rows and INSERT ... SELECT
CREATE MULTISET TABLE feed (id INTEGER, word VARCHAR(10)) NO PRIMARY INDEX;
CREATE SET TABLE kept (id INTEGER, word VARCHAR(10), seen DATE) PRIMARY INDEX (id);
INSERT INTO feed VALUES (1, 'abc');
INSERT INTO feed VALUES (2, 'ABC');
INSERT INTO kept VALUES (1, 'abcdef', NULL);
INSERT INTO kept SELECT 1, 'abc', NULL FROM feed;
INSERT INTO kept (id, word) SELECT id, word FROM feed UNION ALL SELECT id, word FROM feed;
INSERT INTO kept SELECT TOP 1 id, word, NULL FROM feed ORDER BY id;
SELECT id, word FROM kept ORDER BY id, word;
-- expect:
-- 1|abc
-- 1|abcdef
-- 2|ABC

-- case: identity-makes-set-rows-distinct
-- basis: Teradata Database Design manual, Identity Columns
CREATE MULTISET TABLE feed (n INTEGER) NO PRIMARY INDEX;
CREATE SET TABLE kept (sk DECIMAL(18,0) GENERATED ALWAYS AS IDENTITY, n INTEGER) UNIQUE PRIMARY INDEX (sk);
INSERT INTO feed VALUES (7);
INSERT INTO feed VALUES (7);
INSERT INTO kept (n) SELECT n FROM feed;
INSERT INTO kept SELECT 0, n FROM feed GROUP BY 2;
SELECT COUNT(DISTINCT sk), SUM(n) FROM kept;
-- expect:
-- 3|21

-- case: identity-by-default-numbers-only-the-null-rows-of-a-query
-- basis: Teradata DDL manual, identity_column
CREATE MULTISET TABLE feed (sk INTEGER, n INTEGER) NO PRIMARY INDEX;
CREATE MULTISET TABLE kept (sk INTEGER GENERATED BY DEFAULT AS IDENTITY (START WITH 100), n INTEGER) PRIMARY INDEX (n);
INSERT INTO feed VALUES (5, 1);
INSERT INTO feed VALUES (NULL, 2);
INSERT INTO kept SELECT * FROM feed;
SELECT n, CASE WHEN sk >= 100 THEN 100 ELSE sk END FROM kept ORDER BY n;
-- expect:
-- 1|5
-- 2|100

-- case: default-keyword-and-default-values
-- basis: Teradata DML manual, Inserting Using DEFAULT Function Option, DEFAULT VALUES Option, or without Specifying a Value
CREATE MULTISET TABLE knob (id INTEGER DEFAULT 1, lvl INTEGER DEFAULT 3, tint VARCHAR(4) UPPERCASE DEFAULT 'red') NO PRIMARY INDEX;
INSERT INTO knob DEFAULT VALUES;
INSERT INTO knob VALUES (2, DEFAULT, 'blue');
INSERT INTO knob VALUES (3, 9, DEFAULT);
UPDATE knob SET lvl = DEFAULT WHERE id = 3;
SELECT id, lvl, tint FROM knob ORDER BY id;
-- expect:
-- 1|3|RED
-- 2|3|BLUE
-- 3|3|RED

-- case: writes-through-two-views
-- basis: Teradata DML manual, Rules for Updating Rows Using Views
CREATE MULTISET TABLE parcel (id INTEGER, lane CHAR(1), kg INTEGER, extra INTEGER DEFAULT 0) PRIMARY INDEX (id);
CREATE MULTISET TABLE fix (parcel_id INTEGER, extra INTEGER) PRIMARY INDEX (parcel_id);
CREATE VIEW lane_v AS SELECT id AS parcel_id, kg, kg * 2 AS twice FROM parcel p WHERE p.lane = 'A';
CREATE VIEW heavy_v (no_, weight, twice) AS SELECT * FROM lane_v WHERE twice > 10;
INSERT INTO parcel VALUES (1, 'A', 5, 0);
INSERT INTO parcel VALUES (2, 'A', 6, 0);
INSERT INTO parcel VALUES (3, 'B', 7, 0);
INSERT INTO fix VALUES (1, 100);
INSERT INTO fix VALUES (2, 200);
INSERT INTO fix VALUES (3, 300);
UPDATE heavy_v FROM fix SET weight = twice + extra WHERE no_ = parcel_id;
INSERT INTO heavy_v (no_, weight) SELECT 4, 1;
MERGE INTO lane_v v USING VALUES (1, 9) AS s (k, w) ON v.parcel_id = s.k WHEN MATCHED THEN UPDATE SET kg = s.w WHEN NOT MATCHED THEN INSERT (parcel_id, kg) VALUES (s.k, s.w);
SELECT id, kg FROM parcel ORDER BY id;
-- expect:
-- 1|9
-- 2|212
-- 3|7
-- 4|1

-- case: global-temporary-table-under-every-write
-- basis: Teradata DDL manual, ON COMMIT
CREATE SET GLOBAL TEMPORARY TABLE scratch (k INTEGER, nm VARCHAR(5) DEFAULT 'a') PRIMARY INDEX (k) ON COMMIT PRESERVE ROWS;
INSERT INTO scratch (k) VALUES (1);
INSERT INTO scratch SELECT k, 'A' FROM scratch;
INSERT INTO scratch SELECT scratch.k + 1, 'b' FROM scratch;
UPDATE scratch SET nm = 'c' WHERE scratch.k = 2;
MERGE INTO scratch USING VALUES (3) AS s (v) ON scratch.k = s.v WHEN MATCHED THEN UPDATE SET nm = 'x' WHEN NOT MATCHED THEN INSERT (s.v, 'd');
DELETE FROM scratch WHERE scratch.k = 1;
COLLECT STATISTICS ON TEMPORARY scratch COLUMN (k);
CREATE MULTISET TABLE copied AS (SELECT * FROM scratch) WITH DATA;
DROP TEMPORARY TABLE scratch;
SELECT k, nm FROM copied UNION ALL SELECT k, nm FROM scratch ORDER BY 1;
-- expect:
-- 2|c
-- 3|d

-- case: volatile-copy-without-preserve-is-empty
-- basis: Teradata DDL manual, ON COMMIT
CREATE MULTISET TABLE feed (k INTEGER) PRIMARY INDEX (k);
INSERT INTO feed VALUES (1);
CREATE VOLATILE TABLE vt AS (SELECT k FROM feed) WITH DATA;
SELECT COUNT(*) FROM vt;
-- expect:
-- 0

-- case: copy-keeps-the-query-types
-- basis: Teradata DDL manual, CREATE TABLE AS General Usage Rules
CREATE MULTISET TABLE feed (k INTEGER) PRIMARY INDEX (k);
INSERT INTO feed VALUES (1);
CREATE MULTISET TABLE wk (id, tag_cd, amt) AS (SELECT k, 'ab', CAST(0 AS DECIMAL(5,1)) FROM feed) WITH DATA;
INSERT INTO wk VALUES (2, 'ABCD', 1.25);
SELECT id, tag_cd, amt FROM wk WHERE tag_cd = 'Ab' ORDER BY id;
-- expect:
-- 1|ab|0
-- 2|AB|1.2

-- case: altered-columns-keep-their-rows
-- basis: Teradata DDL manual, ADD column_name
CREATE MULTISET TABLE depot (id INTEGER, nm VARCHAR(3), docks INTEGER) PRIMARY INDEX (id);
INSERT INTO depot VALUES (1, 'abcdef', 2);
ALTER TABLE depot ADD nm VARCHAR(5);
ALTER TABLE depot RENAME docks TO bays;
ALTER TABLE depot ADD bays FORMAT '999';
RENAME TABLE depot TO site;
INSERT INTO site VALUES (2, 'abcdef', 3);
SELECT id, nm, bays FROM site ORDER BY id;
-- expect:
-- 1|abc|2
-- 2|abcde|3

-- case: period-columns-under-every-write
-- basis: general Teradata knowledge (unconfirmed)
CREATE SET TABLE lease (id INTEGER, term PERIOD(DATE)) PRIMARY INDEX (id);
INSERT INTO lease VALUES (1, PERIOD(DATE '2024-01-01', DATE '2024-02-01'));
INSERT INTO lease (id) VALUES (2);
INSERT INTO lease SELECT * FROM lease;
INSERT INTO lease SELECT 3, NULL;
UPDATE lease SET term = PERIOD(BEGIN(term), DATE '2024-03-01') WHERE id = 1;
CREATE TABLE lease_copy AS lease WITH DATA;
SELECT id, BEGIN(term), END(term) FROM lease_copy ORDER BY id;
-- expect:
-- 1|2024-01-01|2024-03-01
-- 2|NULL|NULL
-- 3|NULL|NULL

-- case: names-that-redshift-reserves
-- basis: general Teradata knowledge (unconfirmed)
CREATE SET TABLE "order" (oid INTEGER NOT NULL, xmin INTEGER, offset INTEGER, "unit price" INTEGER, no$ INTEGER) UNIQUE PRIMARY INDEX (oid);
CREATE VIEW order_v AS SELECT oid, xmin + offset AS xmax, "unit price" FROM "order";
INSERT INTO "order" (oid, xmin, offset, "unit price", no$) VALUES (1, 2, 3, 4, 5);
UPDATE "order" SET xmin = xmin + no$;
SELECT oid, xmax, "unit price" FROM order_v;
-- expect:
-- 1|10|4

-- case: rollback-undoes-the-transaction
-- basis: Teradata Administration manual, Transaction Processing
CREATE MULTISET TABLE till (id INTEGER) PRIMARY INDEX (id);
INSERT INTO till VALUES (1);
BT;
DELETE FROM till ALL;
INSERT INTO till VALUES (2);
ROLLBACK;
INSERT INTO till VALUES (3);
SELECT id FROM till ORDER BY id;
-- expect:
-- 1
-- 3

-- case: target-listed-in-an-inner-join
-- basis: general Teradata knowledge (unconfirmed)
CREATE MULTISET TABLE stock (id INTEGER, qty INTEGER) PRIMARY INDEX (id);
CREATE MULTISET TABLE recount (id INTEGER, qty INTEGER) PRIMARY INDEX (id);
INSERT INTO stock VALUES (1, 10);
INSERT INTO stock VALUES (2, 20);
INSERT INTO stock VALUES (3, 30);
INSERT INTO recount VALUES (1, 11);
INSERT INTO recount VALUES (2, 0);
UPDATE s FROM stock s INNER JOIN recount r ON s.id = r.id SET qty = r.qty WHERE r.qty > 0;
DELETE stock FROM recount r JOIN stock ON stock.id = r.id WHERE r.qty = 0;
SELECT id, qty FROM stock ORDER BY id;
-- expect:
-- 1|11
-- 3|30
