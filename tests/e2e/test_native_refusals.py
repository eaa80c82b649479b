"""Bad tokens, bad bytes, and clients that overstep: each is told why, and the others trade on."""

import itertools
import random
import socket
import time

import jwt
import pytest
from support import native
from support.native import BUY, SELL, encode, raw_message
from support.trading import ACCOUNTS, TradingVenue, eventually
from websockets.exceptions import ConnectionClosed

HOUR = 3600


@pytest.fixture(scope="module")
def shared_venue(tmp_path_factory):
    with TradingVenue(tmp_path_factory.mktemp("venue")) as venue:
        yield venue


@pytest.fixture
def busy_venue(shared_venue):
    """A trader that was there before each test must be able to trade after it."""
    trader = shared_venue.client("c")
    yield shared_venue
    assert trader.order("goes-on", BUY, 1, 1, tif=1).reason == 0
    trader.close()


def token(key, secret=None, algorithm="HS256", **claims):
    claims = {"sub": key["api_key"], "exp": time.time() + HOUR} | claims
    given = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(given, None if algorithm == "none" else secret or key["secret"], algorithm)


BAD_TOKENS = {
    "forged": (lambda key: token(key, secret="0" * 64), "signature is wrong"),
    "another's name": (lambda key: token(key, sub="0000000000000001"), "signature is wrong"),
    "expired": (lambda key: token(key, exp=time.time() - 1), "has expired"),
    "endless": (lambda key: token(key, exp=None), "has no expiry"),
    "early": (lambda key: token(key, nbf=time.time() + HOUR), "not valid yet"),
    "alg none": (lambda key: token(key, algorithm="none"), "must be HS256"),
    "alg HS512": (lambda key: token(key, algorithm="HS512"), "must be HS256"),
    "no key": (lambda key: token(key, sub=None), "not an API key"),
    "empty": (lambda _: "", "not a JWT"),
    "garbage": (lambda _: "é.é.é", "not a JWT"),
    "huge": (lambda key: token(key, padding="x" * 3000), "over 2048 bytes"),
}


@pytest.mark.parametrize("case", BAD_TOKENS)
def test_a_bad_token_is_refused_with_its_cause(busy_venue, case):
    make, cause = BAD_TOKENS[case]
    client = busy_venue.client()
    client.write(encode("Login", 0, version=1, token=make(busy_venue.key("a"))))
    code, reason = client.closure()
    assert code == 4000 + native.BAD_TOKEN and cause in reason


def test_a_keys_holder_can_make_tokens_but_not_rights(busy_venue):
    client = busy_venue.client()
    client.write(encode("Login", 0, version=1, token=token(busy_venue.key("a"), rights="admin")))
    welcome = client.reply()
    assert (welcome.account, welcome.rights) == (ACCOUNTS["a"], 1)


def test_a_revoked_key_loses_its_connections_and_its_tokens(venue):
    client, key = venue.client("a"), venue.key("a")
    venue.run("key", "--revoke", key["api_key"])
    assert client.closure() == (4000 + native.BAD_TOKEN, "the key was revoked")
    with pytest.raises(ConnectionClosed, match="revoked"):
        venue.client("a")


BAD_FRAMES = {
    "garbage": (b"\xff" * 40, 4001, "ends inside a message"),
    "cut off": (encode("CancelOrder", 1, id="x")[:-1], 4001, "ends inside a message"),
    "no length": (bytes(11), 4001, "ends inside a message"),
    "second login": (encode("Login", 0, version=1), 4001, "only once"),
    "text": ("hello", 1003, "binary"),
    "oversized": (bytes(65537), 1009, "limit"),
}


@pytest.mark.parametrize("case", BAD_FRAMES)
def test_a_bad_frame_ends_the_connection_with_its_cause(busy_venue, case):
    frame, expected_code, cause = BAD_FRAMES[case]
    client = busy_venue.client("a")
    client.socket.send(frame)
    code, reason = client.closure()
    assert code == expected_code and cause in reason


def test_commands_before_a_bad_tail_are_answered(busy_venue):
    client = busy_venue.client("a")
    client.write(client.numbered("CancelOrder", id="none"), b"\x07")
    assert client.reply().outcome.reason == native.REASONS["unknown_order"]
    assert client.closure()[0] == 4001


@pytest.mark.parametrize(
    ("message", "code"),
    [
        (raw_message(1, 1, b"\0\0"), native.MALFORMED),
        (raw_message(2, 1, bytes(4) + b"\x30" + b"x" * 48), native.MALFORMED),
        (raw_message(2, 1, bytes(4) + b"\1x" + bytes(3) + b"newer"), native.UNSUPPORTED),
        (raw_message(100, 1), native.UNSUPPORTED),
        (raw_message(200, 1), native.UNSUPPORTED),
    ],
)
def test_a_bad_message_is_refused_and_the_connection_goes_on(busy_venue, message, code):
    client = busy_venue.client("a")
    client.write(message)
    refusal = client.reply()
    assert (refusal.kind, refusal.code, refusal.tag) == ("Refusal", code, 1) and "a message of type" in refusal.text
    assert client.order("fine", BUY, 1, 1, tif=1).reason == 0


def test_random_messages_each_get_a_reply(busy_venue):
    chance, client = random.Random(3), busy_venue.client("b", scope=1)
    for _ in range(1500):
        fields = bytes(
            chance.choice([0, 0, 0, 0, 0, 1, 2, 255]) for _ in range(chance.choice([4, 5, 9, 10, 18, 26, 30, 60]))
        )
        client.write(raw_message(chance.randrange(24), client.last_request + 1, fields))
        client.last_request += {"Answer": 1, "Refusal": 0}[client.reply().kind]
    assert client.last_request > 10


@pytest.mark.parametrize(
    ("first", "closure"),
    [
        (encode("GetMarkets", 0), (4001, "the first message must be a login")),
        (encode("Login", 0, version=2), (4002, "this venue speaks version 1 of the protocol, not 2")),
    ],
)
def test_nothing_comes_before_a_login(busy_venue, first, closure):
    client = busy_venue.client()
    client.write(first)
    assert client.closure() == closure


def test_a_connection_that_never_logs_in_is_dropped(tmp_path):
    with TradingVenue(tmp_path, config='native.login_timeout = "50ms"') as venue:
        assert venue.client().closure() == (4009, "no login came in time")


def test_no_account_sees_or_touches_anothers_orders(venue):
    owner, other, theirs = venue.client("a"), venue.client("b"), ACCOUNTS["a"]
    owner.order("mine", SELL, 500, 1)
    order = {"market": 1, "id": "x", "side": SELL, "price": 600, "qty": 1}

    assert other.command("CancelOrder", id="mine").reason == native.REASONS["unknown_order"]
    assert other.command("AmendOrder", id="mine", qty=2).reason == native.REASONS["unknown_order"]
    assert other.query("GetOrder", id="mine") == other.query("GetOrders") == []
    refusals = [
        other.command("CancelOrder", account=theirs, id="mine"),
        other.command("AmendOrder", account=theirs, id="mine", qty=2),
        other.command("CancelAll", account=theirs),
        other.command("PlaceOrder", account=theirs, **order),
        other.command("ReplaceOrder", old_id="mine", order=order | {"account": theirs}),
        other.command("PlacePair", first=order, second=order | {"account": theirs}),
        other.command("Deposit", account="b", asset="USD", amount=1),
        other.query("GetOrder", account=theirs, id="mine"),
        other.query("GetOrders", account=theirs),
        other.query("GetOrders", all=1),
        other.query("GetBalances", account=theirs),
        other.query("GetBalances", all=1),
    ]
    assert [refusal.code for refusal in refusals] == [native.FORBIDDEN] * len(refusals)
    with pytest.raises(ConnectionClosed, match="4005"):
        venue.client("b", session=owner.welcome.session)
    with pytest.raises(ConnectionClosed, match="4004"):
        venue.client("b", scope=2)
    assert other.take_events() == []
    assert [(order.id, order.qty) for order in owner.query("GetOrders")] == [("mine", 1)]


def test_rights(busy_venue):
    assert busy_venue.client("a", rights="read").order("x", BUY, 1, 1).code == native.FORBIDDEN
    admin = busy_venue.client("a", rights="admin")
    assert admin.order("for-b", BUY, 1, 1, account=ACCOUNTS["b"], tif=1).reason == 0
    for code in range(14, 21):  # keys, sessions, checkpoints and the rules' version
        admin.write(raw_message(code, 2))
        assert admin.reply().code == native.FORBIDDEN


def test_an_account_has_only_so_many_connections(tmp_path):
    with TradingVenue(tmp_path, config="native.connections_per_account = 2") as venue:
        clients = [venue.client("a"), venue.client("a")]
        with pytest.raises(ConnectionClosed, match="4008"):
            venue.client("a")
        venue.client("a", session=clients[0].welcome.session).close()
        for _ in range(10):
            venue.client("a").close()
        assert venue.metric("pitside_native_sessions") <= 4


@pytest.mark.parametrize("limit", ["connection_rate", "account_rate"])
def test_a_fast_sender_is_slowed_and_loses_nothing(tmp_path, limit):
    with TradingVenue(tmp_path, config=f"native.{limit} = 200") as venue:
        hasty, other = venue.client("a", scope=1), venue.client("b")
        started = time.monotonic()
        hasty.write(*(hasty.numbered("CancelOrder", id="x") for _ in range(400)))
        assert other.order("meanwhile", BUY, 1, 1).reason == 0
        assert [hasty.reply().tag for _ in range(400)] == list(range(1, 401))
        assert time.monotonic() - started >= 0.99, "200 may pass at once, and 200 more take a second"
        assert venue.metric("pitside_native_slowdowns_total") > 0


def test_logins_and_long_queries_count_against_the_account(tmp_path):
    with TradingVenue(tmp_path, config="native.account_rate = 2") as venue:
        for _ in range(5):
            venue.client("a")
        assert venue.metric("pitside_native_slowdowns_total") > 0
    with TradingVenue(tmp_path / "rows") as venue:
        client = venue.client("a", scope=1)
        for first in range(1, 4001, 500):
            prices = range(first, first + 500)
            client.write(*(client.numbered("PlaceOrder", market=1, id=f"o{n}", price=n, qty=1) for n in prices))
        assert all(client.reply().outcome.reason == 0 for _ in range(4000))
        started = time.monotonic()
        client.write(*(encode("Subscribe", number, market=1, depth=1) for number in range(1, 501)))
        while not client.socket.recv(timeout=30).endswith(raw_message(131, 500)):  # the last End
            pass
        assert time.monotonic() - started >= 0.99, "a million rows may pass at once, and a million more take a second"


def test_a_slow_reader_is_dropped_with_a_reason(tmp_path):
    config = 'native.max_backlog_bytes = "64KiB"\nsocket.send_buffer = "64KiB"'
    with TradingVenue(tmp_path, config=config) as venue:
        narrow = socket.create_connection(("127.0.0.1", int(venue.address.rpartition(":")[2])))
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        slow = venue.client("a", connect_options={"sock": narrow, "max_queue": 1})
        trader, ids = venue.client("a", scope=1), itertools.count()

        def trade_and_look():
            orders = [trader.numbered("PlaceOrder", market=1, id=str(next(ids)), price=1, qty=1) for _ in range(500)]
            trader.write(*orders)
            assert all(trader.reply().outcome.reason == 0 for _ in orders)
            return venue.metric('pitside_native_drops_total{cause="too_slow"}')

        eventually(trade_and_look)
        code, reason = slow.closure()
        assert code == 4000 + native.TOO_SLOW and "reads too slowly" in reason
        assert len(trader.query("GetOrders")) == next(ids), "a reader that keeps up may have a large answer"
