import pytest
from support.fix import FixVenue
from support.practice import Practice


@pytest.fixture
def venue(tmp_path):
    with FixVenue(tmp_path) as started:
        yield started


@pytest.fixture
def sandbox(tmp_path):
    with Practice(tmp_path, "sandbox") as started:
        yield started
