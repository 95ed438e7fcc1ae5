-- Teradata's DBC.IndicesV. Redshift has no indexes: a distribution key is listed as the primary one.
CREATE OR REPLACE VIEW terashift.dbc_indices AS
SELECT
    CAST(n.nspname AS VARCHAR(128)) AS DatabaseName,
    CAST(c.relname AS VARCHAR(128)) AS TableName,
    CAST(a.attname AS VARCHAR(128)) AS ColumnName,
    1 AS ColumnPosition,
    1 AS IndexNumber,
    CAST('P' AS VARCHAR(1)) AS IndexType,
    CAST('N' AS VARCHAR(1)) AS UniqueFlag,
    CAST(NULL AS BIGINT) AS AccessCount,
    CAST(NULL AS TIMESTAMP) AS LastAccessTimeStamp
FROM pg_catalog.pg_attribute AS a
JOIN pg_catalog.pg_class AS c ON c.oid = a.attrelid
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
WHERE a.attisdistkey AND c.relkind = 'r'
WITH NO SCHEMA BINDING;
