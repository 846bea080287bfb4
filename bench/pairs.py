"""Times rhumb against itself: joins on one thread and on all, and polygons in either winding."""

import argparse
import dataclasses
import time
from pathlib import Path

import workloads
from engines import LONG_RUN_SECONDS, Job, rhumb

ROUNDS = 5
POLYGON_TABLES = {"provinces", "urban_areas"}


def compare(first: Job, second: Job) -> str:
    """Runs the two in turn, and gives each one's fastest time and their ratio."""
    runs, seconds = [rhumb(dataclasses.replace(job, started=True)) for job in (first, second)], [float("inf")] * 2
    for _ in range(ROUNDS):
        for i, run in enumerate(runs):
            start = time.perf_counter()
            run()
            seconds[i] = min(seconds[i], time.perf_counter() - start)
        if max(seconds) > LONG_RUN_SECONDS:
            break
    return f"| {first.name} | {seconds[0]:.3g} | {seconds[1]:.3g} | {seconds[0] / seconds[1]:.2f} |"


def main() -> None:
    known = workloads.load()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the folder that tables.py made")
    parser.add_argument("rewound", type=Path, help="the folder that it made with --counter-clockwise")
    parser.add_argument("--workloads", nargs="+", choices=known, default=list(known))
    options = parser.parse_args()
    jobs = [Job.of(known[name], "rhumb", options.tables) for name in options.workloads]

    print("| join | one thread | all | ratio |\n|---|---|---|---|")
    for job in jobs:
        if "JOIN" in job.sql:
            print(compare(dataclasses.replace(job, flags=("--threads=1",)), job), flush=True)
    print("\n| workload | counter-clockwise | clockwise | ratio |\n|---|---|---|---|")
    for job in jobs:
        if POLYGON_TABLES & job.files.keys():
            print(compare(Job.of(known[job.name], "rhumb", options.rewound), job), flush=True)


if __name__ == "__main__":
    main()
