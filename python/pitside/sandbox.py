"""An exchange for a bot's tests, in a process of its own."""

import contextlib
import http.client
import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.parse
import weakref
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from decimal import Context, Decimal
from pathlib import Path
from typing import Any, Self, TypeAlias

from pitside.errors import BadInput, Error, in_keywords
from pitside.options import Option, encoded, flags_for
from pitside.script import Command, to_balances, to_json

Amount: TypeAlias = str | float | Decimal
EXACT = Context(prec=80)


def change_to(wanted: Amount, held: Decimal) -> Decimal:
    if not re.fullmatch(r"\d*\.?\d+([eE][-+]?\d{1,2})?", str(wanted)):
        raise BadInput(f"{wanted!r} is not an amount of zero or more")
    return EXACT.subtract(Decimal(str(wanted)), held)


class Server:
    """One `pitside serve --sandbox`."""

    def __init__(self, options: Mapping[str, Option], environment: Mapping[str, str]) -> None:
        flags = [
            flag
            for name, value in options.items()
            for flag in flags_for("--" + name.replace("_", "-"), value, not isinstance(value, bool))
        ]
        # It needs nothing but this package, and starts sooner without `site`.
        command = [sys.executable, "-S", "-P", "-m", "pitside._sandbox_process", "serve", "--sandbox", *flags]
        # What a shell has set for another venue, such as its directory or its database, is not for this one.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PITSIDE_")}
        variables = inherited | {"PYTHONPATH": str(Path(__file__).parents[1]), **environment}
        self.log = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115
        self.process = subprocess.Popen(
            encoded(command),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=variables,
            start_new_session=True,
        )
        self.stop = weakref.finalize(self, self._stop, self.process, self.log, os.getpid())
        try:
            assert self.process.stdout
            if not (line := self.process.stdout.readline()):
                kind = BadInput if self.process.wait() == 2 else Error
                raise kind("the sandbox did not start: " + in_keywords(self.last_words()))
        except BaseException:
            self.stop()
            raise
        self.keys: dict[str, str] = json.loads(line)

    def last_words(self) -> str:
        self.log.seek(0)
        return (
            self.log.read()[-2000:]
            .strip()
            .removeprefix("pitside: ")
            .removesuffix("\nRun with --help for more information.")
        )

    @staticmethod
    def _stop(process: subprocess.Popen[bytes], log: Any, owner: int) -> None:
        if os.getpid() != owner:
            return
        with process, log:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


class Sandbox:
    """An exchange on this machine that speaks Binance's APIs, with markets, faults and a clock that you control.

    It runs from its making until `close`, or the end of a `with`. The options are the flags of `pitside serve`:
    `traders=True`, `clock_speed=0`, `start_time="2024-03-01"`, `seed=7`. `environment` has settings that have no flag,
    such as `{"PITSIDE_BINANCE_RATE_LIMITS": "false"}`. What the venue refuses raises `BadInput`.
    """

    def __init__(self, *, environment: Mapping[str, str] | None = None, **options: Option) -> None:
        self._options: dict[str, Option] = {"listen": "127.0.0.1:0", **options}
        self._environment = dict(environment or {})
        self._server = Server(self._options, self._environment)
        self._is_replaying = False
        self._orders_sent = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops it, and deletes all that it held."""
        self._server.stop()

    @property
    def url(self) -> str:
        """Of REST, the streams and the WebSocket API."""
        return self._server.keys["url"]

    @property
    def api_key(self) -> str:
        """It trades for the account `bot`."""
        return self._server.keys["api_key"]

    @property
    def secret(self) -> str:
        """The key's HMAC secret."""
        return self._server.keys["secret"]

    @property
    def page(self) -> str:
        """A link that signs in to the web page, to watch a test."""
        return self._server.keys["page"]

    @property
    def data(self) -> Path:
        """Its directory, as `pitside.trade` and the commands take it."""
        return Path(self._server.keys["data"])

    def ccxt(self, *, futures: bool = False, pro: bool = False, **config: Any) -> Any:
        """A `ccxt.binance` with the keys, every URL of which leads here.

        With `futures` it is a `binanceusdm`, and with `pro` it is `ccxt.pro`'s.
        """
        library = importlib.import_module("ccxt.pro" if pro else "ccxt")
        kind = library.binanceusdm if futures else library.binance
        client = kind({"apiKey": self.api_key, "secret": self.secret, "enableRateLimit": False} | config)
        scheme, address = self.url.split("://")
        here = rf"\1{scheme.removeprefix('http')}://{address}"
        # ccxt tells spot's streams from those of futures by this word, which Binance's have in their host name.
        urls = json.dumps(client.urls).replace(":9443/ws", ":9443/ws/stream")
        client.urls = json.loads(re.sub(r'(http|ws)s?://[^/"]+', here, urls))
        if futures:  # ccxt knows these error codes only from Binance's own hosts
            client.exceptions["exact"] = client.exceptions["exact"] | client.exceptions["linear"]["exact"]
        return client

    def admin(self, route: str, *body: Command, method: str = "POST") -> dict[str, Any]:
        """The answer of any route below `/admin/v1/`."""
        if not self._server.stop.alive:
            raise Error("the sandbox is closed")
        keys = self._server.keys
        # A step of the clock may take five minutes.
        connection = http.client.HTTPConnection(urllib.parse.urlsplit(keys["admin_url"]).netloc, timeout=330)
        headers = {"Authorization": "Bearer " + keys["admin_token"]}
        try:
            with contextlib.closing(connection):
                connection.request(method, f"/admin/v1/{route}", "\n".join(map(to_json, body)), headers)
                response = connection.getresponse()
                text = response.read().decode()
        except (OSError, http.client.HTTPException) as failure:
            raise Error(f"the sandbox does not answer ({failure}): {self._server.last_words()}") from failure
        answer: dict[str, Any] = json.loads(text) if text.startswith("{") else {"message": text}
        if response.status != 200:
            raise (BadInput if response.status < 500 else Error)(in_keywords(answer["message"]))
        return answer

    def reset(self) -> None:
        """Back to how it was made: books, funds, history, faults and the clock. The URL stays."""
        if self._is_replaying or self._server.process.poll() is not None and self._server.stop.alive:
            self._restart({})
        else:
            self.admin("reset")
        self._is_replaying, self._orders_sent = False, 0

    def _restart(self, more: Mapping[str, Option]) -> None:
        address = urllib.parse.urlsplit(self.url).netloc
        self.close()
        self._server = Server({**self._options, "listen": address, **more}, self._environment)

    def script(self, *commands: Command) -> list[dict[str, Any]]:
        """Carries out the commands of an order script, and returns their events."""
        events: list[dict[str, Any]] = self.admin("script", *commands)["events"]
        return events

    def set_book(
        self, market: str, bids: Iterable[tuple[Amount, Amount]] = (), asks: Iterable[tuple[Amount, Amount]] = ()
    ) -> None:
        """Replaces the orders of the account `house` in a market with one for each price and quantity."""
        house = {"account": "house", "market": market}
        commands: list[Command] = [{"op": "cancel_all", **house}]
        for side, levels in ("buy", bids), ("sell", asks):
            for price, qty in levels:
                self._orders_sent += 1
                commands.append(
                    {
                        "op": "order",
                        **house,
                        "id": f"book-{self._orders_sent}",
                        "side": side,
                        "price": price,
                        "qty": qty,
                    }
                )
        self.script(*commands)

    def _listing(self, name: str, account: str) -> list[dict[str, Any]]:
        query = urllib.parse.urlencode({"account": account, "limit": 10_000})
        rows: list[dict[str, Any]] = self.admin(f"{name}?{query}", method="GET")[name]
        return rows

    def balances(self, account: str = "bot") -> dict[str, dict[str, Decimal]]:
        """By asset, what is `free` and what is `locked`."""
        return to_balances(self._listing("balances", account))

    def orders(self, account: str = "bot") -> list[dict[str, Any]]:
        """The account's open orders, up to 10,000."""
        return self._listing("orders", account)

    def positions(self, account: str = "bot") -> list[dict[str, Any]]:
        """The account's open positions in perpetuals."""
        return self._listing("positions", account)

    def futures_balances(self, account: str = "bot") -> dict[str, Decimal]:
        """By asset, what the futures wallet holds, without unrealised profit or isolated margin."""
        return {wallet["asset"]: Decimal(wallet["balance"]) for wallet in self._listing("wallets", account)}

    def set_balance(self, asset: str, free: Amount, account: str = "bot") -> None:
        """Deposits or withdraws what leaves that much free."""
        held = self.balances(account).get(asset, {"free": Decimal()})["free"]
        if change := change_to(free, held):
            self.admin(
                "deposit" if change > 0 else "withdraw",
                {"account": account, "asset": asset, "amount": change.copy_abs()},
            )

    def set_futures_balance(self, asset: str, balance: Amount, account: str = "bot") -> None:
        """Deposits or withdraws what leaves that much in the futures wallet. The spot balance stays as it is."""
        change = change_to(balance, self.futures_balances(account).get(asset, Decimal()))
        funds = {"account": account, "asset": asset, "amount": change.copy_abs()}
        if change > 0:
            self.admin("deposit", funds)
            self.admin("transfer", funds | {"from": "spot", "to": "futures"})
        elif change < 0:
            self.admin("transfer", funds | {"from": "futures", "to": "spot"})
            self.admin("withdraw", funds)

    def set_mark(self, market: str, price: Amount | None) -> None:
        """Holds the mark and the index of a perpetual, such as `BTCUSDT-PERP`, at a price. `None` lets them go.

        Whatever the price triggers or liquidates has happened when this returns.
        """
        if price is None:
            self.admin("follow_spot", {"market": market})
        else:
            self.admin("mark", {"market": market, "price": price, "index": price})

    def set_funding_rate(self, market: str, rate: Amount | None) -> None:
        """Fixes the rate that a perpetual announces, and pays at each funding. With `None` it follows the premium."""
        self.admin("funding_rate", {"market": market, "rate": rate})

    def fault(
        self, kind: str, *, count: int | None = None, duration: str | timedelta | None = None, **fields: object
    ) -> int:
        """Switches on a fault, for `count` hits or a `duration`, and returns its id.

        `kind` is delay, timeout, no_answer, rate_limit, server_error, drop, depth_gap, silence, clock_skew, or for FIX
        sequence_gap or missed_heartbeat. The other fields are `by`, `status`, `account` and `path`.
        """
        return int(self.admin("fault", {"kind": kind, "count": count, "for": duration, **fields})["id"])

    def clear_faults(self, id: int | None = None) -> None:
        """Switches off one fault, or all."""
        self.admin("clear_faults", {"id": id})

    def scenario(self, name: str, speed: float | None = None) -> None:
        """Starts one such as `flash-crash`, in a sandbox that was made with `traders=True`."""
        self.admin("scenario", {"name": name, "speed": speed})

    def replay(self, *files: str | os.PathLike[str], **options: Option) -> None:
        """Starts anew on files of market data, with the clock standing, until the next `reset`.

        The options are such as `replay_from`. The URL stays and the keys change, so make clients after it.
        """
        if not files:
            raise BadInput("give the files to replay")
        self._is_replaying = True
        self._restart({"replay": files, "clock_speed": 0, **options})

    def now(self) -> datetime:
        """By the venue's clock."""
        return datetime.fromisoformat(self.admin("clock", method="GET")["time"])

    def advance(self, by: str | timedelta) -> datetime:
        """Moves the clock, and returns its time once all that fell due has happened."""
        return datetime.fromisoformat(self.admin("advance", {"by": by})["time"])

    def __repr__(self) -> str:
        return f"<Sandbox at {self.url}>"
