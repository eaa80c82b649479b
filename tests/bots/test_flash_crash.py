"""Real bots, set up by the recipes of docs/bots.md, trade through a flash crash in a sandbox."""

import json
from decimal import Decimal

import pytest
from support.bots import BOTS, await_history, exact, running, set_up
from support.history import export


def fills_at_the_venue(sandbox):
    return {
        str(trade["number"]): (str(trade[f"{side}_order"]), *exact(trade["price"], trade["qty"], trade[f"{side}_fee"]))
        for trade in export(sandbox.data, "trades", "--account", "bot")
        for side in ("maker", "taker")
        if trade[f"{side}_account"] == "bot"
    }


@pytest.mark.timeout(600)
@pytest.mark.parametrize(("name", "heading"), BOTS)
def test_a_bots_books_agree_with_the_venues_after_a_flash_crash(sandbox, tmp_path, name, heading):
    folder = set_up(name, heading, sandbox, tmp_path)
    with running(name, folder) as wait_for:
        wait_for("ready")
        before = Decimal(sandbox.get("ticker/price", symbol="BTCUSDT")["price"])
        sandbox.run("admin", "scenario", "flash-crash")
        wait_for("books.json")
    books = json.loads((folder / "books.json").read_text())

    await_history(sandbox)
    assert sandbox.admin("orders?account=bot")["orders"] == []
    orders = {str(order["number"]): order for order in export(sandbox.data, "orders", "--account", "bot")}
    assert {number: (*exact(order["filled"]), order["open"]) for number, order in books["orders"].items()} == {
        number: (*exact(order["filled"]), False) for number, order in orders.items()
    }

    fills = fills_at_the_venue(sandbox)
    assert min(price for _, price, _, _ in fills.values()) < before * Decimal("0.98"), "it never traded in the crash"
    if books["fills"] is None:
        assert {number: exact(cost) for number, cost in books["costs"].items()} == {
            number: exact(order["quote_filled"]) for number, order in orders.items()
        }
    else:
        assert fills == {
            number: (fill["order"], *exact(fill["price"], fill["qty"], fill["fee"]))
            for number, fill in books["fills"].items()
        }

    held = {each["asset"]: each for each in sandbox.admin("balances?account=bot")["balances"]}
    for asset in ("BTC", "USDT"):
        assert exact(books["balances"][asset], 0) == exact(held[asset]["free"], held[asset]["locked"])
    assert "which the Binance API here lacks" not in sandbox.log.read_text()
