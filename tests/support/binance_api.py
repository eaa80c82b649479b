"""Binance's spot API with no library between: a venue with two markets, and clients of REST and the WebSockets."""

import contextlib
import hashlib
import hmac
import http.client
import itertools
import json
import re
import time
import urllib.parse

from support.paths import ROOT
from support.venue import Venue
from websockets.sync.client import connect

FUNDS = {"BTC": 1000, "ETH": 1000, "USDT": 10**8}
FEES = {"maker_fee": "0.001", "taker_fee": "0.002"}
SETUP = [
    *({"op": "asset", "asset": asset, "decimals": 8} for asset in FUNDS),
    *(
        {"op": "market", "market": base + "USDT", "base": base, "quote": "USDT", "tick": "0.01", "lot": "0.001"}
        | FEES
        | {"min_notional": "5", "max_qty": "9000"}
        for base in ("BTC", "ETH")
    ),
    *(
        {"op": "deposit", "account": account, "asset": asset, "amount": amount}
        for account in ("ann", "ben")
        for asset, amount in FUNDS.items()
    ),
]


def now():
    return time.time_ns() // 10**6


def sign(key, payload):
    return hmac.new(key["secret"].encode(), payload.encode(), hashlib.sha256).hexdigest()


def limit(side, price, quantity, **more):
    terms = {"symbol": "BTCUSDT", "side": side, "type": "LIMIT", "timeInForce": "GTC"}
    return terms | {"price": price, "quantity": quantity} | more


def recipe(heading, page="bots.md"):
    """The Python under that heading of the manual."""
    section = (ROOT / "docs" / page).read_text().split(f"## {heading}\n")[1]
    return re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]


def manual_lines(heading, url, key):
    """Runs a recipe, and gives what it defines."""
    names = {"url": url, "api_key": key["api_key"], "secret": key["secret"]}
    exec(recipe(heading), names)
    return names


class ApiError(Exception):
    def __init__(self, status, error):
        super().__init__(status, error)
        self.status, self.code, self.message, self.data = status, error["code"], error["msg"], error.get("data")


def refusal(call, *arguments, **parameters):
    """The error that the call must end in."""
    try:
        answer = call(*arguments, **parameters)
    except ApiError as error:
        return error
    raise AssertionError(f"it succeeded: {answer}")


class Rest:
    """With a key, it signs."""

    def __init__(self, url, key=None):
        self.key = key
        self.connection = http.client.HTTPConnection(url.partition("://")[2], timeout=60)
        self.headers = {}

    def send(self, method, path, query="", body="", headers=None):
        headers = ({"X-MBX-APIKEY": self.key["api_key"]} if self.key else {}) | (headers or {})
        target = path if path.startswith("/") else "/api/v3/" + path
        self.connection.request(method, f"{target}?{query}", body, headers)
        response = self.connection.getresponse()
        self.headers = response.headers
        answer = json.loads(response.read())
        if response.status != 200:
            raise ApiError(response.status, answer)
        return answer

    def signed(self, method, path, query, body=""):
        return self.send(method, path, f"{query}&signature={sign(self.key, query + body)}", body)

    def __call__(self, method, path, **parameters):
        if self.key:
            return self.signed(method, path, urllib.parse.urlencode({"timestamp": now()} | parameters))
        return self.send(method, path, urllib.parse.urlencode(parameters))

    def get(self, path, **parameters):
        return self("GET", path, **parameters)

    def place(self, side, price, quantity, **more):
        return self("POST", "order", **limit(side, price, quantity, **more))


class Socket:
    """A connection to the streams or the WebSocket API. What is no answer is kept for `event`."""

    def __init__(self, url, path, key=None, patience=60):
        self.patience = patience
        self.connection = connect(url.replace("http", "ws", 1) + path, max_size=None, max_queue=None)
        self.key = key
        self.ids = itertools.count(1)
        self.events = []

    def receive(self):
        return json.loads(self.connection.recv(timeout=self.patience))

    def exchange(self, method, params):
        request_id = next(self.ids)
        self.connection.send(json.dumps({"id": request_id, "method": method, "params": params}))
        while not isinstance(message := self.receive(), dict) or message.get("id") != request_id:
            self.events.append(message)
        return message

    def __call__(self, method, **params):
        answer = self.exchange(method, params)
        if answer["status"] != 200:
            raise ApiError(answer["status"], answer["error"])
        return answer["result"]

    def signed(self, method, **params):
        params = {"apiKey": self.key["api_key"], "timestamp": now()} | params
        payload = "&".join(f"{name}={value}" for name, value in sorted(params.items()))
        return self(method, **params, signature=sign(self.key, payload))

    def event(self, wanted=lambda _: True):
        """The next one that is wanted, with no wrapping. Those before it are dropped."""
        while True:
            message = self.events.pop(0) if self.events else self.receive()
            if isinstance(message, dict):
                message = message.get("event", message.get("data", message))
            if wanted(message):
                return message


class SpotVenue(Venue):
    def __init__(self, folder, *flags, setup=SETUP, config=None):
        super().__init__(folder, *flags, setup=setup, config=config)
        self.keys = {}
        self.clients = contextlib.ExitStack()

    def __exit__(self, *exception):
        self.clients.close()
        super().__exit__(*exception)

    def key(self, account, rights="trade"):
        if account and (account, rights) not in self.keys:
            self.keys[account, rights] = self.json("key", account, "--rights", rights, "--new-account")
        return self.keys.get((account, rights))

    def rest(self, account=None, rights="trade"):
        client = Rest(self.url, self.key(account, rights))
        self.clients.callback(client.connection.close)
        return client

    def socket(self, path="/ws-api/v3", account=None):
        client = Socket(self.url, path, self.key(account))
        self.clients.callback(client.connection.close)
        return client

    def trade(self, price, quantity, taker_side="BUY", symbol="BTCUSDT"):
        """Ben trades with himself."""
        common = {"op": "order", "account": "ben", "market": symbol, "price": price, "qty": quantity, "stp": "none"}
        sides = ("sell", "buy") if taker_side == "BUY" else ("buy", "sell")
        self.send(*(common | {"id": side, "side": side} for side in sides))
