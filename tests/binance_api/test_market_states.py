"""What an operator's calls, steps and fee rules look like through the API."""

from support.binance_api import refusal
from support.trading import eventually

BTC = {"symbol": "BTCUSDT"}


def set_market(venue, **settings):
    venue.send({"op": "set_market", "market": "BTCUSDT"} | settings)


def test_a_call_shows_its_indication_and_has_every_filter_but_the_band(venue, ann, ben, public):
    venue.trade(100, 1)
    venue.send({"op": "set_filters", "market": "BTCUSDT", "max_qty": 5, "bid_up": "1.1", "ask_up": "1.1"})
    assert refusal(ann.place, "BUY", 200, 1).message == "Filter failure: PERCENT_PRICE"
    assert refusal(public.get, "auction", **BTC).status == 400
    set_market(venue, status="auction")
    assert refusal(ann.place, "BUY", 200, 6).message == "Filter failure: LOT_SIZE"
    ann.place("BUY", 200, 3)
    ben.place("SELL", 200, 1)
    shown = BTC | {"price": "200.00000000", "qty": "1.00000000", "imbalance": "2.00000000", "endTime": 0}
    eventually(lambda: public.get("auction", **BTC) == shown)


def test_an_order_off_a_markets_steps_fails_its_filter(venue, ann):
    set_market(venue, price_step="0.05", qty_step="0.01")
    assert refusal(ann.place, "BUY", "100.01", 1).message == "Filter failure: PRICE_FILTER"
    assert refusal(ann.place, "BUY", 100, "1.001").message == "Filter failure: LOT_SIZE"
    assert ann.place("BUY", "100.05", "1.01")["status"] == "NEW"


def test_a_delisted_market_is_on_a_break(venue, public):
    venue.send({"op": "delist", "market": "BTCUSDT", "why": "test"})
    assert [each["symbol"] for each in public.get("exchangeInfo", symbolStatus="BREAK")["symbols"]] == ["BTCUSDT"]


def test_an_accounts_rates_in_a_market_are_the_ones_shown(venue, ann):
    venue.send({"op": "set_fees", "account": "ann", "market": "BTCUSDT", "taker_fee": "0.0015"})
    assert ann.get("account/commission", **BTC)["standardCommission"]["taker"] == "0.00150000"
    assert [each["takerCommission"] for each in ann.get("/sapi/v1/asset/tradeFee")] == ["0.0015", "0.002"]
