"""Runs the workloads on each engine, checks the answers, and prints the table of docs/performance.md."""

import argparse
import json
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import chart
import workloads
from engines import ENGINES
from workloads import Rows, Workload

TITLES = {"rhumb": "rhumb", "presto": "Presto", "sedonadb": "SedonaDB", "duckdb": "DuckDB", "shapely": "shapely"}
TIMEOUT_SECONDS = 400
WIDE_TIMEOUT_SECONDS = 30


@dataclass
class Result:
    seconds: float = 0
    megabytes: float | None = None
    rows: Rows | None = None
    fault: str = ""


Results = dict[str, Result]


def run_one(engine: str, workload: Workload, tables: Path) -> Result | None:
    command = [sys.executable, str(workloads.HERE / "engines.py"), engine, workload.name, str(tables)]
    timeout = WIDE_TIMEOUT_SECONDS if workload.wide else TIMEOUT_SECONDS
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired:
        return Result(fault="timed out")
    if done.returncode != 0:
        print(f"{engine} failed on {workload.name}:", *done.stderr.splitlines()[-4:], sep="\n  ", file=sys.stderr)
        return Result(fault="failed")
    measured = json.loads(done.stdout)
    return None if measured is None else Result(**measured)


def check(workload: Workload, results: Results, recorded: Rows | None) -> None:
    """Marks wrong answers. Without a recorded one, the answer that most engines give is right."""
    answers = [result.rows for result in results.values() if result.rows is not None]
    if not answers:
        return
    # rhumb comes first, so looking from the end makes it lose a tie.
    right = recorded or max(reversed(answers), key=lambda a: sum(workload.agree(a, b) for b in answers))
    for engine, result in results.items():
        if result.rows is not None and not workload.agree(result.rows, right):
            print(f"{engine} on {workload.name}: {result.rows[:2]} instead of {right[:2]}", file=sys.stderr)
            result.fault = "other answer"


def speedup(results: Results, *engines: str) -> float | None:
    """Returns how many times faster rhumb is than the fastest of the engines that gave an answer.

    A peer's time counts even when its answer differs, so that a quirk of its own never flatters rhumb.
    """
    times = [results[engine].seconds for engine in engines if engine in results and results[engine].seconds]
    if not times or "rhumb" not in results or results["rhumb"].fault:
        return None
    return min(times) / results["rhumb"].seconds


def cell(result: Result | None) -> str:
    if result is None:
        return ""
    if not result.seconds:
        return result.fault
    memory = f" ({result.megabytes:.0f})" if result.megabytes else ""
    return f"{result.seconds:.3g}{memory}" + (f", {result.fault}" if result.fault else "")


def table_row(workload: Workload, results: Results, engines: list[str]) -> str:
    over_presto, over_peers = speedup(results, "presto"), speedup(results, "sedonadb", "duckdb")
    target = f" ({workload.target:g})" if workload.target else ""
    ratios = [f"{over_presto:.1f}{target}" if over_presto else "", f"{over_peers:.2f}" if over_peers else ""]
    return "| " + " | ".join([workload.name, *(cell(results.get(engine)) for engine in engines), *ratios]) + " |"


def summarize(title: str, ratios: dict[str, float]) -> None:
    if ratios:
        mean, least = statistics.geometric_mean(ratios.values()), min(ratios.values())
        losses = ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items() if ratio < 1) or "none"
        print(f"- {title} ({len(ratios)}): geometric mean {mean:.2f}, least {least:.2f}; losses: {losses}")


def main() -> int:
    known = workloads.load()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the folder that tables.py made")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--workloads", nargs="+", choices=known, default=list(known))
    parser.add_argument("--chart", type=Path, help="where to draw the chart")
    options = parser.parse_args()

    generated = (options.tables / workloads.GENERATED).exists()
    titles = ["workload", *(TITLES[engine] for engine in options.engines), "× Presto (target)", "× faster peer"]
    print("Seconds, with peak megabytes in brackets.\n\n| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")
    everything: dict[str, Results] = {}
    for name in options.workloads:
        attempts = {engine: run_one(engine, known[name], options.tables) for engine in options.engines}
        everything[name] = {engine: result for engine, result in attempts.items() if result}
        check(known[name], everything[name], None if generated else known[name].answer)
        print(table_row(known[name], everything[name], options.engines), flush=True)

    ratios = {name: ratio for name, each in everything.items() if (ratio := speedup(each, "sedonadb", "duckdb"))}
    print("\nOver the faster of SedonaDB and DuckDB" + (", on generated data:" if generated else ":"))
    summarize("all", ratios)
    summarize("wide.toml", {name: ratio for name, ratio in ratios.items() if known[name].wide})
    summarize("the others", {name: ratio for name, ratio in ratios.items() if not known[name].wide})
    if options.chart:
        seconds = {
            name: {TITLES[engine]: result.seconds for engine, result in results.items() if result.seconds}
            for name, results in everything.items()
        }
        chart.draw(seconds, options.chart)
    return int(any(results["rhumb"].fault for results in everything.values() if "rhumb" in results))


if __name__ == "__main__":
    sys.exit(main())
