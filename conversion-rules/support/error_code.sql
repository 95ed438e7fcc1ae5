-- Teradata's code for a Redshift error, from its SQLSTATE and message; 9999 if it has none.
CREATE OR REPLACE FUNCTION terashift.error_code(VARCHAR(5), VARCHAR(65535))
RETURNS INTEGER IMMUTABLE
AS $$
    SELECT CASE
        WHEN $1 IN ('22003') THEN 2616
        WHEN $1 IN ('22012') THEN 2618
        WHEN $1 IN ('22P02') THEN 2621
        WHEN $1 IN ('40P01') THEN 2631
        WHEN $1 IN ('22007', '22008') THEN 2666
        WHEN $1 IN ('42501') THEN 3523
        WHEN $1 IN ('23502') THEN 3604
        WHEN $1 IN ('21000') THEN 3669
        WHEN $1 IN ('42601') THEN 3706
        WHEN $1 IN ('3F000') THEN 3802
        WHEN $1 IN ('42P07', '42723') THEN 3803
        WHEN $1 IN ('42P01') THEN 3807
        WHEN $1 IN ('42883') THEN 5495
        WHEN $1 IN ('42P06') THEN 5612
        WHEN $1 IN ('42703') THEN 5628
        WHEN $2 LIKE '%Teradata error ____:%'
            THEN CAST(NULLIF(SUBSTRING(REGEXP_SUBSTR($2, 'Teradata error [0-9]{4}'), 16, 4), '') AS INTEGER)
        -- Compute nodes report these under the catch-all XX000.
        WHEN $2 ILIKE '%Cannot insert a NULL value%' THEN 3604
        WHEN $2 ILIKE '%Divide by zero%' THEN 2618
        WHEN $2 ILIKE '%overflow%' THEN 2616
        WHEN $2 ILIKE '%Invalid digit%' THEN 2621
        ELSE 9999
    END
$$ LANGUAGE sql;
