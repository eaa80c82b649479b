"""`pitside backtest` on each kind of data."""

import csv
from decimal import Decimal

import pytest
from support.paths import ROOT, shared_data
from support.trader import exact
from support.trading import order_line
from support.venue import Venue, pitside

LOBSTER = "lobster/AAPL_2012-06-21_34200000_37800000_message_50.csv"
SHORT = ["--seconds", 120]


def backtest(strategy, *flags, status=0):
    return exact(pitside("backtest", "--strategy", strategy, "--json", *flags, status=status).stdout)


def read_fills(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def check_against_fills(result, path):
    position = most = cash = fees = 0
    fills = read_fills(path)
    for fill in fills:
        qty = Decimal(fill["qty"]) * (1 if fill["side"] == "buy" else -1)
        position, cash, fees = position + qty, cash - qty * Decimal(fill["price"]), fees + Decimal(fill["fee"])
        most = max(most, abs(position))
    assert (result["fills"], result["max_inventory"]) == (len(fills), most) and fills
    assert abs(result["fees"] - fees) < Decimal("1e-6")
    assert abs(result["pnl"] - (cash + position * result["markets"][0]["mark"] - fees)) < Decimal("1e-6")


@pytest.mark.parametrize("strategy", ["avellaneda-stoikov", "join-best"])
def test_the_lobster_hour_repeats_exactly_and_its_profit_follows_from_its_fills(tmp_path, strategy):
    flags = ["--lobster", shared_data(LOBSTER), "--maker-fee", "0.00002"]
    result = backtest(strategy, *flags, "--fills", tmp_path / "fills.csv")
    check_against_fills(result, tmp_path / "fills.csv")
    assert result["fills"] > 100 and result["fees"] > 0
    assert backtest(strategy, *flags) == result


def test_the_seed_and_the_latencies_decide_a_synthetic_run(tmp_path):
    result = backtest("join-best", *SHORT, "--maker-fee=-0.0001", "--fills", tmp_path / "fills.csv")
    check_against_fills(result, tmp_path / "fills.csv")
    assert result["fees"] < 0
    changes = [[], ["--seed", 2], ["--order-latency", "5ms"], ["--feed-latency", "5ms"]]
    hashes = [backtest("join-best", *SHORT, *change)["hash"] for change in changes]
    assert hashes[0] == result["hash"] and len(set(hashes)) == len(changes)


@pytest.mark.parametrize("name", ["binance", "binance-futures", "kraken", "okx"])
def test_a_recording_of_levels_is_played_through_the_queue_model(tmp_path, name):
    flags = ["--recording", shared_data(f"feeds/{name}.tsv"), "--venue", name]
    result = backtest("join-best", *flags, "--fills", tmp_path / "fills.csv")
    assert result["orders"] >= 2 and result["fills"] == len(read_fills(tmp_path / "fills.csv"))
    assert backtest("join-best", *flags) == result


def test_a_journal_is_played_with_our_orders_in_its_queues(tmp_path, venue):
    for line in [
        order_line("other", "ahead", "buy", "100", 3),
        order_line("other", "behind", "buy", "100", 10, display_qty=1),
        {"op": "amend", "account": "other", "id": "ahead", "qty": 2},
        order_line("maker", "taker", "sell", None, "3.5"),
    ]:
        venue.send(line)
    flags = ["--journal", venue.data, "--set", "size=6", "--order-latency", "0", "--feed-latency", "0"]
    result = backtest("join-best", *flags, "--fills", tmp_path / "fills.csv")
    assert {(fill["side"], fill["price"]) for fill in read_fills(tmp_path / "fills.csv")} == {("buy", "100")}
    assert (result["max_inventory"], result["fees"]) == (Decimal("1.5"), Decimal("0.03"))


def test_a_journals_auction_leaves_in_the_queue_only_what_it_did_not_trade(venue):
    for line in [
        {"op": "set_market", "market": "XUSD", "status": "auction"},
        order_line("maker", "filled", "sell", "100", 4),
        order_line("other", "ahead", "buy", "100", 6),
        {"op": "set_market", "market": "XUSD", "status": "trading"},
        order_line("other", "behind", "buy", "100", 10),
        order_line("maker", "taker", "sell", None, "3.5"),
    ]:
        venue.send(line)
    flags = ["--journal", venue.data, "--set", "size=6", "--order-latency", "0", "--feed-latency", "0"]
    assert backtest("join-best", *flags)["max_inventory"] == Decimal("1.5")


def test_the_triangle_goes_round_the_sample_markets_when_they_disagree(tmp_path):
    prices = [("ETHBTC", "buy", "0.05"), ("BTCUSD", "buy", 60000), ("ETHUSD", "sell", 2900), ("ETHUSD", "buy", 1)]
    with Venue(tmp_path / "venue") as venue:
        for market, side, price in prices:
            venue.send(order_line("seller", market + side, side, price, 5, market=market))
    markets = ["--market", "ETHUSD", "--market", "ETHBTC", "--market", "BTCUSD"]
    result = backtest("triangle", "--journal", venue.data, *markets, "--set", "size=2", "--set", "pause=1h")
    assert [market["position"] for market in result["markets"]] == [2, -2, Decimal("-0.1")]


def test_each_point_of_a_grid_equals_its_own_run():
    grid = ["--grid", "gamma=0.1,50", "--grid", "size=5,20"]
    lines = pitside("backtest", "--strategy", "avellaneda-stoikov", *SHORT, *grid, "--json").stdout.splitlines()
    points = [exact(line) for line in lines]
    assert len({point["hash"] for point in points}) == 4
    assert points[2]["params"] == {"gamma": "50", "size": "5"}
    alone = backtest("avellaneda-stoikov", *SHORT, "--set", "gamma=50", "--set", "size=5")
    assert (alone["hash"], alone["pnl"]) == (points[2]["hash"], points[2]["pnl"])


def test_the_printed_defaults_and_a_file_of_version_1_are_read(tmp_path):
    (tmp_path / "all.toml").write_text(pitside("backtest", "--strategy", "avellaneda-stoikov", "--print-params").stdout)
    usual = backtest("avellaneda-stoikov", *SHORT)
    assert backtest("avellaneda-stoikov", *SHORT, "--params", tmp_path / "all.toml") == usual
    limited = backtest("avellaneda-stoikov", *SHORT, "--params", ROOT / "tests/fixtures/params-1.toml")
    assert limited["max_inventory"] <= 12 < usual["max_inventory"] and limited["refused"]["position"] > 0


def test_a_loss_limit_halts_the_run():
    result = backtest("join-best", *SHORT, "--maker-fee", "0.01", "--set", "limits.max_loss=25", status=1)
    assert "beyond max_loss 25" in result["halted"]


def test_the_report_stands_alone_and_a_users_text_stays_text(tmp_path):
    name = "=<script>,x"
    setup = [
        *({"op": "asset", "asset": asset, "decimals": 0} for asset in ("X", "USD")),
        {"op": "market", "market": name, "base": "X", "quote": "USD", "tick": 1, "lot": 1},
        *({"op": "deposit", "account": "a", "asset": asset, "amount": 10**6} for asset in ("X", "USD")),
    ]
    with Venue(tmp_path / "venue", setup=setup) as venue:
        venue.send(order_line("a", "bid", "buy", 10, 1, market=name))
        venue.send(order_line("a", "ask", "sell", 9, 50, market=name, stp="none"))
    outputs = ["--report", tmp_path / "report.html", "--fills", tmp_path / "fills.csv"]
    backtest("join-best", "--journal", venue.data, *outputs)
    assert read_fills(tmp_path / "fills.csv")[0]["market"] == "'" + name
    page = (tmp_path / "report.html").read_text()
    assert page.count("<figure") == 4 and "Mark-outs" in page and "&#60;script&#62;" in page
    assert not any(word in page for word in ("<script", "src=", "href=", "url(", "nan"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--strategy", "join-bets"], 'did you mean "join-best"?'),
        (["--strategy", "join-best"], "is given twice"),
        (["--set", "sise=1"], '--set: unknown parameter "sise"; did you mean "size"?'),
        (["--set", "max_loss=1"], 'did you mean "limits.max_loss"?'),
        (["--grid", "size=1,x"], '--grid: size: "x" is not a number'),
        (["--market", "NONE"], "there are: SYNTHETIC"),
        (["--lobster", "missing.csv"], "cannot read missing.csv"),
        (["--journal", ".", "--seed", "1"], "give one of"),
        (["--taker-fee", "1"], "must be a fraction below 1"),
        (["--order-latency", "5"], "--order-latency"),
        (["--tick", "0"], "--tick"),
    ],
)
def test_bad_input_is_named(flags, message):
    assert message in pitside("backtest", "--strategy", "join-best", *flags, status=2).stderr
