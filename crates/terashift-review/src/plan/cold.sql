-- Moves the old rows of {table} to Parquet files, which Athena can read too.
-- Run it once, under psql or RSQL. It deletes no row until it has read every one back.
\set ON_ERROR_STOP on

UNLOAD ({unloaded})
TO {location}
IAM_ROLE {role}
FORMAT AS PARQUET PARTITION BY ({key});

CREATE EXTERNAL SCHEMA IF NOT EXISTS {schema}_cold
FROM DATA CATALOG DATABASE '{schema}_cold'
IAM_ROLE {role}
CREATE EXTERNAL DATABASE IF NOT EXISTS;

CREATE EXTERNAL TABLE {external} (
    {stored}
)
PARTITIONED BY ({key} DATE)
STORED AS PARQUET
LOCATION {location};

-- UNLOAD does not register its partitions, so this writes the statements that do, and runs them.
\pset format unaligned
\pset tuples_only on
\o {table}.partitions.sql
SELECT DISTINCT {add} || {day}
    || {at} || {day} || '/'';'
FROM {table}
WHERE {is_old};
\o
\i {table}.partitions.sql

BEGIN;
LOCK {table};
-- This fails, by dividing by zero, unless the files hold the very rows that are to go.
SELECT 1 / CASE WHEN hot.n = cold.n AND lost.n = 0 THEN 1 ELSE 0 END AS is_whole
FROM (SELECT COUNT(*) AS n FROM {table} WHERE {is_old}) AS hot,
    (SELECT COUNT(*) AS n FROM {external}) AS cold,
    (SELECT COUNT(*) AS n FROM (
        {hot_rows}
        EXCEPT
        {cold_rows}
    ) AS missing) AS lost;
DELETE FROM {table} WHERE {is_old};
ALTER TABLE {table} RENAME TO {name}_hot;
CREATE VIEW {table} AS
SELECT {names} FROM {table}_hot
UNION ALL
{cold_rows}
WITH NO SCHEMA BINDING;
COMMIT;
