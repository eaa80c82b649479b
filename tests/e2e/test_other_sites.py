"""Another site's page cannot use a browser to reach the venue."""

import http.client

import pytest
from support.venue import Venue, pitside
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect


def status_of(venue, **headers):
    connection = http.client.HTTPConnection(venue.address, timeout=30)
    connection.request("GET", "/healthz", headers=headers)
    return connection.getresponse().status


def test_a_request_from_another_origin_is_refused(venue):
    assert status_of(venue, Origin=venue.url) == 200
    for origin in ("http://other.test", "http://127.0.0.1:1", f"{venue.url}.other.test", "null", ""):
        assert status_of(venue, Origin=origin) == 403, origin


def test_a_websocket_from_another_origin_is_refused(venue):
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://{venue.address}/native", origin="http://other.test")
    connect(f"ws://{venue.address}/native", origin=venue.url).close()


def test_a_name_that_was_pointed_at_loopback_is_refused(venue):
    for host in ("localhost:8080", "LOCALHOST", "[::1]:8080", venue.address):
        assert status_of(venue, Host=host) == 200, host
    for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test:8080"):
        assert status_of(venue, Host=host) == 403, host
        assert status_of(venue, Host=host, Origin=f"http://{host}") == 403, host


def test_an_allowed_name_passes_with_or_without_a_proxy(tmp_path):
    with Venue(tmp_path, "--allow-host", "venue.test, second.test") as venue:
        assert status_of(venue, Host="venue.test", Origin="https://venue.test") == 200
        assert status_of(venue, Origin="https://second.test") == 200
        assert status_of(venue, Host="venue.test", Origin="https://other.test") == 403
    assert "bare host name" in pitside("serve", "--allow-host", "https://venue.test", status=2).stderr
