"""`Sandbox`, and the fixture."""

import asyncio
import json
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import ccxt
import pytest
from support.programs import run
from support.trading import eventually

import pitside

START = datetime(2024, 3, 1, 12, tzinfo=UTC)


@pytest.fixture
def sandbox():
    with pitside.Sandbox(clock_speed=0, start_time=START) as made:
        yield made


def test_books_funds_and_faults_until_a_reset(sandbox):
    before, exchange = sandbox.balances(), sandbox.ccxt()
    sandbox.set_book("BTCUSDT", bids=[(1, 10)])
    sandbox.set_book("BTCUSDT", bids=[(59_999.99, "0.5")], asks=[(Decimal(60_000), 1)])
    book = exchange.fetch_order_book("BTC/USDT")
    assert (book["bids"], book["asks"]) == ([[59_999.99, 0.5]], [[60_000, 1]])
    for amount in "2000000.1", 100:
        sandbox.set_balance("USDT", amount)
        assert sandbox.balances()["USDT"]["free"] == Decimal(amount)
    with pytest.raises(ccxt.InsufficientFunds):
        exchange.create_order("BTC/USDT", "limit", "buy", 1, 59_000)
    fault = sandbox.fault("server_error", duration=timedelta(hours=1))
    with pytest.raises(ccxt.OperationFailed):
        exchange.fetch_time()
    sandbox.clear_faults(fault)
    assert sandbox.advance(timedelta(minutes=5)) == sandbox.now() == START + timedelta(minutes=5)
    assert exchange.fetch_time() == sandbox.now().timestamp() * 1000
    sandbox.reset()
    assert (sandbox.balances(), sandbox.now(), sandbox.orders("house")) == (before, START, [])


def test_a_mark_a_funding_rate_and_a_futures_wallet(sandbox):
    market, symbol, exchange = "BTCUSDT-PERP", "BTC/USDT:USDT", sandbox.ccxt(futures=True)
    spot = sandbox.balances()
    for amount in "200000.5", 0, 3000:
        sandbox.set_futures_balance("USDT", amount)
        assert sandbox.futures_balances().get("USDT", 0) == Decimal(amount) and sandbox.balances() == spot
    sandbox.set_mark(market, 50_000)
    sandbox.set_book(market, asks=[(50_000, 1)])
    with pytest.raises(ccxt.InsufficientFunds):
        exchange.create_order(symbol, "limit", "buy", 2, 49_000)
    exchange.create_order(symbol, "market", "buy", 1)

    sandbox.set_funding_rate(market, -0.002)
    assert exchange.fetch_funding_rate(symbol)["fundingRate"] == -0.002
    sandbox.advance("4h")
    assert sandbox.futures_balances() == {"USDT": 3000 - 25 + 100}
    sandbox.set_funding_rate(market, None)
    assert exchange.fetch_funding_rate(symbol)["fundingRate"] == 0.0001

    sandbox.set_mark(market, 47_200)
    assert [position["qty"] for position in sandbox.positions()] == ["1"]
    sandbox.set_mark(market, 47_100)
    assert sandbox.positions() == []

    sandbox.set_book("BTCUSDT", bids=[(49_999, 1)], asks=[(50_001, 1)])
    sandbox.set_mark(market, None)
    assert exchange.fetch_funding_rate(symbol)["indexPrice"] == 50_000
    with pytest.raises(pitside.BadInput, match="BTCUSDT-PERP"):
        sandbox.set_funding_rate("BTCUSDT", 0)


def test_the_client_knows_no_other_host(sandbox):
    async def first_bid():
        async with sandbox.ccxt(pro=True) as exchange:
            return (await exchange.watch_order_book("BTC/USDT"))["bids"][0]

    for client in sandbox.ccxt(), sandbox.ccxt(pro=True), sandbox.ccxt(futures=True, pro=True):
        assert set(re.findall(r'://([^/"]+)', json.dumps(client.urls))) == {sandbox.url.partition("://")[2]}
    sandbox.set_book("BTCUSDT", bids=[(59_000, 1)])
    assert asyncio.run(first_bid()) == [59_000, 1]


def test_a_replay_lasts_until_the_reset(sandbox, tmp_path):
    candles = [[int(START.timestamp() + 60 * minute) * 1000, 100, 110 + minute, 90, 100, 50] for minute in range(5)]
    (file := tmp_path / "ABC_USDT-1m.json").write_text(json.dumps(candles))
    url = sandbox.url
    sandbox.replay(file)
    sandbox.advance("5m")
    assert sandbox.url == url and sandbox.ccxt().fetch_ohlcv("ABC/USDT", "1m")[:5] == candles
    with pytest.raises(pitside.BadInput, match="missing.csv"):
        sandbox.replay(tmp_path / "missing.csv")
    sandbox.reset()
    assert sandbox.url == url and "ABC/USDT" not in sandbox.ccxt().load_markets()


def test_what_is_refused_raises_with_its_cause(sandbox):
    with pytest.raises(pitside.BadInput, match="not a multiple"):
        sandbox.set_book("BTCUSDT", asks=[("60000.001", 1)])
    with pytest.raises(pitside.BadInput, match="timeout"):
        sandbox.fault("timout")
    with pytest.raises(pitside.BadInput, match="`clock_sped`"):
        pitside.Sandbox(clock_sped=0)
    data = sandbox.data
    sandbox.close()
    with pytest.raises(pitside.Error, match="closed"):
        sandbox.now()
    assert not data.exists()


def test_it_ends_with_a_parent_that_is_killed():
    code = "import pitside; sandbox = pitside.Sandbox(); print(sandbox.data, flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as parent:
        data = Path(parent.stdout.readline().strip())
        assert (data / "secret").exists()
        parent.kill()
    eventually(lambda: not data.exists())


def test_each_test_of_each_worker_has_a_sandbox_as_good_as_new(tmp_path):
    (tmp_path / "test_many.py").write_text("""
import pathlib, pytest

@pytest.mark.parametrize("number", range(12))
def test_it(pitside_sandbox, worker_id, number):
    assert pitside_sandbox.orders("house") == [] and pitside_sandbox.balances()["BTC"]["free"] == 10
    pitside_sandbox.set_book("BTCUSDT", asks=[(60000 + number, 1)])
    pitside_sandbox.set_balance("BTC", number)
    assert [order["price"] for order in pitside_sandbox.orders("house")] == [str(60000 + number)]
    pathlib.Path(worker_id + ".url").write_text(pitside_sandbox.url)
    if number == 5:
        pitside_sandbox.close()
""")
    assert "12 passed" in run(sys.executable, "-m", "pytest", "-p", "pitside.pytest_plugin", "-n", 2, cwd=tmp_path)
    assert len({path.read_text() for path in tmp_path.glob("*.url")}) == 2
