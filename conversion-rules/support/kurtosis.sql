-- A sample's excess kurtosis, from its count, mean, standard deviation and mean third and fourth powers.
CREATE OR REPLACE FUNCTION terashift.kurtosis(BIGINT, DOUBLE PRECISION, DOUBLE PRECISION, DOUBLE PRECISION, DOUBLE PRECISION)
RETURNS DOUBLE PRECISION IMMUTABLE AS $$
    SELECT CASE
        WHEN $1 >= 4 AND $3 > 0 THEN
            ($5 - 4 * $2 * $4 + 6 * POWER($2 * $3, 2) * ($1 - 1) / $1 + 3 * POWER($2, 4)) / POWER($3, 4)
                * $1 / ($1 - 1) * $1 / ($1 - 2) * ($1 + 1) / ($1 - 3)
                - 3 * POWER($1 - 1, 2) / ($1 - 2) / ($1 - 3)
    END
$$ LANGUAGE sql;
