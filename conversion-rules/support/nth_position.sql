-- Where the nth occurrence of a string starts in a text, or 0.
CREATE OR REPLACE FUNCTION terashift.nth_position(VARCHAR(65535), VARCHAR(65535), BIGINT)
RETURNS INTEGER IMMUTABLE AS $$
    SELECT REGEXP_INSTR(REPLACE($1, $2, CHR(1) || SUBSTRING($2, 2)), CHR(1), 1, CAST($3 AS INTEGER))
$$ LANGUAGE sql;
