-- An error's message as MESSAGE_TEXT holds it: without its code, and 128 characters at most.
CREATE OR REPLACE FUNCTION terashift.error_text(VARCHAR(65535))
RETURNS VARCHAR(512) IMMUTABLE
AS $$
    SELECT CAST(LEFT(REGEXP_REPLACE($1, '^.*Teradata error [0-9]{4}: (SQLSTATE .{5}: )?', ''), 128) AS VARCHAR(512))
$$ LANGUAGE sql;
