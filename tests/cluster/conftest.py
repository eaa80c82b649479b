import pytest
from support.cluster import Cluster


@pytest.fixture
def cluster(tmp_path, etcd):
    with Cluster(tmp_path, etcd=etcd, followers=1) as started:
        yield started
