// The parts of Binance's USD-M messages that the page reads, and how they become what it has for spot.
import type { Depth, Fill, Forced, Kline, Level, Order, Placed, Side, SymbolInfo, Ticker, TradeEvent } from "./binance";

/** The page's name for a perpetual, whose symbol may be a spot market's too. */
export const nameOf = (symbol: string) => `${symbol}-PERP`;

export type PositionSide = "BOTH" | "LONG" | "SHORT";

export interface Position {
  symbol: string;
  positionSide: PositionSide;
  /** Negative if short. */
  positionAmt: string;
  entryPrice: string;
  markPrice: string;
  unRealizedProfit: string;
  /** Zero if there is none. */
  liquidationPrice: string;
  notional: string;
  marginAsset: string;
  /** An isolated position's margin, without its unrealised profit. */
  isolatedWallet: string;
  maintMargin: string;
}

export interface Wallet {
  asset: string;
  /** With the isolated positions' margins. */
  balance: string;
  crossWalletBalance: string;
  crossUnPnl: string;
  availableBalance: string;
  maxWithdrawAmount: string;
}

export interface MarginSettings {
  symbol: string;
  marginType: "CROSSED" | "ISOLATED";
  leverage: number;
  maxNotionalValue: string;
}

export interface Mark {
  markPrice: string;
  indexPrice: string;
  lastFundingRate: string;
  /** Zero if no funding is due. */
  nextFundingTime: number;
  time: number;
}

interface FuturesOrder extends Omit<Order, "isWorking" | "orderListId"> {
  timeInForce: string;
  reduceOnly: boolean;
  positionSide: PositionSide;
}

interface AlgoOrder {
  symbol: string;
  algoId: number;
  clientAlgoId: string;
  side: Side;
  positionSide: PositionSide;
  orderType: string;
  algoStatus: string;
  price: string;
  quantity: string;
  triggerPrice: string;
  activatePrice?: string;
  /** In percent. */
  callbackRate?: string;
  workingType: string;
  reduceOnly: boolean;
  closePosition: boolean;
  createTime: number;
}

export interface FuturesFill extends Omit<Fill, "isBuyer" | "isMaker"> {
  buyer: boolean;
  maker: boolean;
}

export type AggregateTrade = Omit<TradeEvent, "t"> & { a: number };

interface Brackets {
  brackets: { initialLeverage: number; notionalCap: number }[];
}

/** What each route answers. The venue takes them over its WebSocket too, where a browser sends nothing twice. */
export interface Results {
  "GET /fapi/v1/ping": unknown;
  "GET /fapi/v1/exchangeInfo": { symbols: (Omit<SymbolInfo, "quoteAssetPrecision"> & { quotePrecision: number })[] };
  "GET /fapi/v1/ticker/24hr": Ticker[];
  "GET /fapi/v1/depth": Depth;
  "GET /fapi/v1/aggTrades": AggregateTrade[];
  "GET /fapi/v1/klines": Kline[];
  "GET /fapi/v1/premiumIndex": Mark;
  "GET /fapi/v3/balance": Wallet[];
  "GET /fapi/v3/positionRisk": Position[];
  "GET /fapi/v1/symbolConfig": MarginSettings[];
  "GET /fapi/v1/accountConfig": { dualSidePosition: boolean };
  "GET /fapi/v1/leverageBracket": Brackets | Brackets[];
  "GET /fapi/v1/commissionRate": { takerCommissionRate: string };
  "GET /fapi/v1/openOrders": FuturesOrder[];
  "GET /fapi/v1/openAlgoOrders": AlgoOrder[];
  "GET /fapi/v1/userTrades": FuturesFill[];
  "GET /fapi/v1/forceOrders": FuturesOrder[];
  "POST /fapi/v1/order": Placed;
  "PUT /fapi/v1/order": unknown;
  "DELETE /fapi/v1/order": unknown;
  "POST /fapi/v1/algoOrder": unknown;
  "DELETE /fapi/v1/algoOrder": unknown;
  "DELETE /fapi/v1/allOpenOrders": unknown;
  "DELETE /fapi/v1/algoOpenOrders": unknown;
  "POST /fapi/v1/leverage": unknown;
  "POST /fapi/v1/marginType": unknown;
  "POST /fapi/v1/positionSide/dual": unknown;
  "POST /fapi/v1/positionMargin": unknown;
  "POST /sapi/v1/asset/transfer": unknown;
}

export interface DepthEvent {
  b: Level[];
  a: Level[];
}

export interface MarkEvent {
  E: number;
  p: string;
  i: string;
  r: string;
  T: number;
}

export interface OrderUpdate {
  s: string;
  i: number;
  c: string;
  S: Side;
  ps: PositionSide;
  o: string;
  f: string;
  x: string;
  X: string;
  p: string;
  q: string;
  z: string;
  R: boolean;
  T: number;
  t: number;
  L: string;
  l: string;
  n?: string;
  N?: string;
  m: boolean;
  rp: string;
}

export type FuturesEvent =
  | { e: "ORDER_TRADE_UPDATE"; o: OrderUpdate }
  | { e: "MARGIN_CALL"; p: { s: string }[] }
  | { e: "ALGO_UPDATE" | "ACCOUNT_UPDATE" | "ACCOUNT_CONFIG_UPDATE" | "eventStreamTerminated" };

export function markOf({ E, p, i, r, T }: MarkEvent): Mark {
  return { markPrice: p, indexPrice: i, lastFundingRate: r, nextFundingTime: T, time: E };
}

/** By the name that the same type has in spot. */
export const algoTypes = {
  STOP_LOSS: "STOP_MARKET",
  STOP_LOSS_LIMIT: "STOP",
  TAKE_PROFIT: "TAKE_PROFIT_MARKET",
  TAKE_PROFIT_LIMIT: "TAKE_PROFIT",
  TRAILING_STOP: "TRAILING_STOP_MARKET",
};

/** In hedge mode, an order against its position's side needs no flag. */
function reduces({ side, positionSide, reduceOnly }: Pick<FuturesOrder, "side" | "positionSide" | "reduceOnly">) {
  return reduceOnly || positionSide === (side === "BUY" ? "SHORT" : "LONG");
}

export function restingOrderOf(order: FuturesOrder): Order {
  return {
    ...order,
    symbol: nameOf(order.symbol),
    type: order.timeInForce === "GTX" ? "LIMIT_MAKER" : "LIMIT",
    stopPrice: undefined,
    orderListId: -1,
    isWorking: true,
    futures: { isAlgo: false, reduceOnly: reduces(order), closePosition: false, watchesMark: false },
  };
}

export function updatedOrderOf(update: OrderUpdate, placed = update.T): Order {
  return restingOrderOf({
    symbol: update.s,
    orderId: update.i,
    clientOrderId: update.c,
    side: update.S,
    positionSide: update.ps,
    type: update.o,
    timeInForce: update.f,
    status: update.X,
    price: update.p,
    origQty: update.q,
    executedQty: update.z,
    reduceOnly: update.R,
    time: placed,
  });
}

export function waitingOrderOf(algo: AlgoOrder): Order {
  const trailingDelta = Math.round(Number(algo.callbackRate ?? 0) * 100) || undefined;
  return {
    symbol: nameOf(algo.symbol),
    orderId: algo.algoId,
    orderListId: -1,
    clientOrderId: algo.clientAlgoId,
    side: algo.side,
    type: Object.entries(algoTypes).find(([, type]) => type === algo.orderType)?.[0] ?? algo.orderType,
    status: algo.algoStatus,
    price: algo.price,
    origQty: algo.quantity,
    executedQty: "0",
    stopPrice: trailingDelta ? algo.activatePrice : algo.triggerPrice,
    trailingDelta,
    isWorking: false,
    time: algo.createTime,
    futures: {
      isAlgo: true,
      reduceOnly: reduces(algo),
      closePosition: algo.closePosition,
      watchesMark: algo.workingType === "MARK_PRICE",
    },
  };
}

/** Binance tells the venue's own orders by their client ids. */
export function forcedBy(clientOrderId = ""): Forced | undefined {
  if (clientOrderId.startsWith("autoclose-")) return "Liquidated";
  return clientOrderId === "adl_autoclose" ? "Deleveraged" : undefined;
}

export function pastFillOf(fill: FuturesFill, forced: Forced | undefined): Fill {
  return { ...fill, symbol: nameOf(fill.symbol), isBuyer: fill.buyer, isMaker: fill.maker, forced };
}

export function newFillOf(update: OrderUpdate): Fill {
  return {
    symbol: nameOf(update.s),
    id: update.t,
    orderId: update.i,
    price: update.L,
    qty: update.l,
    commission: update.n ?? "0",
    commissionAsset: update.N ?? "",
    time: update.T,
    isBuyer: update.S === "BUY",
    isMaker: update.m,
    realizedPnl: update.rp,
    forced: forcedBy(update.c),
  };
}
