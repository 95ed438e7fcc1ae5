-- A string cut to a number of characters. If more than blanks would be lost, it fails, as Teradata
-- does in ANSI mode. A SQL function cannot raise an error, so it makes a cast that cannot succeed.
CREATE OR REPLACE FUNCTION terashift.must_fit(VARCHAR(65535), INTEGER)
RETURNS VARCHAR(65535) IMMUTABLE AS $$
    SELECT CASE
        WHEN LEN(RTRIM($1)) > $2 THEN CAST(CAST('right truncation of: ' || $1 AS INTEGER) AS VARCHAR(11))
        ELSE LEFT($1, $2)
    END
$$ LANGUAGE sql;
