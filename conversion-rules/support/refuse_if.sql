-- Fails, undoing the open transaction, if a query finds rows that Teradata would have refused.
CREATE OR REPLACE PROCEDURE terashift.refuse_if(offenders VARCHAR(65535), complaint VARCHAR(65535))
AS $$
DECLARE
    total BIGINT;
BEGIN
    EXECUTE 'SELECT COUNT(*) FROM (' || offenders || ') AS offenders' INTO total;
    IF total > 0 THEN
        RAISE EXCEPTION '%', complaint;
    END IF;
END;
$$ LANGUAGE plpgsql;
