import pytest
from support.etcd import Etcd
from support.shards import two_shards


@pytest.fixture(scope="session")
def etcd(tmp_path_factory):
    with Etcd(tmp_path_factory.mktemp("shared") / "etcd") as started:
        yield started


@pytest.fixture
def venue(tmp_path, etcd):
    with two_shards(tmp_path, etcd) as started:
        yield started


@pytest.fixture
def front(venue):
    return venue[0]
