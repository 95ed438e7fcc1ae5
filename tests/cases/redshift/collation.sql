-- case: group-by-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT LOWER(RTRIM(town)), COUNT(*) FROM towns GROUP BY town ORDER BY town;
-- expect:
-- bath|1
-- ely|1
-- hull|2
-- NULL|1

-- case: distinct-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT COUNT(*) FROM (SELECT DISTINCT town FROM towns) d;
-- expect:
-- 4

-- case: count-distinct-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT COUNT(DISTINCT town), COUNT(DISTINCT COLLATE(town, 'case_sensitive')) FROM towns;
-- expect:
-- 3|4

-- case: order-by-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT id FROM towns ORDER BY town DESC, id;
-- expect:
-- 5
-- 1
-- 2
-- 4
-- 3

-- case: in-and-between-ignore-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT id FROM towns WHERE town IN ('Hull', 'x') OR town BETWEEN 'a' AND 'C' ORDER BY id;
-- expect:
-- 1
-- 2
-- 3

-- case: like-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT id FROM towns WHERE town LIKE 'H%l';
-- expect:
-- 1

-- case: simple-case-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT SUM(CASE town WHEN 'Hull' THEN 1 ELSE 0 END) FROM towns;
-- expect:
-- 2

-- case: join-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT COUNT(*) FROM towns a JOIN towns b USING (town);
-- expect:
-- 6

-- case: subquery-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT id FROM towns WHERE town IN (SELECT town FROM towns WHERE id = 2) ORDER BY id;
-- expect:
-- 1
-- 2

-- case: correlation-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT id, (SELECT COUNT(*) FROM towns b WHERE b.town = a.town) FROM towns a WHERE id < 4 ORDER BY id;
-- expect:
-- 1|2
-- 2|2
-- 3|1

-- case: union-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT COUNT(*) FROM (SELECT town FROM towns UNION SELECT 'BATH') u;
-- expect:
-- 4

-- case: except-and-intersect-ignore-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT town FROM towns WHERE id < 5 EXCEPT SELECT 'Hull' EXCEPT (SELECT town FROM towns INTERSECT SELECT 'ELY');
-- expect:
-- Bath

-- case: window-partition-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT id, COUNT(*) OVER (PARTITION BY town), DENSE_RANK() OVER (ORDER BY town) FROM towns ORDER BY id;
-- expect:
-- 1|2|3
-- 2|2|3
-- 3|1|1
-- 4|1|2
-- 5|1|4

-- case: min-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT MIN(town), MAX(town) FROM towns WHERE id > 1;
-- expect:
-- Bath|HULL

-- case: rollup-ignores-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT LOWER(RTRIM(town)), GROUPING(town), COUNT(*) FROM towns WHERE id < 4 GROUP BY ROLLUP (town) ORDER BY 2, 1;
-- expect:
-- bath|0|1
-- hull|0|2
-- NULL|1|3

-- case: collation-passes-through-derived-tables-and-case
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
SELECT COUNT(*) FROM (SELECT CASE WHEN id > 0 THEN town ELSE 'x' END AS t FROM towns) d WHERE t = 'HuLl';
-- expect:
-- 2

-- case: collation-passes-through-a-view
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (id INTEGER, town VARCHAR(9) COLLATE CASE_INSENSITIVE);
INSERT INTO towns VALUES (1, 'hull'), (2, 'HULL '), (3, 'Bath'), (4, 'ely'), (5, NULL);
CREATE VIEW named AS SELECT town FROM towns;
SELECT COUNT(*) FROM named WHERE town = 'HuLl';
-- expect:
-- 2

-- case: collate-groups-a-sensitive-column
-- basis: Redshift guide, COLLATE function
CREATE TABLE trees (id INTEGER, kind VARCHAR(9));
INSERT INTO trees VALUES (1, 'oak'), (2, 'oak  '), (3, 'Oak'), (4, 'elm');
SELECT COUNT(*) FROM trees GROUP BY COLLATE(kind, 'case_insensitive') ORDER BY 1;
-- expect:
-- 1
-- 3

-- case: collate-is-selected-and-grouped
-- basis: Redshift guide, COLLATE function
CREATE TABLE trees (id INTEGER, kind VARCHAR(9));
INSERT INTO trees VALUES (1, 'oak'), (2, 'oak  '), (3, 'Oak'), (4, 'elm');
SELECT UPPER(RTRIM(COLLATE(kind, 'case_insensitive'))), COUNT(*) FROM trees GROUP BY COLLATE(kind, 'case_insensitive') ORDER BY 1;
-- expect:
-- ELM|1
-- OAK|3

-- case: union-of-two-collations-is-refused
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (loose VARCHAR(9) COLLATE CASE_INSENSITIVE, exact VARCHAR(9));
SELECT loose FROM towns UNION ALL SELECT exact FROM towns;
-- expect: error

-- case: case-of-two-collations-is-refused
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (loose VARCHAR(9) COLLATE CASE_INSENSITIVE, exact VARCHAR(9));
SELECT CASE WHEN loose = 'a' THEN loose ELSE exact END FROM towns;
-- expect: error

-- case: like-of-two-collations-is-refused
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (loose VARCHAR(9) COLLATE CASE_INSENSITIVE, exact VARCHAR(9));
SELECT loose LIKE exact FROM towns;
-- expect: error

-- case: in-of-two-collations-is-refused
-- basis: Redshift guide, CREATE DATABASE, collation
CREATE TABLE towns (loose VARCHAR(9) COLLATE CASE_INSENSITIVE, exact VARCHAR(9));
SELECT 1 FROM towns WHERE loose IN (SELECT exact FROM towns);
-- expect: error

-- case: leader-node-cannot-ignore-case
-- basis: Redshift guide, CREATE DATABASE, collation
SELECT COLLATE('a', 'case_insensitive') = 'A';
-- expect: error

-- case: group-by-ignores-trailing-blanks
-- basis: Redshift guide, Character types
CREATE TABLE trees (id INTEGER, kind VARCHAR(9));
INSERT INTO trees VALUES (1, 'oak'), (2, 'oak  '), (3, 'Oak'), (4, 'elm');
SELECT kind, COUNT(*) FROM trees GROUP BY kind ORDER BY kind;
-- expect:
-- Oak|1
-- elm|1
-- oak|2

-- case: char-and-varchar-join-without-blanks
-- basis: Redshift guide, Character types
CREATE TABLE trees (id INTEGER, kind VARCHAR(9));
INSERT INTO trees VALUES (1, 'oak'), (2, 'oak  '), (3, 'Oak'), (4, 'elm');
CREATE TABLE woods (kind CHAR(6));
INSERT INTO woods VALUES ('oak');
SELECT COUNT(*) FROM trees t JOIN woods w ON t.kind = w.kind;
-- expect:
-- 2

-- case: a-lone-value-keeps-its-blanks-in-a-group
-- basis: Redshift guide, Character types
CREATE TABLE trees (id INTEGER, kind VARCHAR(9));
INSERT INTO trees VALUES (1, 'oak'), (2, 'oak  '), (3, 'Oak'), (4, 'elm');
SELECT '[' || kind || ']' FROM trees WHERE id = 2 GROUP BY kind;
-- expect:
-- [oak  ]

-- case: like-sees-the-padding-of-char
-- basis: Redshift guide, LIKE
CREATE TABLE woods (kind CHAR(6));
INSERT INTO woods VALUES ('oak');
SELECT kind LIKE 'oak', kind LIKE 'oak%', kind LIKE 'oak___', kind::VARCHAR LIKE 'oak' FROM woods;
-- expect:
-- false|true|true|true

-- case: tableless-view-ignores-case-beside-a-table
-- basis: general knowledge (unconfirmed)
CREATE VIEW wanted AS SELECT COLLATE('RYE', 'case_insensitive') AS grain;
CREATE TABLE crops AS SELECT COLLATE('rye', 'case_insensitive') AS grain;
SELECT COUNT(*) FROM crops JOIN wanted USING (grain);
-- expect:
-- 1
