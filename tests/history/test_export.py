"""What is stored, as SQL and `pitside export` show it."""

import csv
import io
import json
import re
import shutil
import subprocess
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from support.history import connect, crossing_orders, export, reconcile, sql, wait_until_stored
from support.trading import TradingVenue, eventually
from support.venue import Venue, pitside

FIXTURES = Path(__file__).parent / "fixtures"
SCRIPT = "".join((FIXTURES / name).read_text() for name in ("script.jsonl", "perpetuals.jsonl"))
SPOT_LISTINGS = ("trades", "orders", "balances", "candles")
LISTINGS = (*SPOT_LISTINGS, "postings", "liquidations", "fundings", "operations")


def pick(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    path = tmp_path_factory.mktemp("script") / "script.jsonl"
    path.write_text(SCRIPT)
    return path


@pytest.fixture(scope="module")
def data(tmp_path_factory, script):
    with Venue(tmp_path_factory.mktemp("stored"), setup=[]) as venue:
        venue.run("send", script)
    return venue.data


@pytest.fixture(scope="module")
def matched(script):
    return [json.loads(line) for line in pitside("match", script, "--state").stdout.splitlines()]


def test_a_venue_that_has_stopped_has_stored_every_trade_and_closed_order(data, matched):
    trades = [line for line in matched if line.get("event") == "trade"]
    closed = [line for line in matched if line.get("event") == "closed"]
    terms = ("market", "price", "qty", "taker_side", "maker_fee", "taker_fee")
    assert len(trades) == 10
    assert pick(export(data, "trades"), *terms, "maker_id", "taker_id") == pick(trades, *terms, "maker", "taker")
    terms = ("account", "id", "filled")
    assert pick(export(data, "orders"), *terms, "status") == pick(closed, *terms, "reason")


def test_balance_movements_add_up_to_every_balance_exactly(data, matched):
    totals = Counter()
    for movement in export(data, "balances"):
        totals[movement["account"], movement["asset"]] += Fraction(movement["amount"])
    balances = [line for line in matched if line.get("state") == "balance"]
    assert +totals == {(b["account"], b["asset"]): Fraction(b["free"]) + Fraction(b["locked"]) for b in balances}


def test_postings_add_up_to_every_wallet_margin_and_fund(data, matched):
    totals = Counter()
    for posting in export(data, "postings"):
        totals[posting["wallet"], posting["account"]] += Fraction(posting["amount"])
    kinds = {"wallet": ("futures", "balance"), "position": ("margin", "margin"), "insurance": ("insurance", "balance")}
    expected = Counter()
    for line in matched:
        if line.get("state") in kinds:
            wallet, amount = kinds[line["state"]]
            expected[wallet, line.get("account", "fees")] += Fraction(line[amount])
    assert {key: total for key, total in totals.items() if total and key[0] != "spot"} == +expected
    assert {kind for (kind,) in sql(data, "SELECT kind FROM postings")} == {
        *("transfer", "margin", "fee", "realised_profit", "funding", "liquidation_fee", "shortfall")
    }
    assert sql(data, "SELECT DISTINCT position_side FROM postings WHERE account = 'hedge' AND kind = 'funding'") == [
        ("short",)
    ]


def test_liquidations_fundings_and_a_perpetuals_terms_are_stored(data):
    assert pick(export(data, "liquidations"), "kind", "account", "side", "position_side", "price", "qty") == [
        ("liquidation", "isolated", "sell", None, "97", "6"),
        ("liquidation", "isolated", "sell", None, "90", "4"),
        ("deleveraging", "hedge", "buy", "short", "90", "4"),
    ]
    assert pick(export(data, "fundings"), "market", "rate", "mark_price", "index_price") == [
        ("BTC-PERP", "0.00012347", "100", "100.025"),
        ("BTC-PERP", "-0.00000003", "90", None),
    ]
    terms = ("position_side", "reduce_only", "close_position", "trigger_by")
    orders = {order["id"]: order for order in export(data, "orders", "--market", "BTC-PERP")}
    assert pick([orders[name] for name in ("long", "profit", "exit", "")], *terms) == [
        (None, None, None, None),
        (None, 1, None, None),
        ("short", 1, 1, "mark"),
        (None, 1, None, None),
    ]
    assert sql(data, "SELECT DISTINCT base FROM trades WHERE market = 'BTC-PERP'") == [(None,)]
    assert sum(Fraction(c["volume"]) for c in export(data, "candles", "--market", "BTC-PERP")) == Fraction("13.005")


def test_a_perpetuals_rows_are_reconciled_and_rebuilt(data, tmp_path):
    copy = shutil.copytree(data, tmp_path / "data")
    exported = [export(copy, name) for name in LISTINGS]
    assert reconcile(copy)["agrees"]
    sql(copy, "UPDATE postings SET amount = '1' WHERE kind = 'shortfall' AND wallet = 'insurance'")
    sql(copy, "DELETE FROM liquidations WHERE kind = 'deleveraging'")
    sql(copy, "INSERT INTO fundings SELECT time, seq, 99, market, rate, mark_price, NULL FROM fundings LIMIT 1")
    assert sorted(pick(reconcile(copy, status=1)["differences"], "problem", "table")) == [
        ("different", "postings"),
        ("extra", "fundings"),
        ("missing", "liquidations"),
    ]
    pitside("history", "rebuild", "--data", copy)
    assert [export(copy, name) for name in LISTINGS] == exported


def test_the_view_of_balance_movements_is_what_export_prints(data):
    names = ("seq", "event", "account", "asset", "amount", "kind", "market", "trade", "reference")
    stored = sql(data, f"SELECT {', '.join(names)} FROM balance_movements")
    assert Counter(stored) == Counter(pick(export(data, "balances"), *names))


@pytest.mark.parametrize("listing", LISTINGS)
def test_filters_pick_the_same_rows_as_a_pass_over_all(data, listing):
    rows = export(data, listing)
    middle = rows[len(rows) // 2]["time"]
    assert export(data, listing, "--from", middle) == [row for row in rows if row["time"] >= middle]
    assert export(data, listing, "--to", middle) == [row for row in rows if row["time"] < middle]
    for market in ("ETHUSD", "BTC-PERP"):
        assert export(data, listing, "--market", market) == [row for row in rows if row["market"] == market]
    for account in () if listing in ("candles", "fundings") else ("a", "b", "hedge", "fees", "' OR 1 --"):
        own = [row for row in rows if account in map(row.get, ("account", "maker_account", "taker_account"))]
        assert export(data, listing, "--account", account) == own
        own = [row for row in own if row["market"] == "BTCUSD"]
        assert export(data, listing, "--account", account, "--market", "BTCUSD") == own


@pytest.mark.parametrize("listing", LISTINGS)
def test_csv_holds_what_json_does(data, listing):
    lines = list(csv.DictReader(io.StringIO(pitside("export", listing, "--data", data).stdout)))
    rows = export(data, listing)
    assert lines == [{name: "" if value is None else str(value) for name, value in row.items()} for row in rows]


def test_text_that_a_spreadsheet_would_run_stays_text(tmp_path):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "＝1", "'quoted", '=HYPERLINK("x","y")']
    names = [*formulas, 'a,"b";=1', "plain"]
    moves = [{"op": "deposit", "account": name, "asset": "X", "amount": 2, "reference": name} for name in names]
    with TradingVenue(tmp_path) as venue:
        venue.send(*moves, {"op": "withdraw", "account": "plain", "asset": "X", "amount": 1})
    *rows, withdrawal = list(csv.DictReader(io.StringIO(venue.run("export", "balances").stdout)))[6:]
    assert pick(rows, "account", "reference") == [("'" * (name in formulas) + name,) * 2 for name in names]
    assert withdrawal["amount"] == "-1"
    assert [row["account"] for row in export(venue.data, "balances")[6:-1]] == names


def test_a_long_export_has_each_row_once(tmp_path):
    with TradingVenue(tmp_path) as venue:
        venue.send(*crossing_orders(5000))
        wait_until_stored(venue)
        for flags in ([], ["--account", "b"]):
            assert [trade["number"] for trade in export(venue.data, "trades", *flags)] == list(range(1, 5001))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fills"], '"fills" is not one of trades, orders'),
        (["trades", "--format", "xlsx"], "csv, jsonl"),
        (["trades", "--from", "yesterday"], '--from: "yesterday" is not a time'),
        (["trades", "--from", "2031-01-02", "--to", "2031-01-01"], "later than --to"),
        (["candles", "--account", "a"], "no account"),
        (["fundings", "--account", "a"], "fundings belong to no account"),
    ],
)
def test_bad_arguments_are_named(data, arguments, cause):
    assert cause in pitside("export", *arguments, "--data", data, status=2).stderr


def test_with_history_off_there_is_no_store_until_it_is_built(tmp_path):
    with TradingVenue(tmp_path, "--history", "off") as venue:
        venue.send(*crossing_orders(3))
    assert not list(venue.data.glob("history*"))
    assert "history rebuild" in venue.run("export", "trades", status=1).stderr
    venue.run("history", "rebuild")
    assert len(export(venue.data, "trades")) == 3


@pytest.mark.parametrize("version", [2, 3, 4])
def test_a_stored_fixture_is_read_checked_and_continued(tmp_path, version):
    subprocess.run(["tar", "-xf", FIXTURES / f"version-{version}.tar.gz", "-C", tmp_path], check=True)
    data = tmp_path / "data"
    listings = (*LISTINGS, "busts")
    columns = "SELECT group_concat(name) FROM pragma_table_info(?)"
    views = [f"SELECT {sql(data, columns, name)[0][0]} FROM {name}" for name in ("orders", "trades", "candles")]
    assert sql(data, "PRAGMA user_version") == [(version,)]
    exported, shown = [export(data, name) for name in listings], [sql(data, view) for view in views]
    movements = Counter(sql(data, "SELECT * FROM balance_movements"))
    assert [bool(rows) for rows in exported] == [version >= 4 or name in SPOT_LISTINGS for name in listings]
    # No release wrote version 3, whose journal has the second rules and so operators' commands that it lacks.
    status = int(version == 3)
    before = reconcile(data, status)
    assert {(each["table"], each["problem"]) for each in before["differences"]} <= {("operations", "missing")}
    account, asset = sql(data, "SELECT account, asset FROM transfers")[0]
    own = export(data, "orders", "--account", account)
    pitside("secret", "replace", "--data", data)  # the fixture has none
    with Venue(tmp_path) as venue:
        eventually(lambda: sql(data, "PRAGMA user_version") == [(4,)])
        assert [export(data, name) for name in listings] == exported
        assert [sql(data, view) for view in views] == shown
        assert Counter(sql(data, "SELECT * FROM balance_movements")) == movements
        assert export(data, "orders", "--account", account) == own != []
        venue.send({"op": "deposit", "account": account, "asset": asset, "amount": 1})
        venue.send({"op": "transfer", "account": account, "asset": asset, "amount": 1, "from": "spot", "to": "futures"})
    after = reconcile(data, status)
    assert after["differences"] == before["differences"]
    assert after["rows"] == before["rows"] + 5  # a transfer, two postings, and the two commands
    assert ("history is moving to schema 4: 0 of" in venue.log.read_text()) == (version == 2)


def test_a_migration_goes_on_after_a_kill(tmp_path):
    subprocess.run(["tar", "-xf", FIXTURES / "version-2.tar.gz", "-C", tmp_path], check=True)
    data = tmp_path / "data"
    with connect(data) as store:  # makes it long, with copies of an order at earlier times
        store.executescript("""
            CREATE TEMP TABLE copies AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 200000)
                SELECT first.* FROM (SELECT * FROM orders LIMIT 1) AS first, n;
            UPDATE copies SET time = time - rowid; INSERT INTO orders SELECT * FROM copies""")
    orders = sql(data, "SELECT * FROM orders")
    pitside("secret", "replace", "--data", data)
    with Venue(tmp_path) as venue:
        eventually(lambda: "moving to schema 4" in venue.log.read_text())
        eventually(lambda: sql(data, "SELECT * FROM order_rows LIMIT 1"))
        venue.kill()
        assert sql(data, "PRAGMA user_version") == [(2,)]
        venue.start()
        eventually(lambda: "has moved to schema 4" in venue.log.read_text(), seconds=100)
    assert venue.log.read_text().count("schema 4: 0 of") == 1
    assert [row[: len(orders[0])] for row in sql(data, "SELECT * FROM orders")] == orders


def test_a_store_of_version_1_is_refused_and_rebuilt_to_the_same_rows(tmp_path):
    subprocess.run(["tar", "-xf", FIXTURES / "version-1.tar.gz", "-C", tmp_path], check=True)
    data = tmp_path / "data"
    assert "version 1" in pitside("export", "trades", "--data", data, status=1).stderr
    pitside("history", "rebuild", "--data", data)
    exported = {name: pitside("export", name, "--data", data).stdout for name in SPOT_LISTINGS}
    exported["orders"] = re.sub(r"(,pair_id.*|,{9})\n", "\n", exported["orders"])  # the columns of later versions
    exported["candles"] = re.sub(r",(busted)?\n", "\n", exported["candles"])
    assert "".join(exported.values()) == (FIXTURES / "version-1.csv").read_text()


def test_a_store_of_a_later_version_is_left_alone(data, tmp_path):
    shutil.copytree(data, tmp_path / "data")
    sql(tmp_path / "data", "PRAGMA user_version = 99")
    with Venue(tmp_path) as venue:
        assert "version 99" in venue.run("export", "trades", status=1).stderr
    assert sql(venue.data, "PRAGMA user_version") == [(99,)]
