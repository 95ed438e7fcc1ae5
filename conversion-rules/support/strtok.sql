-- STRTOK(text, delimiters, number): any of the delimiters ends a token, and empty tokens are skipped.
-- A text of nothing but delimiters has one token, which is empty.
CREATE OR REPLACE FUNCTION terashift.strtok(VARCHAR(65535), VARCHAR(256), BIGINT)
RETURNS VARCHAR(65535) IMMUTABLE AS $$
    SELECT COALESCE(
        terashift.null_if_empty(
            REGEXP_SUBSTR(
                TRANSLATE(COLLATE($1, 'case_sensitive'), COLLATE($2, 'case_sensitive'), REPEAT(CHR(1), LEN($2))),
                '[^' || CHR(1) || ']+',
                1,
                CAST($3 AS INTEGER)
            )
        ),
        CASE WHEN $3 = 1 AND LEN($1) * LEN($2) > 0 THEN '' END
    )
$$ LANGUAGE sql;
