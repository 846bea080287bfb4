"""The wheel is manylinux, and needs nothing that is not in it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import h3.api.basic_int as h3

import rhumb

PACKAGE = Path(rhumb.__file__).parent

# Python's own OpenSSL and SQLite, and pyproj's PROJ, are loaded first, and must still work afterwards.
PROGRAM = """
import json, sqlite3, ssl, pyproj, rhumb
sql = "SELECT ST_X(ST_Transform(ST_Point(-0.12, 51.5), 4326, 27700)) AS x, h3_latlng_to_cell(51.5, -0.12, 9) AS cell"
(row,) = rhumb.query(sql).to_pylist()
theirs, _ = pyproj.Transformer.from_crs(4326, 27700, always_xy=True).transform(-0.12, 51.5)
loaded = {line.split(maxsplit=5)[-1].strip() for line in open("/proc/self/maps") if "librhumb" in line}
print(json.dumps([row["x"] - theirs, row["cell"], sorted(loaded)]))
"""


def test_projections_and_h3_come_from_the_wheel(tmp_path: Path) -> None:
    env = {"HOME": str(tmp_path), "PYTHONPATH": str(PACKAGE.parent)}
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], env=env, cwd=tmp_path)
    difference, cell, loaded = json.loads(output)
    assert abs(difference) < 1e-3
    assert cell == h3.latlng_to_cell(51.5, -0.12, 9)
    assert all(Path(path).is_relative_to(PACKAGE.resolve()) for path in loaded), loaded
    for name in ("proj", "h3"):
        assert any((PACKAGE / "lib/rhumb-native/licences").glob(f"{name}-*/[CL]*"))


def test_auditwheel_agrees_with_the_tag() -> None:
    (wheel,) = (Path(__file__).parents[2] / "dist").glob("rhumb-*.whl")
    report = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", "--json", wheel], text=True)
    audited, claimed = (
        re.search(r"manylinux_2_(\d+)_", text) for text in (json.loads(report)["overall_tag"], wheel.name)
    )
    assert audited and claimed, report
    assert int(audited[1]) <= int(claimed[1])
