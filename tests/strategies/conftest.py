import pytest
from support.trader import SETUP
from support.venue import Venue


@pytest.fixture
def venue(tmp_path):
    with Venue(tmp_path / "venue", setup=SETUP) as running:
        yield running
