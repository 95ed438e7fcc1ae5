-- A sample's skewness, from its count, mean, standard deviation and mean cube.
CREATE OR REPLACE FUNCTION terashift.skew(BIGINT, DOUBLE PRECISION, DOUBLE PRECISION, DOUBLE PRECISION)
RETURNS DOUBLE PRECISION IMMUTABLE AS $$
    SELECT CASE
        WHEN $1 >= 3 AND $3 > 0 THEN
            ($4 - 3 * $2 * $3 * $3 * ($1 - 1) / $1 - POWER($2, 3)) / POWER($3, 3) * $1 / ($1 - 1) * $1 / ($1 - 2)
    END
$$ LANGUAGE sql;
