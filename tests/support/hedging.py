"""A spot market and a perpetual on it: as a venue's set-up, and as recorded data."""

import json
from decimal import Decimal
from random import Random

from support.trading import order_line

PERP = "X-PERP"
WALLET = 10**6
LISTING = {
    "op": "market",
    "kind": "perpetual",
    "market": PERP,
    "base": "X",
    "quote": "USD",
    "tick": "0.01",
    "lot": "0.01",
}


def perp_order(account, order_id, side, price, qty, **terms):
    return order_line(account, order_id, side, price, qty, market=PERP, **terms)


def perpetual_setup(wallet=WALLET):
    """`maker` has that much margin, and `other` quotes 99.9 and 100.1."""
    lines = [
        {"op": "asset", "asset": "USD", "decimals": 10},
        LISTING | {"maker_fee": "0.0002", "taker_fee": "0.0005"},
        {"op": "mark", "market": PERP, "price": "100"},
    ]
    for account, amount in ("maker", wallet), ("other", 10**9):
        funds = {"account": account, "asset": "USD", "amount": amount}
        lines += [{"op": "deposit"} | funds, {"op": "transfer", "from": "spot", "to": "futures"} | funds]
    return [
        *lines,
        perp_order("other", "bid", "buy", "99.9", 10**6),
        perp_order("other", "ask", "sell", "100.1", 10**6),
    ]


def listed(venue, what):
    """The maker's rows of an admin's list."""
    return venue.json("admin", what, "--account", "maker")[what]


def contract_at(venue):
    """The maker's position and wallet."""
    return sum(Decimal(row["qty"]) for row in listed(venue, "positions")), Decimal(
        listed(venue, "wallets")[0]["balance"]
    )


def write_venues(file, **venues):
    lines = []
    for name, keys in venues.items():
        lines += [f"[{name}]", *(f"{key} = {json.dumps(value, default=str)}" for key, value in keys.items())]
    file.write_text("\n".join(lines) + "\n")
    return file


def write_market_data(file, seconds=600):
    """One price that wanders, quoted at binance:XUSDT and binance-futures:XUSDT, with trades in the first."""
    chance, rows, cents = Random(31), ["time,market,event,side,price,qty,rate"], 10_000
    for step in range(10 * seconds):
        time = 1_900_000_000_000 + 100 * step
        cents += chance.choice([-1, 0, 0, 1])
        for market, spread in ("binance:XUSDT", 20), ("binance-futures:XUSDT", 1):
            for side, price in ("buy", cents - spread), ("sell", cents + spread):
                rows.append(f"{time},{market},quote,{side},{price / 100},{50 + step % 2 / 100},")
        if chance.random() < 0.05:
            side, price = chance.choice([("sell", cents - 25), ("buy", cents + 25)])
            rows.append(f"{time + 50},binance:XUSDT,trade,{side},{price / 100},{chance.randint(1, 300) / 100},")
        if step % 1000 == 999:
            rows.append(f"{time + 70},binance-futures:XUSDT,funding,,{cents / 100},,0.0001")
    file.write_text("\n".join(rows) + "\n")
    return file
