-- case: integer-against-a-string-column-compares-as-text
-- basis: Redshift guide, Type compatibility and conversion
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT n < s, d < s FROM nums WHERE n = 9;
-- expect:
-- false|true

-- case: integer-against-a-quoted-literal-compares-as-a-number
-- basis: Redshift guide, Type compatibility and conversion
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT n < '10', d = '9.5', d = '9.501' FROM nums WHERE n = 9;
-- expect:
-- true|true|false

-- case: integer-against-a-word-fails
-- basis: Redshift guide, Type compatibility and conversion
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT 1 FROM nums WHERE n = 'nine';
-- expect: error

-- case: integer-against-a-fraction-is-exact
-- basis: Redshift guide, Type compatibility and conversion
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT n = 9.0, n = 9.4, n < 9.001, n IN (8.9, 9), d IN (9, 10), n < 99999999999 FROM nums WHERE n = 9;
-- expect:
-- true|false|true|true|false|true

-- case: wide-decimals-of-different-scales-compare
-- basis: Redshift guide, Type compatibility and conversion
CREATE TABLE nums (a DECIMAL(38,0), b DECIMAL(38,20));
INSERT INTO nums VALUES (1000000000000000000000000000000, 1.5);
SELECT a > b FROM nums;
-- expect:
-- true

-- case: dates-compare-with-timestamps-and-strings
-- basis: Redshift guide, Type compatibility and conversion
CREATE TABLE diary (d DATE, ts TIMESTAMP, s VARCHAR(10));
INSERT INTO diary VALUES ('2030-03-01', '2030-03-01 08:00:00', '2030-03-01');
SELECT d < ts, d = s, d = '2030-03-01', ts BETWEEN '2030-03-01' AND '2030-03-02' FROM diary;
-- expect:
-- true|true|true|true

-- case: date-against-a-boolean-is-refused
-- basis: Redshift guide, Type compatibility and conversion
CREATE TABLE diary (d DATE, ts TIMESTAMP, s VARCHAR(10));
INSERT INTO diary VALUES ('2030-03-01', '2030-03-01 08:00:00', '2030-03-01');
SELECT d = TRUE FROM diary;
-- expect: error

-- case: where-needs-a-boolean
-- basis: Redshift guide, WHERE clause
CREATE TABLE diary (d DATE, ts TIMESTAMP, s VARCHAR(10));
INSERT INTO diary VALUES ('2030-03-01', '2030-03-01 08:00:00', '2030-03-01');
SELECT 1 FROM diary WHERE d;
-- expect: error

-- case: case-takes-the-type-of-its-typed-branch
-- basis: Redshift guide, CASE conditional expression
CREATE TABLE diary (d DATE, ts TIMESTAMP, s VARCHAR(10));
INSERT INTO diary VALUES ('2030-03-01', '2030-03-01 08:00:00', '2030-03-01');
SELECT CASE WHEN d > ts THEN d ELSE '2031-01-01' END + 1, CASE WHEN TRUE THEN d ELSE ts END FROM diary;
-- expect:
-- 2031-01-02|2030-03-01 00:00:00

-- case: case-of-a-number-and-a-date-is-refused
-- basis: Redshift guide, CASE conditional expression
CREATE TABLE diary (d DATE, ts TIMESTAMP, s VARCHAR(10));
INSERT INTO diary VALUES ('2030-03-01', '2030-03-01 08:00:00', '2030-03-01');
SELECT CASE WHEN d > ts THEN 1 ELSE d END FROM diary;
-- expect: error

-- case: case-guards-a-division
-- basis: Redshift guide, CASE conditional expression
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT CASE WHEN n <> 0 THEN 18 / n ELSE -1 END, CASE WHEN n <> 0 THEN 18 / n > 1 ELSE FALSE END FROM nums ORDER BY n;
-- expect:
-- -1|false
-- 2|true

-- case: case-guards-a-division-in-where
-- basis: Redshift guide, CASE conditional expression
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT n FROM nums WHERE CASE WHEN n = 0 THEN FALSE WHEN 18 / n > 1 THEN TRUE ELSE FALSE END;
-- expect:
-- 9

-- case: case-guards-a-repeated-cast
-- basis: Redshift guide, CASE conditional expression
CREATE TABLE raw_rows (s VARCHAR(4));
INSERT INTO raw_rows VALUES ('12'), ('x');
SELECT CASE WHEN s ~ '^[0-9]+$' THEN s::INTEGER END, CASE WHEN s <> 'x' THEN s::INTEGER + 1 END FROM raw_rows ORDER BY s;
-- expect:
-- 12|13
-- NULL|NULL

-- case: case-of-nulls-alone-is-null
-- basis: Redshift guide, CASE conditional expression
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT CASE WHEN n = 0 THEN NULL END, CASE NULL WHEN NULL THEN 1 ELSE 2 END FROM nums WHERE n = 0;
-- expect:
-- NULL|2

-- case: null-in-a-list-makes-a-miss-unknown
-- basis: Redshift guide, IN condition
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT n IN (9, NULL), n NOT IN (9, NULL), n IN (d, 1) FROM nums ORDER BY n;
-- expect:
-- NULL|NULL|true
-- true|false|false

-- case: concatenation-binds-looser-than-addition
-- basis: Redshift guide, Compound expressions
SELECT 'n' || 1 + 2, -2 ^ 2, 2 + 3 * 4 % 5, NOT 1 = 2 AND TRUE;
-- expect:
-- n3|4|4|true

-- case: prefix-operators
-- basis: Redshift guide, Mathematical operator symbols
SELECT @ -3, |/ 16.0, ||/ 27.0, 6 & 3, 6 | 3, 6 # 3, 1 << 3, ~ 5;
-- expect:
-- 3|4|3|2|7|5|8|-6

-- case: backslash-escapes-in-literals
-- basis: Redshift guide, Character types
SELECT LEN('a\\b'), LEN('a\tb'), 'it\'s', '\101';
-- expect:
-- 3|3|it's|A

-- case: like-escapes
-- basis: Redshift guide, LIKE
CREATE TABLE codes (c VARCHAR(9));
INSERT INTO codes VALUES ('a_b'), ('axb'), ('a\\b');
SELECT c LIKE 'a\\_b', c LIKE 'a!_b' ESCAPE '!', c LIKE 'a\\b' ESCAPE '!', c NOT LIKE 'a_b' FROM codes ORDER BY c;
-- expect:
-- false|false|true|false
-- true|true|false|false
-- false|false|false|false

-- case: ilike-folds-only-ascii
-- basis: Redshift guide, LIKE
CREATE TABLE codes (c VARCHAR(9));
INSERT INTO codes VALUES ('ÉCOLE');
SELECT c ILIKE 'École', c ILIKE 'école' FROM codes;
-- expect:
-- true|false

-- case: similar-to-matches-the-whole-string
-- basis: Redshift guide, SIMILAR TO
CREATE TABLE codes (c VARCHAR(9));
INSERT INTO codes VALUES ('ab.12');
SELECT c SIMILAR TO '(a|b)+.[0-9]{2}', c SIMILAR TO 'a', c SIMILAR TO '%1_', c SIMILAR TO 'a..12', c !~ '^b' FROM codes;
-- expect:
-- true|false|true|false|true

-- case: special-forms-of-string-functions
-- basis: Redshift guide, TRIM function, SUBSTRING function and POSITION function
SELECT TRIM(LEADING 'x' FROM 'xxaxx'), TRIM(BOTH FROM ' a '), SUBSTRING('lantern' FROM 2 FOR 3), POSITION('t' IN 'lantern'), LEFT('lantern', 2), CONVERT(INTEGER, '7');
-- expect:
-- axx|a|ant|4|la|7

-- case: try-cast-gives-null
-- basis: Redshift guide, TRY_CAST function
CREATE TABLE raw_rows (s VARCHAR(4));
INSERT INTO raw_rows VALUES ('12'), ('x');
SELECT TRY_CAST(s AS INTEGER) FROM raw_rows ORDER BY s;
-- expect:
-- 12
-- NULL

-- case: date-parts-have-many-spellings
-- basis: Redshift guide, Date parts for date or timestamp functions
CREATE TABLE diary (d DATE, ts TIMESTAMP, s VARCHAR(10));
INSERT INTO diary VALUES ('2030-03-01', '2030-03-01 08:00:00', '2030-03-01');
SELECT DATEDIFF(d, d, ts + 2), DATE_PART(mon, d), EXTRACT(qtr FROM d), DATEADD('hrs', 1, d) FROM diary;
-- expect:
-- 2|3|1|2030-03-01 01:00:00

-- case: interval-literals-with-qualifiers
-- basis: Redshift guide, Interval data types and literals
CREATE TABLE diary (d DATE, ts TIMESTAMP, s VARCHAR(10));
INSERT INTO diary VALUES ('2030-03-01', '2030-03-01 08:00:00', '2030-03-01');
SELECT ts + INTERVAL '1 2' DAY TO HOUR, ts - INTERVAL '1:30' MINUTE TO SECOND, INTERVAL '2' DAY > INTERVAL '47' HOUR FROM diary;
-- expect:
-- 2030-03-02 10:00:00|2030-03-01 07:58:30|true

-- case: interval-needs-quotes
-- basis: Redshift guide, Interval data types and literals
CREATE TABLE diary (d DATE, ts TIMESTAMP, s VARCHAR(10));
INSERT INTO diary VALUES ('2030-03-01', '2030-03-01 08:00:00', '2030-03-01');
SELECT ts + INTERVAL 1 DAY FROM diary;
-- expect: error

-- case: isnull-and-notnull-operators
-- basis: Redshift guide, Null condition
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT n ISNULL, n NOTNULL FROM nums WHERE n = 0;
-- expect:
-- false|true

-- case: array-literal-is-refused
-- basis: Redshift guide, Unsupported PostgreSQL data types
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT n = ANY (ARRAY[1, 2]) FROM nums;
-- expect: error

-- case: like-any-is-refused
-- basis: Redshift guide, LIKE
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
SELECT 1 FROM nums WHERE s LIKE ANY ('1%', '2%');
-- expect: error

-- case: reserved-word-is-no-expression
-- basis: Redshift guide, Reserved words
CREATE TABLE photos ("tag" INTEGER);
SELECT tag FROM photos;
-- expect: error

-- case: quoted-reserved-word-is-a-name
-- basis: Redshift guide, Reserved words
CREATE TABLE photos ("tag" INTEGER, year INTEGER, value INTEGER, date DATE);
INSERT INTO photos VALUES (1, 2, 3, '2030-01-01');
SELECT "tag", year, p.value, date FROM photos p WHERE date > '2020-01-01';
-- expect:
-- 1|2|3|2030-01-01

-- case: sql-function-overloads-by-argument-type
-- basis: Redshift guide, Naming UDFs
CREATE TABLE nums (n INTEGER, d DECIMAL(6,2), s VARCHAR(8));
INSERT INTO nums VALUES (9, 9.50, '10'), (0, 0, '0');
CREATE FUNCTION f_half(INTEGER) RETURNS INTEGER IMMUTABLE AS $$ SELECT $1 / 2 $$ LANGUAGE sql;
CREATE FUNCTION f_half(FLOAT) RETURNS FLOAT IMMUTABLE AS $$ SELECT $1 / 2 $$ LANGUAGE sql;
SELECT f_half(n), f_half(d), public.f_half(f_half(n)) FROM nums WHERE n = 9;
-- expect:
-- 4|4.75|2

-- case: sql-function-needs-matching-arguments
-- basis: Redshift guide, Naming UDFs
CREATE TABLE diary (d DATE, ts TIMESTAMP, s VARCHAR(10));
INSERT INTO diary VALUES ('2030-03-01', '2030-03-01 08:00:00', '2030-03-01');
CREATE FUNCTION f_half(INTEGER) RETURNS INTEGER IMMUTABLE AS $$ SELECT $1 / 2 $$ LANGUAGE sql;
CREATE FUNCTION f_half(FLOAT) RETURNS FLOAT IMMUTABLE AS $$ SELECT $1 / 2 $$ LANGUAGE sql;
SELECT f_half(d) FROM diary;
-- expect: error

-- case: super-navigation
-- basis: Redshift guide, Querying semi-structured data
CREATE TABLE docs (id INTEGER, doc SUPER);
INSERT INTO docs VALUES (1, JSON_PARSE('{"name": "kiln", "parts": [{"n": 2}, {"n": 5}]}')), (2, JSON_PARSE('{"name": 7, "parts": []}'));
SELECT d.doc.parts[1].n::INTEGER, d.doc.missing IS NULL FROM docs d WHERE d.doc.name = 'kiln';
-- expect:
-- 5|true

-- case: super-of-another-type-is-unequal
-- basis: Redshift guide, Querying semi-structured data
CREATE TABLE docs (id INTEGER, doc SUPER);
INSERT INTO docs VALUES (1, JSON_PARSE('{"name": "kiln", "parts": [{"n": 2}, {"n": 5}]}')), (2, JSON_PARSE('{"name": 7, "parts": []}'));
SELECT d.doc.name = 7, d.doc.name = '7', d.doc.name < 9 FROM docs d ORDER BY id;
-- expect:
-- false|false|NULL
-- true|false|true

-- case: super-array-unnests-with-its-index
-- basis: Redshift guide, Querying semi-structured data
CREATE TABLE docs (id INTEGER, doc SUPER);
INSERT INTO docs VALUES (1, JSON_PARSE('{"name": "kiln", "parts": [{"n": 2}, {"n": 5}]}')), (2, JSON_PARSE('{"name": 7, "parts": []}'));
SELECT id, i, p.n::INTEGER FROM docs d, d.doc.parts AS p AT i ORDER BY id, i;
-- expect:
-- 1|0|2
-- 1|1|5

-- case: super-left-join-keeps-empty-arrays
-- basis: Redshift guide, Querying semi-structured data
CREATE TABLE docs (id INTEGER, doc SUPER);
INSERT INTO docs VALUES (1, JSON_PARSE('{"name": "kiln", "parts": [{"n": 2}, {"n": 5}]}')), (2, JSON_PARSE('{"name": 7, "parts": []}'));
SELECT id, p.n::INTEGER FROM docs d LEFT JOIN d.doc.parts p ON TRUE ORDER BY 1, 2;
-- expect:
-- 1|2
-- 1|5
-- 2|NULL

-- case: super-object-unpivots
-- basis: Redshift guide, Querying semi-structured data
CREATE TABLE docs (id INTEGER, doc SUPER);
INSERT INTO docs VALUES (1, JSON_PARSE('{"name": "kiln", "parts": [{"n": 2}, {"n": 5}]}')), (2, JSON_PARSE('{"name": 7, "parts": []}'));
SELECT attr, JSON_TYPEOF(val) FROM docs d, UNPIVOT d.doc AS val AT attr WHERE id = 1 ORDER BY 1;
-- expect:
-- name|string
-- parts|array

-- case: literal-continues-on-a-new-line
-- basis: general knowledge (unconfirmed)
SELECT 'ab'
  'cd';
-- expect:
-- abcd

-- case: types-of-two-words
-- basis: Redshift guide, Character types, VARBYTE type
CREATE TABLE v (s NATIONAL CHARACTER VARYING(3), b BINARY VARYING(2));
INSERT INTO v VALUES ('abc', 'a');
SELECT s, TO_HEX(b & 'c'::VARBYTE), TO_HEX(~b) FROM v;
-- expect:
-- abc|61|9e
