-- The quotient of two whole numbers, rounded as Teradata rounds: a tie goes to the even digit.
-- The remainder by twice the divisor is half the divisor just when the tie lies above an even number.
CREATE OR REPLACE FUNCTION terashift.divide_to_even(DECIMAL(38,0), DECIMAL(38,0))
RETURNS DECIMAL(38,0) IMMUTABLE AS $$
    SELECT CASE WHEN 2 * ABS($1 % (2 * $2)) = ABS($2) THEN TRUNC($1 / $2) ELSE ROUND($1 / $2) END
$$ LANGUAGE sql;
