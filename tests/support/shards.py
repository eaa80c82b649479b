"""A real venue of two shards, each a cluster, and a front for both."""

import contextlib
import re

from support.binance_api import SpotVenue
from support.cluster import Cluster
from support.trading import eventually

CONFIG = '[binance]\nanswer_timeout = "30s"\n'


def setup_of(base, accounts, decimals):
    """BASEUSDT, and 1,000 of both its assets for each account."""
    return [
        *({"op": "asset", "asset": asset, "decimals": decimals} for asset in (base, "USDT")),
        {"op": "market", "market": base + "USDT", "base": base, "quote": "USDT", "tick": "0.01", "lot": "0.01"},
        *(
            {"op": "deposit", "account": account, "asset": asset, "amount": 1000}
            for account in accounts
            for asset in (base, "USDT")
        ),
    ]


class Shard(Cluster):
    def __init__(self, folder, number, **options):
        super().__init__(folder / f"shard{number}", "--shard", number, config=CONFIG, **options)
        self.number = number
        self.secret_file = folder / "cluster.secret"

    def run(self, *arguments, **options):
        return super().run(*arguments, *(["--shard", self.number] if arguments[0] == "init" else []), **options)


class Front(SpotVenue):
    def __init__(self, folder, name, shards):
        joining = [*shards[0].etcd.flags, "--secret-file", shards[0].secret_file, "--name", name]
        names = ",".join(shard.name for shard in shards)
        super().__init__(folder / name, *joining, "--shards", names, setup=None, config=CONFIG)
        self.address = f"{shards[0].host}:0"

    def wait_for(self, *up):
        """Until it follows just these shards."""
        wanted = [f"shard {number}: ready" for number in up]
        eventually(lambda: re.findall(r"shard \d+: ready", self.http("/readyz")[1]) == wanted, seconds=60)


@contextlib.contextmanager
def two_shards(folder, etcd, nodes=1):
    """Gives the front and both shards. BTCUSDT is on shard 0 and ETHUSDT on shard 1, where ann has no account yet."""
    setups = [setup_of("BTC", ["ann", "ben"], 8), setup_of("ETH", ["cat", "dan", "ben"], 6)]
    with contextlib.ExitStack() as stack:
        shards = [stack.enter_context(Shard(folder, n, setup=setups[n], etcd=etcd, nodes=nodes)) for n in (0, 1)]
        front = stack.enter_context(Front(folder, "f1", shards))
        front.wait_for(0, 1)
        yield front, shards
