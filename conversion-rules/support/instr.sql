-- INSTR(text, sought, start, occurrence). A negative start searches backward from the end.
CREATE OR REPLACE FUNCTION terashift.instr(VARCHAR(65535), VARCHAR(65535), BIGINT, BIGINT)
RETURNS INTEGER IMMUTABLE AS $$
    SELECT CASE
        WHEN LEN($1) + LEN($2) + $3 + $4 IS NULL THEN NULL
        WHEN $3 > 0 THEN COALESCE(
            NULLIF(terashift.nth_position(SUBSTRING($1, CAST($3 AS INTEGER)), $2, $4), 0) + CAST($3 AS INTEGER) - 1,
            0
        )
        WHEN $3 < 0 THEN COALESCE(
            LEN($1) - LEN($2) + 2 - CAST(GREATEST(-$3 - LEN($2), 0) AS INTEGER) - NULLIF(
                terashift.nth_position(
                    SUBSTRING(REVERSE($1), CAST(GREATEST(-$3 - LEN($2), 0) AS INTEGER) + 1), REVERSE($2), $4
                ),
                0
            ),
            0
        )
        ELSE 0
    END
$$ LANGUAGE sql;
