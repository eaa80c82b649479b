"""Each connector's venue behind one interface, and a trader there that a test drives."""

import contextlib
import json
from decimal import Decimal

from support import fault_proxy
from support.okx_exchange import CONTRACT_SIZE, is_open, left, sign_of
from support.okx_server import KEY, OkxServer
from support.paths import BUILD
from support.trader import MARKET, Trader, exact
from support.trading import eventually, order_line
from support.venue import Venue

SPOT = ["native", "binance", "okx"]
PERPETUAL = ["native-perpetual", "binance-futures", "okx-swap"]
EVERY = SPOT + PERPETUAL
FEES = {"maker_fee": "0.0002", "taker_fee": "0.001"}
FUTURES_WALLET = 100


class PitsideVenue:
    """The trader's account is `maker`."""

    contract_size = 1

    def __init__(self, name, folder):
        self.is_perpetual = name in PERPETUAL
        self.connector = name.removesuffix("-perpetual")
        self.protocol = fault_proxy.Native() if self.connector == "native" else fault_proxy.Binance()
        self.own_market = "XUSD-PERP" if self.is_perpetual else "XUSD"
        self.market = self.own_market if self.connector == "native" else "XUSD"
        self.feed = "pitside" if self.connector == "native" else self.connector
        setup = [{"op": "asset", "asset": asset, "decimals": 8} for asset in ("X", "USD")]
        setup += [MARKET | FEES, MARKET | FEES | {"market": "XUSD-PERP", "kind": "perpetual"}]
        setup += [{"op": "mark", "market": "XUSD-PERP", "price": 100}]
        for account, wallet in (("maker", FUTURES_WALLET), ("other", 10**6), ("third", 10**6)):
            setup += [{"op": "deposit", "account": account, "asset": asset, "amount": 10**7} for asset in ("X", "USD")]
            setup += [
                {
                    "op": "transfer",
                    "account": account,
                    "asset": "USD",
                    "amount": wallet,
                    "from": "spot",
                    "to": "futures",
                }
            ]
        self.server = Venue(folder / "venue", setup=setup)
        self.orders = 0

    def credentials(self):
        return self.server.json("key", "maker")

    def order(self, side, price, qty):
        """Of another account."""
        self.orders += 1
        account = "other" if side == "buy" else "third"
        self.server.send(order_line(account, f"o{self.orders}", side, price, qty, market=self.own_market))

    def open_orders(self):
        orders = exact(self.server.run("admin", "orders", "--account", "maker", "--json").stdout)["orders"]
        return sorted((order["side"], Decimal(order["left"])) for order in orders)

    def fills(self):
        """Each quantity, negative if it was sold."""
        trades = map(exact, self.server.run("export", "trades", "--account", "maker", "--json").stdout.splitlines())
        bought = {("buy", True): 1, ("sell", False): 1}
        return [Decimal(t["qty"]) * bought.get((t["taker_side"], t["taker_account"] == "maker"), -1) for t in trades]

    def set_mark(self, price):
        self.server.send({"op": "mark", "market": self.own_market, "price": price})

    def pay_funding(self, rate):
        self.server.send({"op": "funding", "market": self.own_market, "rate": rate})

    def liquidate(self):
        """A long of 10."""
        self.set_mark("91")

    def use_hedge_mode(self):
        self.server.send({"op": "set_position_mode", "account": "maker", "mode": "hedge"})


class OkxVenue:
    connector = feed = "okx"
    contract_size = CONTRACT_SIZE
    protocol = fault_proxy.Okx()

    def __init__(self, name, _folder):
        self.is_perpetual = name in PERPETUAL
        self.market = "X-USDT-SWAP" if self.is_perpetual else "X-USDT"
        self.server = OkxServer()
        self.exchange = self.server.exchange

    def credentials(self):
        return KEY

    def order(self, side, price, qty):
        self.server.call(self.exchange.order_of_other, self.market, side, price, qty)

    def open_orders(self):
        orders = [(order["side"], left(order)) for order in self.exchange.own_orders() if is_open(order)]
        return sorted(orders + [(stop["side"], stop["sz"]) for stop in self.exchange.stops if is_open(stop)])

    def fills(self):
        return [fill["fillSz"] * sign_of(fill) for fill in self.exchange.fills]

    def set_mark(self, price):
        self.server.call(self.exchange.set_mark, price)

    def pay_funding(self, rate):
        self.server.call(self.exchange.pay_funding, rate)

    def liquidate(self):
        self.server.call(self.exchange.liquidate)

    def use_hedge_mode(self):
        self.exchange.config["posMode"] = "long_short_mode"


@contextlib.contextmanager
def running_venue(name, folder):
    """Its book is 99 to 101, and its last trade was at 100."""
    venue = (OkxVenue if name.startswith("okx") else PitsideVenue)(name, folder)
    with venue.server:
        for side, price, qty in (("buy", 100, 1), ("sell", 100, 1), ("buy", 99, 1000), ("sell", 101, 1000)):
            venue.order(side, str(price), qty)
        yield venue


class RemoteTrader(Trader):
    """Its orders go to the `addresses`, and its feed comes straight from the venue."""

    def __init__(self, folder, venue, addresses, *flags, strategy="remote"):
        self.venue = venue
        key = venue.credentials()
        (folder / "key.json").write_text(json.dumps(key))
        (folder / "key.json").chmod(0o600)
        flags += ("--connector", venue.connector, "--url", ",".join(f"ws://{address}" for address in addresses))
        flags += ("--credentials", "key.json", "--market", venue.market, "--state", "state")
        flags += ("--feed", f"{venue.feed}@ws://{venue.server.address}")
        flags += ("--no-cancel-on-disconnect",) * (venue.connector == "native")
        program, token = BUILD / "tests/remote_trader", {"PITSIDE_TOKEN": key.get("token", "")}
        super().__init__(folder, "--strategy", strategy, *flags, program=program, env=token)

    def start(self):
        for name in ("commands.jsonl", "events.jsonl"):
            (self.folder / name).write_text("")
        super().start()

    def do(self, *commands):
        """They leave together."""
        with (self.folder / "commands.jsonl").open("a") as file:
            file.write("".join(json.dumps(command) + "\n" for command in commands))

    def place(self, name, side, price, qty, **terms):
        """With no price, it is a market order."""
        self.do({"op": "place", "name": name, "side": side, "price": price, "qty": qty} | terms)

    def amend(self, name, price, qty, new_name=None):
        self.do({"op": "amend", "of": name, "name": new_name or name, "price": price, "qty": qty})

    def cancel(self, name):
        self.do({"op": "cancel", "of": name})

    def events(self):
        return [json.loads(line) for line in (self.folder / "events.jsonl").read_text().split("\n")[:-1]]

    def last_event(self, name):
        assert self.process.poll() is None, self.log.read_text()
        return next((event for event in reversed(self.events()) if event["name"] == name), {"state": None})

    def wait(self, name, *states):
        """Returns the reason for the state."""
        try:
            return eventually(lambda: (event := self.last_event(name))["state"] in states and event)["reason"]
        except AssertionError as error:
            raise AssertionError(f"{name} is not {states}: {self.events()}\n{self.log.read_text()}") from error

    def position(self):
        return next(iter(self.status()["positions"]), {"position": 0, "fills": 0})

    def agrees(self, fills, open_orders=()):
        """Waits until both it and the venue have these fills, and these open orders as (side, left)."""
        wanted = (len(fills), sum(fills), sorted(open_orders))
        seen = []

        def both_have_them():
            held, orders = self.position(), self.status()["open_orders"]
            own = sorted((each["side"] if each["state"] == "open" else each["state"], each["left"]) for each in orders)
            seen[:] = [(held["fills"], held["position"], own)]
            # Asking the venue costs two processes.
            if seen == [wanted]:
                theirs = self.venue.fills()
                seen.append((len(theirs), sum(theirs), self.venue.open_orders()))
            return seen == [wanted, wanted]

        try:
            eventually(both_have_them)
        except AssertionError as error:
            raise AssertionError(f"wanted {wanted}; trader and venue have {seen}\n{self.log.read_text()}") from error
