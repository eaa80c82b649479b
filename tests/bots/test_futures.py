"""Real bots, set up by the recipes of docs/futures-bots.md, trade a perpetual in a sandbox."""

import json
import re
from decimal import Decimal

import pytest
from support.bots import BOTS, await_history, exact, running, set_up
from support.history import sql
from support.paths import ROOT

MARKET = "BTCUSDT-PERP"
TABLE = (ROOT / "src/pitside/venue/gateway/binance/futures/methods/table.cpp").read_text()
ROWS = re.findall(r'\{"([^"]*)", "([^"]*)", Security', TABLE)
ROUTES = {route for route, _ in ROWS if route}
# The others are for a logon, or are this venue's own.
METHODS = {name for route, name in ROWS if route and name} - {"ping", "time"}


def grant(sandbox, wish):
    if wish == "funding":
        return sandbox.script({"op": "funding", "market": MARKET, "rate": "0.001"})
    (mark,) = (each["price"] for each in sandbox.admin("marks")["marks"] if each["market"] == MARKET)
    return sandbox.script({"op": "mark", "market": MARKET, "price": str(round(Decimal(mark) * Decimal(wish), 1))})


def posted(sandbox, *kinds):
    rows = sql(sandbox.data, "SELECT kind, amount FROM postings WHERE account = 'bot' AND wallet <> 'spot'")
    return sum(Decimal(amount) for kind, amount in rows if not kinds or kind in kinds)


@pytest.mark.timeout(600)
@pytest.mark.parametrize(("name", "heading"), BOTS)
def test_a_bot_agrees_with_the_venue_on_positions_fees_funding_and_balance(sandbox, tmp_path, name, heading):
    folder = set_up(name, heading, sandbox, tmp_path, "bots.md" if name == "freqtrade" else "futures-bots.md")
    wish, handed_in = folder / "wish", folder / "books.json"
    with running(name, folder, "futures.py") as wait_for:
        while wait_for("wish", "books.json") == "wish":
            grant(sandbox, wish.read_text())
            wish.unlink()
    books = json.loads(handed_in.read_text())

    await_history(sandbox)
    positions = sandbox.admin("positions?account=bot")["positions"]
    assert positions, "it is to end with a position"
    assert {
        side: exact(each["qty"], round(Decimal(each["entry_price"]), 4)) for side, each in books["positions"].items()
    } == {
        each.get("position_side", "both"): exact(
            each["qty"], round(Decimal(each["cost"]) / abs(Decimal(each["qty"])), 4)
        )
        for each in positions
    }
    fees, funding = -posted(sandbox, "fee", "liquidation_fee"), posted(sandbox, "funding")
    assert fees and funding
    assert exact(books["fees"], books["funding"], books["balance"]) == exact(fees, funding, posted(sandbox))
    assert "which the Binance API here lacks" not in sandbox.log.read_text()
    if "requests" in books:
        assert ROUTES | (METHODS if name == "sdk" else set()) <= set(books["requests"]), "it is to use every request"
