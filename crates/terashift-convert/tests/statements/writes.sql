CREATE MULTISET TABLE feed (id INTEGER, code VARCHAR(10), qty INTEGER) NO PRIMARY INDEX;
CREATE SET TABLE seen (id INTEGER, code VARCHAR(10), qty INTEGER DEFAULT 1) PRIMARY INDEX (id);
CREATE MULTISET TABLE stock (id INTEGER NOT NULL, code VARCHAR(4), qty INTEGER CHECK (qty >= 0))
UNIQUE PRIMARY INDEX (id);
CREATE MULTISET TABLE tally (id INTEGER, qty INTEGER) PRIMARY INDEX (id);
CREATE VIEW few (item, units) AS SELECT id, qty FROM tally WHERE qty < 5 WITH CHECK OPTION;
-- Writes

INSERT INTO seen (id, code) SELECT id, code FROM feed;

INSERT INTO stock VALUES (1, 'BOLT', 5);

INSERT INTO stock
SELECT id, code, SUM(qty) -- the day's total
FROM feed GROUP BY 1, 2;

UPDATE seen SET qty = 0 WHERE id = 3;

UPDATE t FROM tally t, feed f SET qty = f.qty WHERE t.id = f.id AND f.qty > ${LEAST};

-- The source's key and grouping prove a single match.
UPDATE tally FROM stock s SET qty = s.qty WHERE tally.id = s.id;
UPDATE tally FROM (SELECT id, MAX(qty) AS qty FROM feed GROUP BY 1) f SET qty = f.qty WHERE tally.id = f.id;

UPDATE tally SET qty = 9 WHERE id = 7 AND qty = 0 ELSE INSERT INTO tally VALUES (7, 1);

MERGE INTO tally t USING feed f ON t.id = f.id
WHEN MATCHED THEN UPDATE SET qty = t.qty + f.qty
WHEN NOT MATCHED THEN INSERT (f.id, f.qty);

MERGE INTO tally t USING feed f ON t.id = f.id WHEN NOT MATCHED THEN INSERT (f.id, f.qty);

DELETE t FROM tally t, tally WHERE t.id = tally.id AND t.qty < tally.qty;

UPDATE few SET units = units + 1 WHERE item = 2;
