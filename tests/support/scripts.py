"""Order scripts for tests: the worked cases, the manual's examples, and the parts to make others."""

import json
import re
from typing import NamedTuple

from support.paths import ROOT
from support.venue import pitside

CASES = sorted(path for path in ROOT.glob("tests/cases/matching/*.jsonl") if ".expected" not in path.name)

# Their ticks and lots differ, so an amount that is counted in the wrong one shows.
TWO_MARKETS = [
    *({"op": "asset", "asset": asset, "decimals": 4} for asset in ("X", "Y", "USD")),
    {"op": "market", "market": "XUSD", "base": "X", "quote": "USD", "tick": "0.01", "lot": "1", "taker_fee": "0.001"},
    {"op": "market", "market": "YUSD", "base": "Y", "quote": "USD", "tick": "0.5", "lot": "0.1"},
    *(
        {"op": "deposit", "account": account, "asset": asset, "amount": 10000}
        for account in "ab"
        for asset in ("X", "Y", "USD")
    ),
]


def order(account, id, side, price, qty, market="XUSD", **terms):
    return dict(op="order", account=account, id=id, market=market, side=side, price=price, qty=qty, **terms)


def match(script, state=True):
    output = pitside("match", "-", *(["--state"] if state else []), stdin=script).stdout
    return [json.loads(line) for line in output.splitlines()]


class Example(NamedTuple):
    place: str
    setup: str
    script: str
    output: list


def examples(page):
    """Each fenced `json script` block, with the last `json setup` block before it and the `json output` after it."""
    text = page.read_text()
    blocks = re.finditer(r"^```json (setup|script|output)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    setup = ""
    for block in blocks:
        if block[1] == "setup":
            setup = block[2]
            continue
        line = text.count("\n", 0, block.start()) + 1
        output = next(blocks)
        assert (block[1], output[1]) == ("script", "output"), f"{page}:{line}: a script needs its output"
        yield Example(f"{page.name}:{line}", setup, block[2], [json.loads(row) for row in output[2].splitlines()])
