-- Teradata's SQLSTATE for a Redshift error, from its SQLSTATE and message.
CREATE OR REPLACE FUNCTION terashift.error_state(VARCHAR(5), VARCHAR(65535))
RETURNS VARCHAR(5) IMMUTABLE
AS $$
    SELECT CAST(CASE
        WHEN $2 LIKE '%Teradata error 7603: SQLSTATE _____:%'
            THEN SUBSTRING($2, POSITION('7603: SQLSTATE ' IN $2) + 15, 5)
        ELSE CASE terashift.error_code($1, $2)
            WHEN 2616 THEN '22003'
            WHEN 2618 THEN '22012'
            WHEN 2621 THEN '22021'
            WHEN 2631 THEN '40001'
            WHEN 2666 THEN '22007'
            WHEN 2801 THEN '23505'
            WHEN 2802 THEN '23505'
            WHEN 2803 THEN '23505'
            WHEN 3523 THEN '42000'
            WHEN 3604 THEN '23502'
            WHEN 3669 THEN '21000'
            WHEN 3706 THEN '42000'
            WHEN 3802 THEN '42000'
            WHEN 3803 THEN '52010'
            WHEN 3807 THEN '42000'
            WHEN 7627 THEN '21000'
            ELSE 'T' || CAST(terashift.error_code($1, $2) AS VARCHAR(4))
        END
    END AS VARCHAR(5))
$$ LANGUAGE sql;
