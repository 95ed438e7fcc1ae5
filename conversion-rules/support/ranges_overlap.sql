-- ($1, $2) OVERLAPS ($3, $4). Either end of a range may come first, a range may be one instant, and
-- with one end NULL a range still overlaps any that holds its other end strictly inside.
CREATE OR REPLACE FUNCTION terashift.ranges_overlap(TIMESTAMP, TIMESTAMP, TIMESTAMP, TIMESTAMP)
RETURNS BOOLEAN IMMUTABLE AS $$
    SELECT CASE
        WHEN LEAST($1, $2) > LEAST($3, $4) THEN $1 < $3 OR $1 < $4 OR $2 < $3 OR $2 < $4
        WHEN LEAST($1, $2) < LEAST($3, $4) THEN $3 < $1 OR $3 < $2 OR $4 < $1 OR $4 < $2
        WHEN LEAST($1, $2) = LEAST($3, $4) THEN ($1 = $2 OR $1 <> $2) AND ($3 = $4 OR $3 <> $4)
    END
$$ LANGUAGE sql;
