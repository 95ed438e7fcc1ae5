"""Generates Teradata repositories of any size, the same for the same seed."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

WORDS = (
    "account amount branch channel charge city client contract cost credit device discount "
    "invoice item margin market member order partner payment plan price product quota rate "
    "region revenue route segment service shipment status stock store supplier tax unit vendor"
).split()
TEXT = "CHARACTER SET LATIN NOT CASESPECIFIC"
TYPES = {
    "cnt": ["INTEGER", "SMALLINT COMPRESS (0)", "BIGINT", "BYTEINT"],
    "amt": ["DECIMAL(15,2)", "DECIMAL(18,4) COMPRESS", "DECIMAL(9,2) NOT NULL"],
    "cd": [f"CHAR(3) {TEXT}", f"CHAR(1) {TEXT} COMPRESS ('Y','N')"],
    "nm": [f"VARCHAR(60) {TEXT}", "VARCHAR(200) CHARACTER SET UNICODE"],
    "dt": ["DATE FORMAT 'YYYY-MM-DD'", "DATE"],
    "ts": ["TIMESTAMP(0)", "TIMESTAMP(6)"],
}


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, str]

    def column(self, suffix: str) -> str:
        return next(name for name in self.columns if name.endswith(suffix))


def new_table(rng: random.Random, number: int, width: int) -> Table:
    columns = {"row_id": "INTEGER NOT NULL", "parent_id": "INTEGER"}
    suffixes = list(TYPES)
    for position in range(width):
        suffix = suffixes[position] if position < len(suffixes) else rng.choice(suffixes)
        columns[f"{rng.choice(WORDS)}{position}_{suffix}"] = rng.choice(TYPES[suffix])
    return Table(f"edw{number % 20}.{rng.choice(WORDS)}_{number}", columns)


def table_ddl(rng: random.Random, table: Table) -> str:
    columns = ",\n".join(f"      {name} {kind}" for name, kind in table.columns.items())
    index = rng.choice(
        [
            "UNIQUE PRIMARY INDEX (row_id)",
            "PRIMARY INDEX (row_id, parent_id)",
            f"PRIMARY INDEX (parent_id)\nPARTITION BY RANGE_N({table.column('_dt')} BETWEEN "
            "DATE '2015-01-01' AND DATE '2030-12-31' EACH INTERVAL '1' MONTH)",
        ]
    )
    kind = "SET" if index.startswith("UNIQUE") else "MULTISET"
    return (
        f"CREATE {kind} TABLE {table.name}, FALLBACK,\n     NO BEFORE JOURNAL,\n"
        f"     NO AFTER JOURNAL,\n     CHECKSUM = DEFAULT\n     (\n{columns})\n{index};\n"
    )


def view(rng: random.Random, number: int, tables: list[Table]) -> str:
    fact, parent, other = rng.choices(tables, k=3)
    amount, day = fact.column("_amt"), fact.column("_dt")
    plain = "".join(f"     , f.{name}\n" for name in list(fact.columns)[1:14])
    return (
        f"-- The latest {rng.choice(WORDS)} of each {rng.choice(WORDS)}.\n"
        f"CREATE VIEW rpt.{rng.choice(WORDS)}_v{number} AS\nSELECT f.row_id\n{plain}"
        f"     , COALESCE(p.{parent.column('_nm')}, 'unknown') AS parent_label\n"
        f"     , ZEROIFNULL(o.{other.column('_amt')}) + f.{amount} AS gross_value\n"
        f"     , CASE WHEN f.{amount} > {rng.randrange(1000)} THEN 'high' ELSE 'low' END AS band\n"
        f"     , SUM(f.{amount}) OVER (PARTITION BY f.parent_id ORDER BY f.{day}, f.row_id\n"
        "           ROWS UNBOUNDED PRECEDING) AS running_value\n"
        f"FROM {fact.name} f\nINNER JOIN {parent.name} p ON p.row_id = f.parent_id\n"
        f"LEFT JOIN {other.name} o ON o.row_id = p.parent_id\n"
        f"WHERE f.{day} >= DATE '2023-0{rng.randint(1, 9)}-01'\n"
        f"  AND p.{parent.column('_cd')} IN ('A', 'B', 'Y')\n"
        f"QUALIFY ROW_NUMBER() OVER (PARTITION BY f.parent_id ORDER BY f.{day} DESC) = 1;\n"
    )


def load(rng: random.Random, _number: int, tables: list[Table]) -> str:
    target, source = rng.choices(tables, k=2)
    values = [
        f"s.{name}" if name.endswith("_id") else f"s.{source.column(name[name.rindex('_') :])}"
        for name in target.columns
    ]
    return (
        f"DELETE FROM {target.name} WHERE {target.column('_dt')} >= CURRENT_DATE - 7;\n\n"
        f"INSERT INTO {target.name} (\n    " + ",\n    ".join(target.columns) + "\n)\n"
        "SEL " + ",\n    ".join(values) + f"\nFROM {source.name} s\n"
        f"WHERE s.{source.column('_dt')} >= CURRENT_DATE - 7\n"
        f"  AND s.{source.column('_amt')} IS NOT NULL;\n"
    )


def bteq(rng: random.Random, number: int, tables: list[Table]) -> str:
    steps = load(rng, number, tables).replace(";\n", ";\n.IF ERRORCODE <> 0 THEN .GOTO failed\n")
    return (
        "#!/bin/bash\nbteq <<EOF\n.LOGON ${TD_HOST}/${TD_USER},${TD_PASSWORD}\n"
        f"{steps}.QUIT 0\n.LABEL failed\n.QUIT 8\nEOF\n"
    )


def macro(rng: random.Random, number: int, tables: list[Table]) -> str:
    body = load(rng, number, tables).replace("- 7", "- :day_count")
    return f"REPLACE MACRO etl.refresh_{number} (day_count INTEGER DEFAULT 7) AS (\n{body});\n"


def procedure(rng: random.Random, number: int, tables: list[Table]) -> str:
    body = load(rng, number, tables).replace("- 7", "- day_count")
    return (
        f"REPLACE PROCEDURE etl.load_{number} (IN day_count INTEGER, OUT loaded INTEGER)\nBEGIN\n"
        "DECLARE EXIT HANDLER FOR SQLEXCEPTION SET loaded = -1;\n"
        f"IF day_count > 0 THEN\n{body}SET loaded = ACTIVITY_COUNT;\nEND IF;\nEND;\n"
    )


def fastload(rng: random.Random, _number: int, tables: list[Table]) -> str:
    table = rng.choice(tables)
    fields = ",\n  ".join(f"{name} (VARCHAR(60))" for name in table.columns)
    return (
        f'LOGON tdprod/loader,secret;\nSET RECORD VARTEXT "|";\nDEFINE\n  {fields}\n'
        f"FILE = feed.txt;\nBEGIN LOADING {table.name} ERRORFILES etl.err1, etl.err2;\n"
        f"INSERT INTO {table.name} VALUES (:" + ", :".join(table.columns) + ");\n"
        "END LOADING;\nLOGOFF;\n"
    )


Maker = Callable[[random.Random, int, list[Table]], str]
PLAIN: list[Maker] = [view, load]
JOBS: list[Maker] = [bteq, macro, procedure, fastload]


def scripts(seed: int, count: int, makers: list[Maker], width: int = 20) -> list[str]:
    """A third are tables; the makers share the rest."""
    rng = random.Random(seed)
    tables = [
        new_table(rng, number, rng.randint(width // 2, width * 3 // 2))
        for number in range(count // 3)
    ]
    others = [
        makers[number % len(makers)](rng, number, tables) for number in range(count - len(tables))
    ]
    return [table_ddl(rng, table) for table in tables] + others


def deep_views(chains: int, depth: int) -> list[str]:
    texts = ["CREATE MULTISET TABLE edw.level_0 (id INTEGER, amount DECIMAL(15,2));\n"]
    for chain in range(chains):
        names = ["edw.level_0"] + [f"edw.chain{chain}_{level}" for level in range(depth)]
        texts += [
            f"CREATE VIEW {name} AS SELECT * FROM {below} WHERE id > {level};\n"
            for level, (below, name) in enumerate(zip(names, names[1:], strict=False))
        ]
    return texts


def write(folder: Path, texts: list[str], per_file: int = 1) -> None:
    """In folders of 200 files."""
    for number, start in enumerate(range(0, len(texts), per_file)):
        path = folder / f"area{number // 200}" / f"file{number}.sql"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(texts[start : start + per_file]), encoding="utf-8")
