"""The markets and the one account of the tests' OKX server, in the shapes of OKX's v5 API documentation."""

import itertools
import re
import time
from decimal import Decimal

COMMON = {"tickSz": "0.01", "lotSz": "0.01", "minSz": "0.01", "state": "live", "listTime": "1606468572000"}
SPOT = {"instType": "SPOT", "instId": "X-USDT", "instIdCode": 101, "baseCcy": "X", "quoteCcy": "USDT", "ctVal": ""}
SWAP = {"instType": "SWAP", "instId": "X-USDT-SWAP", "instIdCode": 102, "baseCcy": "", "quoteCcy": "", "lever": "100"}
CONTRACT = {"uly": "X-USDT", "settleCcy": "USDT", "ctVal": "0.1", "ctMult": "1", "ctValCcy": "X", "ctType": "linear"}
INSTRUMENTS = {row["instId"]: row | COMMON for row in (SPOT, SWAP | CONTRACT)}
CONTRACT_SIZE = Decimal(CONTRACT["ctVal"])
FEES = {"M": Decimal("0.0002"), "T": Decimal("0.001")}
NO_FILL = {"tradeId": "", "fillPx": "", "fillSz": "0", "fillTime": "", "fillFee": "0", "fillFeeCcy": "", "execType": ""}
LEVERAGE = 10


class OkxError(Exception):
    def __init__(self, code, message, status=200):
        self.code, self.message, self.status = str(code), message, status


def now():
    return str(time.time_ns() // 10**6)


def require(condition, parameter):
    if not condition:
        raise OkxError(51000, f"Parameter {parameter} error")


def amount(arguments, name):
    require(isinstance(arguments.get(name), str) and re.fullmatch(r"\d+(\.\d+)?", arguments[name]), name)
    value = Decimal(arguments[name])
    require(value > 0 and value % Decimal("0.01") == 0, name)
    return value


def sign_of(order):
    return 1 if order["side"] == "buy" else -1


def left(order):
    return order["sz"] - order["accFillSz"]


def is_open(order):
    return order["state"] in ("live", "partially_filled")


class OkxExchange:
    """Orders that are not `own` stand for the rest of the market. `push(channel, row)` is told of each change."""

    def __init__(self, push):
        self.push = push
        self.ids = map(str, itertools.count(700000000000000001))
        self.config = {"acctLv": "2", "posMode": "net_mode", "uid": "1"}
        self.cash = {"X": Decimal(10**6), "USDT": Decimal(10**6)}
        self.position = self.cost = Decimal(0)
        self.mark = Decimal(100)
        self.last = dict.fromkeys(INSTRUMENTS, Decimal(100))
        self.orders, self.stops, self.fills, self.bills = [], [], [], []

    def check_terms(self, arguments, id_name):
        if arguments.get("instId") not in INSTRUMENTS:
            raise OkxError(51001, "Instrument ID or Spread ID doesn't exist.")
        is_swap = arguments["instId"] == SWAP["instId"]
        require(arguments.get("tdMode") == ("cross" if is_swap else "cash"), "tdMode")
        require(arguments.get("side") in ("buy", "sell"), "side")
        require(re.fullmatch("[A-Za-z0-9]{0,32}", arguments.get(id_name, "")), id_name)
        require(is_swap or not arguments.get("reduceOnly"), "reduceOnly")
        terms = {name: arguments.get(name, "") for name in ("instId", "tdMode", "side", "ordType", "tgtCcy", id_name)}
        kind = "SWAP" if is_swap else "SPOT"
        terms |= {"instType": kind, "posSide": "net", "sz": amount(arguments, "sz"), "cTime": now(), "uTime": now()}
        return terms | {"reduceOnly": str(arguments.get("reduceOnly", False)).lower(), "state": "live"}

    def place(self, arguments, own=True, **extra):
        order = self.check_terms(arguments, "clOrdId") | {"ordId": next(self.ids), "own": own, "category": "normal"}
        order |= {"accFillSz": Decimal(0), "avgPx": "", "algoClOrdId": "", "cancelSource": ""} | NO_FILL | extra
        require(order["ordType"] in ("market", "limit", "post_only", "ioc", "fok"), "ordType")
        order["px"] = "" if order["ordType"] == "market" else amount(arguments, "px")
        if own:
            self.admit(order)
        self.orders.append(order)
        self.report(order)
        self.match(order)
        return order

    def admit(self, order):
        if order["clOrdId"] and any(is_open(other) and other["clOrdId"] == order["clOrdId"] for other in self.orders):
            raise OkxError(51016, "Duplicated clOrdId")
        if order["reduceOnly"] == "true":
            if self.position * sign_of(order) >= 0:
                raise OkxError(51169, "Order failed because you don't have any positions in this direction")
            order["sz"] = min(order["sz"], abs(self.position))
        if order["instType"] == "SWAP":
            return
        if (order["ordType"], order["side"]) == ("market", "buy") and order["tgtCcy"] != "base_ccy":
            order["sz"] = (order["sz"] / self.last[order["instId"]]).quantize(Decimal("0.01"))
        asset, needed = self.hold_of(order)
        if needed > self.cash[asset] - self.frozen(asset):
            raise OkxError(51008, f"Order failed. Insufficient {asset} balance in account")

    def hold_of(self, order):
        price = order["px"] or self.last[order["instId"]]
        return ("USDT", left(order) * price) if order["side"] == "buy" else ("X", left(order))

    def frozen(self, asset):
        holds = [self.hold_of(order) for order in self.own_orders() if is_open(order) and order["instType"] == "SPOT"]
        return sum((held for name, held in holds if name == asset), Decimal(0))

    def own_orders(self):
        return [order for order in self.orders if order["own"]]

    def resting(self, market, side):
        orders = [o for o in self.orders if is_open(o) and (o["instId"], o["side"]) == (market, side) and o["px"]]
        return sorted(orders, key=lambda order: -sign_of(order) * order["px"])

    def match(self, order):
        makers = self.resting(order["instId"], "sell" if order["side"] == "buy" else "buy")
        makers = [maker for maker in makers if not order["px"] or sign_of(order) * (order["px"] - maker["px"]) >= 0]
        if makers and order["ordType"] == "post_only":
            return self.close(order, "31")
        if order["ordType"] == "fok" and sum(map(left, makers)) < order["sz"]:
            return self.close(order, "13")
        for maker in itertools.takewhile(lambda _: is_open(order), makers):
            if maker["own"] and order["own"]:
                self.close(maker, "32")
            else:
                self.trade(maker, order)
        if is_open(order) and order["ordType"] in ("market", "ioc"):
            self.close(order, "14")
        self.push("books", order["instId"])
        return self.trigger_stops()

    def trade(self, maker, taker):
        price, size, trade_id = maker["px"], min(left(maker), left(taker)), next(self.ids)
        self.last[maker["instId"]] = price
        for order, role in ((maker, "M"), (taker, "T")):
            before = order["accFillSz"]
            order["avgPx"] = ((order["avgPx"] or 0) * before + price * size) / (before + size)
            order["accFillSz"] += size
            order["state"] = "partially_filled" if left(order) else "filled"
            if order["own"]:
                self.settle(order, {"tradeId": trade_id, "fillPx": price, "fillSz": size, "execType": role})
        row = {"instId": taker["instId"], "tradeId": trade_id, "px": price, "sz": size, "side": taker["side"]}
        self.push("trades", row | {"ts": now()})

    def settle(self, order, fill):
        price, size = fill["fillPx"], fill["fillSz"] * sign_of(order)
        if order["instType"] == "SWAP":
            asset, fee = "USDT", abs(size) * CONTRACT_SIZE * price
            self.move_position(size, price)
        else:
            asset, fee = ("X", size) if size > 0 else ("USDT", -size * price)
            self.cash["X"] += size
            self.cash["USDT"] -= size * price
        fee *= -FEES[fill["execType"]]
        self.cash[asset] += fee
        fill |= {"fillTime": now(), "ts": now()}
        same = {name: order[name] for name in ("instType", "instId", "ordId", "clOrdId", "side")}
        self.fills.append(fill | same | {"billId": next(self.ids), "fee": fee, "feeCcy": asset})
        order |= fill | {"fillFee": fee, "fillFeeCcy": asset}
        self.push("orders", order)
        self.push_account("filled")

    def move_position(self, size, price):
        if self.position * size < 0:
            closed = min(abs(size), abs(self.position)).copy_sign(self.position)
            cost = self.cost * closed / self.position
            self.cash["USDT"] += (closed * price - cost) * CONTRACT_SIZE
            self.position, self.cost, size = self.position - closed, self.cost - cost, size + closed
        self.position += size
        self.cost += size * price

    def report(self, order):
        if order["own"]:
            self.push("orders", order | NO_FILL | {"uTime": now()})

    def push_account(self, event):
        cash = [{"ccy": asset, "cashBal": held, "uTime": now()} for asset, held in self.cash.items()]
        self.push("balance_and_position", {"pTime": now(), "eventType": event, "balData": cash, "posData": []})

    def close(self, order, source):
        order |= {"state": "canceled", "cancelSource": source}
        self.report(order)

    def find(self, arguments):
        name = "ordId" if arguments.get("ordId") else "clOrdId"
        require(arguments.get(name), "ordId")
        wanted = (arguments.get("instId"), arguments[name])
        return next((o for o in reversed(self.own_orders()) if (o["instId"], o[name]) == wanted), None)

    def cancel(self, arguments):
        order = self.find(arguments)
        if not order or not is_open(order):
            raise OkxError(51400, "Order cancellation failed as the order has been filled, canceled or does not exist.")
        self.close(order, "1")
        self.push("books", order["instId"])
        return order

    def amend(self, arguments):
        order = self.find(arguments)
        if not order or not is_open(order):
            raise OkxError(51503, "Your order has already been filled or canceled.")
        order |= {name: amount(arguments, new) for name, new in (("sz", "newSz"), ("px", "newPx")) if new in arguments}
        if left(order) <= 0:
            order |= {"sz": order["accFillSz"], "state": "filled"}
        self.report(order | {"amendResult": "0"})
        self.match(order)
        return order

    def place_stop(self, arguments):
        stop = self.check_terms(arguments, "algoClOrdId") | {"algoId": next(self.ids), "ordId": "", "ordIdList": []}
        require(stop["ordType"] == "conditional", "ordType")
        stop |= {"slTriggerPx": amount(arguments, "slTriggerPx"), "slOrdPx": arguments.get("slOrdPx")}
        stop["slTriggerPxType"] = arguments.get("slTriggerPxType", "last")
        if self.is_triggered(stop):
            code, word = (51278, "lower") if stop["side"] == "buy" else (51280, "higher")
            raise OkxError(code, f"SL trigger price cannot be {word} than the last price")
        self.stops.append(stop)
        return stop

    def find_stop(self, arguments):
        name = "algoId" if arguments.get("algoId") else "algoClOrdId"
        return next((stop for stop in reversed(self.stops) if stop[name] == arguments.get(name)), None)

    def cancel_stop(self, arguments):
        stop = self.find_stop(arguments)
        if not stop or stop["state"] != "live":
            raise OkxError(51400, "Order cancellation failed as the order has been filled, canceled or does not exist.")
        stop["state"] = "canceled"
        return stop

    def is_triggered(self, stop):
        price = self.mark if stop["slTriggerPxType"] == "mark" else self.last[stop["instId"]]
        return sign_of(stop) * (price - stop["slTriggerPx"]) >= 0

    def trigger_stops(self):
        for stop in self.stops:
            if stop["state"] != "live" or not self.is_triggered(stop):
                continue
            stop["state"] = "effective"
            terms = {"ordType": "market"} if stop["slOrdPx"] == "-1" else {"ordType": "limit", "px": stop["slOrdPx"]}
            terms |= {
                "sz": str(stop["sz"]),
                "clOrdId": "O" + next(self.ids),
                "reduceOnly": stop["reduceOnly"] == "true",
            }
            try:
                stop["ordIdList"] = [self.place(stop | terms, algoClOrdId=stop["algoClOrdId"])["ordId"]]
            except OkxError:
                stop["state"] = "order_failed"

    def balance(self):
        rows = []
        for asset, cash in self.cash.items():
            equity, frozen = cash + (self.unrealised() if asset == "USDT" else 0), self.frozen(asset)
            row = {"ccy": asset, "cashBal": cash, "eq": equity, "isoEq": "0", "frozenBal": frozen}
            rows.append(row | {"availBal": cash - frozen, "availEq": equity - frozen})
        return {"uTime": now(), "details": rows}

    def unrealised(self):
        return (self.position * self.mark - self.cost) * CONTRACT_SIZE

    def positions(self):
        if not self.position:
            return []
        value = abs(self.position) * CONTRACT_SIZE * self.mark
        row = {"instType": "SWAP", "instId": SWAP["instId"], "mgnMode": "cross", "posSide": "net", "ccy": "USDT"}
        row |= {"pos": self.position, "avgPx": self.cost / self.position, "markPx": self.mark, "liqPx": ""}
        row |= {"imr": value / LEVERAGE, "mmr": value / 100, "lever": str(LEVERAGE), "mgnRatio": "100"}
        return [row | {"upl": self.unrealised(), "notionalUsd": value, "cTime": now(), "uTime": now()}]

    # What the rest of the market does.

    def order_of_other(self, market, side, price, size):
        mode = "cross" if market == SWAP["instId"] else "cash"
        terms = {"instId": market, "tdMode": mode, "side": side, "ordType": "limit", "px": str(price), "sz": str(size)}
        self.place(terms, own=False)

    def set_mark(self, price):
        self.mark = Decimal(price)
        self.trigger_stops()

    def pay_funding(self, rate):
        change = -self.position * CONTRACT_SIZE * self.mark * Decimal(rate)
        self.cash["USDT"] += change
        bill = {"billId": next(self.ids), "type": "8", "subType": "173" if change < 0 else "174", "ts": now()}
        self.bills.append(bill | {"instId": SWAP["instId"], "mgnMode": "cross", "ccy": "USDT", "balChg": change})
        self.push_account("funding_fee")

    def liquidate(self):
        side = "sell" if self.position > 0 else "buy"
        terms = {"instId": SWAP["instId"], "tdMode": "cross", "side": side, "ordType": "market"}
        self.place(terms | {"sz": str(abs(self.position))}, category="full_liquidation")
