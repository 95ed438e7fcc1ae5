-- case: positions-count-characters
-- basis: Redshift guide, STRPOS, POSITION, CHARINDEX and OCTETINDEX
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT STRPOS(s, 'W'), POSITION('e' IN s), CHARINDEX('x', s), OCTETINDEX('W', s) FROM v;
-- expect:
-- 7|5|0|8

-- case: left-right-and-reverse
-- basis: Redshift guide, LEFT and RIGHT, REVERSE
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT LEFT(s, 3), RIGHT(s, 3), REVERSE(LEFT(s, 4)), RIGHT(c, 1) FROM v;
-- expect:
-- Grü|ese|nürG|b

-- case: left-refuses-a-negative-length
-- basis: general knowledge (unconfirmed)
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT LEFT(s, -1) FROM v;
-- expect: error

-- case: padding-also-cuts
-- basis: Redshift guide, LPAD and RPAD
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT LPAD(c, 5, 'xy'), RPAD(c, 4, '.'), LPAD(s, 3) FROM v;
-- expect:
-- xyxab|ab..|Grü

-- case: trim-takes-a-set-of-characters
-- basis: Redshift guide, BTRIM, LTRIM and RTRIM
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT BTRIM(s, 'Ges'), LTRIM(s, 'rG'), RTRIM(s, 'es'), TRIM(LEADING 'a' FROM c) FROM v;
-- expect:
-- rüne Wi|üne Wiese|Grüne Wi|b

-- case: case-changes-reach-multibyte-letters
-- basis: Redshift guide, UPPER, LOWER and INITCAP
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT UPPER(s), LOWER(s), INITCAP('o''hara-X 2nd') FROM v;
-- expect:
-- GRÜNE WIESE|grüne wiese|O'Hara-X 2nd

-- case: replace-translate-and-repeat
-- basis: Redshift guide, REPLACE, TRANSLATE and REPEAT
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT REPLACE(s, 'e', ''), TRANSLATE(s, 'eüW', 'Eu'), REPEAT(c, 2), REPLICATE('x', 0) = '' FROM v;
-- expect:
-- Grün Wis|GrunE iEsE|abab|true

-- case: split-part-past-the-end-is-empty
-- basis: Redshift guide, SPLIT_PART
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT SPLIT_PART(s, ' ', 2), LEN(SPLIT_PART(s, ' ', 3)) FROM v;
-- expect:
-- Wiese|0

-- case: split-part-starts-at-one
-- basis: Redshift guide, SPLIT_PART
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT SPLIT_PART(s, ' ', 0) FROM v;
-- expect: error

-- case: codes-and-quoting
-- basis: Redshift guide, ASCII, CHR, QUOTE_IDENT and QUOTE_LITERAL
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT ASCII(c), CHR(66), QUOTE_IDENT(s), QUOTE_IDENT(c), QUOTE_IDENT('order'), QUOTE_LITERAL('a''b') FROM v;
-- expect:
-- 97|B|"Grüne Wiese"|ab|"order"|'a''b'

-- case: char-loses-its-padding-in-a-concatenation
-- basis: Redshift guide, Character types
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT c || '.', OCTET_LENGTH(c), CAST(s AS VARCHAR(3)) FROM v;
-- expect:
-- ab.|6|Gr

-- case: regexp-positions-and-occurrences
-- basis: Redshift guide, REGEXP_COUNT, REGEXP_INSTR and REGEXP_SUBSTR
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT REGEXP_COUNT(s, 'e', 6), REGEXP_INSTR(s, 'e', 1, 2), REGEXP_INSTR(s, 'ie', 1, 1, 1), REGEXP_SUBSTR(s, 'w(.)', 1, 1, 'ie') FROM v;
-- expect:
-- 2|9|10|i

-- case: regexp-replace-takes-groups-and-a-position
-- basis: Redshift guide, REGEXP_REPLACE
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT REGEXP_REPLACE(s, '(\\S+) (\\S+)', '\\2 \\1'), REGEXP_REPLACE(s, 'e', '_', 6) FROM v;
-- expect:
-- Wiese Grüne|Grüne Wi_s_

-- case: regexp-replace-has-no-g-flag
-- basis: Redshift guide, REGEXP_REPLACE
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT REGEXP_REPLACE(s, 'e', '_', 'g') FROM v;
-- expect: error

-- case: hashes-and-bases
-- basis: Redshift guide, MD5, STRTOL, TO_HEX and CRC32
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT MD5(c), STRTOL('ff', 16), TO_HEX(255), CRC32('a') FROM v;
-- expect:
-- 187ef4436122d1cc2f40dc2b92f0eba0|255|ff|e8b7be43

-- case: varbyte-converts-only-when-asked
-- basis: Redshift guide, VARBYTE type
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT FROM_VARBYTE(TO_VARBYTE('6869', 'hex'), 'utf8'), LEN(FROM_HEX('abc')), TO_HEX('A'::VARBYTE || 'B'::VARBYTE), FROM_VARBYTE('hi'::VARBYTE, 'base64') FROM v;
-- expect:
-- hi|2|4142|aGk=

-- case: remainder-has-the-sign-of-the-dividend
-- basis: Redshift guide, MOD
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SELECT MOD(i, 4), i % -4, i / 2, MOD(d, 5) FROM v;
-- expect:
-- -3|-3|-3|2.345

-- case: floor-ceiling-and-sign
-- basis: Redshift guide, CEILING, FLOOR and SIGN
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SELECT FLOOR(-d), CEIL(d), CEILING(f), SIGN(i), ABS(i) FROM v;
-- expect:
-- -13|13|3|-1|7

-- case: powers-and-logarithms
-- basis: Redshift guide, POWER, SQRT, LN and DLOG10
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SELECT POWER(i, 2), SQRT(f), ROUND(LN(EXP(f)), 6), DLOG10(1000), CBRT(27) FROM v;
-- expect:
-- 49|1.5|2.25|3|3

-- case: logarithm-of-a-negative-fails
-- basis: Redshift guide, LN
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SELECT LN(i) FROM v;
-- expect: error

-- case: integer-sum-overflows
-- basis: Redshift guide, Computations with numeric values
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SELECT i - 2147483647 FROM v;
-- expect: error

-- case: cast-past-the-precision-fails
-- basis: Redshift guide, Computations with numeric values
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SELECT CAST(d AS DECIMAL(3,2)) FROM v;
-- expect: error

-- case: numeric-rounding-can-be-switched-on
-- basis: Redshift guide, enable_numeric_rounding
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SET enable_numeric_rounding TO on;
SELECT CAST(d AS DECIMAL(5,2)) FROM v;
-- expect:
-- 12.35

-- case: bitwise-operators
-- basis: Redshift guide, Mathematical operator symbols
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SELECT 12 & 10, 12 | 3, 12 # 10, 1 << 4, i >> 1, ~i FROM v;
-- expect:
-- 8|15|6|16|-4|6

-- case: number-pictures
-- basis: Redshift guide, Numeric format strings
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SELECT '[' || TO_CHAR(d, '9,999.99') || ']', TO_CHAR(i, 'FM000'), TO_CHAR(i, '9MI'), TO_CHAR(d, '9'), TO_NUMBER('1,204.5', '9G999D9') FROM v;
-- expect:
-- [    12.35]|-007|7-|#|1204.5

-- case: to-char-refuses-a-128-bit-decimal
-- basis: Redshift guide, TO_CHAR
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SELECT TO_CHAR(CAST(d AS DECIMAL(38,3)) * 10000000000000000000, '999') FROM v;
-- expect: error

-- case: teradata-style-parsing
-- basis: Redshift guide, TEXT_TO_INT_ALT and TEXT_TO_NUMERIC_ALT
CREATE TABLE v (i INTEGER, d DECIMAL(7,3), f FLOAT8);
INSERT INTO v VALUES (-7, 12.345, 2.25);
SELECT TEXT_TO_INT_ALT(' '), TEXT_TO_INT_ALT('12.9-'), TEXT_TO_NUMERIC_ALT('$1,200.5', '', 6, 1) FROM v;
-- expect:
-- 0|-12|1200.5

-- case: conditionals-treat-null-in-their-own-ways
-- basis: Redshift guide, DECODE, GREATEST and LEAST, NVL2 and NULLIF
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT DECODE(n, NULL, 'none', 'some'), GREATEST(k, n, 1), NVL2(s, 1, 0), NULLIF(k, 2), NVL(n, d, 9) FROM v WHERE n IS NULL;
-- expect:
-- none|2|0|NULL|9

-- case: leap-day-plus-a-year-or-twelve-months
-- basis: Redshift guide, DATEADD
CREATE TABLE v (d DATE, ts TIMESTAMP, t TIME);
INSERT INTO v VALUES ('2032-02-29', '2031-12-31 23:59:58.75', '22:30:00');
SELECT DATEADD(year, 1, d), DATEADD(month, 12, d), DATEADD(m, 1, d) FROM v;
-- expect:
-- 2033-03-01 00:00:00|2033-02-28 00:00:00|2032-02-29 00:01:00

-- case: time-wraps-at-midnight
-- basis: Redshift guide, DATEADD and DATEDIFF
CREATE TABLE v (d DATE, ts TIMESTAMP, t TIME);
INSERT INTO v VALUES ('2032-02-29', '2031-12-31 23:59:58.75', '22:30:00');
SELECT DATEADD(hour, 2, t), DATEDIFF(minute, t, TIME '23:00:59'), d + t FROM v;
-- expect:
-- 00:30:00|30|2032-02-29 22:30:00

-- case: months-between-and-next-day
-- basis: Redshift guide, MONTHS_BETWEEN and NEXT_DAY
CREATE TABLE v (d DATE, ts TIMESTAMP, t TIME);
INSERT INTO v VALUES ('2032-02-29', '2031-12-31 23:59:58.75', '22:30:00');
SELECT MONTHS_BETWEEN(d, '2031-12-31'), NEXT_DAY(d, 'Sun'), DATE_PART_YEAR(d), DATE_CMP(d, '2040-01-01') FROM v;
-- expect:
-- 2|2032-03-07|2032|-1

-- case: date-parts-of-a-year-end
-- basis: Redshift guide, Date parts for date or timestamp functions
CREATE TABLE v (d DATE, ts TIMESTAMP, t TIME);
INSERT INTO v VALUES ('2032-02-29', '2031-12-31 23:59:58.75', '22:30:00');
SELECT EXTRACT(week FROM ts), EXTRACT(doy FROM ts), EXTRACT(ms FROM ts), DATE_PART(qtr, ts), DATE_TRUNC('quarter', ts) FROM v;
-- expect:
-- 1|365|750|4|2031-10-01 00:00:00

-- case: timestamps-subtract-to-an-interval
-- basis: Redshift guide, Interval data types and literals
CREATE TABLE v (d DATE, ts TIMESTAMP, t TIME);
INSERT INTO v VALUES ('2032-02-29', '2031-12-31 23:59:58.75', '22:30:00');
SELECT EXTRACT(day FROM d - ts), ts + INTERVAL '1 day 2 seconds', d - 60 FROM v;
-- expect:
-- 59|2032-01-02 00:00:00.75|2031-12-31

-- case: zones-convert-both-ways
-- basis: Redshift guide, CONVERT_TIMEZONE and AT TIME ZONE
CREATE TABLE v (d DATE, ts TIMESTAMP, t TIME);
INSERT INTO v VALUES ('2032-02-29', '2031-12-31 23:59:58.75', '22:30:00');
SELECT CONVERT_TIMEZONE('Asia/Tokyo', ts), CONVERT_TIMEZONE('EST', 'UTC', d), ts AT TIME ZONE 'Europe/Paris' FROM v;
-- expect:
-- 2032-01-01 08:59:58.75|2032-02-29 05:00:00|2031-12-31 22:59:58.75+00

-- case: timestamp-ignores-a-zone-that-timestamptz-heeds
-- basis: Redshift guide, Datetime types
CREATE TABLE v (d DATE, ts TIMESTAMP, t TIME);
INSERT INTO v VALUES ('2032-02-29', '2031-12-31 23:59:58.75', '22:30:00');
SELECT '2030-01-01 10:00+02'::TIMESTAMP, '2030-01-01 10:00+02'::TIMESTAMPTZ FROM v;
-- expect:
-- 2030-01-01 10:00:00|2030-01-01 08:00:00+00

-- case: date-pictures
-- basis: Redshift guide, Datetime format strings
CREATE TABLE v (d DATE, ts TIMESTAMP, t TIME);
INSERT INTO v VALUES ('2032-02-29', '2031-12-31 23:59:58.75', '22:30:00');
SELECT TO_CHAR(ts, 'Dy DD Mon YY HH12:MI AM'), TO_CHAR(ts, 'IYYY-IW-ID'), TO_TIMESTAMP('31.01.2030 7:05', 'DD.MM.YYYY HH24:MI') FROM v;
-- expect:
-- Wed 31 Dec 31 11:59 PM|2032-01-3|2030-01-31 07:05:00+00

-- case: strict-to-date-refuses-an-impossible-day
-- basis: Redshift guide, TO_DATE
CREATE TABLE v (d DATE, ts TIMESTAMP, t TIME);
INSERT INTO v VALUES ('2032-02-29', '2031-12-31 23:59:58.75', '22:30:00');
SELECT TO_DATE('20300931', 'YYYYMMDD', TRUE) FROM v;
-- expect: error

-- case: json-text-functions
-- basis: Redshift guide, JSON functions
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT JSON_EXTRACT_PATH_TEXT('{"a": {"b": "x"}}', 'a', 'b'), JSON_ARRAY_LENGTH('[1, [2, 3]]'), JSON_EXTRACT_ARRAY_ELEMENT_TEXT('[5, 6]', 1), IS_VALID_JSON(s) FROM v;
-- expect:
-- x|2|6|false

-- case: invalid-json-fails-unless-told
-- basis: Redshift guide, JSON_EXTRACT_PATH_TEXT
CREATE TABLE v (s VARCHAR(30), c CHAR(6));
INSERT INTO v VALUES ('Grüne Wiese', 'ab');
SELECT JSON_EXTRACT_PATH_TEXT(s, 'a') FROM v;
-- expect: error

-- case: super-arithmetic-is-dynamic
-- basis: Redshift guide, Querying semi-structured data
CREATE TABLE v (j SUPER);
INSERT INTO v VALUES (JSON_PARSE('{"n": 2, "p": 1.5, "s": "x"}'));
SELECT v.j.n + 1, v.j.n * v.j.p, v.j.s + 1, SUM(v.j.p) OVER () FROM v;
-- expect:
-- 3|3|NULL|1.5

-- case: aggregates-skip-nulls
-- basis: Redshift guide, Aggregate functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT k, COUNT(*), COUNT(n), COUNT(DISTINCT d), SUM(DISTINCT d), AVG(d), MIN(s), BOOL_OR(n > 5), BIT_OR(n) FROM v GROUP BY k ORDER BY k;
-- expect:
-- 1|3|3|2|3.75|2.00|a|true|7
-- 2|2|1|1|8|8||false|4

-- case: spread-of-a-sample-and-a-population
-- basis: Redshift guide, STDDEV_SAMP and STDDEV_POP, VAR_SAMP and VAR_POP
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT k, VAR_SAMP(n), ROUND(VAR_POP(n), 2), ROUND(STDDEV(n), 2), ROUND(VAR_POP(DISTINCT d), 4), ROUND(STDDEV_POP(DISTINCT d), 3) FROM v GROUP BY k ORDER BY k;
-- expect:
-- 1|7|4.67|2.65|0.1406|0.375
-- 2|NULL|0|NULL|0|0

-- case: median-and-percentiles-interpolate
-- basis: Redshift guide, MEDIAN and PERCENTILE_CONT
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT MEDIAN(n), PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY n) FROM v;
-- expect:
-- 3|1.75

-- case: listagg-distinct-skips-empty-strings
-- basis: Redshift guide, LISTAGG
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT LISTAGG(DISTINCT s, ',') WITHIN GROUP (ORDER BY s DESC) FROM v;
-- expect:
-- b,a

-- case: listagg-needs-a-table
-- basis: Redshift guide, LISTAGG
SELECT LISTAGG(s) FROM (SELECT 'a' AS s) AS one;
-- expect: error

-- case: aggregates-of-no-rows
-- basis: Redshift guide, Aggregate functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT COUNT(n), SUM(n), AVG(d), MAX(s), MEDIAN(n), LISTAGG(s) FROM v WHERE k > 9;
-- expect:
-- 0|NULL|NULL|NULL|NULL|NULL

-- case: ranks-and-tiles
-- basis: Redshift guide, Window functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT DENSE_RANK() OVER (ORDER BY d), PERCENT_RANK() OVER (ORDER BY d), CUME_DIST() OVER (ORDER BY d), NTILE(2) OVER (ORDER BY n) FROM v ORDER BY n;
-- expect:
-- 1|0|0.2|1
-- 2|0.25|0.6|1
-- 3|0.75|0.8|1
-- 2|0.25|0.6|2
-- 4|1|1|2

-- case: ranks-without-an-order-are-all-one
-- basis: Redshift guide, RANK window function
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT DISTINCT RANK() OVER (), DENSE_RANK() OVER (PARTITION BY k) FROM v;
-- expect:
-- 1|1

-- case: moving-frames-of-every-aggregate
-- basis: Redshift guide, Window functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT AVG(n) OVER (ORDER BY n ROWS 1 PRECEDING), SUM(d) OVER (ORDER BY n ROWS BETWEEN 1 PRECEDING AND 1 PRECEDING), MAX(s) OVER (ORDER BY n ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING), VAR_POP(n) OVER (ORDER BY n ROWS 1 PRECEDING), COUNT(s) OVER (ORDER BY n ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) FROM v WHERE k = 1 ORDER BY n;
-- expect:
-- 1|NULL|b|0|2
-- 1|1.5|b|0.25|1
-- 4|2.25|b|4|0

-- case: moving-sum-of-nulls-alone-is-null
-- basis: Redshift guide, SUM window function
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT SUM(n) OVER (ORDER BY k, n ROWS CURRENT ROW), SUM(d::DECIMAL(38,2)) OVER (ORDER BY k, n ROWS 0 PRECEDING), AVG(n::FLOAT8) OVER (ORDER BY k, n ROWS 0 PRECEDING) FROM v WHERE k = 2 ORDER BY n;
-- expect:
-- 4|8|4
-- NULL|NULL|NULL

-- case: values-at-a-place-in-the-frame
-- basis: Redshift guide, FIRST_VALUE, NTH_VALUE and LEAD
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT FIRST_VALUE(n) OVER (ORDER BY n DESC ROWS UNBOUNDED PRECEDING), NTH_VALUE(n, 2) OVER (ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING), LEAD(n, 2) OVER (ORDER BY n) FROM v WHERE k = 1 ORDER BY n;
-- expect:
-- 6|2|6
-- 6|2|NULL
-- 6|2|NULL

-- case: lag-offset-may-vary-by-row
-- basis: Redshift guide, LAG window function
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT LAG(n, k) OVER (ORDER BY n), LEAD(n, k) OVER (ORDER BY n) FROM v ORDER BY n;
-- expect:
-- NULL|2
-- 1|4
-- 1|NULL
-- 4|NULL
-- 4|NULL

-- case: ordered-set-windows-take-a-partition
-- basis: Redshift guide, MEDIAN, PERCENTILE_DISC and LISTAGG window functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT DISTINCT k, MEDIAN(n) OVER (PARTITION BY k), PERCENTILE_DISC(0.9) WITHIN GROUP (ORDER BY n) OVER (PARTITION BY k), LISTAGG(n, '+') WITHIN GROUP (ORDER BY n) OVER (PARTITION BY k) FROM v ORDER BY k;
-- expect:
-- 1|2|6|1+2+6
-- 2|4|4|4

-- case: percentile-disc-is-no-plain-aggregate
-- basis: Redshift guide, APPROXIMATE PERCENTILE_DISC
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT PERCENTILE_DISC(0.5) WITHIN GROUP (ORDER BY n) FROM v;
-- expect: error

-- case: array-agg-is-not-available
-- basis: Redshift guide, Unsupported PostgreSQL functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT ARRAY_AGG(n) FROM v;
-- expect: error

-- case: width-bucket-is-not-available
-- basis: Redshift guide, Unsupported PostgreSQL functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT WIDTH_BUCKET(n, 0, 10, 2) FROM v;
-- expect: error

-- case: overlay-is-not-available
-- basis: Redshift guide, Unsupported PostgreSQL functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT OVERLAY(s PLACING 'x' FROM 1) FROM v;
-- expect: error

-- case: regr-slope-is-not-available
-- basis: Redshift guide, Unsupported PostgreSQL functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT REGR_SLOPE(n, k) FROM v;
-- expect: error

-- case: get-byte-fails-on-a-table
-- basis: Redshift guide, Leader node-only functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT GET_BYTE(s, 0) FROM v;
-- expect: error

-- case: current-schema-fails-on-a-table
-- basis: Redshift guide, Leader node-only functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT CURRENT_SCHEMA() FROM v;
-- expect: error

-- case: factorial-fails-on-a-table
-- basis: Redshift guide, Leader node-only functions
CREATE TABLE v (k INTEGER, n INTEGER, d DECIMAL(5,2), s VARCHAR(4));
INSERT INTO v VALUES (1, 1, 1.50, 'b'), (1, 2, 2.25, 'a'), (1, 6, 2.25, 'b'), (2, NULL, NULL, NULL), (2, 4, 8.00, '');
SELECT FACTORIAL(n) FROM v;
-- expect: error

-- case: perl-patterns-look-around
-- basis: Redshift guide, REGEXP_SUBSTR
CREATE TABLE v (s VARCHAR(30));
INSERT INTO v VALUES ('Grüne Wiese');
SELECT REGEXP_SUBSTR(s, '(?<= )[a-z]+(?=se)', 1, 1, 'ip'), REGEXP_COUNT(s, 'e(?!s)', 1, 'p'), REGEXP_INSTR(s, '(e)s\\1', 1, 1, 0, 'p') FROM v;
-- expect:
-- Wie|2|9

-- case: posix-patterns-do-not-look-around
-- basis: general knowledge (unconfirmed)
CREATE TABLE v (s VARCHAR(30));
INSERT INTO v VALUES ('Grüne Wiese');
SELECT REGEXP_COUNT(s, 'e(?!s)') FROM v;
-- expect: error

-- case: unclosed-group-fails
-- basis: general knowledge (unconfirmed)
CREATE TABLE v (s VARCHAR(30));
INSERT INTO v VALUES ('Grüne Wiese');
SELECT REGEXP_COUNT(s, '(e') FROM v;
-- expect: error

-- case: extract-from-timestamptz-is-a-float
-- basis: Redshift guide, EXTRACT
CREATE TABLE v (ts TIMESTAMP, tz TIMESTAMPTZ);
INSERT INTO v VALUES ('2030-03-01', '2030-03-01');
SELECT EXTRACT(month FROM ts) / 2, EXTRACT(month FROM tz) / 2 FROM v;
-- expect:
-- 1|1.5
