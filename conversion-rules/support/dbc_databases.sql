-- Teradata's DBC.DatabasesV, as far as Redshift's schemas can answer for it.
CREATE OR REPLACE VIEW terashift.dbc_databases AS
SELECT
    CAST(n.nspname AS VARCHAR(128)) AS DatabaseName,
    CAST(u.usename AS VARCHAR(128)) AS OwnerName,
    CAST('D' AS VARCHAR(1)) AS DBKind,
    CAST(d.description AS VARCHAR(765)) AS CommentString
FROM pg_catalog.pg_namespace AS n
LEFT JOIN pg_catalog.pg_user AS u ON u.usesysid = n.nspowner
LEFT JOIN pg_catalog.pg_description AS d ON d.objoid = n.oid
WITH NO SCHEMA BINDING;
