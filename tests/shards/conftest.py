import pytest
from support.shards import two_shards


@pytest.fixture
def venue(tmp_path, etcd):
    with two_shards(tmp_path, etcd) as started:
        yield started


@pytest.fixture
def front(venue):
    return venue[0]
