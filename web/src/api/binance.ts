// The parts of Binance's spot messages that the page reads. Amounts are decimal strings, and times milliseconds.

export type Side = "BUY" | "SELL";
export type Level = [price: string, qty: string];
export type Kline = [time: number, open: string, high: string, low: string, close: string, volume: string];

export type FilterField =
  | "tickSize"
  | "stepSize"
  | "minQty"
  | "maxQty"
  | "minNotional"
  | "maxNotional"
  | "notional"
  | "multiplierUp"
  | "bidMultiplierUp"
  | "minTrailingBelowDelta"
  | "maxTrailingBelowDelta";

export interface SymbolInfo {
  symbol: string;
  status: string;
  isSpotTradingAllowed?: boolean;
  baseAsset: string;
  quoteAsset: string;
  quoteAssetPrecision: number;
  filters: Partial<Record<FilterField, string | number>>[];
}

export interface Ticker {
  symbol: string;
  openPrice: string;
  highPrice: string;
  lowPrice: string;
  lastPrice: string;
  volume: string;
  quoteVolume: string;
}

export interface Depth {
  bids: Level[];
  asks: Level[];
}

export interface Trade {
  id: number;
  price: string;
  qty: string;
  time: number;
  isBuyerMaker: boolean;
}

export interface Order {
  symbol: string;
  orderId: number;
  orderListId: number;
  clientOrderId: string;
  side: Side;
  type: string;
  status: string;
  price: string;
  origQty: string;
  executedQty: string;
  stopPrice?: string;
  trailingDelta?: number;
  icebergQty?: string;
  /** False for a stop that waits. */
  isWorking: boolean;
  time: number;
  /** Only in a perpetual. */
  futures?: { isAlgo: boolean; reduceOnly: boolean; closePosition: boolean; watchesMark: boolean };
}

export interface Fill {
  symbol: string;
  id: number;
  orderId: number;
  price: string;
  qty: string;
  commission: string;
  commissionAsset: string;
  time: number;
  isBuyer: boolean;
  isMaker: boolean;
  // The rest is only in a perpetual.
  realizedPnl?: string;
  forced?: Forced;
}

export type Forced = "Liquidated" | "Deleveraged";

/** The venue's own: where a call auction stands. */
export interface Auction {
  /** Zero while nothing would trade. */
  price: string;
  qty: string;
  imbalance: string;
  /** Zero if it ends by command. */
  endTime: number;
}

export interface Balance {
  asset: string;
  free: string;
  locked: string;
}

export type Placed = Pick<Order, "status" | "executedQty">;

/** What each method of the WebSocket API answers. */
export interface Results {
  ping: unknown;
  time: { serverTime: number };
  exchangeInfo: { symbols: SymbolInfo[] };
  auction: Auction;
  depth: Depth;
  klines: Kline[];
  "ticker.24hr": Ticker[];
  "trades.recent": Trade[];
  "trades.historical": Trade[];
  "account.status": { balances: Balance[] };
  "openOrders.status": Order[];
  "openOrders.cancelAll": unknown;
  myTrades: Fill[];
  "order.place": Placed;
  "order.cancel": unknown;
  "order.amend": unknown;
  "orderList.place.oco": unknown;
  "userDataStream.subscribe.signature": unknown;
}

export interface MiniTickerEvent {
  s: string;
  o: string;
  h: string;
  l: string;
  c: string;
  v: string;
  q: string;
}

export interface TradeEvent {
  t: number;
  p: string;
  q: string;
  T: number;
  m: boolean;
}

export interface KlineEvent {
  k: { t: number; o: string; h: string; l: string; c: string; v: string };
}

export interface ExecutionReport {
  e: "executionReport";
  s: string;
  i: number;
  g: number;
  c: string;
  S: Side;
  o: string;
  x: string;
  X: string;
  p: string;
  q: string;
  z: string;
  P: string;
  d?: number;
  F: string;
  w: boolean;
  O: number;
  t: number;
  L: string;
  l: string;
  n: string;
  N: string | null;
  T: number;
  m: boolean;
}

export type UserEvent =
  | ExecutionReport
  | { e: "outboundAccountPosition"; B: { a: string; f: string; l: string }[] }
  | { e: "balanceUpdate" | "listStatus" | "eventStreamTerminated" };

export function tickerOf({ s, o, h, l, c, v, q }: MiniTickerEvent): Ticker {
  return { symbol: s, openPrice: o, highPrice: h, lowPrice: l, lastPrice: c, volume: v, quoteVolume: q };
}

export function tradeOf({ t, p, q, T, m }: TradeEvent): Trade {
  return { id: t, price: p, qty: q, time: T, isBuyerMaker: m };
}

export function klineOf({ k }: KlineEvent): Kline {
  return [k.t, k.o, k.h, k.l, k.c, k.v];
}

export function orderOf(report: ExecutionReport): Order {
  return {
    symbol: report.s,
    orderId: report.i,
    orderListId: report.g,
    clientOrderId: report.c,
    side: report.S,
    type: report.o,
    status: report.X,
    price: report.p,
    origQty: report.q,
    executedQty: report.z,
    stopPrice: report.P,
    trailingDelta: report.d,
    icebergQty: report.F,
    isWorking: report.w,
    time: report.O,
  };
}

export function isTriggered({ isWorking, stopPrice, trailingDelta }: Order): boolean {
  return isWorking && (Number(stopPrice) > 0 || trailingDelta !== undefined);
}

export function fillOf(report: ExecutionReport): Fill {
  return {
    symbol: report.s,
    id: report.t,
    orderId: report.i,
    price: report.L,
    qty: report.l,
    commission: report.n,
    commissionAsset: report.N ?? "",
    time: report.T,
    isBuyer: report.S === "BUY",
    isMaker: report.m,
  };
}
