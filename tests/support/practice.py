"""A real demo or sandbox, and ccxt pointed at it."""

import contextlib
import hmac
import http.client
import json
import re
import time
import urllib.parse

import ccxt
from support.venue import Venue, to_script


class Practice(Venue):
    """`keys` is what a sandbox prints."""

    def __init__(self, folder, mode, *flags, **options):
        super().__init__(folder, f"--{mode}", *flags, **options)

    def read_url(self, output):
        line = output.readline()
        assert line, self.log.read_text()
        self.keys = json.loads(line) if line.startswith("{") else self.read_greeting(line, output)
        return self.keys["url"]

    def read_greeting(self, text, output):
        while "Ctrl-C" not in text:
            text += output.readline()
        self.snippet = text[text.index("import ccxt") : text.index("Ctrl-C")]
        link = re.search(r"\S+#key=\S+", text)[0]
        return {
            "url": text.split()[1],
            "api_key": re.search(r'"apiKey": "(\w+)"', text)[1],
            "secret": re.search(r'"secret": "(\w+)"', text)[1],
            "page": link,
            "admin_key": urllib.parse.parse_qs(link.partition("#")[2])["key"][0],
        }

    def admin(self, route, body=None, status=200):
        """Of one that printed JSON."""
        answered, text = self.http(f"/admin/v1/{route}", body, self.keys["admin_token"], self.keys["admin_url"])
        assert answered == status, text
        return json.loads(text)

    def script(self, *commands, status=200):
        return self.admin("script", to_script(commands).encode(), status)

    def advance(self, by):
        return self.admin("advance", {"by": by})["time"]

    def signed(self, method, route, timestamp=None, **parameters):
        """The answer of one of Binance's private routes. The timestamp is real time unless it is given."""
        query = urllib.parse.urlencode(parameters | {"timestamp": timestamp or int(time.time() * 1000)})
        signature = hmac.new(self.keys["secret"].encode(), query.encode(), "sha256").hexdigest()
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=30)) as connection:
            headers = {"X-MBX-APIKEY": self.keys["api_key"]}
            connection.request(method, f"/api/v3/{route}?{query}&signature={signature}", headers=headers)
            return json.load(connection.getresponse())

    def get(self, route, **parameters):
        """From Binance's public REST routes."""
        status, text = self.http(f"/api/v3/{route}?{urllib.parse.urlencode(parameters)}")
        assert status == 200, text
        return json.loads(text)

    def exchange(self, keys=None, library=ccxt, futures=False, **settings):
        keys = keys or self.keys
        defaults = {"apiKey": keys["api_key"], "secret": keys["secret"], "enableRateLimit": False, "timeout": 30_000}
        exchange = (library.binanceusdm if futures else library.binance)(defaults | settings)
        urls = json.dumps(exchange.urls["api"]).replace(":9443/ws", ":9443/ws/stream")
        urls = re.sub(r'(http|ws)s://[^/"]+', rf"\1://{self.address}", urls)
        exchange.urls["api"] = json.loads(urls)
        return exchange


def house_order(order_id, side, price, qty, market="BTCUSDT"):
    return {
        "op": "order",
        "account": "house",
        "id": order_id,
        "market": market,
        "side": side,
        "price": price,
        "qty": qty,
    }
