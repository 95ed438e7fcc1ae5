-- The quotient of two whole numbers, rounded as Teradata rounds: a tie goes to the even digit.
-- ROUND takes a tie away from zero. That is one too far when the remainder by twice the divisor is
-- half the divisor, since the number nearer zero is then the even one.
CREATE OR REPLACE FUNCTION terashift.divide_to_even(DECIMAL(38,0), DECIMAL(38,0))
RETURNS DECIMAL(38,0) IMMUTABLE AS $$
    SELECT ROUND($1 / $2) - CASE 2 * ($1 % (2 * $2)) WHEN $2 THEN 1 WHEN -$2 THEN -1 ELSE 0 END
$$ LANGUAGE sql;
