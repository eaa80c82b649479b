"""FIX clients for tests: a bare one, which does only what it is told, and QuickFIX."""

import contextlib
import datetime
import queue
import re
import socket
import subprocess
import threading
import xml.etree.ElementTree as ET

from support.paths import BUILD, ROOT
from support.trading import TradingVenue

DICTIONARY = ROOT / "src/pitside/protocol/fix/pitside-fix44.xml"
TAGS = {field.get("name"): int(field.get("number")) for field in ET.parse(DICTIONARY).find("fields")}
NAMES = {number: name for name, number in TAGS.items()}
ORDERS, DROP_COPY, MARKET_DATA = "PITSIDE", "PITSIDE-DC", "PITSIDE-MD"
BUY, SELL = 1, 2


class Message(dict):
    """By the fields' names. Of a repeated one it holds the last, and `entries` gives them all."""

    def __init__(self, text):
        self.pairs = [(NAMES[int(tag)], value) for tag, value in re.findall(r"(\d+)=([^|\x01]*)", text)]
        super().__init__(self.pairs)

    def __call__(self, *names):
        return tuple(self.get(name) for name in names)

    def entries(self, delimiter, *names):
        entries = []
        for name, value in self.pairs:
            if name == delimiter:
                entries.append({})
            if entries:
                entries[-1][name] = value
        return [tuple(entry.get(name) for name in (delimiter, *names)) for entry in entries]

    @property
    def content(self):
        """What a resend must leave as it is."""
        varying = {"BodyLength", "CheckSum", "SendingTime", "PossDupFlag", "OrigSendingTime"}
        return [pair for pair in self.pairs if pair[0] not in varying]


def to_text(**fields):
    """A list is a repeating group, and a value of None is left out."""
    return "".join(
        f"{TAGS[name]}={len(value)}|" + "".join(to_text(**entry) for entry in value)
        if isinstance(value, list)
        else f"{TAGS[name]}={value}|"
        for name, value in fields.items()
        if value is not None
    )


def timestamp(seconds_ahead=0):
    time = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=seconds_ahead)
    return time.strftime("%Y%m%d-%H:%M:%S.%f")[:-3]


def order(order_id, side, price, qty, **terms):
    kind = 2 if price else 1
    return {
        "ClOrdID": order_id,
        "Symbol": "XUSD",
        "Side": side,
        "OrdType": kind,
        "OrderQty": qty,
        "Price": price,
    } | terms


def subscription(request_id, kinds="01", symbol="XUSD", **terms):
    groups = {"NoMDEntryTypes": [{"MDEntryType": kind} for kind in kinds], "NoRelatedSym": [{"Symbol": symbol}]}
    return {"MDReqID": request_id, "SubscriptionRequestType": 1, "MarketDepth": 0} | terms | groups


def fix_address(venue):
    """Of its latest start."""
    host, port = re.findall(r"the FIX port is ([\d.]+):(\d+)", venue.log.read_text())[-1]
    return host, int(port)


class Client:
    """It keeps its numbers from one `connect` to the next, and checks the number of each new message."""

    def __init__(self, key, target=ORDERS, sender="TEST"):
        self.key, self.target, self.sender = key, target, sender
        self.next_out = self.next_in = 1
        self.socket = None

    def connect(self, address, tls=None):
        self.close()
        self.socket = socket.create_connection(address, timeout=60)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname=address[0])
        self.unread = b""
        return self

    def log_on(self, **fields):
        """The answer, which may come after a gap."""
        if fields.get("ResetSeqNumFlag"):
            self.next_out = 1
        usual = {"EncryptMethod": 0, "HeartBtInt": 0, "Username": self.key["api_key"], "Password": self.key["secret"]}
        self.send("A", **usual | fields)
        return self.read(in_sequence=False)

    def encode(self, kind, number=None, resent=False, time=None, PossResend=None, **fields):
        if number is None:
            number, self.next_out = self.next_out, self.next_out + 1
        header = {"SenderCompID": self.sender, "TargetCompID": self.target, "SendingTime": time or timestamp()}
        if resent:
            header |= {"PossDupFlag": "Y", "OrigSendingTime": timestamp(-1)}
        body = to_text(MsgType=kind, MsgSeqNum=number, **header, PossResend=PossResend, **fields).encode()
        text = (b"8=FIX.4.4|9=%d|" % len(body) + body).replace(b"|", b"\x01")
        return text + b"10=%03d\x01" % (sum(text) % 256)

    def send(self, kind, **fields):
        self.socket.sendall(self.encode(kind, **fields))

    def read(self, in_sequence=True):
        """None once the connection has ended."""
        while not (end := re.search(rb"\x0110=\d{3}\x01", self.unread)):
            try:
                more = self.socket.recv(1 << 16)
            except ConnectionResetError:
                more = b""
            if not more:
                return None
            self.unread += more
        message, self.unread = Message(self.unread[: end.end()].decode()), self.unread[end.end() :]
        if "PossDupFlag" not in message:
            assert not in_sequence or int(message["MsgSeqNum"]) == self.next_in, message
            self.next_in = int(message["MsgSeqNum"]) + 1
        return message

    def ask(self, kind, **fields):
        """All that comes up to the answer to a `TestRequest` after it."""
        self.send(kind, **fields)
        return self.drain()

    def drain(self):
        self.send("1", TestReqID="drained")
        messages = []
        while (message := self.read()).get("TestReqID") != "drained":
            messages.append(message)
        return messages

    def resend(self, first=1):
        """The messages that are sent again, once it has checked that they and the gap fills leave no number out."""
        self.send("2", BeginSeqNo=first, EndSeqNo=self.next_in - 1)
        messages = []
        while first < self.next_in:
            message = self.read()
            assert message("MsgSeqNum", "PossDupFlag") == (str(first), "Y"), message
            first = int(message.get("NewSeqNo", first + 1))
            messages += [message] * (message["MsgType"] != "4")
        return messages

    def close(self):
        if self.socket:
            self.socket.close()


class FixVenue(TradingVenue):
    def __init__(self, folder, *flags, config=None):
        super().__init__(folder, "--fix-listen", "127.0.0.1:0", *flags, config=config)

    def fix(self, account, target=ORDERS, sender="TEST", rights="trade", **logon):
        client = Client(self.key(account, rights), target, sender).connect(fix_address(self))
        self.clients.callback(client.close)
        assert client.log_on(**logon)["MsgType"] == "A"
        return client


class QuickFix(contextlib.AbstractContextManager):
    """`heard` has every line. It fails if QuickFIX rejects a message, as it does one that breaks the dictionary."""

    def __init__(self, config):
        command = [BUILD / "tests/quickfix_client", config]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
        self.lines, self.heard, self.untaken, self.sent_types = queue.Queue(), [], [], set()
        self.reader = threading.Thread(target=lambda: [self.lines.put(line) for line in self.process.stdout])
        self.reader.start()

    def __exit__(self, *_):
        self.process.kill()
        self.reader.join()
        self.process.communicate()

    def tell(self, verb, target, text=""):
        print(verb, target, text, file=self.process.stdin, flush=True)

    def send(self, target, kind, **fields):
        self.sent_types.add(kind)
        self.tell("send", target, to_text(MsgType=kind, **fields))

    def hear(self):
        kind, target, text = self.lines.get(timeout=60).rstrip("\n").split(" ", 2)
        line = (kind, target, text if kind in ("book", "error") else Message(text))
        assert kind != "error" and not (kind == "said" and line[2]["MsgType"] == "3"), line
        self.heard.append(line)
        self.untaken.append(line)

    def expect(self, target, kind="app", **fields):
        """The first line of that kind and with those fields that has not been taken yet."""
        index = 0
        while True:
            if index == len(self.untaken):
                self.hear()
            line = self.untaken[index]
            if line[:2] == (kind, target) and all(line[2].get(name) == str(value) for name, value in fields.items()):
                return self.untaken.pop(index)[2]
            index += 1

    def drain(self, target):
        request_id = f"drain-{len(self.heard)}"
        self.send(target, "1", TestReqID=request_id)
        self.expect(target, "admin", TestReqID=request_id)

    def messages(self, target):
        return [message for kind, heard_by, message in self.heard if (kind, heard_by) == ("app", target)]

    def book(self):
        """As (side, price, size, number)."""
        self.drain(MARKET_DATA)
        self.tell("book", MARKET_DATA)
        return [tuple(entry.split(",")) for entry in self.expect(MARKET_DATA, "book").split("|") if entry]


def write_quickfix_config(folder, key, addresses, targets=(ORDERS, DROP_COPY, MARKET_DATA)):
    """Of several addresses, QuickFIX tries each in turn."""
    lines = ["[DEFAULT]", "ConnectionType=initiator", "BeginString=FIX.4.4", "SenderCompID=CLIENT", "HeartBtInt=30"]
    lines += ["ReconnectInterval=1", "StartTime=00:00:00", "EndTime=00:00:00", f"DataDictionary={DICTIONARY}"]
    lines += [f"FileStorePath={folder / 'store'}", f"Username={key['api_key']}", f"Password={key['secret']}"]
    for index, (host, port) in enumerate(addresses):
        lines += [f"SocketConnectHost{index or ''}={host}", f"SocketConnectPort{index or ''}={port}"]
    for target in targets:
        lines += ["[SESSION]", f"TargetCompID={target}", *["ResetOnLogon=Y"] * (target == MARKET_DATA)]
    (folder / "quickfix.cfg").write_text("\n".join(lines) + "\n")
    return folder / "quickfix.cfg"
