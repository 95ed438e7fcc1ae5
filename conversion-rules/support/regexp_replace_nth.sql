-- REGEXP_REPLACE(text, pattern, replacement, start, occurrence, parameters). Occurrence 0 is all.
CREATE OR REPLACE FUNCTION terashift.regexp_replace_nth(VARCHAR(65535), VARCHAR(65535), VARCHAR(65535), INTEGER, INTEGER, VARCHAR(4))
RETURNS VARCHAR(65535) IMMUTABLE AS $$
    SELECT CASE
        WHEN $5 = 0 THEN REGEXP_REPLACE($1, $2, $3, $4, $6)
        WHEN REGEXP_INSTR($1, $2, $4, $5, 0, $6) = 0 THEN $1
        ELSE LEFT($1, REGEXP_INSTR($1, $2, $4, $5, 0, $6) - 1)
            || CASE
                WHEN STRPOS($3, '\\') = 0 THEN $3
                ELSE REGEXP_REPLACE(REGEXP_SUBSTR($1, $2, $4, $5, $6), $2, $3, 1, $6)
            END
            || SUBSTRING($1, REGEXP_INSTR($1, $2, $4, $5, 1, $6))
    END
$$ LANGUAGE sql;
