-- Stands for Teradata's DBC.ErrorMsgs, so that a handler still finds one row for the code it logs.
CREATE OR REPLACE VIEW terashift.dbc_error_messages AS
SELECT
    high.n * 2000 + low.n AS ErrorCode,
    CAST('Error ' || CAST(high.n * 2000 + low.n AS VARCHAR(4)) AS VARCHAR(765)) AS ErrorText
FROM terashift.numbers AS high, terashift.numbers AS low
WHERE high.n < 5 AND high.n + low.n > 0;
