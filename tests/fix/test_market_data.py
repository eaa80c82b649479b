"""Books by level and by order, trades, and the markets' status."""

import random

import pytest
from support.fix import MARKET_DATA, subscription
from support.trading import order_line
from support.venue import to_script

ENTRY = ("MDEntryType", "MDEntryID", "MDEntryPx", "MDEntrySize")


class Book:
    """From one subscription's messages. A dict keeps the order in which its entries were added."""

    def take(self, message):
        if message["MsgType"] == "W":
            self.entries = {}
        delimiter = ("MDUpdateAction",) * (message["MsgType"] == "X")
        for *action, side, number, price, size in message.entries(*delimiter, *ENTRY):
            key = number or (side, price)
            assert (key in self.entries) == (action in (["1"], ["2"])), message
            if action == ["2"]:
                del self.entries[key]
            else:
                self.entries[key] = (side, int(price), int(size), number)

    def rows(self):
        return sorted(self.entries.values(), key=lambda row: (row[0], -row[1] if row[0] == "0" else row[1]))


def random_commands(dice, count):
    for _ in range(count):
        account, name, side = dice.choice("abc"), f"o{dice.randrange(25)}", dice.choice(["buy", "sell"])
        price, qty = str(dice.randrange(95, 106)), str(dice.randrange(1, 20))
        terms = dice.choice(
            [{}, {}, {"display_qty": "2"}, {"stop_price": str(dice.randrange(95, 106))}, {"tif": "ioc"}]
        )
        placed = order_line(account, name, side, price, qty, stp=dice.choice(["decrement", "expire_maker"]), **terms)
        named = {"account": account, "id": name}
        yield dice.choice(
            [placed] * 12
            + [{"op": "cancel"} | named, {"op": "amend", "qty": qty} | named, {"op": "amend", "price": price} | named]
            * 3
            + [placed | {"op": "replace", "old_id": name}]
            + [{"op": "set_market", "market": "XUSD", "status": dice.choice(["auction", *["trading"] * 3])}]
        )


def test_each_kind_of_subscription_follows_icebergs_stops_amends_and_auctions(venue):
    kinds = {
        "orders": {"AggregatedBook": "N"},
        "levels": {},
        "top": {"MarketDepth": 2},
        "refreshed": {"MarketDepth": 2, "MDUpdateType": 0},
    }
    client = venue.fix("c", MARKET_DATA, rights="read")
    books = {name: Book() for name in (*kinds, "now")}
    dice = random.Random(1)
    venue.send(*random_commands(dice, 100))
    for name, terms in kinds.items():
        client.send("V", **subscription(name, **terms))
    for _ in range(15):
        state = venue.send(*random_commands(dice, 150), state=True)
        for message in client.ask("V", **subscription("now", SubscriptionRequestType=0, AggregatedBook="N")):
            books[message["MDReqID"]].take(message)
        orders = books["orders"].rows()
        assert orders == books["now"].rows()
        assert [row[3] for row in orders] == [str(row["number"]) for row in state if row.get("state") == "order"]
        levels = {}
        for side, price, size, _ in orders:
            levels[side, price] = levels.get((side, price), 0) + size
        expected = [(*level, size, None) for level, size in levels.items()]
        assert books["levels"].rows() == expected
        top = [row for side in "01" for row in [row for row in expected if row[0] == side][:2]]
        assert books["top"].rows() == books["refreshed"].rows() == top


def test_an_iceberg_shows_its_slice_and_no_account(venue):
    client = venue.fix("c", MARKET_DATA)
    client.ask("V", **subscription("book", "012", AggregatedBook="N"))
    venue.send(order_line("a", "ice", "sell", "100", "50", display_qty="5"), order_line("b", "b", "buy", "100", "7"))
    added, traded = client.drain()
    assert added.entries("MDUpdateAction", *ENTRY) == [("0", "1", "1", "100", "5")]
    assert traded.entries("MDUpdateAction", *ENTRY, "AggressorSide") == [
        ("0", "2", None, "100", "5", "1"),
        ("0", "2", None, "100", "2", "1"),
        ("2", "1", "1", None, None, None),
        ("0", "1", "1", "100", "3", None),
    ]
    assert not {"Account", "ClOrdID", "MaxFloor"} & (added.keys() | traded.keys())
    client.ask("V", **subscription("book", SubscriptionRequestType=2))
    venue.send(order_line("b", "more", "buy", "100", "1"))
    assert client.drain() == []


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (subscription("new", symbol="NOPE"), "0"),
        (subscription("taken"), "1"),
        (subscription("new", MarketDepth=101), "5"),
        (subscription("new", MarketDepth=1, AggregatedBook="N"), "5"),
        (subscription("new", MDUpdateType=0), "6"),
        (subscription("x" * 65), "2"),
    ],
)
def test_a_subscription_is_rejected_with_its_reason(venue, request_, reason):
    client = venue.fix("c", MARKET_DATA)
    client.ask("V", **subscription("taken"))
    assert [message("MsgType", "MDReqRejReason") for message in client.ask("V", **request_)] == [("Y", reason)]


def test_a_session_has_at_most_1000_subscriptions(venue):
    client = venue.fix("c", MARKET_DATA)
    client.socket.sendall(b"".join(client.encode("V", **subscription(n)) for n in range(1001)))
    assert [message["MsgType"] for message in client.drain()] == ["W"] * 1000 + ["Y"]


@pytest.mark.long
def test_a_market_of_too_many_orders_is_given_only_by_level(venue):
    venue.send({"op": "set_account", "account": "a", "max_open_orders": 300_000})
    venue.run("send", "-", stdin=to_script(order_line("a", f"o{n}", "buy", "90", "1") for n in range(200_001)))
    client = venue.fix("c", MARKET_DATA)
    assert client.ask("V", **subscription("orders", AggregatedBook="N"))[0]("MsgType", "MDReqRejReason") == ("Y", "2")
    assert client.ask("V", **subscription("levels"))[0]["MDEntrySize"] == "200001"


def test_status_follows_a_halt_an_auction_and_a_delisting(venue):
    client = venue.fix("c", MARKET_DATA)
    request = {"SecurityStatusReqID": "s", "Symbol": "XUSD", "SubscriptionRequestType": 1}
    assert client.ask("e", **request)[0]("SecurityTradingStatus", "UnsolicitedIndicator") == ("17", "N")
    venue.send(*({"op": "set_market", "market": "XUSD", "status": status} for status in ("halted", "auction")))
    assert [message["SecurityTradingStatus"] for message in client.drain()][:2] == ["2", "21"]
    venue.send(order_line("a", "s", "sell", "100", "3"), order_line("b", "b", "buy", "100", "5"))
    while "HighPx" not in (status := client.read()):
        pass
    assert status("HighPx", "BuyVolume", "SellVolume") == ("100", "5", "3")
    venue.send({"op": "delist", "market": "XUSD", "why": "a test"})
    assert client.drain()[-1]("SecurityTradingStatus", "Text") == ("19", "delisted")


def test_a_long_security_list_comes_in_fragments_on_any_session(venue):
    market = {"op": "market", "base": "X", "quote": "USD", "tick": "5", "lot": "2"}
    venue.send(*(market | {"market": f"M{n}"} for n in range(120)))
    first, last = venue.fix("a").ask("x", SecurityReqID="l", SecurityListRequestType=4)
    assert [part("NoRelatedSym", "LastFragment") for part in (first, last)] == [("100", "N"), ("21", "Y")]
    assert last.entries("Symbol", "Currency", "RoundLot", "MinPriceIncrement")[-1] == ("M119", "USD", "2", "5")
