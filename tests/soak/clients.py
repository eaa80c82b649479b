"""Clients that go on through any fault. Each buyer takes one lot at a time, and notes what it was told."""

import contextlib
import http.client
import itertools
import socket
import struct
import threading

from support.binance_api import ApiError, Rest, Socket
from support.native import BUY, Client, encode
from websockets.exceptions import WebSocketException

BROKEN = (OSError, EOFError, WebSocketException, http.client.HTTPException)
MARKET, MARKET_ID = "TALLY", 2
PURCHASE = {"symbol": MARKET, "side": "BUY", "type": "MARKET", "quantity": 1}


class Repeater(threading.Thread):
    """Use it in a `with`. It calls `visit` again whenever that ends or its connection breaks."""

    def __init__(self, venue):
        super().__init__(daemon=True)
        self.venue = venue
        self.ending = threading.Event()
        self.breaks = 0
        self.failure = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.ending.set()
        self.join()
        if self.failure:
            raise self.failure

    def run(self):
        while not self.ending.wait(0.1):
            try:
                self.visit()
            except BROKEN:
                self.breaks += 1
            except Exception as failure:
                self.failure = failure
                return

    def steps(self):
        """One visit's. Connections come and go even with no fault."""
        return itertools.takewhile(lambda _: not self.ending.wait(0.1), range(100))


class Buyer(Repeater):
    def __init__(self, venue, account):
        super().__init__(venue)
        self.account = account
        self.key = venue.json("key", account)
        self.names = (f"n{number}" for number in itertools.count())
        self.bought, self.unknown = set(), set()


class NativeBuyer(Buyer):
    """It resumes its session and sends again, so only its very last order can stay unknown."""

    session = last_request = 0

    def visit(self):
        with contextlib.closing(Client(self.venue.url, self.key["token"], session=self.session)) as client:
            self.session = client.welcome.session
            client.query("Subscribe", market=1, trades=True, depth=True)
            for _ in self.steps():
                self.unknown = self.unknown or {next(self.names)}
                (name,) = self.unknown
                order = {"market": MARKET_ID, "id": name, "side": BUY, "price": 1, "qty": 1}
                client.write(encode("PlaceOrder", self.last_request + 1, **order))
                assert client.reply().outcome.reason == 0
                self.last_request += 1
                self.bought.add(self.unknown.pop())
                client.events.clear()


class BinanceBuyer(Buyer):
    def buy(self, place):
        name = next(self.names)
        self.unknown.add(name)
        try:
            assert place(**PURCHASE, newClientOrderId=name)["status"] == "FILLED"
            self.bought.add(name)
        except ApiError as error:
            assert error.code in (-1001, -1003, -1007, -1021), error
            if error.code == -1007:
                return
        self.unknown.remove(name)


class RestBuyer(BinanceBuyer):
    def visit(self):
        private, public = Rest(self.venue.url, self.key), Rest(self.venue.url)
        private.connection.timeout = 2
        with contextlib.closing(private.connection), contextlib.closing(public.connection):
            for step in self.steps():
                self.buy(lambda **order: private("POST", "order", **order))
                if step % 10 == 0:
                    with contextlib.suppress(ApiError):
                        private.get("myTrades", symbol=MARKET, limit=20)
                        public.get("klines", symbol="XUSD", interval="1m", limit=20)
                        public.get("depth", symbol="XUSD")


class SocketBuyer(BinanceBuyer):
    def visit(self):
        api = Socket(self.venue.url, "/ws-api/v3", self.key, patience=2)
        with api.connection:
            with contextlib.suppress(ApiError):
                api.signed("userDataStream.subscribe.signature")
            for _ in self.steps():
                self.buy(lambda **order: api.signed("order.place", **order))
                api.events.clear()


class StreamReader(Repeater):
    messages = 0

    def visit(self):
        streams = "/".join(f"xusd@{name}" for name in ("depth@100ms", "depth5", "aggTrade", "kline_1s", "ticker"))
        reader = Socket(self.venue.url, f"/stream?streams={streams}", patience=2)
        with reader.connection:
            for _ in range(500):
                if self.ending.is_set():
                    break
                reader.receive()
                self.messages += 1


class Stranger(Repeater):
    """It begins a conversation, and leaves in the middle with a reset."""

    UPGRADE = b" HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    UPGRADE += b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n"
    OPENINGS = (
        b"",
        b"\xff" * 300,
        b"GET /api/v3/time HTTP/1.1\r\nHost: loc",
        b"POST /api/v3/order HTTP/1.1\r\nHost: localhost\r\nContent-Length: 500000\r\n\r\nsymbol=",
        b"GET /api/v3/exchangeInfo HTTP/1.1\r\nHost: localhost\r\n\r\n" * 20,
        b"GET /native" + UPGRADE + b"\x82\xfe\xff\x00\0\0\0\0half a frame",
        b"GET /ws/xusd@depth@100ms" + UPGRADE,
        b"GET /ws-api/v3" + UPGRADE + b"\x81\x82\0\0\0\0{[",
    )

    def visit(self):
        host, port = self.venue.address.split(":")
        for opening in self.OPENINGS:
            with socket.create_connection((host, int(port)), timeout=30) as connection:
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                connection.sendall(opening)
                self.ending.wait(0.1)
