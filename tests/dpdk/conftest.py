"""These tests run under scripts/veth.sh, in the client's network, whose kernel has no way to the server."""

import ctypes
import os
from contextlib import contextmanager

import pytest

CLONE_NEWNET = 0x40000000


@pytest.fixture(autouse=True)
def own_network():
    if "PITSIDE_VETH" not in os.environ:
        pytest.skip("not under scripts/veth.sh: use ./run test dpdk")


@pytest.fixture
def far_side():
    """Sockets, threads and processes that begin in `with far_side():` stay in the server's network."""

    def enter(network):
        assert ctypes.CDLL(None).setns(network.fileno(), CLONE_NEWNET) == 0

    @contextmanager
    def visit():
        with open("/proc/thread-self/ns/net") as home, open("/run/netns/server") as server:
            enter(server)
            try:
                yield
            finally:
                enter(home)

    return visit
