"""Stands between a trader and any venue, and loses, delays, reorders, repeats or refuses single messages."""

import asyncio
import contextlib
import json
import struct
import time
from types import SimpleNamespace

import aiohttp
import yarl
from aiohttp import WSMsgType, web
from support import native
from support.web_thread import WebThread

# What a venue says of an order is an "answer" to its request, or an event: a "fill", or any other "update".
ABOUT_ORDERS = ("answer", "update", "fill")


class Native:
    """Its messages come in order or not at all, so to lose one is to lose the connection."""

    is_lossless = True
    kinds = {"Answer": "answer", "Trade": "fill", "Accepted": "update", "Amended": "update", "Closed": "update"}

    def split(self, frame):
        while frame:
            size = 2 + struct.unpack_from("<H", frame)[0]
            yield frame[:size]
            frame = frame[size:]

    def kind(self, message, _requests):
        return self.kinds.get(native.RECEIVED[message[2]])

    def request(self, message):
        """Its id, and the orders that it places. Nothing if it is not about an order."""
        number = struct.unpack_from("<Q", message, 3)[0]
        if message[2] == native.SENT["PlaceOrder"]:
            return number, [native.unpack_fields("PlaceOrder", message[11:]).id]
        return (number, []) if message[2] < native.SENT["Login"] else None

    def refusal(self, number):
        fields = {"code": native.UNAVAILABLE, "of_command": 1, "text": "try again"}
        code = next(code for code, kind in native.RECEIVED.items() if kind == "Refusal")
        return native.raw_message(code, number, native.pack_fields("Refusal", fields))


class Binance:
    is_lossless = False

    def split(self, text):
        return [text]

    def kind(self, text, requests):
        message = json.loads(text)
        event = message.get("event", message)
        if event.get("e") in ("executionReport", "ORDER_TRADE_UPDATE", "ALGO_UPDATE"):
            return "fill" if '"x":"TRADE"' in text else "update"
        return "answer" if message.get("id") in requests else None

    def request(self, text):
        message = json.loads(text)
        if not message["method"].startswith(("order.", "algoOrder.")) or message["method"] == "order.status":
            return None
        places = message["method"].endswith((".place", ".cancelReplace"))
        return message["id"], [
            message["params"].get("newClientOrderId") or message["params"]["clientAlgoId"]
        ] if places else []

    def refusal(self, number):
        now = int(time.time() * 1000)
        error = {"code": -1003, "msg": "Too many requests.", "data": {"serverTime": now, "retryAfter": now + 2000}}
        return json.dumps({"id": number, "status": 429, "error": error})


class Okx:
    is_lossless = False

    def split(self, text):
        return [text]

    def kind(self, text, requests):
        message = {} if text == "pong" else json.loads(text)
        if "data" in message and message.get("arg", {}).get("channel") == "orders":
            return "fill" if message["data"][0]["tradeId"] else "update"
        return "answer" if message.get("id") in requests else None

    def request(self, text):
        message = {} if text == "ping" else json.loads(text)
        if "id" not in message:
            return None
        return message["id"], [order["clOrdId"] for order in message["args"] if "sz" in order]

    def refusal(self, number):
        return json.dumps({"id": number, "op": "order", "code": "50011", "msg": "Rate limit reached.", "data": []})


class Link:
    """One WebSocket. All that the venue sends on it is `delay` seconds late."""

    def __init__(self, client, transport, delay):
        self.client, self.transport, self.delay = client, transport, delay
        self.outbox = asyncio.Queue()
        self.requests = set()
        self.placed = []

    def send(self, payload, kind=None):
        self.outbox.put_nowait((time.monotonic() + self.delay, payload, kind))

    async def write(self):
        with contextlib.suppress(ConnectionError):
            while True:
                due, payload, kind = await self.outbox.get()
                await asyncio.sleep(due - time.monotonic())
                await send(self.client, payload, kind)


async def send(websocket, payload, kind=None):
    controls = {WSMsgType.PING: websocket.ping, WSMsgType.PONG: websocket.pong}
    await controls.get(kind, websocket.send_str if isinstance(payload, str) else websocket.send_bytes)(payload)


class FaultProxy(WebThread):
    """Use it in a `with`. A test sets `to_trader(message)` or `to_venue(message)`, which give what to send in its
    place. A message has its `payload`, its `link`, and a `kind` or the `number` of its request about an order."""

    def __init__(self, address, protocol, delay=0):
        self.upstream, self.protocol, self.delay = address, protocol, delay
        self.links = []
        # The id of each order that went on to the venue.
        self.placed = []
        self.accepts = True
        # So many of the next REST requests get a 429.
        self.throttles = 0
        self.heal()

    def heal(self):
        self.to_trader = self.to_venue = lambda message: [message]

    def cut(self, links=None):
        for link in list(links or self.links):
            self.loop.call_soon_threadsafe(link.transport.abort)

    def release(self, messages):
        self.call(lambda: [message.link.send(message.payload) for message in messages])

    async def handle(self, request):
        if not self.accepts:
            return web.Response(status=503)
        url = yarl.URL(f"http://{self.upstream}{request.raw_path}", encoded=True)
        async with aiohttp.ClientSession() as session:
            if request.headers.get("Upgrade", "").lower() == "websocket":
                return await self.relay(request, await session.ws_connect(url, autoping=False, max_msg_size=0))
            if self.throttles:
                self.throttles -= 1
                return web.json_response({"code": "50011", "msg": "Too many"}, status=429, headers={"Retry-After": "1"})
            async with session.request(
                request.method, url, headers=request.headers, data=await request.read()
            ) as answer:
                return web.Response(status=answer.status, body=await answer.read(), content_type=answer.content_type)

    async def relay(self, request, venue):
        client = web.WebSocketResponse(autoping=False)
        await client.prepare(request)
        link = Link(client, request.transport, self.delay)
        self.links.append(link)
        tasks = [asyncio.create_task(link.write()), asyncio.create_task(self.from_venue(link, venue))]
        try:
            async for frame in client:
                await self.from_trader(link, venue, frame)
        finally:
            self.links.remove(link)
            for task in tasks:
                task.cancel()
            await venue.close()
        return client

    async def from_trader(self, link, venue, frame):
        if frame.type in (WSMsgType.PING, WSMsgType.PONG):
            await send(venue, frame.data, frame.type)
        for payload in self.protocol.split(frame.data) if frame.type in (WSMsgType.TEXT, WSMsgType.BINARY) else []:
            if not (request := self.protocol.request(payload)):
                await send(venue, payload)
                continue
            link.requests.add(request[0])
            for message in self.to_venue(SimpleNamespace(payload=payload, link=link, number=request[0])):
                self.placed += request[1]
                link.placed += request[1]
                await send(venue, message.payload)

    async def from_venue(self, link, venue):
        async for frame in venue:
            if frame.type in (WSMsgType.PING, WSMsgType.PONG):
                link.send(frame.data, frame.type)
                continue
            for payload in self.protocol.split(frame.data):
                kind = self.protocol.kind(payload, link.requests)
                for message in self.to_trader(SimpleNamespace(payload=payload, link=link, kind=kind)):
                    message.link.send(message.payload)
        await link.client.close()
