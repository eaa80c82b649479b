"""A venue with two perpetuals, and a client of Binance's USD-M API."""

from decimal import Decimal

from support.binance_api import SETUP as SPOT_SETUP
from support.binance_api import Rest, SpotVenue

TIERS = [
    {"up_to": "50000", "max_leverage": 125, "maintenance": "0.004"},
    {"up_to": "250000", "max_leverage": 50, "maintenance": "0.005"},
    {"up_to": "100000000", "max_leverage": 20, "maintenance": "0.01"},
]
MARKS = {"BTC": 50000, "ETH": 2000}
BTC = {"symbol": "BTCUSDT"}


def perpetual(base, **more):
    terms = {"market": f"{base}USDT-PERP", "base": base, "quote": "USDT", "tick": "0.1", "lot": "0.001", "tiers": TIERS}
    return {"op": "market", "kind": "perpetual", "maker_fee": "0.0002", "taker_fee": "0.0005"} | terms | more


def to_futures(account, amount):
    return {"op": "transfer", "account": account, "asset": "USDT", "amount": amount, "from": "spot", "to": "futures"}


SETUP = [
    *SPOT_SETUP,
    *(perpetual(base) for base in MARKS),
    *({"op": "mark", "market": f"{base}USDT-PERP", "price": price} for base, price in MARKS.items()),
    {"op": "set_filters", "market": "BTCUSDT-PERP", "min_notional": 100, "max_qty": 1000, "max_market_qty": 120}
    | {"min_price": 500, "max_orders": 200, "max_stops": 10},
    to_futures("ann", 10_000),
    to_futures("ben", 10_000_000),
]


def numbers(entry, *names):
    return tuple(Decimal(entry[name]) for name in names)


class FuturesRest(Rest):
    """A path that is not from the root is below /fapi/v1, or with a version of its own below /fapi."""

    def send(self, method, path, *arguments, **options):
        if not path.startswith("/"):
            path = ("/fapi/" if path[:3] in ("v2/", "v3/") else "/fapi/v1/") + path
        return super().send(method, path, *arguments, **options)

    def post(self, path, **parameters):
        return self("POST", path, **parameters)

    def take(self, side, quantity, **more):
        terms = BTC | {"side": side, "type": "MARKET", "quantity": quantity, "newOrderRespType": "RESULT"}
        return self.post("order", **terms | more)

    def stop(self, side, trigger, kind="STOP_MARKET", **more):
        terms = BTC | {"algoType": "CONDITIONAL", "side": side, "type": kind, "triggerPrice": trigger}
        return self.post("algoOrder", **{name: value for name, value in (terms | more).items() if value is not None})


class FuturesVenue(SpotVenue):
    def __init__(self, folder, *flags, setup=SETUP, config=None):
        super().__init__(folder, *flags, setup=setup, config=config)

    def futures(self, account=None, rights="trade"):
        client = FuturesRest(self.url, self.key(account, rights))
        self.clients.callback(client.connection.close)
        return client

    def user_stream(self, account):
        return self.socket("/private/ws?listenKey=" + self.futures(account).post("listenKey")["listenKey"])

    def mark(self, price, base="BTC", **more):
        self.send({"op": "mark", "market": f"{base}USDT-PERP", "price": price} | more)

    def fund(self, rate, base="BTC"):
        self.send({"op": "funding", "market": f"{base}USDT-PERP", "rate": rate})
