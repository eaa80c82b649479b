import socket

import pytest
from support.binance_api import SpotVenue


@pytest.fixture(autouse=True)
def only_this_machine(monkeypatch):
    """The outside clients know real exchanges' names. Should a URL be missed, its lookup fails here."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        assert host.startswith("127."), f"a test tried to reach {host}"
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def venue(tmp_path):
    with SpotVenue(tmp_path) as started:
        yield started


@pytest.fixture
def ann(venue):
    return venue.rest("ann")


@pytest.fixture
def ben(venue):
    return venue.rest("ben")


@pytest.fixture
def public(venue):
    return venue.rest()
