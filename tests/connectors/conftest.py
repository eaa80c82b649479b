import pytest
from support.connectors import EVERY, RemoteTrader, running_venue
from support.fault_proxy import FaultProxy


@pytest.fixture(params=EVERY)
def venue(request, tmp_path):
    with running_venue(request.param, tmp_path) as running:
        yield running


@pytest.fixture
def proxy(venue):
    with FaultProxy(venue.server.address, venue.protocol) as running:
        yield running


@pytest.fixture
def trader(tmp_path, venue, proxy):
    with RemoteTrader(tmp_path, venue, [proxy.address]) as running:
        yield running
