-- Unlike NULLIF(text, ''), this keeps a string of blanks.
CREATE OR REPLACE FUNCTION terashift.null_if_empty(VARCHAR(65535))
RETURNS VARCHAR(65535) IMMUTABLE AS $$
    SELECT CASE WHEN LEN($1) > 0 THEN $1 END
$$ LANGUAGE sql;
