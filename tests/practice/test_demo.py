"""`serve --demo`: its market, its past and its scenarios."""

import json
import re
import shutil
import subprocess
import sys
from decimal import Decimal

import pytest
from support.paths import BUILD, ROOT, shared_data
from support.practice import Practice
from support.trading import eventually
from support.venue import Venue, pitside

FIXTURES = ROOT / "tests/practice/fixtures"
INTERVALS = ["1s", "1m", "3m", "5m", "15m", "30m", "1h", "2h", "4h", "6h", "8h", "12h", "1d", "3d", "1w"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Practice(tmp_path_factory.mktemp("demo"), "demo") as started:
        yield started


def book(venue, symbol="BTCUSDT"):
    depth = venue.get("depth", symbol=symbol, limit=1000)
    return [[(float(price), float(qty)) for price, qty in depth[side]] for side in ("bids", "asks")]


def middle(venue, symbol="BTCUSDT"):
    bids, asks = eventually(lambda: all(sides := book(venue, symbol)) and sides)
    return (bids[0][0] + asks[0][0]) / 2


def statuses(venue):
    return {each["market"]: each["status"] for each in venue.json("admin", "markets")["markets"]}


def rejections(venue):
    counted = [line for line in venue.http("/metrics")[1].splitlines() if line.startswith("pitside_commands_total")]
    return [line for line in counted if '"none"' not in line]


def await_the_end(venue):
    eventually(lambda: venue.json("admin", "scenario")["finished"], seconds=200)


def test_every_spot_market_has_a_book_and_trades(demo):
    for symbol in (name for name in statuses(demo) if not name.endswith("-PERP")):
        eventually(lambda name=symbol: len(demo.get("trades", symbol=name)) >= 2)
        bids, asks = book(demo, symbol)
        assert min(len(bids), len(asks)) >= 10 and bids[0][0] < asks[0][0]


def test_the_printed_snippet_trades(demo):
    result = subprocess.run([sys.executable, "-c", demo.snippet], capture_output=True, text=True)
    assert result.stdout.startswith("bought 0.01 at "), result.stderr


def test_the_readmes_first_commands_work(tmp_path):
    commands = re.search(r"second terminal.*?```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    brief = commands.replace("watch BTCUSDT", "watch BTCUSDT --once").replace("50000 --seconds 5", "500 --seconds 0.1")
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "pitside-data").symlink_to("data")
    with Practice(tmp_path, "demo"):
        result = subprocess.run(["bash", "-eo", "pipefail", "-c", brief], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0 and '"taker_account":"demo"' in result.stdout, result.stderr


@pytest.mark.parametrize("interval", INTERVALS)
def test_there_are_1000_candles_that_lead_to_the_market(demo, interval):
    candles = demo.get("klines", symbol="ETHUSDT", interval=interval, limit=1000)
    assert len(candles) == 1000
    for candle, following in zip(candles, candles[1:], strict=False):
        first, high, low, last = map(float, candle[1:5])
        assert 0 < low <= min(first, last) <= max(first, last) <= high and candle[6] + 1 == following[0]
    assert all(float(candle[5]) > 0 for candle in candles[:700])
    assert float(candles[-1][4]) == pytest.approx(middle(demo, "ETHUSDT"), rel=0.02)


def test_the_intervals_of_the_past_agree(demo):
    for coarse, fine in ("1h", "1m"), ("1d", "15m"), ("1w", "4h"):
        whole = demo.get("klines", symbol="SOLUSDT", interval=coarse, limit=3)[0]
        parts = demo.get("klines", symbol="SOLUSDT", interval=fine, startTime=whole[0], endTime=whole[6])
        opens, highs, lows, closes, volumes = ([Decimal(part[field]) for part in parts] for field in range(1, 6))
        assert [opens[0], max(highs), min(lows), closes[-1], sum(volumes)] == [Decimal(each) for each in whole[1:6]]


def test_a_large_order_moves_the_price_and_the_market_recovers(tmp_path):
    (tmp_path / "still.toml").write_text('[[phase]]\nfor = "1h"\nvolatility = 0\nactivity = 0\nspread = 5\n')
    with Practice(tmp_path, "demo", "--scenario", tmp_path / "still.toml") as demo:
        bot = demo.exchange()
        bot.load_markets()
        before = middle(demo)
        bot.create_order("BTC/USDT", "market", "buy", 4)
        pushed = eventually(lambda: (bid := book(demo)[0][0][0]) > before * 1.002 and bid)
        eventually(lambda: middle(demo) - before < 0.8 * (pushed - before))
        assert len(book(demo)[1]) >= 20


def test_a_restart_keeps_the_keys_the_orders_and_the_past(tmp_path):
    def seen():
        orders = [order["id"] for order in demo.exchange().fetch_open_orders("BTC/USDT")]
        return (
            demo.keys,
            orders,
            demo.get("klines", symbol="BTCUSDT", interval="1d", startTime=1_767_000_000_000, limit=2),
        )

    (tmp_path / "data").mkdir()
    shutil.copy(FIXTURES / "practice-1", tmp_path / "data/practice")
    with Practice(tmp_path, "demo") as demo:
        assert demo.keys["api_key"] == "00000000000000aa"
        demo.exchange().create_order("BTC/USDT", "limit", "buy", 1, 20_000)
        before = seen()
        demo.kill()
        demo.start()
        assert seen() == before and len(before[1]) == 1 and len(before[2]) == 2

        demo.run("key", "--revoke", demo.keys["api_key"])
        demo.stop()
        demo.start()
        assert demo.keys["api_key"] != "00000000000000aa" and seen()[1] == before[1]


def test_a_reset_keeps_the_keys_and_other_files_and_lasts(tmp_path):
    with Practice(tmp_path, "demo", "--json") as demo:
        (demo.data / "notes.txt").write_text("mine")
        demo.exchange().create_order("BTC/USDT", "limit", "buy", 1, 50_000)
        demo.stop()
        demo.start()
        key = demo.keys["api_key"], demo.keys["secret"]
        demo.run("admin", "reset")
        assert demo.signed("GET", "openOrders") == []
        demo.exchange().create_order("BTC/USDT", "limit", "buy", 1, 51_000)
        demo.kill()
        demo.start()
        assert [float(order["price"]) for order in demo.signed("GET", "openOrders")] == [51_000]
        assert (demo.keys["api_key"], demo.keys["secret"]) == key
    assert (demo.data / "notes.txt").read_text() == "mine"


def test_a_reset_that_was_cut_short_is_finished_at_the_next_start(tmp_path):
    with Practice(tmp_path, "demo", "--json") as demo:
        demo.exchange().create_order("BTC/USDT", "limit", "buy", 1, 50_000)
        demo.kill()
        (demo.data / "practice-setup").touch()
        shutil.rmtree(demo.data / "journal")
        demo.start()
        assert demo.signed("GET", "openOrders") == [] and all(book(demo))
        assert not (demo.data / "practice-setup").exists()


def test_it_trades_the_markets_of_an_exchange_info_within_their_filters(tmp_path):
    with Practice(tmp_path, "demo", "--markets-from", FIXTURES / "exchange-info.json") as demo:
        assert list(statuses(demo)) == ["ZEDUSDT", "XMRBTC"]
        for symbol in statuses(demo):
            eventually(lambda name=symbol: demo.get("trades", symbol=name))
            assert len(demo.get("klines", symbol=symbol, interval="1h", limit=1000)) == 1000
        assert not [line for line in rejections(demo) if "limit" in line]
        assert subprocess.run([sys.executable, "-c", demo.snippet], capture_output=True).returncode == 0


def test_a_backup_of_a_demo_is_a_demo_which_a_normal_venue_warns_of(tmp_path, demo):
    copy = Practice(tmp_path, "demo", "--markets-from", "unread.json")
    demo.run("backup", copy.data)
    with copy:
        assert copy.keys["secret"] == demo.keys["secret"] and book(copy)
    assert "unread.json was not run: the journal is not empty" in copy.log.read_text()
    with Venue(tmp_path) as venue:
        assert "holds a demo" in venue.log.read_text()


def test_the_built_in_scenarios_do_as_they_say(tmp_path):
    def run(name, speed=1):
        assert demo.json("admin", "scenario", name, "--speed", speed)["running"] == name

    def await_calm():
        eventually(lambda: demo.json("admin", "scenario")["running"] == "calm")

    def depth():
        return sum(qty for side in book(demo) for _, qty in side)

    with Practice(tmp_path, "demo") as demo:
        usual, start = depth(), middle(demo)
        run("trend", 1000)
        await_calm()
        eventually(lambda: middle(demo) > start * 1.03)

        top = middle(demo)
        run("flash-crash", 10)
        eventually(lambda: middle(demo) < top * 0.96)
        await_calm()
        eventually(lambda: middle(demo) > top * 0.98)

        run("thin-book")
        eventually(lambda: 0 < depth() < usual / 8)

        demo.run("admin", "set-market", "ETHBTC", "--status", "halted")
        run("halt", 0.01)
        eventually(lambda: set(statuses(demo).values()) == {"halted"})
        demo.stop()
        demo.start()
        assert [market for market, status in statuses(demo).items() if status != "trading"] == ["ETHBTC"]
        assert "flash-crash" in demo.run("admin", "scenario", "boom", status=2).stderr


def test_a_scenario_reopens_its_own_halts_even_after_a_crash_and_never_an_admins(tmp_path):
    def closed():
        return {market: status for market, status in statuses(demo).items() if status != "trading"}

    def halt():
        demo.run("admin", "scenario", "halt", "--speed", 0.01)
        eventually(lambda: closed().keys() == statuses(demo).keys())

    with Practice(tmp_path, "demo") as demo:
        halt()
        demo.run("admin", "set-market", "BTCUSDT", "--status", "halted")
        demo.run("admin", "set-market", "SOLUSDT", "--max-qty", 10_000)
        demo.run("admin", "scenario", "calm")
        eventually(lambda: closed() == {"BTCUSDT": "halted"})

        halt()
        demo.run("admin", "set-market", "ETHUSDT", "--status", "cancel_only")
        demo.kill()
        demo.start()
        assert closed() == {"BTCUSDT": "halted", "ETHUSDT": "cancel_only"}


def test_the_halts_in_a_practice_file_of_version_2_are_lifted(tmp_path):
    with Practice(tmp_path, "demo") as demo:
        first, second, third, *_ = statuses(demo)
        for market in first, second, third:
            demo.run("admin", "set-market", market, "--status", "halted")
        demo.kill()
        shutil.copy(FIXTURES / "practice-2", demo.data / "practice")
        demo.start()
        assert [market for market, status in statuses(demo).items() if status != "trading"] == [second]


def test_a_scenario_of_version_1_runs_in_the_markets_that_it_names(tmp_path):
    with Practice(tmp_path, "demo", "--scenario", FIXTURES / "scenario-1.toml") as demo:
        eventually(lambda: statuses(demo)["BTCUSDT"] == "halted")
        assert middle(demo) > 61_000 > middle(demo, "BTCUSD")
        assert statuses(demo)["BTCUSD"] == "trading"


@pytest.mark.parametrize(
    "text, cause",
    [
        ('[[phase]]\nfor = "1s"\nvolatilty = 2', 'own.toml:3: unknown setting "volatilty"; did you mean "volatility"'),
        ('[[phase]]\nfor = "1s"\nmove = -8', "own.toml:3: move takes a number from -0.99 to 100"),
        ('[[phase]]\nfor = "1s"\nperpetuals = { longs = 1.5 }', "own.toml:3: longs takes a whole number from 0 to 100"),
        ('[[phase]]\nfor = "1s"\nperpetuals = true', "own.toml:3: perpetuals takes a table"),
        ("\n[[phase]]\nmove = 0.1", 'own.toml:2: a phase needs a "for"'),
        ('[phase]\nfor = "1s"', "own.toml:1: each phase starts with [[phase]]"),
        ("version = 2", "own.toml:1: this release reads version = 1"),
        ("speed = ", "own.toml:1: "),
        ("", "either some [[phase]] tables or one [replay]"),
        ('markets = ["XY"]\n[[phase]]\nfor = "1s"', 'names "XY"'),
        ('[replay]\nrecording = "r.tsv"', 'and "venue"'),
        ('[replay]\nlobster = "missing.csv"', "missing.csv: No such file"),
    ],
)
def test_a_bad_scenario_is_refused_with_its_place(tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(text)
    flags = ["--data", tmp_path / "data", "--listen", "127.0.0.1:0", "--scenario", tmp_path / "own.toml"]
    assert cause in pitside("serve", "--demo", *flags, status=2).stderr


def test_a_lobster_file_is_sent_as_its_times_fall_due_and_can_be_traded_against(tmp_path):
    rows = [
        "34200,1,1,100,5850000,-1",
        "34200.1,1,2,50,5840000,1",
        "34200.2,4,1,30,5850000,-1",
        "44200,3,2,50,5840000,1",
    ]
    (tmp_path / "day.csv").write_text("\n".join(rows))
    with Practice(tmp_path, "demo", "--scenario", tmp_path / "day.csv") as demo:
        eventually(lambda: "LOBSTER" in statuses(demo) and book(demo, "LOBSTER") == [[(584, 50)], [(585, 70)]])
        order = {
            "op": "order",
            "account": "demo",
            "id": "a",
            "market": "LOBSTER",
            "side": "buy",
            "price": 585,
            "qty": 5,
        }
        assert [event["qty"] for event in demo.send(order) if event["event"] == "trade"] == ["5"]

        demo.run("admin", "scenario", "day", "--speed", 10_000)
        await_the_end(demo)
        assert book(demo, "LOBSTER") == [[], [(585, 70)]]


def test_an_hour_of_nasdaq_leaves_the_book_that_it_left_there(tmp_path):
    with Practice(
        tmp_path, "demo", "--scenario", shared_data("lobster/AAPL_clean_message.csv"), "--speed", 10_000
    ) as demo:
        await_the_end(demo)
        eventually(lambda: demo.json("admin", "orders", "--market", "LOBSTER")["total"] == 308)
        assert float(demo.get("ticker/24hr", symbol="LOBSTER")["volume"]) == 339_141


@pytest.mark.parametrize("venue", ["binance", "kraken"])
def test_a_recording_leaves_the_best_prices_that_the_feed_finds(tmp_path, venue):
    recording = shared_data(f"feeds/{venue}.tsv")
    found = json.loads(pitside("feed", "--venue", venue, "--from", recording, "--json").stdout.splitlines()[-1])[
        "books"
    ]
    (tmp_path / "own.toml").write_text(f'speed = 100\n[replay]\nrecording = "{recording}"\nvenue = "{venue}"\n')
    with Practice(tmp_path, "demo", "--scenario", tmp_path / "own.toml") as demo:
        await_the_end(demo)
        for symbol, expected in found.items():
            best = [float(expected[side][0]) for side in ("bid", "ask")]
            eventually(
                lambda name=symbol, best=best: [side[0][0] for side in book(demo, name.replace("/", ""))] == best
            )
