-- case: bound-view-blocks-a-drop
-- basis: Redshift guide, DROP TABLE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW labels AS SELECT label FROM bins;
DROP TABLE bins;
-- expect: error

-- case: cascade-drops-views-over-views
-- basis: Redshift guide, DROP TABLE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW labels AS SELECT label FROM bins;
CREATE VIEW outer_labels AS SELECT * FROM labels;
DROP TABLE bins CASCADE;
SELECT * FROM outer_labels;
-- expect: error

-- case: drop-table-refuses-a-view
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW labels AS SELECT label FROM bins;
DROP TABLE labels;
-- expect: error

-- case: bound-view-follows-renames
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW labels AS SELECT label FROM bins;
ALTER TABLE bins RENAME COLUMN label TO caption;
ALTER TABLE bins RENAME TO old_bins;
CREATE TABLE bins (label VARCHAR(8));
SELECT label FROM labels ORDER BY 1;
-- expect:
-- bolts
-- nuts

-- case: star-is-fixed-when-the-view-is-made
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW whole (id) AS SELECT * FROM bins;
ALTER TABLE bins ADD COLUMN qty INT;
SELECT * FROM whole WHERE id = 1;
-- expect:
-- 1|nuts

-- case: bound-view-ignores-a-later-temp-table
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW labels AS SELECT label FROM bins;
CREATE TEMP TABLE bins (label VARCHAR(8));
SELECT COUNT(*) FROM labels;
-- expect:
-- 2

-- case: column-that-a-view-reads-cannot-be-dropped
-- basis: Redshift guide, ALTER TABLE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW labels AS SELECT label FROM bins;
ALTER TABLE bins DROP COLUMN label;
-- expect: error

-- case: column-that-no-view-reads-can-be-dropped
-- basis: Redshift guide, ALTER TABLE
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
ALTER TABLE bins ADD qty INT;
CREATE VIEW labels AS SELECT label FROM bins;
ALTER TABLE bins DROP COLUMN qty;
SELECT MIN(label) FROM labels;
-- expect:
-- bolts

-- case: replacement-keeps-names-and-types
-- basis: Redshift guide, CREATE VIEW
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW labels AS SELECT label FROM bins;
CREATE OR REPLACE VIEW labels AS SELECT label, bin_id FROM bins;
-- expect: error

-- case: replacement-reaches-views-above
-- basis: Redshift guide, CREATE VIEW
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW labels AS SELECT label FROM bins;
CREATE VIEW counted AS SELECT COUNT(*) AS n FROM labels;
CREATE OR REPLACE VIEW labels AS SELECT label FROM bins WHERE bin_id = 1;
SELECT n FROM counted;
-- expect:
-- 1

-- case: late-binding-view-may-precede-its-table
-- basis: Redshift guide, CREATE VIEW
CREATE VIEW later (n) AS WITH one AS (SELECT km FROM public.trips) SELECT km FROM one WITH NO SCHEMA BINDING;
CREATE TABLE trips AS SELECT 5 AS km;
SELECT n FROM later;
-- expect:
-- 5

-- case: late-binding-view-needs-the-schema
-- basis: Redshift guide, CREATE VIEW
CREATE VIEW later AS SELECT km FROM north.trips WITH NO SCHEMA BINDING;
-- expect: error

-- case: late-binding-view-cannot-recurse
-- basis: Redshift guide, CREATE VIEW
CREATE VIEW later AS WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 3)
SELECT n FROM up WITH NO SCHEMA BINDING;
-- expect: error

-- case: view-is-not-updatable
-- basis: Redshift guide, CREATE VIEW
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW labels AS SELECT label FROM bins;
UPDATE labels SET label = 'x';
-- expect: error

-- case: view-has-no-check-option
-- basis: Redshift guide, CREATE VIEW
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
CREATE VIEW few AS SELECT * FROM bins WHERE bin_id < 3 WITH CHECK OPTION;
-- expect: error

-- case: materialized-view-refuses-a-view
-- basis: Redshift guide, CREATE MATERIALIZED VIEW
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE VIEW labels AS SELECT label FROM bins;
CREATE MATERIALIZED VIEW kept AS SELECT label FROM labels;
-- expect: error

-- case: materialized-view-refuses-order-by
-- basis: Redshift guide, CREATE MATERIALIZED VIEW
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
CREATE MATERIALIZED VIEW kept AS SELECT label FROM bins ORDER BY 1;
-- expect: error

-- case: materialized-view-is-read-only
-- basis: Redshift guide, CREATE MATERIALIZED VIEW
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
CREATE MATERIALIZED VIEW kept AS SELECT label FROM bins;
DELETE FROM kept;
-- expect: error

-- case: refresh-may-cascade
-- basis: general knowledge (unconfirmed)
CREATE TABLE bins (bin_id INTEGER, label VARCHAR(8));
INSERT INTO bins VALUES (1, 'nuts'), (2, 'bolts');
CREATE MATERIALIZED VIEW kept DISTSTYLE ALL AUTO REFRESH NO AS SELECT bin_id FROM bins;
CREATE MATERIALIZED VIEW summed AS SELECT SUM(bin_id) AS n FROM kept;
DELETE FROM bins WHERE bin_id = 1;
REFRESH MATERIALIZED VIEW summed CASCADE;
SELECT n FROM summed;
-- expect:
-- 2
