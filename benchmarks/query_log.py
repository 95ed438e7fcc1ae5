"""Generates a warehouse whose primary indexes mislead, with its statistics and query log.

Subject areas of facts and dimensions share a few conformed dimensions, so the join graph is one
component, and nearly every logged query has a shape of its own.
"""

import json
import random
from dataclasses import dataclass
from pathlib import Path

AREA_TABLES = 20
AREA_FACTS = 6
CONFORMED = 20
MEASURES = 8


@dataclass(frozen=True)
class Table:
    name: str
    rows: int
    parents: list["Table"]

    def definition(self) -> str:
        columns = [
            "load_seq BIGINT NOT NULL",
            "id BIGINT NOT NULL",
            *(f"{parent.name}_id BIGINT" for parent in self.parents),
            "event_dt DATE",
            "label VARCHAR(40)",
            *(f"m{number} DECIMAL(15,2)" for number in range(MEASURES)),
        ]
        body = ",\n    ".join(columns)
        return (
            f"CREATE MULTISET TABLE dw.{self.name} (\n    {body}\n)\n"
            "PRIMARY INDEX (load_seq)\nUNIQUE INDEX (id);\n"
        )

    def statistics(self) -> dict[str, object]:
        counts = {f"{parent.name}_id": parent.rows for parent in self.parents}
        counts |= {"event_dt": 1800, "label": 50}
        return {
            "database": "dw",
            "table": self.name,
            "row_count": self.rows,
            "current_perm_bytes": self.rows * 150,
            "columns": [{"name": key, "distinct": min(n, self.rows)} for key, n in counts.items()],
        }


def tables(chance: random.Random, count: int) -> list[Table]:
    def sized(name: str, low: float, high: float, parents: list[Table]) -> Table:
        return Table(name, int(10 ** chance.uniform(low, high)), parents)

    conformed = [sized(f"c{number}", 3, 8, []) for number in range(CONFORMED)]
    made = list(conformed)
    while len(made) < count:
        area = [sized(f"d{len(made) + n}", 2, 7.5, []) for n in range(AREA_TABLES - AREA_FACTS)]
        for _ in range(AREA_FACTS):
            parents = chance.sample(area, 5) + chance.sample(conformed, 2)
            area.append(sized(f"f{len(made) + len(area)}", 7.5, 10, parents))
        made += area
    return made[:count]


def query(chance: random.Random, fact: Table) -> str:
    joined = chance.sample(fact.parents, chance.randint(1, 4))
    joins = " ".join(f"JOIN {t.name} ON {t.name}.id = f.{t.name}_id" for t in joined)
    sums = ", ".join(f"SUM(f.m{n})" for n in chance.sample(range(MEASURES), chance.randint(1, 4)))
    return (
        f"SEL {joined[0].name}.label, {sums} FROM {fact.name} f {joins} "
        f"WHERE f.event_dt >= DATE - {chance.randint(1, 900)} "
        f"AND {joined[-1].name}.label <> 'x{chance.randrange(1000)}' GROUP BY 1;"
    )


def write(folder: Path, seed: int, table_count: int, query_count: int) -> None:
    chance = random.Random(seed)
    made = tables(chance, table_count)
    for table in made:
        (folder / f"{table.name}.sql").write_text(table.definition())
    facts = [table for table in made if table.parents]
    log = [
        {
            "sql": query(chance, chance.choice(facts)),
            "default_database": "dw",
            "count": int(chance.paretovariate(1)),
        }
        for _ in range(query_count)
    ]
    inventory = {"tables": [table.statistics() for table in made], "workload": {"queries": log}}
    (folder / "inventory.json").write_text(json.dumps(inventory))
