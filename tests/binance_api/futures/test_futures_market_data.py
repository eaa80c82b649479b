import json
from decimal import Decimal

import pytest
from support.binance_api import SpotVenue, refusal
from support.futures_api import BTC, FuturesVenue, numbers, perpetual
from support.venue import pitside


def test_exchange_info_and_brackets_show_the_markets_terms(venue, ann, public):
    venue.send(perpetual("SOL"))
    btc, _, sol = public.get("exchangeInfo")["symbols"]
    assert (btc["symbol"], btc["contractType"], btc["status"], sol["status"]) == (
        "BTCUSDT",
        "PERPETUAL",
        "TRADING",
        "PENDING_TRADING",
    )
    filters = {each.pop("filterType"): each for each in btc["filters"]}
    assert filters["MIN_NOTIONAL"] == {"notional": "100"}
    assert filters["MARKET_LOT_SIZE"] == {"minQty": "0", "maxQty": "120", "stepSize": "0.001"}
    assert (filters["MAX_NUM_ALGO_ORDERS"], filters["PERCENT_PRICE"]["multiplierUp"]) == ({"limit": 10}, "1.05")
    (entry,) = ann.get("leverageBracket", **BTC)
    assert [(each["notionalFloor"], each["initialLeverage"], each["cum"]) for each in entry["brackets"]] == [
        (0, 125, 0),
        (50000, 50, 50),
        (250000, 20, 1300),
    ]
    assert [each["symbol"] for each in venue.rest().get("exchangeInfo")["symbols"]] == ["BTCUSDT", "ETHUSDT"]
    assert refusal(ann.place, "BUY", 100, 1, symbol="SOLUSDT").code == -4140


def test_marks_funding_and_open_interest(venue, ann, ben, public):
    ben.place("SELL", 50000, 1)
    ann.take("BUY", "0.25")
    venue.mark(50500, index="50400.123")
    venue.fund("0.0003")
    venue.mark(49900, index="49950")
    mark = public.get("premiumIndex", **BTC)
    assert numbers(mark, "markPrice", "indexPrice", "lastFundingRate") == (49900, 49950, Decimal("0.0003"))
    assert mark["nextFundingTime"] % (8 * 3_600_000) == 0 < mark["nextFundingTime"] - mark["time"]
    assert [numbers(each, "fundingRate", "markPrice") for each in public.get("fundingRate")] == [
        (Decimal("0.0003"), 50500)
    ]
    assert public.get("fundingRate", symbol="ETHUSDT") == []
    assert public.get("fundingInfo")[0]["adjustedFundingRateCap"] == "0.00300000"
    assert public.get("openInterest", **BTC)["openInterest"] == "0.250"
    assert public.get("/futures/data/openInterestHist", **BTC, period="5m")[0]["timestamp"] % 300_000 == 0

    def prices(path, **named):
        klines = [[Decimal(each) for each in kline[1:5]] for kline in public.get(path, interval="1m", **named)]
        return klines[0][0], max(kline[1] for kline in klines), klines[-1][3]

    assert prices("markPriceKlines", **BTC) == (50000, 50500, 49900)
    assert prices("indexPriceKlines", pair="BTCUSDT") == (50000, Decimal("50400.1"), 49950)
    assert (
        prices("klines", **BTC) == prices("continuousKlines", pair="BTCUSDT", contractType="PERPETUAL") == (50000,) * 3
    )
    assert venue.rest().get("klines", **BTC, interval="1m") == []


def test_a_book_is_kept_from_a_snapshot_and_the_stream_by_binances_rule(venue, ben, public):
    ben.place("SELL", 50100, 1)
    stream = venue.socket("/public/ws/btcusdt@depth@100ms")
    snapshot = public.get("depth", **BTC)
    book = {"b": dict(snapshot["bids"]), "a": dict(snapshot["asks"])}
    previous = None
    for side, price in (("BUY", 49900), ("SELL", 49900), ("SELL", 50200)):
        ben.place(side, price, 1, selfTradePreventionMode="NONE")
        event = stream.event()
        assert event["pu"] == previous if previous else event["U"] <= snapshot["lastUpdateId"] <= event["u"]
        previous = event["u"]
        for name, levels in book.items():
            levels.update(event[name])
    final = public.get("depth", **BTC)
    assert [[list(level) for level in book[name].items() if level[1] != "0.000"] for name in "ba"] == [
        final["bids"],
        final["asks"],
    ]


def test_each_stream_is_the_perpetuals_and_not_spots(venue, ben):
    names = ["aggTrade", "bookTicker", "depth5", "kline_1m", "markPrice@1s", "ticker", "miniTicker"]
    stream = venue.socket(
        "/market/stream?streams=" + "/".join(["!markPrice@arr", *("btcusdt@" + name for name in names)])
    )
    venue.trade(40000, 1)
    ben.place("SELL", 50000, 2)
    ben.take("BUY", 1, selfTradePreventionMode="NONE")
    seen = {}
    while len(seen) <= len(names):
        message = stream.receive()
        seen[message["stream"].partition("btcusdt@")[2]] = message["data"]
    assert (seen["aggTrade"]["p"], seen["bookTicker"]["e"], seen["depth5"]["e"]) == (
        "50000.0",
        "bookTicker",
        "depthUpdate",
    )
    assert (seen["kline_1m"]["k"]["l"], seen["markPrice@1s"]["p"]) == ("50000.0", "50000.00000000")
    assert [each["s"] for each in seen[""]] == ["BTCUSDT", "ETHUSDT"]
    assert "unknown stream" in venue.socket("/ws").exchange("SUBSCRIBE", ["btcusdt@markPrice"])["error"]["msg"]


def save(folder, **answers):
    for name, answer in answers.items():
        (folder / f"{name}.json").write_text(json.dumps(answer))
    return ",".join(str(folder / f"{name}.json") for name in answers)


def test_markets_are_copied_from_both_products_and_their_brackets(tmp_path, venue, ann, public):
    info, brackets = public.get("exchangeInfo"), ann.get("leverageBracket")
    quarterly = info["symbols"][0] | {"symbol": "BTCUSDT_310926", "contractType": "CURRENT_QUARTER"}
    files = save(
        tmp_path,
        brackets=brackets[:1],
        spot=venue.rest().get("exchangeInfo"),
        futures=info | {"symbols": [*info["symbols"], quarterly]},
    )
    with FuturesVenue(tmp_path / "copy", "--markets-from", files, setup=None) as copy:
        buyer, seller = copy.futures("buyer"), copy.futures("seller")
        copy.mark(50000)
        assert buyer.get("exchangeInfo")["symbols"][0] == info["symbols"][0]
        assert buyer.get("leverageBracket", **BTC) == brackets[:1]
        seller.place("SELL", 50000, 1)
        assert buyer.take("BUY", 1)["status"] == "FILLED"
        assert buyer.get("commissionRate", **BTC)["takerCommissionRate"] == "0.0005"
        assert len(copy.rest().get("exchangeInfo")["symbols"]) == 2
    log = copy.log.read_text()
    assert "no market for BTCUSDT_310926" in log and "no brackets for ETHUSDT-PERP" in log


@pytest.mark.parametrize(
    ("brackets", "with_info", "cause"),
    [
        ([{"symbol": "BTCUSDT", "brackets": [{"notionalCap": 5}]}], True, '"BTCUSDT": brackets[0] needs'),
        ({"symbol": "BTCUSDT", "brackets": []}, True, "a list of 1 to 16"),
        ([{"symbol": "BTCUSDT", "brackets": []}], False, "need the exchangeInfo"),
    ],
)
def test_brackets_that_cannot_be_used_are_named_with_the_cause(tmp_path, public, brackets, with_info, cause):
    files = save(tmp_path, brackets=brackets, **({"info": public.get("exchangeInfo")} if with_info else {}))
    error = pitside(
        "serve", "--data", tmp_path / "copy", "--listen", "127.0.0.1:0", "--markets-from", files, status=2
    ).stderr
    assert "brackets.json" in error and cause in error


def test_a_venue_with_no_perpetual_has_an_empty_futures_account(tmp_path):
    with SpotVenue(tmp_path) as venue:
        assert venue.rest().get("/fapi/v1/exchangeInfo")["symbols"] == []
        account = venue.rest("ann").get("/fapi/v2/account")
        assert (account["assets"], account["positions"], *numbers(account, "totalWalletBalance")) == ([], [], 0)
