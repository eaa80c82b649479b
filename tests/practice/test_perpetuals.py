"""The perpetuals of a demo or a sandbox: their marks, their fundings and their scenarios."""

from decimal import Decimal

import pytest
from support.practice import Practice, house_order
from support.trading import eventually

BTC = "BTCUSDT-PERP"
PERPETUALS = [BTC, "ETHUSDT-PERP", "SOLUSDT-PERP"]
# Two minutes before a funding.
STOPPED = ["--start-time", "2024-03-01T15:58:00", "--clock-speed", 0]


@pytest.fixture(scope="module")
def venues(tmp_path_factory):
    with (
        Practice(tmp_path_factory.mktemp("empty"), "sandbox", *STOPPED) as empty,
        Practice(tmp_path_factory.mktemp("busy"), "sandbox", *STOPPED, "--traders") as busy,
    ):
        yield empty, busy


@pytest.fixture
def empty(venues):
    venues[0].admin("reset", {})
    return venues[0]


@pytest.fixture
def busy(venues):
    venues[1].admin("reset", {})
    return venues[1]


def rows(venue, listing, **only):
    found = venue.admin(f"{listing}?limit=10000")[listing]
    return [row for row in found if all(row.get(name) == value for name, value in only.items())]


def mark(venue, field="price", market=BTC):
    (row,) = rows(venue, "marks", market=market)
    return float(row[field])


def wallet(venue, account="bot"):
    (row,) = rows(venue, "wallets", account=account, asset="USDT")
    return Decimal(row["balance"])


def spot(venue, symbol="BTCUSDT"):
    best = venue.get("ticker/bookTicker", symbol=symbol)
    return (float(best["bidPrice"]) + float(best["askPrice"])) / 2


def enter(venue, side, leverage=20, qty="0.1", account="bot"):
    """Opens an isolated position, and returns its price."""
    own = {"account": account, "market": BTC}
    events = venue.script(
        {"op": "set_margin", **own, "mode": "isolated"},
        {"op": "set_margin", **own, "leverage": leverage},
        {"op": "order", **own, "id": "enter", "side": side, "type": "market", "qty": qty},
    )["events"]
    return float(next(event["price"] for event in events if event["event"] == "trade"))


def positions(venue, account="bot"):
    return rows(venue, "positions", account=account)


def run(venue, scenario, length):
    venue.admin("scenario", {"name": scenario})
    venue.advance(length)


def test_a_sandbox_has_three_perpetuals_that_take_orders_at_once(empty):
    assert [mark(empty, market=name) for name in PERPETUALS] == [60_000, 3000, 150]
    assert (wallet(empty), rows(empty, "insurance")[0]["balance"]) == (100_000, "1000000")
    assert rows(empty, "balances", account="bot", asset="USDT")[0]["free"] == "1000000"
    empty.script(house_order("a", "sell", "60000", "1000", market=BTC))
    assert enter(empty, "buy") == 60_000


def test_a_demo_has_makers_in_them_and_goes_on_after_a_crash(tmp_path):
    with Practice(tmp_path, "demo", "--json") as demo:
        for name in PERPETUALS:
            eventually(lambda name=name: mark(demo, "open_interest", name) > 0)
            assert len(rows(demo, "orders", market=name)) > 20
        enter(demo, "buy", account="demo")
        held = wallet(demo, "demo"), rows(demo, "insurance")
        demo.kill()
        demo.start()
        assert (wallet(demo, "demo"), rows(demo, "insurance")) == held and len(positions(demo, "demo")) == 1
        first = mark(demo, "index")
        eventually(lambda: mark(demo, "index") != first)


def test_the_index_is_the_middle_of_spot_or_else_its_last_trade(empty):
    empty.script(house_order("a", "buy", "50000", "1"), house_order("b", "sell", "50000.01", "1"))
    assert mark(empty) == 60_000
    empty.advance("1s")
    assert (mark(empty), mark(empty, "index")) == (50_000, pytest.approx(50_000.005, abs=0.001))
    empty.script(house_order("c", "sell", "49000", "1") | {"account": "bot"})
    empty.advance("1s")
    assert mark(empty, "index") == 50_000


def test_a_mark_by_hand_holds_until_the_market_is_told_to_follow_spot(empty):
    empty.script(house_order("a", "buy", "59999", "1"), house_order("b", "sell", "60001", "1"))
    empty.run("admin", "mark", BTC, 57_000)
    empty.advance("1h")
    assert mark(empty) == mark(empty, "index") == 57_000 and not rows(empty, "marks", stale=True)
    assert "follows spot" in empty.run("admin", "follow-spot", BTC).stdout
    assert mark(empty) == pytest.approx(60_000, rel=0.004)


def test_the_makers_quote_around_a_mark_that_is_held(busy):
    busy.admin("mark", {"market": BTC, "price": 40_000})
    busy.advance("1s")
    assert enter(busy, "buy") == pytest.approx(40_000, rel=0.002)


def test_a_posted_index_goes_stale_by_the_clock(empty):
    empty.admin("index", {"market": BTC, "price": 55_000})
    empty.advance("10s")
    assert mark(empty) == 55_000 and not rows(empty, "marks", stale=True)
    empty.advance("1s")
    assert [row["market"] for row in rows(empty, "marks", stale=True)] == [BTC]


def test_a_stale_flag_by_hand_holds(empty):
    empty.admin("stale_mark", {"market": BTC})
    empty.advance("5m")
    assert [row["market"] for row in rows(empty, "marks", stale=True)] == [BTC]


def test_one_long_step_pays_each_funding_once_and_on_time(empty):
    empty.script(house_order("a", "sell", "60000", "0.1", market=BTC))
    enter(empty, "buy")

    def paid():
        return 297 - Decimal(positions(empty)[0]["margin"])

    empty.advance("119999ms")
    assert paid() == 0
    empty.advance("1ms")
    assert paid() == Decimal("0.6")
    empty.advance("1d")
    assert paid() == 4 * Decimal("0.6")

    empty.run("admin", "funding-rate", BTC, "-0.01")
    empty.advance("16h")
    assert paid() == 4 * Decimal("0.6") - 2 * 60
    empty.run("admin", "funding-rate", BTC)
    empty.advance("8h")
    assert mark(empty, "funding_rate") == 0.0001


@pytest.mark.parametrize(
    "route, body, cause",
    [
        ("funding_rate", {"market": BTC, "rate": "0.11"}, "from -0.1 to 0.1"),
        ("funding_rate", {"market": BTC, "rate": "0.000000001"}, "eight decimals"),
        ("funding_rate", {"market": "BTCUSDT", "rate": 0}, 'no perpetual "BTCUSDT"; did you mean "BTCUSDT-PERP"'),
        ("follow_spot", {}, "market"),
    ],
)
def test_a_bad_rate_or_market_is_refused(empty, route, body, cause):
    assert cause in empty.admin(route, body, status=400)["message"]


def test_marks_fundings_and_liquidations_are_the_same_whatever_the_steps(tmp_path):
    def after(*steps):
        sandbox.admin("reset", {})
        enter(sandbox, "buy", 5)
        for by in steps:
            sandbox.advance(by)
        return [rows(sandbox, listing) for listing in ("marks", "positions", "wallets", "insurance")]

    flags = ["--start-time", "2024-03-01T15:59:45", "--clock-speed", 0, "--scenario", "liquidation-cascade"]
    with Practice(tmp_path, "sandbox", *flags) as sandbox:
        assert after("20s") == after("1ms", "7.3s", "699ms", "7s", "2.5s", "2.5s")
        assert mark(sandbox, "funding_rate") != 0 and positions(sandbox, "demo-long-1") == []


def test_in_a_quiet_market_too_the_steps_make_no_difference(empty):
    def after(steps):
        empty.admin("reset", {})
        empty.script(
            house_order("a", "buy", "60100", "1", market=BTC), house_order("b", "sell", "60110", "1", market=BTC)
        )
        enter(empty, "buy")
        for by in steps:
            empty.advance(by)
        return rows(empty, "marks"), positions(empty)

    whole = after(["3h"])
    assert whole == after(["0.5s", "1.5s", "61s", "57s", "1h", "0.1s", "7079.9s"])
    assert float(whole[0][0]["price"]) == 60_105 and float(whole[0][0]["funding_rate"]) > 0.001


def test_a_fast_clock_takes_the_marks_with_it(tmp_path):
    with Practice(tmp_path, "sandbox", *STOPPED[:2], "--clock-speed", 1000) as fast:
        eventually(lambda: mark(fast, "funding_rate") == 0.0001)
        assert not rows(fast, "marks", stale=True)


def test_a_cascade_liquidates_the_longs_one_after_another(busy):
    start = enter(busy, "buy")
    run(busy, "liquidation-cascade", "1s")
    left = []
    for _ in range(6):
        left.append(sum(row["account"].startswith("demo-long") for row in rows(busy, "positions", market=BTC)))
        busy.advance("12s")
    assert left[0] == 20 > left[1] > left[2] > left[3] > left[-1] == 0
    assert positions(busy) == [] and mark(busy) < 0.92 * start
    assert 100_000 - wallet(busy) == pytest.approx(Decimal(start) / 200, rel=Decimal("0.05"))
    assert float(rows(busy, "insurance")[0]["balance"]) > 1_000_000
    assert "insufficient" not in busy.http("/metrics")[1]


def test_a_funding_spike_is_paid_as_the_premium_ends(busy):
    enter(busy, "buy")
    margin = float(positions(busy)[0]["margin"])
    run(busy, "funding-spike", "29s")
    assert mark(busy) > 1.003 * mark(busy, "index") and float(positions(busy)[0]["margin"]) == margin
    busy.advance("1s")
    assert margin - float(positions(busy)[0]["margin"]) == pytest.approx(0.003 * 0.1 * mark(busy), rel=0.01)


def test_a_wick_takes_a_stop_on_the_last_price_and_spares_one_on_the_mark(busy):
    busy.advance("30s")
    start = enter(busy, "buy")
    stop = {"op": "order", "account": "bot", "market": BTC, "side": "sell", "type": "market", "qty": "0.01"}
    stop |= {"stop_price": round(start * 0.99), "reduce_only": True}
    busy.script(*(stop | {"id": by, "trigger_by": by} for by in ("last", "mark")))
    busy.admin("scenario", {"name": "wick"})
    for _ in range(12):
        busy.advance("0.5s")
        assert mark(busy) == pytest.approx(spot(busy), rel=0.003) and mark(busy) > 0.995 * start
    assert [order["id"] for order in rows(busy, "orders", account="bot")] == ["mark"]
    assert positions(busy)[0]["qty"] == "0.09"


@pytest.mark.parametrize("side, before, after", [("sell", "1s", "5s"), ("buy", "16s", "4s")])
def test_deleveraging_closes_a_winning_position(busy, side, before, after):
    busy.advance("20s")
    enter(busy, side, leverage=10, qty="2")
    run(busy, "deleveraging", before)
    assert len(positions(busy)) == 1
    busy.advance(after)
    assert positions(busy) == [] and wallet(busy) > 100_000


def test_a_scenario_can_be_run_again_before_its_speculators_are_gone(busy):
    for _ in range(2):
        run(busy, "liquidation-cascade", "1s")
    assert float(rows(busy, "positions", account="demo-long-20", market=BTC)[0]["qty"]) < 1
    enter(busy, "sell", leverage=10)
    run(busy, "deleveraging", "6s")
    assert positions(busy) == []


def test_a_perpetual_with_no_spot_market_has_a_price_of_its_own(tmp_path):
    (tmp_path / "setup.jsonl").write_text(
        '{"op":"asset","asset":"USDT","decimals":8}\n'
        f'{{"op":"market","kind":"perpetual","market":"{BTC}","base":"BTC","quote":"USDT","tick":"0.1","lot":"0.001"}}'
    )
    with Practice(tmp_path, "demo", *STOPPED, "--json", "--setup", tmp_path / "setup.jsonl") as demo:
        assert enter(demo, "buy", account="demo") == pytest.approx(60_000, rel=0.001)
        run(demo, "liquidation-cascade", "1m")
        assert mark(demo) < 55_000 and positions(demo, "demo") == []


@pytest.mark.parametrize("symbol", ["BTCUSDT", "ZEDUSDT"])
def test_a_replay_plays_in_the_perpetual_and_liquidates_there(tmp_path, symbol):
    """It starts far from the first mark, and its third candle opens beyond the band."""
    market = f"{symbol}-PERP"
    candles = [(400, 401, 399, 400), (400, 400, 395, 396), (360, 365, 350, 355.55)]
    listed = [[1_621_382_400_000 + 60_000 * index, *candle, 100] for index, candle in enumerate(candles)]
    file = tmp_path / f"{symbol[:3]}_USDT-1m.json"
    file.write_text(str(listed))
    with Practice(tmp_path, "sandbox", *STOPPED, "--replay", file) as sandbox:
        sandbox.advance("1s")
        own = {"account": "bot", "market": market}
        sandbox.script(
            {"op": "set_margin", **own, "mode": "isolated"},
            {"op": "order", **own, "id": "a", "side": "buy", "type": "market", "qty": 1},
        )
        sandbox.advance("118s")
        assert len(positions(sandbox)) == 1
        sandbox.advance("2m")
        assert positions(sandbox) == [] and mark(sandbox, market=market) == pytest.approx(355.55, abs=0.011)
