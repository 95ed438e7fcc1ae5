-- case: signs-fixed-floating-and-trailing
-- basis: Teradata data types manual, formatting characters for numeric information
CREATE MULTISET TABLE t (id INTEGER NOT NULL, n SMALLINT) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, 42);
INSERT INTO t VALUES (2, -42);
INSERT INTO t VALUES (3, 0);
SELECT id, '[' || (n (FORMAT '-9999')) || ']',
  '[' || (n (FORMAT '+ZZZ9')) || ']',
  '[' || (n (FORMAT '----9')) || ']',
  '[' || (n (FORMAT '++++9')) || ']',
  '[' || (n (FORMAT 'ZZZ9-')) || ']'
FROM t ORDER BY id;
-- expect:
-- 1|[ 0042]|[+  42]|[   42]|[  +42]|[  42 ]
-- 2|[-0042]|[-  42]|[  -42]|[  -42]|[  42-]
-- 3|[ 0000]|[+   0]|[    0]|[   +0]|[   0 ]

-- case: currency-and-implied-point
-- basis: Teradata data types manual, formatting characters for numeric information
CREATE MULTISET TABLE t (id INTEGER NOT NULL, a DECIMAL(7,2)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, 1234.50);
INSERT INTO t VALUES (2, 0.07);
SELECT id, '[' || (a (FORMAT '$Z,ZZ9.99')) || ']',
  '[' || (a (FORMAT '$$,$$$.99')) || ']',
  '[' || (a (FORMAT '9(4)V99')) || ']',
  '[' || (a (FORMAT 'ZZZZ')) || ']',
  '[' || (a (FORMAT 'ZZZ9.9%')) || ']'
FROM t ORDER BY id;
-- expect:
-- 1|[$1,234.50]|[$1,234.50]|[123450]|[1234]|[1234.5%]
-- 2|[$    0.07]|[     $.07]|[000007]|[    ]|[   0.1%]

-- case: insertion-characters
-- basis: Teradata data types manual, formatting characters for numeric information
CREATE MULTISET TABLE t (id INTEGER NOT NULL, n INTEGER) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, 12345678);
SELECT id, '[' || (n (FORMAT '999-99-9999')) || ']',
  '[' || (n (FORMAT '9999/99/99')) || ']',
  '[' || (n (FORMAT '99:99B9999')) || ']'
FROM t ORDER BY id;
-- expect:
-- 1|[012-34-5678]|[1234/56/78]|[12:34 5678]

-- case: grouping-and-radix-letters
-- basis: Teradata data types manual, formatting characters for numeric information
CREATE MULTISET TABLE t (id INTEGER NOT NULL, a DECIMAL(9,2)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, 1234567.80);
INSERT INTO t VALUES (2, -12.00);
SELECT id, '[' || (a (FORMAT 'G-(8)9D99')) || ']',
  '[' || (a (FORMAT 'GZ(I)D9(F)')) || ']'
FROM t ORDER BY id;
-- expect:
-- 1|[  1,234,567.80]|[1,234,567.80]
-- 2|[        -12.00]|[       12.00]

-- case: picture-rounds-to-even-and-overflows
-- basis: Teradata data types manual, formatting characters for numeric information
CREATE MULTISET TABLE t (id INTEGER NOT NULL, a DECIMAL(7,3)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, 0.125);
INSERT INTO t VALUES (2, 99.996);
SELECT id, '[' || (a (FORMAT '99.99')) || ']',
  '[' || (a (FORMAT 'Z9')) || ']'
FROM t ORDER BY id;
-- expect:
-- 1|[00.12]|[ 0]
-- 2|[*****]|[**]

-- case: date-parts-by-picture
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, d DATE) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, DATE '2024-03-05');
SELECT TRIM(EXTRACT(YEAR FROM d)) || TRIM(EXTRACT(MONTH FROM d) (FORMAT '99')), CAST(EXTRACT(DAY FROM d) AS FORMAT '9(2)') || 'x',
  CAST(CAST(CAST(d AS FORMAT 'YYYYMM') AS CHAR(6)) AS INTEGER) + 1 FROM t;
-- expect:
-- 202403|05x|202404

-- case: column-format-drives-number-to-text
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, n INTEGER FORMAT '9(6)', a DECIMAL(5,2)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, 42, -0.5);
SELECT CAST(n AS VARCHAR(10)), TRIM(n + 0), '[' || a || ']', TRIM(a * 2), CAST(ROUND(a, 1) AS VARCHAR(9)) FROM t;
-- expect:
-- 000042|42|[   -.50]|-1.00|-.50

-- case: text-to-number-with-implied-point
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, s CHAR(6)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, '012345');
SELECT CAST(s AS DECIMAL(7,2) FORMAT '9999V99') FROM t;
-- expect:
-- 123.45

-- case: clock-pictures
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, ts TIMESTAMP(6), tm TIME(0)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, TIMESTAMP '2024-03-05 17:08:09.123456', TIME '07:05:00');
SELECT ts (FORMAT 'HH:MIBT') (CHAR(8)), ts (FORMAT 'YYYYMMDDHHMISSS(3)') (VARCHAR(20)), CAST(ts AS VARCHAR(26)), CAST(ts AS CHAR(10)),
  CAST(tm AS CHAR(8)), tm (FORMAT 'HHhMIm') (CHAR(6)), ts (FORMAT 'E3,BM3BDD') (VARCHAR(20)) FROM t;
-- expect:
-- 05:08 PM|20240305170809123|2024-03-05 17:08:09.123456|2024-03-05|07:05:00|07h05m|Tue, Mar 05

-- case: timestamp-text-has-its-own-fraction
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, ts TIMESTAMP(2)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, TIMESTAMP '2024-03-05 17:08:09.50');
SELECT ts || ']' FROM t;
-- expect:
-- 2024-03-05 17:08:09.50]

-- case: month-name-in-a-char-is-padded
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, d DATE) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, DATE '2024-05-05');
SELECT (d (FORMAT 'M4') (CHAR(9))) || ']', d (FORMAT 'YY.MM.DD', CHAR(8)), CAST(d AS CHAR(7) FORMAT 'MM/YYYY') FROM t;
-- expect:
-- May      ]|24.05.05|05/2024

-- case: parsing-partial-and-clock-pictures
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, a VARCHAR(30), b VARCHAR(30), c VARCHAR(30)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, '202403', '03/05/2024 05:08 PM', '170809');
SELECT CAST(a AS DATE FORMAT 'YYYYMM'), CAST(b AS TIMESTAMP(0) FORMAT 'MM/DD/YYYYBHH:MIBT'), CAST(c AS TIME(0) FORMAT 'HHMISS'),
  '2024065' (DATE, FORMAT 'YYYYDDD'), CAST('March 05, 2024' AS DATE FORMAT 'M4BDD,BY4') FROM t;
-- expect:
-- 2024-03-01|2024-03-05 17:08:00|17:08:09|2024-03-05|2024-03-05

-- case: a-written-picture-is-followed-even-if-it-is-the-default
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, s CHAR(8)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, '11/03/05');
SELECT s (DATE, FORMAT 'YY/MM/DD') FROM t;
-- expect:
-- 1911-03-05

-- case: parsing-a-zone
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, s VARCHAR(30)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, '05/03/2024 17:08 -05:00');
SELECT CAST(CAST(s AS TIMESTAMP(0) WITH TIME ZONE FORMAT 'DD/MM/YYYYBHH:MIBZ') AS TIMESTAMP(0)) FROM t;
-- expect:
-- 2024-03-05 22:08:00

-- case: strings-meet-a-date-by-its-format
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, d DATE FORMAT 'DD/MM/YYYY', e DATE FORMAT 'YY/MM/DD') PRIMARY INDEX (id);
INSERT INTO t VALUES (1, '05/03/2024', '2024-03-05');
SELECT d, e FROM t WHERE d = '05/03/2024' AND d = '2024-03-05' AND e BETWEEN '2024-03-01' AND '2024-03-31';
-- expect:
-- 2024-03-05|2024-03-05

-- case: to-char-of-numbers
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, a DECIMAL(9,2), n INTEGER) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, -1234.50, 42);
SELECT '[' || TO_CHAR(a, '99,999.99') || ']', '[' || TO_CHAR(n, '0000') || ']', TO_CHAR(n, 'FM0000'), TO_CHAR(n), TO_CHAR(a), '[' || TO_CHAR(n, '$9999') || ']' FROM t;
-- expect:
-- [ -1,234.50]|[ 0042]|0042|42|-1234.5|[   $42]

-- case: to-char-of-dates
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, ts TIMESTAMP(6)) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, TIMESTAMP '2024-03-05 17:08:09.123456');
SELECT TO_CHAR(ts, 'Month') || ']', TO_CHAR(ts, 'FMMonth DD, YYYY'), TO_CHAR(ts, 'hh:mi:ss.FF3 AM'), TO_CHAR(ts, 'YYYY"Q"Q'), TO_CHAR(ts, 'D DY IW') FROM t;
-- expect:
-- March    ]|March 5, 2024|05:08:09.123 PM|2024Q1|3 TUE 10

-- case: to-date-and-to-timestamp
-- basis: general knowledge (unconfirmed)
CREATE MULTISET TABLE t (id INTEGER NOT NULL, s VARCHAR(30), n INTEGER) PRIMARY INDEX (id);
INSERT INTO t VALUES (1, '05-mar-2024 17:08', 86400);
SELECT TO_TIMESTAMP(s, 'DD-MON-YYYY HH24:MI'), TO_DATE('20240305', 'yyyymmdd'), TO_DATE('2024-03-05'), TO_TIMESTAMP(n), TO_DATE('05/03/24', 'DD/MM/YY') FROM t;
-- expect:
-- 2024-03-05 17:08:00|2024-03-05|2024-03-05|1970-01-02 00:00:00|2024-03-05
