-- case: values-may-say-default
-- basis: Redshift guide, INSERT
CREATE TABLE bins (id INT, qty INT DEFAULT 4);
INSERT INTO bins VALUES (1, DEFAULT), (2, 1 + 1), (DEFAULT, NULL);
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 1|4
-- 2|2
-- NULL|NULL

-- case: values-lists-have-one-length
-- basis: Redshift guide, INSERT
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'a'), (2);
-- expect: error

-- case: named-columns-all-need-values
-- basis: Redshift guide, INSERT
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins (bin_id, label) VALUES (1);
-- expect: error

-- case: query-cannot-be-wider-than-the-table
-- basis: Redshift guide, INSERT
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins SELECT 1, 'a', 2;
-- expect: error

-- case: one-row-of-values-may-hold-a-subquery
-- basis: Redshift guide, INSERT
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
INSERT INTO bins VALUES ((SELECT MAX(bin_id) + 1 FROM bins), DEFAULT);
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 1|nuts
-- 2|bolts
-- 3|NULL

-- case: insert-reads-its-table-as-it-was
-- basis: Redshift guide, INSERT
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
INSERT INTO bins (label, bin_id) (WITH seen AS (SELECT * FROM bins) SELECT label, bin_id + 2 FROM seen);
SELECT COUNT(*), MAX(bin_id) FROM bins;
-- expect:
-- 4|4

-- case: insert-converts-numbers-and-dates-to-text
-- basis: Redshift guide, Data types
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES ('7', 12.50);
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 7|12.50

-- case: insert-refuses-a-date-for-a-number
-- basis: Redshift guide, Data types
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins SELECT DATE '2024-01-01';
-- expect: error

-- case: insert-has-no-returning
-- basis: Redshift guide, INSERT
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'a') RETURNING bin_id;
-- expect: error

-- case: insert-has-no-on-conflict
-- basis: Redshift guide, INSERT
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'a') ON CONFLICT DO NOTHING;
-- expect: error

-- case: assignments-see-the-old-row
-- basis: Redshift guide, UPDATE
CREATE TABLE pairs (a INT, b INT, c INT DEFAULT 9);
INSERT INTO pairs VALUES (1, 2, 3);
UPDATE pairs SET a = b, b = a, c = DEFAULT;
SELECT * FROM pairs;
-- expect:
-- 2|1|9

-- case: set-column-takes-no-qualifier
-- basis: Redshift guide, UPDATE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
UPDATE bins b SET b.label = 'x';
-- expect: error

-- case: update-refuses-an-outer-join
-- basis: Redshift guide, UPDATE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE TABLE news (bin_id INTEGER, label VARCHAR(8));
INSERT INTO news VALUES (2, 'screws'), (3, 'pins'), (NULL, 'lost');
UPDATE bins SET label = n.label FROM news n LEFT JOIN news m ON n.bin_id = m.bin_id WHERE bins.bin_id = n.bin_id;
-- expect: error

-- case: update-refuses-an-aggregate
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
UPDATE bins SET bin_id = MAX(bin_id);
-- expect: error

-- case: update-refuses-a-window
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
UPDATE bins SET bin_id = ROW_NUMBER() OVER (ORDER BY label);
-- expect: error

-- case: update-refuses-a-long-string
-- basis: Redshift guide, Character types
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
UPDATE bins SET label = label || ' and more';
-- expect: error

-- case: correlated-subquery-sets-null-without-a-match
-- basis: Redshift guide, UPDATE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE TABLE news (bin_id INTEGER, label VARCHAR(8));
INSERT INTO news VALUES (2, 'screws'), (3, 'pins'), (NULL, 'lost');
UPDATE bins SET label = (SELECT label FROM news WHERE news.bin_id = bins.bin_id);
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 1|NULL
-- 2|screws

-- case: row-matched-twice-is-updated-once
-- basis: Redshift guide, UPDATE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE TABLE news (bin_id INTEGER, label VARCHAR(8));
INSERT INTO news VALUES (2, 'screws'), (3, 'pins'), (NULL, 'lost');
WITH twice AS (SELECT bin_id FROM news UNION ALL SELECT bin_id FROM news)
UPDATE bins SET bin_id = bins.bin_id + 10 FROM twice WHERE twice.bin_id = bins.bin_id;
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 1|nuts
-- 12|bolts

-- case: row-matched-twice-can-be-an-error
-- basis: Redshift guide, UPDATE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE TABLE news (bin_id INTEGER, label VARCHAR(8));
INSERT INTO news VALUES (2, 'screws'), (3, 'pins'), (NULL, 'lost');
SET error_on_nondeterministic_update TO on;
UPDATE bins SET label = news.label FROM news WHERE news.bin_id > bins.bin_id;
-- expect: error

-- case: update-joins-its-own-table-under-an-alias
-- basis: Redshift guide, UPDATE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
UPDATE bins SET label = other.label FROM bins other WHERE other.bin_id = bins.bin_id + 1;
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 1|bolts
-- 2|bolts

-- case: delete-needs-no-from
-- basis: Redshift guide, DELETE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE TABLE news (bin_id INTEGER, label VARCHAR(8));
INSERT INTO news VALUES (2, 'screws'), (3, 'pins'), (NULL, 'lost');
DELETE bins WHERE bin_id IN (SELECT bin_id FROM news);
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 1|nuts

-- case: delete-using-needs-from
-- basis: Redshift guide, DELETE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE TABLE news (bin_id INTEGER, label VARCHAR(8));
INSERT INTO news VALUES (2, 'screws'), (3, 'pins'), (NULL, 'lost');
DELETE bins USING news WHERE bins.bin_id = news.bin_id;
-- expect: error

-- case: not-in-a-null-deletes-nothing
-- basis: Redshift guide, DELETE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE TABLE news (bin_id INTEGER, label VARCHAR(8));
INSERT INTO news VALUES (2, 'screws'), (3, 'pins'), (NULL, 'lost');
DELETE FROM bins WHERE bin_id NOT IN (SELECT bin_id FROM news);
SELECT COUNT(*) FROM bins;
-- expect:
-- 2

-- case: merge-may-delete
-- basis: Redshift guide, MERGE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE TABLE news (bin_id INTEGER, label VARCHAR(8));
INSERT INTO news VALUES (2, 'screws'), (3, 'pins'), (NULL, 'lost');
MERGE INTO bins USING (SELECT * FROM news) AS n ON bins.bin_id = n.bin_id
WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (label) VALUES (n.label);
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 1|nuts
-- NULL|lost
-- NULL|pins

-- case: merge-removes-duplicates
-- basis: Redshift guide, MERGE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE TABLE news (bin_id INTEGER, label VARCHAR(8));
INSERT INTO news VALUES (2, 'screws'), (3, 'pins'), (NULL, 'lost');
INSERT INTO bins VALUES (2, 'again'), (1, 'nuts');
MERGE INTO bins USING news ON bins.bin_id = news.bin_id REMOVE DUPLICATES;
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 1|nuts
-- 1|nuts
-- 2|screws
-- 3|pins
-- NULL|lost

-- case: merge-needs-both-branches
-- basis: Redshift guide, MERGE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE TABLE news (bin_id INTEGER, label VARCHAR(8));
INSERT INTO news VALUES (2, 'screws'), (3, 'pins'), (NULL, 'lost');
MERGE INTO bins USING news ON bins.bin_id = news.bin_id WHEN MATCHED THEN DELETE;
-- expect: error

-- case: merge-source-cannot-read-the-target
-- basis: Redshift guide, MERGE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
MERGE INTO bins USING (SELECT * FROM bins) b ON bins.bin_id = b.bin_id REMOVE DUPLICATES;
-- expect: error

-- case: rollback-undoes-rows-definitions-and-settings
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE SCHEMA north;
BEGIN;
DELETE FROM bins;
ALTER TABLE bins DROP COLUMN label;
SET search_path TO north;
ROLLBACK;
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 1|nuts
-- 2|bolts

-- case: savepoint-is-refused
-- basis: Redshift guide, Unsupported PostgreSQL functions
BEGIN;
SAVEPOINT halfway;
-- expect: error

-- case: read-only-transaction-refuses-a-write
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
BEGIN READ ONLY;
INSERT INTO bins VALUES (1, 'a');
-- expect: error

-- case: vacuum-is-refused-in-a-block
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
BEGIN;
VACUUM bins;
-- expect: error

-- case: truncate-keeps-the-identity-counter
-- basis: general knowledge (unconfirmed)
CREATE TABLE boxes (id INT IDENTITY(1, 1), v CHAR);
INSERT INTO boxes (v) VALUES ('a');
TRUNCATE TABLE boxes;
INSERT INTO boxes (v) VALUES ('b');
SELECT id, v FROM boxes;
-- expect:
-- 2|b

-- case: prepared-statement-takes-arguments
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
PREPARE add_bin (INT, VARCHAR) AS INSERT INTO bins VALUES ($1, $2);
EXECUTE add_bin (1 + 1, 'pegs');
DEALLOCATE add_bin;
SELECT * FROM bins ORDER BY 1, 2;
-- expect:
-- 2|pegs

-- case: merge-source-without-a-table-may-ignore-case
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (label VARCHAR(8) COLLATE CASE_INSENSITIVE, qty INTEGER);
INSERT INTO bins VALUES ('nuts', 1);
MERGE INTO bins USING (SELECT COLLATE('NUTS', 'case_insensitive'), 9) AS s (label, qty) ON bins.label = s.label
WHEN MATCHED THEN UPDATE SET qty = s.qty WHEN NOT MATCHED THEN INSERT VALUES (s.label, s.qty);
SELECT label, qty FROM bins;
-- expect:
-- nuts|9
