import pytest
from support.practice import Practice


@pytest.fixture(scope="session")
def shared_sandbox(tmp_path_factory):
    with Practice(tmp_path_factory.mktemp("sandbox"), "sandbox") as started:
        yield started


@pytest.fixture
def sandbox(shared_sandbox):
    shared_sandbox.admin("reset", {})
    return shared_sandbox
