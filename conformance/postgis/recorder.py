"""Turns pairs of a rhumb statement and its PostGIS twin into recorded cases.

A script beside this one lists its pairs and calls record(). The server is the one that psql reaches,
so PGHOST, PGPORT and PGUSER choose it. It needs the postgis extension, and nothing is stored in it.
"""

import base64
import json
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# SQLSTATE class 42 is a mistake in the statement, which must stop the recording instead of becoming an answer.
PRELUDE = """
SET client_min_messages = error;
CREATE FUNCTION pg_temp.answer(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE result text;
BEGIN
  EXECUTE format('SELECT string_agg(row_to_json(t)::text, '','') FROM (%s) AS t', statement) INTO result;
  RETURN '[' || coalesce(result, '') || ']';
EXCEPTION
  WHEN syntax_error_or_access_rule_violation THEN RAISE;
  WHEN OTHERS THEN RETURN to_json(SQLERRM);
END $$;
"""


@dataclass(frozen=True)
class Pair:
    """One question in both dialects. The PostGIS statement gives a geometry as ST_AsText(g, 17)."""

    rhumb: str
    postgis: str
    types: Sequence[str]
    match: str = "exact"
    tolerance: float | None = None


def record(family: str, pairs: Iterable[Pair]) -> None:
    """Writes FAMILY.jsonl beside this file, with one case for each distinct rhumb statement."""
    distinct = list({pair.rhumb: pair for pair in pairs}.values())
    answers = ask([pair.postgis for pair in distinct])
    lines = [
        json.dumps(as_case(f"{family}-{number:04}", pair, answer)) + "\n"
        for number, (pair, answer) in enumerate(zip(distinct, answers, strict=True), 1)
    ]
    Path(__file__).with_name(f"{family}.jsonl").write_text("".join(lines))
    print(f"{family}: {len(lines)} cases, {sum(isinstance(answer, str) for answer in answers)} of them errors")


def ask(statements: Sequence[str]) -> list[list[list[Any]] | str]:
    """Returns each statement's rows, or the message of its error."""
    script = PRELUDE + "".join(f"SELECT pg_temp.answer({quoted(statement)});\n" for statement in statements)
    command = ["psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"]
    output = subprocess.run(command, input=script, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line, object_pairs_hook=lambda row: [value for _, value in row]) for line in output.splitlines()]


def quoted(text: str) -> str:
    """Returns text as a SQL literal of either dialect."""
    return "'" + text.replace("'", "''") + "'"


def as_case(name: str, pair: Pair, answer: list[list[Any]] | str) -> dict[str, Any]:
    case: dict[str, Any] = {"id": name, "sql": pair.rhumb, "match": pair.match}
    if pair.tolerance is not None:
        case["tolerance"] = pair.tolerance
    if isinstance(answer, str):
        return case | {"error": {"code": "INVALID_FUNCTION_ARGUMENT", "message": answer}}
    rows = [[as_value(value, sql_type) for value, sql_type in zip(row, pair.types, strict=True)] for row in answer]
    return case | {"types": list(pair.types), "rows": rows}


def as_value(value: Any, sql_type: str) -> Any:
    """Spells a value as the recorded cases do."""
    if value is None:
        return None
    if sql_type.startswith("array("):
        return [as_value(element, sql_type.removeprefix("array(").removesuffix(")")) for element in value]
    if sql_type == "double" and not isinstance(value, str):
        return float(value)
    if sql_type == "varbinary":
        return base64.b64encode(bytes.fromhex(value.removeprefix("\\x"))).decode()
    if sql_type in ("Geometry", "SphericalGeography"):
        return re.sub(r"(?<=[A-Z])\(", " (", value).replace(",", ", ")
    return value
