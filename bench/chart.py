"""Draws the README's chart."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

STYLES = {
    "rhumb": ("#0072b2", "o", 70),
    "SedonaDB": ("#009e73", "s", 32),
    "DuckDB": ("#e69f00", "D", 28),
    "shapely": ("#999999", "v", 32),
    "Presto": ("#d55e00", "^", 40),
}


def draw(seconds: dict[str, dict[str, float]], path: Path) -> None:
    """Draws a dot for each workload (the outer key) and engine (the inner)."""
    figure = Figure(figsize=(8, 1.2 + 0.28 * len(seconds)), layout="constrained")
    axes = figure.subplots()
    for engine, (colour, marker, size) in STYLES.items():
        dots = [(times[engine], row) for row, times in enumerate(seconds.values()) if engine in times]
        axes.scatter([x for x, _ in dots], [y for _, y in dots], size, colour, marker=marker, label=engine, zorder=2)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("seconds, logarithmic: further left is faster")
    axes.set_yticks(range(len(seconds)), [name.replace("_", " ") for name in seconds])
    axes.invert_yaxis()
    axes.grid(color="#e5e5e5")
    axes.spines[:].set_visible(False)
    axes.tick_params(which="both", length=0)
    figure.legend(loc="outside upper center", ncols=len(STYLES), frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "rhumb"}):
        figure.savefig(path, metadata={"Date": None})
