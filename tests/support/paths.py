"""Where the checkout, the build and the shared data are."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PITSIDE_BUILD", ROOT / "build"))
PITSIDE = BUILD / "pitside"


def shared_data(name):
    """A file of outside market data. Skips the test if it is not there."""
    path = Path(os.environ.get("PITSIDE_SHARED_DIR", ROOT.parent / "shared")) / "data" / name
    if not path.exists():
        pytest.skip(f"{path} is missing")
    return path
