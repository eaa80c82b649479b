import pytest
from support.trading import TradingVenue


@pytest.fixture
def venue(tmp_path):
    with TradingVenue(tmp_path) as started:
        yield started
