-- Teradata's DBC.TablesV, for Redshift's tables and views. The creator is the present owner. Use
-- counts are NULL, as on a Teradata system that does not collect them.
CREATE OR REPLACE VIEW terashift.dbc_tables AS
SELECT
    CAST(n.nspname AS VARCHAR(128)) AS DatabaseName,
    CAST(c.relname AS VARCHAR(128)) AS TableName,
    CAST(CASE WHEN c.relkind = 'r' THEN 'T' ELSE 'V' END AS VARCHAR(1)) AS TableKind,
    CAST(d.description AS VARCHAR(765)) AS CommentString,
    CAST(u.usename AS VARCHAR(128)) AS CreatorName,
    DATE_TRUNC('second', i.relcreationtime) AS CreateTimeStamp,
    CAST(NULL AS BIGINT) AS AccessCount,
    CAST(NULL AS TIMESTAMP) AS LastAccessTimeStamp
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
LEFT JOIN pg_catalog.pg_class_info AS i ON i.relnamespace = c.relnamespace AND i.relname = c.relname
LEFT JOIN pg_catalog.pg_user AS u ON u.usesysid = c.relowner
LEFT JOIN pg_catalog.pg_description AS d ON d.objoid = c.oid AND d.objsubid = 0
WHERE c.relkind = 'r' OR c.relkind = 'v'
WITH NO SCHEMA BINDING;
