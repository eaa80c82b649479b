"""As much of OKX's v5 API as a trader needs, over REST and WebSocket, written from OKX's documentation."""

import asyncio
import base64
import datetime
import hmac
import itertools
import json
import time

from aiohttp import web
from support.okx_exchange import INSTRUMENTS, OkxError, OkxExchange, is_open, left, now, require
from support.web_thread import WebThread

KEY = {"api_key": "5c1d0e7a-1111-4222-8333-9b8c7d6e5f40", "secret": "0F1E2D3C4B5A6978", "passphrase": 'Pa"ss-1!'}
MARKETS_BY_CODE = {row["instIdCode"]: name for name, row in INSTRUMENTS.items()}
OPERATIONS = {"order": "place", "amend-order": "amend", "cancel-order": "cancel"}
BATCHES = {"batch-orders": "place", "batch-amend-orders": "amend", "batch-cancel-orders": "cancel"}
POSTS = OPERATIONS | {"order-algo": "place_stop"}
BATCH_POSTS = {"batch-orders": "place", "cancel-batch-orders": "cancel", "cancel-algos": "cancel_stop"}
PAGE = 100


def to_text(message):
    """Every number is a string in plain notation."""
    return json.dumps(message, separators=(",", ":"), default=lambda number: format(number.normalize(), "f"))


def signature(text):
    return base64.b64encode(hmac.digest(KEY["secret"].encode(), text.encode(), "sha256")).decode()


def page(rows, query, cursor):
    """Newest first."""
    filters = {name: query[name] for name in ("instType", "instId", "ordId", "type") if name in query}
    rows = [row for row in reversed(rows) if all(row.get(name) == value for name, value in filters.items())]
    rows = [row for row in rows if int(row[cursor]) < int(query.get("after", 10**19))]
    rows = [row for row in rows if int(row.get("ts", 0)) >= int(query.get("begin", 0))]
    return rows[: min(int(query.get("limit", PAGE)), PAGE)]


class Socket:
    def __init__(self, websocket):
        self.websocket = websocket
        self.outbox = asyncio.Queue()
        self.channels = []
        self.logged_in = False

    def send(self, message):
        self.outbox.put_nowait(message if isinstance(message, str) else to_text(message))

    async def write(self):
        while not self.websocket.closed:
            await self.websocket.send_str(await self.outbox.get())


class OkxServer(WebThread):
    """Use it in a `with`, and reach its `exchange` through `call`."""

    def __init__(self, clock_skew=0):
        self.exchange = OkxExchange(self.push)
        self.clock_skew = clock_skew
        self.sockets = []
        # Of each WebSocket request, with how many orders it had.
        self.operations = []
        self.books = {market: (0, {"bids": {}, "asks": {}}) for market in INSTRUMENTS}

    def time(self):
        return time.time() + self.clock_skew

    async def handle(self, request):
        if request.path in ("/ws/v5/public", "/ws/v5/private"):
            return await self.serve_socket(request)
        try:
            body = await request.text()
            route = request.path.removeprefix("/api/v5/")
            if not route.startswith("public/"):
                self.authenticate(request, body)
            if request.method == "POST":
                answer = self.post(route.removeprefix("trade/"), json.loads(body))
            else:
                answer = {"code": "0", "msg": "", "data": self.get(route, request.query)}
            return web.json_response(text=to_text(answer))
        except OkxError as error:
            return web.json_response({"code": error.code, "msg": error.message, "data": []}, status=error.status)

    def authenticate(self, request, body):
        key, passphrase, stamp, sign = (
            request.headers.get("OK-ACCESS-" + name, "") for name in ("KEY", "PASSPHRASE", "TIMESTAMP", "SIGN")
        )
        if key != KEY["api_key"]:
            raise OkxError(50111, "Invalid OK-ACCESS-KEY", 401)
        if passphrase != KEY["passphrase"]:
            raise OkxError(50105, "Request header OK-ACCESS-PASSPHRASE incorrect.", 401)
        if len(stamp) != len("2020-12-08T09:08:57.715Z"):
            raise OkxError(50112, "Invalid OK-ACCESS-TIMESTAMP", 401)
        if abs(datetime.datetime.fromisoformat(stamp).timestamp() - self.time()) > 30:
            raise OkxError(50102, "Timestamp request expired", 401)
        if sign != signature(stamp + request.method + request.raw_path + body):
            raise OkxError(50113, "Invalid Sign", 401)
        if body and request.content_type != "application/json":
            raise OkxError(50006, "Invalid Content-Type. Please use 'application/JSON'.", 400)

    def get(self, route, query):
        exchange = self.exchange
        if route in ("trade/order", "trade/order-algo"):
            if not (order := exchange.find(query) if route == "trade/order" else exchange.find_stop(query)):
                raise OkxError(51603, "Order does not exist")
            return [order]
        require(route != "trade/orders-algo-pending" or query.get("ordType"), "ordType")
        require(route not in ("trade/fills-history", "public/instruments") or query.get("instType"), "instType")
        routes = {
            "public/time": lambda: [{"ts": str(int(self.time() * 1000))}],
            "public/instruments": lambda: [row for row in INSTRUMENTS.values() if row["instType"] == query["instType"]],
            "asset/currencies": lambda: [{"ccy": asset, "chain": f"{asset}-ERC20"} for asset in exchange.cash],
            "account/config": lambda: [exchange.config],
            "account/balance": lambda: [exchange.balance()],
            "account/positions": exchange.positions,
            "account/bills": lambda: page(exchange.bills, query, "billId"),
            "trade/orders-pending": lambda: page(list(filter(is_open, exchange.own_orders())), query, "ordId"),
            "trade/orders-algo-pending": lambda: page(list(filter(is_open, exchange.stops)), query, "algoId"),
            "trade/fills": lambda: page(exchange.fills, query, "billId"),
            "trade/fills-history": lambda: page(exchange.fills, query, "billId"),
        }
        if route not in routes:
            raise OkxError(404, "Not Found", 404)
        return routes[route]()

    def post(self, route, body):
        if route not in (BATCH_POSTS if isinstance(body, list) else POSTS):
            raise OkxError(50002, "JSON syntax error", 400)
        return (
            self.carry_out(BATCH_POSTS[route], body) if isinstance(body, list) else self.carry_out(POSTS[route], [body])
        )

    def carry_out(self, action, batch, deadline=None):
        rows = []
        for arguments in batch:
            try:
                if deadline and int(deadline) < self.time() * 1000:
                    raise OkxError(50036, "The expTime can't be earlier than the current system time.")
                done = getattr(self.exchange, action)(arguments)
                names = ("algoId", "algoClOrdId") if "stop" in action else ("ordId", "clOrdId")
                rows.append({name: done[name] for name in names} | {"ts": now(), "sCode": "0", "sMsg": ""})
            except OkxError as error:
                rows.append({"ordId": "", "clOrdId": "", "sCode": error.code, "sMsg": error.message})
        failures = sum(row["sCode"] != "0" for row in rows)
        return {"code": "0" if not failures else "1" if failures == len(rows) else "2", "msg": "", "data": rows}

    async def serve_socket(self, request):
        websocket = web.WebSocketResponse(receive_timeout=30)
        await websocket.prepare(request)
        socket = Socket(websocket)
        self.sockets.append(socket)
        writer = asyncio.create_task(socket.write())
        try:
            async for message in websocket:
                if message.type == web.WSMsgType.TEXT:
                    self.hear(socket, message.data, request.path.endswith("private"))
        finally:
            writer.cancel()
            self.sockets.remove(socket)
        return websocket

    def hear(self, socket, text, is_private):
        if text == "ping":
            return socket.send("pong")
        request = json.loads(text)
        try:
            if request["op"] == "login":
                self.log_in(socket, **request["args"][0])
            elif is_private and not socket.logged_in:
                raise OkxError(60011, "Please log in")
            elif request["op"] in ("subscribe", "unsubscribe"):
                for channel in request["args"]:
                    self.subscribe(socket, request["op"], channel)
            else:
                self.trade(socket, request)
        except OkxError as error:
            socket.send({"event": "error", "code": error.code, "msg": error.message, "connId": "a4d3ae55"})
        return None

    def log_in(self, socket, apiKey, passphrase, timestamp, sign):  # noqa: N803
        if abs(int(timestamp) - self.time()) > 30:
            raise OkxError(60006, "Timestamp request expired")
        if (apiKey, passphrase, sign) != (
            KEY["api_key"],
            KEY["passphrase"],
            signature(f"{timestamp}GET/users/self/verify"),
        ):
            raise OkxError(60009, "Login failed.")
        socket.logged_in = True
        socket.send({"event": "login", "code": "0", "msg": "", "connId": "a4d3ae55"})

    def subscribe(self, socket, event, channel):
        if channel["channel"] == "orders" and "instType" not in channel:
            raise OkxError(60018, "Wrong URL or channel:orders")
        socket.channels = [other for other in socket.channels if other != channel] + [channel] * (event == "subscribe")
        socket.send({"event": event, "arg": channel, "connId": "a4d3ae55"})
        if (event, channel["channel"]) == ("subscribe", "books"):
            number, book = self.books[channel["instId"]]
            socket.send({"arg": channel, "action": "snapshot", "data": [self.book_row(book, -1, number)]})

    def trade(self, socket, request):
        operation, batch = request["op"], request["args"]
        head = {"id": request["id"], "op": operation}
        self.operations.append((operation, len(batch)))
        fits = len(batch) == 1 if operation in OPERATIONS else operation in BATCHES and 0 < len(batch) <= 20
        if not fits or not request["id"].isalnum() or any("instIdCode" not in arguments for arguments in batch):
            return socket.send(head | {"code": "60013", "msg": "Invalid args", "data": []})
        batch = [arguments | {"instId": MARKETS_BY_CODE.get(arguments["instIdCode"])} for arguments in batch]
        # The answer comes before what the orders channel says.
        pushes, socket.outbox = socket.outbox, asyncio.Queue()
        answer = self.carry_out((OPERATIONS | BATCHES)[operation], batch, request.get("expTime"))
        pushes, socket.outbox = socket.outbox, pushes
        socket.send(head | answer)
        while not pushes.empty():
            socket.send(pushes.get_nowait())
        return None

    def book_row(self, book, previous, number):
        sides = {side: sorted(levels.items(), reverse=side == "bids") for side, levels in book.items()}
        rows = {side: [[price, size or "0", "0", "1"] for price, size in levels] for side, levels in sides.items()}
        return rows | {"ts": now(), "checksum": 0, "prevSeqId": previous, "seqId": number}

    def book_update(self, market):
        number, before = self.books[market]
        book = {}
        for name, side in (("bids", "buy"), ("asks", "sell")):
            levels = itertools.groupby(self.exchange.resting(market, side), key=lambda order: order["px"])
            book[name] = {price: sum(map(left, orders)) for price, orders in levels}
        self.books[market] = number + 1, book
        return self.book_row({side: dict.fromkeys(before[side], 0) | book[side] for side in book}, number, number + 1)

    def push(self, name, row):
        """For `books`, the row is only the market's name."""
        market = row if name == "books" else row.get("instId")
        message = {"action": "update", "data": [self.book_update(row)]} if name == "books" else {"data": [row]}
        for socket in self.sockets:
            for channel in socket.channels:
                if channel["channel"] == name and channel.get("instId", market) == market:
                    socket.send({"arg": channel} | message)
