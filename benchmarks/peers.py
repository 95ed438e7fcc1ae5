"""Converts a folder with polyglot-sql or sqlglot, on a warm pool of processes."""

import logging
import multiprocessing
import time
from collections.abc import Callable
from pathlib import Path

import polyglot_sql
import sqlglot

PEERS: dict[str, Callable[[str], list[str]]] = {
    "polyglot-sql": lambda sql: polyglot_sql.transpile(sql, read="teradata", write="redshift"),
    "sqlglot": lambda sql: sqlglot.transpile(sql, read="teradata", write="redshift"),
}
logging.getLogger("sqlglot").setLevel(logging.CRITICAL)


def reads(peer: str, path: Path) -> bool:
    return converted(peer, path) is not None


def converted(peer: str, path: Path) -> str | None:
    try:
        return ";\n".join(PEERS[peer](path.read_text(encoding="utf-8-sig")))
    except Exception:  # Each peer has errors of its own.
        return None


def convert_file(peer: str, source: Path, target: Path) -> bool:
    text = converted(peer, source)
    if text is not None:
        target.write_text(text, encoding="utf-8")
    return text is not None


class Pool:
    """One process a core. Starting them is not timed."""

    def __init__(self) -> None:
        self.processes = multiprocessing.Pool()

    def convert(self, peer: str, source: Path, out: Path) -> tuple[float, int]:
        """Returns the seconds taken, and how many files the peer could not read."""
        files = [path for path in source.rglob("*") if path.is_file()]
        jobs = [(peer, path, out / path.relative_to(source)) for path in files]
        start = time.perf_counter()
        for folder in {target.parent for _, _, target in jobs}:
            folder.mkdir(parents=True, exist_ok=True)
        results = self.processes.starmap(convert_file, jobs)
        return time.perf_counter() - start, results.count(False)
