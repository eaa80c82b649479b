"""What a simulated venue charges, and what it takes a market to be."""

import csv
from decimal import Decimal

import pytest
from support.paths import ROOT, shared_data
from support.trader import exact
from support.venue import pitside

CASE = ROOT / "tests/cases/faults/fee-in-base-asset"


def backtest(*flags, status=0):
    return pitside("backtest", "--strategy", "join-best", "--json", *flags, status=status)


def rates_of(result):
    (rates,) = result["fee_rates"]
    return [(rates[role]["rate"], rates[role]["source"]) for role in ("maker", "taker")]


def close(a, b):
    return abs(a - b) <= abs(b) * Decimal("1e-8")


def okx_round_trip(folder, symbol):
    """We buy ten contracts at 100, and the book ends around 125."""
    head = f'"arg":{{"channel":"{{}}","instId":"{symbol}"}}'

    def line(second, channel, data, action=""):
        stamp = 1800000000000 + 1000 * second
        return f'{stamp}000000\tws\t{{{head.replace("{}", channel)},{action}"data":[{{{data},"ts":"{stamp}"}}]}}\n'

    path = folder / "okx.tsv"
    path.write_text(
        line(0, "books", '"bids":[["100","1"]],"asks":[["201","1"]],"seqId":1', '"action":"snapshot",')
        + line(1, "trades", '"tradeId":"1","px":"100","sz":"11","side":"sell"')
        + line(2, "books", '"bids":[["100","0"],["124","1"]],"asks":[["126","1"]],"prevSeqId":1,"seqId":2')
    )
    return ["--recording", path, "--venue", "okx", "--set", "size=10", "--set", "max_inventory=1"]


def test_the_synthetic_market_charges_what_the_demo_does():
    result = exact(backtest("--seconds", 60).stdout)
    assert rates_of(result) == 2 * [(Decimal("0.001"), "the demo's rates")]
    assert close(result["fees"], result["markets"][0]["traded"] / 1000) and result["fees"] > 0
    for flags in [], ["--grid", "size=1,2"]:
        assert (
            "0.1% (the demo's rates)" in pitside("backtest", "--strategy", "join-best", "--seconds", 9, *flags).stdout
        )


@pytest.mark.parametrize(
    ("name", "market", "maker", "taker", "kind"),
    [
        ("binance", "FTMUSDT", "0.001", "0.001", "spot"),
        ("binance-futures", "SUSHIUSDT", "0.0002", "0.0005", "linear"),
        ("okx", "BTC-USDT", "0.0008", "0.001", "spot"),
        ("okx", "UNI-USD-SWAP", "0.0002", "0.0005", "inverse"),
        ("kraken", "XMR/USD", "0.004", "0.008", "spot"),
        ("deribit", "BTC-31DEC21-34000-P", "0.125", "0.125", "linear"),
    ],
)
def test_a_recording_has_its_venues_base_rates(name, market, maker, taker, kind):
    result = exact(
        backtest("--recording", shared_data(f"feeds/{name}.tsv"), "--venue", name, "--market", market).stdout
    )
    assert [rate for rate, _ in rates_of(result)] == [Decimal(maker), Decimal(taker)]
    assert result["markets"][0]["kind"] == kind


def test_nasdaq_pays_a_maker_by_the_share_unless_a_rate_is_given():
    flags = ["--lobster", CASE / "orders.csv", "--set", "size=10"]
    assert exact(backtest(*flags).stdout)["fees"] == 20 * Decimal("-0.0013")
    given = exact(backtest(*flags, "--maker-fee", "0.001").stdout)
    assert rates_of(given) == [(Decimal("0.001"), "--maker-fee"), (Decimal("0.003"), "Nasdaq's base rates")]


@pytest.mark.parametrize(
    ("data", "size", "cash", "sold", "held"),
    [
        (["--lobster", CASE / "orders.csv"], 10, 1500, "9", None),
        (["--recording", CASE / "recording.tsv", "--venue", "binance"], 3, 300, "2.9", "0.097"),
    ],
)
def test_a_fee_in_the_base_asset_cannot_be_sold(tmp_path, data, size, cash, sold, held):
    funds = ["--maker-fee", "0.001", "--base-balance", 0, "--quote-balance", cash, "--set", f"size={size}"]
    result = exact(backtest(*data, *funds, "--fills", tmp_path / "fills.csv").stdout)
    with (tmp_path / "fills.csv").open(newline="") as file:
        assert [fill["qty"] for fill in csv.DictReader(file) if fill["side"] == "sell"] == [sold]
    assert (result["rejected"], result["markets"][0]["held"]) == (0, Decimal(held or "0.99"))


def test_an_inverse_contract_earns_and_pays_in_its_coin(tmp_path):
    result = exact(backtest(*okx_round_trip(tmp_path, "BTC-USD-SWAP")).stdout)
    (market,) = result["markets"]
    assert (market["position"], market["held"], market["traded"]) == (10, 10, 1000)
    # A thousand dollars were 10 coins, and are now 8.
    assert result["totals"] == {"BTC": {"pnl": 2 - Decimal("0.002"), "fees": Decimal("0.002")}}


def test_a_linear_contract_is_refused_only_if_its_size_is_not_known(tmp_path):
    known = exact(backtest(*okx_round_trip(tmp_path, "ETH-USDT-SWAP")).stdout)
    assert known["totals"] == {"USDT": {"pnl": 25 - Decimal("0.02"), "fees": Decimal("0.02")}}
    flags = okx_round_trip(tmp_path, "ABC-USDT-SWAP")
    assert "give --multiplier" in backtest(*flags, status=2).stderr
    assert exact(backtest(*flags, "--multiplier", "0.1").stdout)["totals"] == known["totals"]


def test_markets_in_different_quote_assets_have_no_total():
    flags = ["--recording", shared_data("feeds/binance.tsv"), "--venue", "binance", "--market", "FTMUSDT"]
    mixed = exact(backtest(*flags, "--market", "XMRBTC", "--market", "SXPBTC").stdout)
    assert (mixed["pnl"], mixed["fees"], list(mixed["totals"])) == (None, None, ["USDT", "BTC"])
    assert mixed["totals"]["USDT"]["pnl"] == mixed["markets"][0]["pnl"]
