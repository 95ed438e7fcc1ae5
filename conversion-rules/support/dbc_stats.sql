-- Teradata's DBC.StatsV, with only each table's summary row, whose StatsId is 0.
CREATE OR REPLACE VIEW terashift.dbc_stats AS
SELECT
    CAST("schema" AS VARCHAR(128)) AS DatabaseName,
    CAST("table" AS VARCHAR(128)) AS TableName,
    CAST(NULL AS VARCHAR(128)) AS ColumnName,
    0 AS StatsId,
    CAST(estimated_visible_rows AS DOUBLE PRECISION) AS RowCount,
    CAST(NULL AS TIMESTAMP) AS LastCollectTimeStamp
FROM pg_catalog.svv_table_info
WITH NO SCHEMA BINDING;
