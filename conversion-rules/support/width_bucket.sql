-- WIDTH_BUCKET(value, first bound, last bound, buckets). Values outside go to 0 and buckets + 1.
CREATE OR REPLACE FUNCTION terashift.width_bucket(DOUBLE PRECISION, DOUBLE PRECISION, DOUBLE PRECISION, BIGINT)
RETURNS INTEGER IMMUTABLE AS $$
    SELECT CAST(
        CASE
            WHEN ($1 - $2) / ($3 - $2) < 0 THEN 0
            WHEN ($1 - $2) / ($3 - $2) >= 1 THEN $4 + 1
            ELSE FLOOR(($1 - $2) * $4 / ($3 - $2)) + 1
        END AS INTEGER
    )
$$ LANGUAGE sql;
