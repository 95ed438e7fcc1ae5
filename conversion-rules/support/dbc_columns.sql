-- Teradata's DBC.ColumnsV, with its code for each column's Redshift type. Unlike svv_columns, these
-- catalog tables can be read together with a user's table; they omit late-binding views' columns.
CREATE OR REPLACE VIEW terashift.dbc_columns AS
SELECT
    CAST(n.nspname AS VARCHAR(128)) AS DatabaseName,
    CAST(c.relname AS VARCHAR(128)) AS TableName,
    CAST(a.attname AS VARCHAR(128)) AS ColumnName,
    CAST(a.attnum AS INTEGER) AS ColumnId,
    CAST(CASE CAST(t.typname AS VARCHAR(128))
        WHEN 'int2' THEN 'I2'
        WHEN 'int4' THEN 'I'
        WHEN 'int8' THEN 'I8'
        WHEN 'numeric' THEN 'D'
        WHEN 'float4' THEN 'F'
        WHEN 'float8' THEN 'F'
        WHEN 'bpchar' THEN 'CF'
        WHEN 'varchar' THEN 'CV'
        WHEN 'varbyte' THEN 'BV'
        WHEN 'date' THEN 'DA'
        WHEN 'time' THEN 'AT'
        WHEN 'timetz' THEN 'TZ'
        WHEN 'timestamp' THEN 'TS'
        WHEN 'timestamptz' THEN 'SZ'
        WHEN 'super' THEN 'JN'
    END AS VARCHAR(2)) AS ColumnType,
    CASE WHEN a.attlen > 0 THEN CAST(a.attlen AS INTEGER) WHEN t.typname <> 'numeric' THEN a.atttypmod - 4 END AS ColumnLength,
    CASE WHEN t.typname = 'numeric' THEN (a.atttypmod - 4) / 65536 END AS DecimalTotalDigits,
    CASE WHEN t.typname = 'numeric' THEN (a.atttypmod - 4) % 65536 END AS DecimalFractionalDigits,
    CAST(CASE WHEN a.attnotnull THEN 'N' ELSE 'Y' END AS VARCHAR(1)) AS Nullable,
    CAST(d.description AS VARCHAR(765)) AS CommentString
FROM pg_catalog.pg_attribute AS a
JOIN pg_catalog.pg_class AS c ON c.oid = a.attrelid
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
JOIN pg_catalog.pg_type AS t ON t.oid = a.atttypid
LEFT JOIN pg_catalog.pg_description AS d ON d.objoid = c.oid AND d.objsubid = a.attnum
WHERE a.attnum > 0 AND NOT a.attisdropped AND (c.relkind = 'r' OR c.relkind = 'v')
WITH NO SCHEMA BINDING;
