"""The workloads, and how an engine's answer is checked."""

import json
import math
import re
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Rows = list[list[Any]]

# Two folders among the tables: that of wide.toml's, and that of the data which stands in for the real files.
WIDE, GENERATED = "wide", "generated"


@dataclass(frozen=True)
class Workload:
    name: str
    statements: dict[str, str]
    answer: Rows | None = None
    """Presto's recorded rows. Without them the engines are checked against each other."""
    target: float | None = None
    """How many times faster than Presto rhumb is meant to be."""
    tolerance: float = 1e-6
    """The relative difference that answers may have. Engines draw buffers and simplify lines differently."""
    wide: bool = False

    def statement(self, engine: str, tables: Path) -> str:
        """Returns the SQL for an engine, which is empty if it cannot express the workload."""
        if self.wide and engine == "presto":
            return ""
        keys = [engine, "peers", "sql"] if engine in ("duckdb", "sedonadb") else [engine, "sql"]
        sql = next(self.statements[key] for key in keys if key in self.statements)
        return sql.replace("$TABLES", str(self.folder(tables)).replace("'", "''"))

    def folder(self, tables: Path) -> Path:
        return tables / WIDE if self.wide else tables

    def files(self, tables: Path) -> dict[str, Path]:
        """Returns the tables that the workload names."""
        paths = {
            word: self.folder(tables) / word / f"{word}.parquet" for word in re.findall(r"\w+", self.statements["sql"])
        }
        return {name: path for name, path in paths.items() if path.exists()}

    def agree(self, got: Rows, want: Rows) -> bool:
        """Reports whether two answers are equal. Whole numbers must be exactly so, unless a tolerance was given."""
        inexact = (float,) if self.tolerance == Workload.tolerance else (float, int)
        return [len(row) for row in got] == [len(row) for row in want] and all(
            close(a, b, self.tolerance) if isinstance(a, inexact) or isinstance(b, inexact) else same(a, b)
            for got_row, want_row in zip(got, want, strict=True)
            for a, b in zip(got_row, want_row, strict=True)
        )


def close(a: float | str | None, b: float | str | None, tolerance: float) -> bool:
    """Compares numbers, or decimals, which Presto's JSON has as text."""
    return a is not None and b is not None and math.isclose(float(a), float(b), rel_tol=tolerance)


def same(a: object, b: object) -> bool:
    """Allows intervals a millisecond, since some engines round a mean and others cut it."""
    x, y = milliseconds(a), milliseconds(b)
    return a == b if x is None or y is None else abs(x - y) <= 1


def milliseconds(value: object) -> int | None:
    """Returns the length of an interval as Presto writes it, and None for any other value."""
    found = re.fullmatch(r"(-?)(\d+) (\d\d):(\d\d):(\d\d)\.(\d{3})", str(value))
    if not found:
        return None
    days, hours, minutes, seconds, rest = map(int, found.groups()[1:])
    return (-1 if found[1] else 1) * ((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000 + rest)


def load() -> dict[str, Workload]:
    spellings = tomllib.loads((HERE / "statements.toml").read_text())
    workloads = {}
    for case in map(json.loads, (HERE / "workloads.jsonl").read_text().splitlines()):
        statements = {"sql": case["sql"], **spellings.pop(case["id"], {})}
        workloads[case["id"]] = Workload(case["id"], statements, case["rows"], case["times_faster_than_presto"])
    for wide, entries in enumerate([spellings, tomllib.loads((HERE / "wide.toml").read_text())]):
        for name, statements in entries.items():
            tolerance = statements.pop("tolerance", Workload.tolerance)
            workloads[name] = Workload(name, statements, tolerance=tolerance, wide=bool(wide))
    return workloads


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    jobs = [{"sql": each.statement("rhumb", folder), "tables": each.files(folder)} for each in load().values()]
    print(json.dumps(jobs, default=str))
