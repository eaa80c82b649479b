"""A real cluster: an etcd, and a `pitside serve` for each node and follower."""

import contextlib
import json
import signal
import uuid

from support.etcd import Etcd, own_host
from support.trading import SETUP, TradingVenue, eventually
from support.venue import Venue, pitside


class Node(TradingVenue):
    """A restart keeps its URL. Keys are the cluster's, whichever node made them."""

    def __init__(self, cluster, name, *flags):
        joining = [*cluster.flags, "--name", name, "--secret-file", cluster.secret_file]
        Venue.__init__(self, cluster.folder / name, *joining, *flags, setup=cluster.setup, config=cluster.config)
        self.name = name
        self.address = f"{cluster.host}:0"
        self.keys = cluster.keys
        self.clients = cluster.stack

    def running(self):
        return self.process is not None and self.process.poll() is None

    def ready(self):
        assert self.running(), self.log.read_text()
        try:
            return self.http("/readyz")[0] == 200
        except OSError:
            return False

    def open_ids(self, account="a"):
        return [order.id for order in self.client(account).query("GetOrders")]

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def wake(self):
        self.process.send_signal(signal.SIGCONT)


class Cluster:
    """Use it in a `with`, which waits until every node is in sync and ready.

    `cluster["n1"]` is a node; followers are f1, f2 and so on. `flags`, `setup` and `config` are for every node, as for
    a `Venue`. Without an `etcd` it starts its own. With `start=False` the view is made, but no node is started.
    """

    def __init__(self, folder, *flags, nodes=3, followers=0, setup=SETUP, config=None, etcd=None, start=True):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.name = f"test-{uuid.uuid4().hex[:8]}"
        self.secret_file = folder / "cluster.secret"
        self.host = own_host()
        self.node_flags, self.setup, self.config, self.etcd, self.starts = flags, setup, config, etcd, start
        self.names = [f"n{number + 1}" for number in range(nodes)]
        self.follower_names = [f"f{number + 1}" for number in range(followers)]
        self.nodes = {}
        self.keys = {}
        self.stack = contextlib.ExitStack()

    def __enter__(self):
        try:
            self.etcd = self.etcd or self.stack.enter_context(Etcd(self.folder / "etcd"))
            self.run("init", "--nodes", ",".join(self.names), "--secret-file", self.secret_file)
            for name in self.names:
                self.add_node(name)
            for name in self.follower_names:
                self.add_node(name, "--follower")
            if self.starts:
                self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        self.stack.close()

    def __getitem__(self, name):
        return self.nodes[name]

    @property
    def flags(self):
        return [*self.etcd.flags, "--cluster", self.name]

    @property
    def urls(self):
        """Of every node, for `--url`."""
        return ",".join(node.url for node in self.nodes.values())

    def add_node(self, name, *flags):
        """It is not started, nor added to the view."""
        self.nodes[name] = Node(self, name, *self.node_flags, *flags)
        return self.nodes[name]

    def start(self):
        """Whichever nodes are not running."""
        for node in self.nodes.values():
            if not node.running():
                node.start()
        self.settle()

    def kill(self):
        """All in the same instant, as far as may be."""
        running = [node for node in self.nodes.values() if node.running()]
        for node in running:
            node.process.kill()
        for node in running:
            node.kill()

    def run(self, *arguments, **options):
        """A subcommand of `pitside cluster`."""
        return pitside("cluster", *arguments, *self.flags, **options)

    def view(self):
        return json.loads(self.run("status", "--json").stdout)

    def primary(self):
        return self.nodes[self.view()["primary"]]

    def backups(self):
        view = self.view()
        return [self.nodes[name] for name in view["in_sync"] if name != view["primary"]]

    def settle(self):
        """Waits until each running node is ready and, if it may be, in sync, and until no other is the primary."""

        def settled():
            view = self.view()
            running = {name for name, node in self.nodes.items() if node.running()}
            lagging = {node["name"] for node in view["nodes"] if node["role"] != "follower" and not node["in_sync"]}
            return view["primary"] in running and not lagging & running and all(self[name].ready() for name in running)

        eventually(settled, seconds=60)

    def wait_for_new_primary(self, old):
        eventually(lambda: self.primary() is not old)
        return self.primary()
