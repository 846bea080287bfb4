import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "columnar"))  # for every_type


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("RHUMB_TEST_DATA"):
        pytest.skip("RHUMB_TEST_DATA does not name the folder of shared data")
    return Path(os.environ["RHUMB_TEST_DATA"]) / "data"
