"""The workloads, and how an engine's answer is checked."""

import json
import math
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Rows = list[list[Any]]


@dataclass(frozen=True)
class Workload:
    name: str
    statements: dict[str, str]
    answer: Rows | None = None
    """Presto's recorded rows. Without them the engines are checked against each other."""
    target: float | None = None
    """How many times faster than Presto rhumb is meant to be."""

    def statement(self, engine: str) -> str:
        """Returns the SQL for an engine, which is empty if it cannot express the workload."""
        keys = [engine, "peers", "sql"] if engine in ("duckdb", "sedonadb") else [engine, "sql"]
        return next(self.statements[key] for key in keys if key in self.statements)


def load() -> dict[str, Workload]:
    spellings = tomllib.loads((HERE / "statements.toml").read_text())
    workloads = {}
    for case in map(json.loads, (HERE / "workloads.jsonl").read_text().splitlines()):
        statements = {"sql": case["sql"], **spellings.pop(case["id"], {})}
        workloads[case["id"]] = Workload(case["id"], statements, case["rows"], case["times_faster_than_presto"])
    return workloads | {name: Workload(name, statements) for name, statements in spellings.items()}


def agree(got: Rows, want: Rows) -> bool:
    """Reports whether two answers are equal, doubles within a relative 1e-6."""
    return [len(row) for row in got] == [len(row) for row in want] and all(
        math.isclose(a, b, rel_tol=1e-6) if isinstance(a, float) or isinstance(b, float) else a == b
        for got_row, want_row in zip(got, want, strict=True)
        for a, b in zip(got_row, want_row, strict=True)
    )


if __name__ == "__main__":
    print(json.dumps([workload.statement("rhumb") for workload in load().values()]))
