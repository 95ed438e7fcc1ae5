-- NVP(text, name, pair delimiter, value delimiter, occurrence): the value of a name-value pair.
CREATE OR REPLACE FUNCTION terashift.nvp(VARCHAR(65535), VARCHAR(65535), VARCHAR(256), VARCHAR(256), BIGINT)
RETURNS VARCHAR(65535) IMMUTABLE AS $$
    SELECT CASE
        WHEN terashift.nth_position($3 || COLLATE($1, 'case_sensitive'), $3 || $2 || $4, $5) > 0 THEN SPLIT_PART(
            SPLIT_PART($3 || COLLATE($1, 'case_sensitive'), $3 || $2 || $4, CAST($5 AS INTEGER) + 1), $3, 1
        )
    END
$$ LANGUAGE sql;
