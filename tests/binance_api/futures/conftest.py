import pytest
from support.futures_api import FuturesVenue


@pytest.fixture
def venue(tmp_path):
    with FuturesVenue(tmp_path) as started:
        yield started


@pytest.fixture
def ann(venue):
    return venue.futures("ann")


@pytest.fixture
def ben(venue):
    return venue.futures("ben")


@pytest.fixture
def public(venue):
    return venue.futures()
