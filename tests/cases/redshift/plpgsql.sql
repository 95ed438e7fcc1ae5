-- case: inner-block-hides-and-label-reveals
-- basis: Redshift guide, Structure of PL/pgSQL
CREATE PROCEDURE sp(OUT a INTEGER, OUT b INTEGER) AS $$
BEGIN
  <<top_block>>
  DECLARE v INTEGER := 1;
  BEGIN
    DECLARE v INTEGER := 2;
    BEGIN a := v; b := top_block.v; END;
  END top_block;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- 2|1

-- case: alias-names-a-numbered-argument
-- basis: Redshift guide, Structure of PL/pgSQL
CREATE PROCEDURE sp(INTEGER, OUT doubled INTEGER) AS $$
DECLARE
  given ALIAS FOR $1;
BEGIN
  doubled := given + $1;
END;
$$ LANGUAGE plpgsql;
CALL sp(4);
-- expect:
-- 8

-- case: constant-cannot-be-assigned
-- basis: Redshift guide, Structure of PL/pgSQL
CREATE PROCEDURE sp() AS $$
DECLARE
  k CONSTANT INTEGER := 1;
BEGIN
  k := 2;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: not-null-variable-refuses-null
-- basis: Redshift guide, Structure of PL/pgSQL
CREATE PROCEDURE sp() AS $$
DECLARE
  k INTEGER NOT NULL := 1;
BEGIN
  k := NULL;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: assignment-converts-to-the-declared-type
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp(OUT d DECIMAL(5,1), OUT i INTEGER, OUT s VARCHAR(10)) AS $$
BEGIN
  d := 2.26;
  s := 42;
  i := s;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- 2.3|42|42

-- case: assignment-refuses-a-long-string
-- basis: general knowledge (unconfirmed)
CREATE PROCEDURE sp(OUT s VARCHAR(2)) AS $$
BEGIN
  s := 'abc';
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: variable-hides-a-column
-- basis: general knowledge (unconfirmed)
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE PROCEDURE sp(OUT total INTEGER) AS $$
DECLARE
  n INTEGER := 10;
BEGIN
  SELECT SUM(n) INTO total FROM t;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- 30

-- case: select-into-without-rows-gives-null
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE TABLE t (n INTEGER);
CREATE PROCEDURE sp(OUT v INTEGER, OUT hit BOOLEAN) AS $$
BEGIN
  v := 5;
  SELECT n INTO v FROM t;
  hit := FOUND;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- NULL|false

-- case: select-needs-a-destination
-- basis: general knowledge (unconfirmed)
CREATE TABLE t (n INTEGER);
CREATE PROCEDURE sp() AS $$
BEGIN
  SELECT n FROM t;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: condition-may-hold-a-subquery
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE PROCEDURE sp(OUT v INTEGER) AS $$
BEGIN
  IF NOT EXISTS (SELECT 1 FROM t WHERE n = 2) THEN v := 0;
  ELSIF (SELECT COUNT(*) FROM t) = 3 THEN v := (SELECT MAX(n) FROM t);
  END IF;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- 3

-- case: simple-case-takes-a-list
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp(k INTEGER, OUT v VARCHAR(5)) AS $$
BEGIN
  CASE k WHEN 1, 2 THEN v := 'low'; ELSE v := 'high'; END CASE;
END;
$$ LANGUAGE plpgsql;
CALL sp(2);
-- expect:
-- low

-- case: case-without-a-match-fails
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp(k INTEGER) AS $$
BEGIN
  CASE WHEN k > 5 THEN NULL; END CASE;
END;
$$ LANGUAGE plpgsql;
CALL sp(2);
-- expect: error

-- case: labels-steer-nested-loops
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp(OUT v VARCHAR(40)) AS $$
BEGIN
  v := '';
  <<outer_loop>>
  FOR i IN REVERSE 3..1 LOOP
    FOR j IN 1..3 LOOP
      CONTINUE outer_loop WHEN j > i;
      EXIT outer_loop WHEN i = 1;
      v := v || i || j || ' ';
    END LOOP;
  END LOOP;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- 31 32 33 21 22

-- case: while-tests-before-each-pass
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp(INOUT v INTEGER) AS $$
BEGIN
  WHILE v < 100 LOOP v := v * 3; END LOOP;
  RETURN;
  v := 0;
END;
$$ LANGUAGE plpgsql;
CALL sp(2);
-- expect:
-- 162

-- case: exit-needs-a-loop
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp() AS $$
BEGIN
  EXIT;
END;
$$ LANGUAGE plpgsql;
-- expect: error

-- case: record-loop-over-dynamic-sql
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE PROCEDURE sp(OUT total INTEGER) AS $$
DECLARE
  r RECORD;
BEGIN
  total := 0;
  FOR r IN EXECUTE 'SELECT n, n * 10 AS m FROM t' LOOP total := total + r.n + r.m; END LOOP;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- 66

-- case: execute-into-fills-a-variable
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE PROCEDURE sp(OUT v INTEGER) AS $$
BEGIN
  EXECUTE 'SELECT COUNT(*) FROM ' || 't' INTO v;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- 3

-- case: execute-has-no-using
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp() AS $$
BEGIN
  EXECUTE 'SELECT $1' USING 1;
END;
$$ LANGUAGE plpgsql;
-- expect: error

-- case: dynamic-sql-sees-no-variable
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp(k INTEGER) AS $$
BEGIN
  EXECUTE 'SELECT k';
END;
$$ LANGUAGE plpgsql;
CALL sp(1);
-- expect: error

-- case: dynamic-sql-cannot-commit
-- basis: Redshift guide, Managing transactions
CREATE PROCEDURE sp() AS $$
BEGIN
  EXECUTE 'COMMIT';
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: raise-takes-only-variables
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp() AS $$
BEGIN
  RAISE INFO '%', 1 + 1;
END;
$$ LANGUAGE plpgsql;
-- expect: error

-- case: bound-cursor-takes-arguments
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE PROCEDURE sp(OUT total INTEGER) AS $$
DECLARE
  v INTEGER;
  c CURSOR (low INTEGER) FOR SELECT n FROM t WHERE n > low;
BEGIN
  total := 0;
  OPEN c(1);
  LOOP
    FETCH c INTO v;
    EXIT WHEN NOT FOUND;
    total := total + v;
  END LOOP;
  CLOSE c;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- 5

-- case: second-cursor-is-refused
-- basis: Redshift guide, Stored procedure limitations
CREATE TABLE t (n INTEGER);
CREATE PROCEDURE sp() AS $$
DECLARE
  a CURSOR FOR SELECT n FROM t;
  b CURSOR FOR SELECT n FROM t;
BEGIN
  OPEN a;
  OPEN b;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: commit-closes-the-cursor
-- basis: Redshift guide, Managing transactions
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE PROCEDURE sp() AS $$
DECLARE
  v INTEGER;
  c CURSOR FOR SELECT n FROM t;
BEGIN
  OPEN c;
  COMMIT;
  FETCH c INTO v;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: result-cursor-needs-a-transaction
-- basis: Redshift guide, Returning a result set
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE PROCEDURE sp(INOUT rs REFCURSOR) AS $$
BEGIN
  OPEN rs FOR SELECT n FROM t;
END;
$$ LANGUAGE plpgsql;
CALL sp('rows');
FETCH ALL FROM rows;
-- expect: error

-- case: declared-cursor-is-read-in-steps
-- basis: Redshift guide, FETCH
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
BEGIN;
DECLARE c CURSOR FOR SELECT n FROM t ORDER BY n;
FETCH NEXT FROM c;
FETCH FORWARD 5 FROM c;
-- expect:
-- 2
-- 3

-- case: declare-needs-a-transaction
-- basis: Redshift guide, DECLARE
CREATE TABLE t (n INTEGER);
DECLARE c CURSOR FOR SELECT n FROM t;
-- expect: error

-- case: rollback-undoes-work-since-the-last-commit
-- basis: Redshift guide, Managing transactions
CREATE TABLE t (n INTEGER);
CREATE PROCEDURE sp() AS $$
BEGIN
  INSERT INTO t VALUES (1);
  COMMIT;
  INSERT INTO t VALUES (2);
  ROLLBACK;
  INSERT INTO t VALUES (3);
END;
$$ LANGUAGE plpgsql;
CALL sp();
SELECT n FROM t ORDER BY n;
-- expect:
-- 1
-- 3

-- case: commit-is-refused-inside-a-block
-- basis: Redshift guide, Managing transactions
CREATE PROCEDURE sp() AS $$
BEGIN
  COMMIT;
END;
$$ LANGUAGE plpgsql;
BEGIN;
CALL sp();
-- expect: error

-- case: truncate-is-refused-inside-a-block
-- basis: Redshift guide, Managing transactions
CREATE TABLE t (n INTEGER);
CREATE PROCEDURE sp() AS $$
BEGIN
  TRUNCATE t;
END;
$$ LANGUAGE plpgsql;
BEGIN;
CALL sp();
-- expect: error

-- case: caller-rolls-a-procedure-back
-- basis: Redshift guide, Managing transactions
CREATE TABLE t (n INTEGER);
CREATE PROCEDURE sp() AS $$
BEGIN
  INSERT INTO t VALUES (1);
END;
$$ LANGUAGE plpgsql;
BEGIN;
CALL sp();
ROLLBACK;
SELECT COUNT(*) FROM t;
-- expect:
-- 0

-- case: vacuum-is-refused-in-a-procedure
-- basis: Redshift guide, Stored procedure limitations
CREATE TABLE t (n INTEGER);
CREATE PROCEDURE sp() AS $$
BEGIN
  VACUUM t;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: nested-call-returns-through-inout
-- basis: Redshift guide, CALL
CREATE PROCEDURE sp_next(INOUT v INTEGER) AS $$
BEGIN
  v := v + 1;
END;
$$ LANGUAGE plpgsql;
CREATE PROCEDURE sp(OUT w INTEGER) AS $$
BEGIN
  w := 1;
  CALL sp_next(w);
  CALL sp_next(w);
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- 3

-- case: nested-call-cannot-use-out
-- basis: Redshift guide, CALL
CREATE PROCEDURE sp_one(OUT v INTEGER) AS $$
BEGIN
  v := 1;
END;
$$ LANGUAGE plpgsql;
CREATE PROCEDURE sp() AS $$
BEGIN
  CALL sp_one();
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: calls-nest-sixteen-deep
-- basis: Redshift guide, CALL
CREATE PROCEDURE sp(k INTEGER) AS $$
BEGIN
  IF k > 1 THEN CALL sp(k - 1); END IF;
END;
$$ LANGUAGE plpgsql;
CALL sp(16);
CALL sp(17);
-- expect: error

-- case: nested-procedures-share-a-mode
-- basis: Redshift guide, CREATE PROCEDURE
CREATE PROCEDURE sp_inner() AS $$
BEGIN
  NULL;
END;
$$ LANGUAGE plpgsql;
CREATE PROCEDURE sp() NONATOMIC AS $$
BEGIN
  CALL sp_inner();
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: procedures-overload-by-argument-type
-- basis: Redshift guide, CREATE PROCEDURE
CREATE PROCEDURE sp(k INTEGER, OUT v VARCHAR(6)) AS $$
BEGIN
  v := 'number';
END;
$$ LANGUAGE plpgsql;
CREATE PROCEDURE sp(k DATE, OUT v VARCHAR(6)) AS $$
BEGIN
  v := 'date';
END;
$$ LANGUAGE plpgsql;
CALL sp(DATE '2030-01-01');
-- expect:
-- date

-- case: only-others-can-be-handled
-- basis: Redshift guide, Trapping errors
CREATE PROCEDURE sp() AS $$
BEGIN
  NULL;
EXCEPTION WHEN division_by_zero THEN NULL;
END;
$$ LANGUAGE plpgsql;
-- expect: error

-- case: handler-reads-the-error
-- basis: Redshift guide, Structure of PL/pgSQL
CREATE PROCEDURE sp(OUT code VARCHAR(5), OUT message VARCHAR(40)) NONATOMIC AS $$
DECLARE
  k INTEGER := 7;
BEGIN
  RAISE EXCEPTION 'lot % is 100%% gone', k;
EXCEPTION WHEN OTHERS THEN
  code := SQLSTATE;
  message := SQLERRM;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect:
-- P0001|lot 7 is 100% gone

-- case: sqlerrm-exists-only-in-a-handler
-- basis: Redshift guide, Structure of PL/pgSQL
CREATE PROCEDURE sp(OUT v VARCHAR(9)) AS $$
BEGIN
  v := SQLERRM;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: bare-raise-throws-again
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp() NONATOMIC AS $$
BEGIN
  EXECUTE 'SELECT 1 / 0';
EXCEPTION WHEN OTHERS THEN RAISE;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: handler-rolls-the-open-block-back
-- basis: Redshift guide, Trapping errors
CREATE TABLE t (n INTEGER);
CREATE PROCEDURE sp() NONATOMIC AS $$
BEGIN
  START TRANSACTION;
  INSERT INTO t VALUES (1);
  EXECUTE 'SELECT 1 / 0';
  COMMIT;
EXCEPTION WHEN OTHERS THEN INSERT INTO t VALUES (9);
END;
$$ LANGUAGE plpgsql;
CALL sp();
SELECT n FROM t ORDER BY n;
-- expect:
-- 9

-- case: continue-handler-resumes-inside-a-loop
-- basis: Redshift guide, Trapping errors
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE TABLE trail (n INTEGER);
CREATE PROCEDURE sp() NONATOMIC AS $$
DECLARE
  r RECORD;
BEGIN
  FOR r IN SELECT n FROM t LOOP
    INSERT INTO trail VALUES (6 / (r.n - 2));
  END LOOP;
EXCEPTION CONTINUE_HANDLER WHEN OTHERS THEN INSERT INTO trail VALUES (0);
END;
$$ LANGUAGE plpgsql;
CALL sp();
SELECT n FROM trail ORDER BY n;
-- expect:
-- -6
-- 0
-- 6

-- case: inner-exit-handler-wins-over-a-continue-handler
-- basis: Redshift guide, Trapping errors
CREATE TABLE trail (n INTEGER);
CREATE PROCEDURE sp() NONATOMIC AS $$
BEGIN
  BEGIN
    INSERT INTO trail VALUES (1 / 0);
    INSERT INTO trail VALUES (1);
   EXCEPTION EXIT_HANDLER WHEN OTHERS THEN INSERT INTO trail VALUES (2);
  END;
  INSERT INTO trail VALUES (1 / 0);
  INSERT INTO trail VALUES (4);
EXCEPTION CONTINUE_HANDLER WHEN OTHERS THEN INSERT INTO trail VALUES (3);
END;
$$ LANGUAGE plpgsql;
CALL sp();
SELECT n FROM trail ORDER BY n;
-- expect:
-- 2
-- 3
-- 4

-- case: error-in-a-continue-handler-leaves-its-block
-- basis: Redshift guide, Trapping errors
CREATE PROCEDURE sp() NONATOMIC AS $$
BEGIN
  IF TRUE THEN EXECUTE 'SELECT 1 / 0'; END IF;
EXCEPTION CONTINUE_HANDLER WHEN OTHERS THEN RAISE EXCEPTION 'again';
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: continue-handler-needs-nonatomic
-- basis: Redshift guide, Trapping errors
CREATE PROCEDURE sp() AS $$
BEGIN
  NULL;
EXCEPTION CONTINUE_HANDLER WHEN OTHERS THEN NULL;
END;
$$ LANGUAGE plpgsql;
-- expect: error

-- case: nonatomic-write-closes-the-cursor
-- basis: Redshift guide, Managing transactions
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE TABLE trail (n INTEGER);
CREATE PROCEDURE sp() NONATOMIC AS $$
DECLARE
  v INTEGER;
  c CURSOR FOR SELECT n FROM t;
BEGIN
  OPEN c;
  FETCH c INTO v;
  INSERT INTO trail VALUES (v);
  FETCH c INTO v;
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error

-- case: nonatomic-loop-works-inside-a-transaction
-- basis: Redshift guide, Managing transactions
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE TABLE trail (n INTEGER);
CREATE PROCEDURE sp() NONATOMIC AS $$
DECLARE
  r RECORD;
BEGIN
  START TRANSACTION;
  FOR r IN SELECT n FROM t LOOP INSERT INTO trail VALUES (r.n); END LOOP;
  COMMIT;
END;
$$ LANGUAGE plpgsql;
CALL sp();
SELECT n FROM trail ORDER BY n;
-- expect:
-- 1
-- 2
-- 3

-- case: rows-return-through-a-temporary-table
-- basis: Redshift guide, Returning a result set
CREATE TABLE t (n INTEGER);
INSERT INTO t VALUES (1), (2), (3);
CREATE PROCEDURE sp(low INTEGER) AS $$
BEGIN
  DROP TABLE IF EXISTS picked;
  CREATE TEMP TABLE picked AS SELECT n FROM t WHERE n > low;
END;
$$ LANGUAGE plpgsql;
CALL sp(1);
CALL sp(2);
SELECT n FROM picked;
-- expect:
-- 3

-- case: variable-cannot-name-a-target-column
-- basis: general knowledge (unconfirmed)
CREATE TABLE t (n INTEGER);
CREATE PROCEDURE sp(n INTEGER) AS $$
BEGIN
  INSERT INTO t (n) VALUES (n);
END;
$$ LANGUAGE plpgsql;
CALL sp(1);
-- expect: error

-- case: range-bounds-need-no-blanks
-- basis: Redshift guide, Supported PL/pgSQL statements
CREATE PROCEDURE sp(a INTEGER, b INTEGER, OUT total INTEGER) AS $$
BEGIN
  total:=-1;
  FOR i IN a..b LOOP total:=total+i; END LOOP;
  FOR i IN a..2 LOOP total:=total+10; END LOOP;
  FOR i IN (a+1)..(b) LOOP total:=total+100; END LOOP;
  FOR i IN 3..b LOOP total:=total+1000; END LOOP;
END;
$$ LANGUAGE plpgsql;
CALL sp(1, 3);
-- expect:
-- 1225

-- case: procedure-cannot-resize-a-column
-- basis: Redshift guide, ALTER TABLE
CREATE TABLE t (s VARCHAR(2));
CREATE PROCEDURE sp() AS $$
BEGIN
  ALTER TABLE t ALTER COLUMN s TYPE VARCHAR(9);
END;
$$ LANGUAGE plpgsql;
CALL sp();
-- expect: error
