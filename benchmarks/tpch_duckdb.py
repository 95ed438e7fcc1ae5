"""Times TPC-H on DuckDB, over the folder that the `tpch` example's --export writes."""

import argparse
import time
from pathlib import Path

import duckdb

RUNS = 3


def load(folder: Path) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect()
    database.execute((folder / "schema.sql").read_text())
    for file in folder.glob("*.tbl"):
        rows = database.read_csv(str(file), sep="|", header=False, all_varchar=True)
        # Each line ends with a separator, which reads as one more column.
        rows.select(*rows.columns[:-1]).insert_into(file.stem)
    return database


def milliseconds(database: duckdb.DuckDBPyConnection, sql: str) -> tuple[float, float]:
    """The CPU time and the elapsed time of one run."""
    cpu, clock = time.process_time(), time.perf_counter()
    for statement in sql.split(";"):
        database.execute(statement).fetchall()
    return (time.process_time() - cpu) * 1e3, (time.perf_counter() - clock) * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder: Path = parser.parse_args().folder
    database = load(folder)
    print(f"query  DuckDB {duckdb.__version__} CPU, elapsed (ms)")
    total_cpu = total_elapsed = 0.0
    for number in range(1, 23):
        sql = (folder / f"{number}.sql").read_text()
        runs = [milliseconds(database, sql) for _ in range(RUNS)]
        cpu, elapsed = min(run[0] for run in runs), min(run[1] for run in runs)
        print(f"{number:5}{cpu:12.0f}{elapsed:10.0f}")
        total_cpu += cpu
        total_elapsed += elapsed
    print(f"total{total_cpu:12.0f}{total_elapsed:10.0f}")


if __name__ == "__main__":
    main()
