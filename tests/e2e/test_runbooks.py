"""Each runbook's commands work as they are written, on a venue with the default settings."""

import os
import re
import subprocess

from support.paths import PITSIDE, ROOT
from support.venue import Venue


def follow(venue, heading):
    """Returns what the commands under the heading print."""
    section = (ROOT / "docs/runbooks.md").read_text().split(f"# {heading}\n")[1].split("\n## ")[0]
    script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL)).replace("4107", "1").replace("4112", "2")
    environment = os.environ | {"PITSIDE_DATA": str(venue.data), "PATH": f"{PITSIDE.parent}:{os.environ['PATH']}"}
    result = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_an_operator_can_follow_each_runbook(tmp_path):
    with Venue(tmp_path) as venue:
        follow(venue, "Runbooks")
        follow(venue, "A new listing")

        funds = venue.json("admin", "balances")
        order = {"op": "order", "market": "BTCUSD", "price": "600", "qty": "1"}
        bids = [order | {"account": "buyer", "id": name, "side": "buy"} for name in "ab"]
        venue.send(*bids, order | {"account": "seller", "id": "slip", "side": "sell", "qty": "2"})
        assert "busted 2 trades of BTCUSD" in follow(venue, "A fat finger")
        assert venue.json("admin", "balances") == funds

        follow(venue, "A delisting")
        statuses = {row["market"]: row["status"] for row in venue.json("admin", "markets")["markets"]}
        assert [statuses[name] for name in ("SOLUSD", "BTCUSD", "ETHUSD")] == ["auction", "auction", "delisted"]

        assert "a backup was stolen" in follow(venue, "A leaked secret")
        assert [key["account"] for key in venue.json("key", "--list")["keys"]] == ["buyer"]
