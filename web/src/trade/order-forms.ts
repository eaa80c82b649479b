// What the ticket asks for each type of order, and the requests that its answers become.
import type { Placed, Side } from "../api/binance";
import { algoTypes } from "../api/futures";
import { askSigned, type Params } from "../api/requests";
import { isHedged } from "../state/futures-account";
import type { Market } from "../state/markets";
import type { Values } from "../ui/form";
import { plain } from "../ui/format";

const textsOfTypes = {
  LIMIT: "Limit",
  MARKET: "Market",
  MARKET_BY_VALUE: "Market, by value",
  LIMIT_MAKER: "Post only",
  STOP_LOSS: "Stop market",
  STOP_LOSS_LIMIT: "Stop limit",
  TAKE_PROFIT: "Take profit",
  TAKE_PROFIT_LIMIT: "Take profit limit",
  TRAILING_STOP: "Trailing stop",
  OCO: "One cancels the other",
};

export type OrderType = keyof typeof textsOfTypes;

/** Each field is named as its parameter is, in spot where that has it. */
export type FieldName =
  | "price"
  | "quantity"
  | "quoteOrderQty"
  | "stopPrice"
  | "stopLimitPrice"
  | "trailingDelta"
  | "timeInForce"
  | "icebergQty"
  | "workingType";

type Forms = Partial<Record<OrderType, FieldName[]>>;

const spotForms: Forms = {
  LIMIT: ["price", "quantity", "timeInForce", "icebergQty"],
  MARKET: ["quantity"],
  MARKET_BY_VALUE: ["quoteOrderQty"],
  LIMIT_MAKER: ["price", "quantity", "icebergQty"],
  STOP_LOSS: ["stopPrice", "trailingDelta", "quantity"],
  STOP_LOSS_LIMIT: ["stopPrice", "trailingDelta", "price", "quantity", "timeInForce", "icebergQty"],
  TAKE_PROFIT: ["stopPrice", "trailingDelta", "quantity"],
  TAKE_PROFIT_LIMIT: ["stopPrice", "trailingDelta", "price", "quantity", "timeInForce", "icebergQty"],
  OCO: ["price", "stopPrice", "stopLimitPrice", "quantity"],
};

const perpetualForms: Forms = {
  LIMIT: ["price", "quantity", "timeInForce"],
  MARKET: ["quantity"],
  LIMIT_MAKER: ["price", "quantity"],
  STOP_LOSS: ["stopPrice", "workingType", "quantity"],
  STOP_LOSS_LIMIT: ["stopPrice", "workingType", "price", "quantity", "timeInForce"],
  TAKE_PROFIT: ["stopPrice", "workingType", "quantity"],
  TAKE_PROFIT_LIMIT: ["stopPrice", "workingType", "price", "quantity", "timeInForce"],
  TRAILING_STOP: ["trailingDelta", "stopPrice", "workingType", "quantity"],
};

export function formsOf(market: Market | undefined): Forms {
  return market?.isPerpetual ? perpetualForms : spotForms;
}

export function textOfType(type: string): string {
  return type in textsOfTypes ? textsOfTypes[type as OrderType] : type;
}

/** The limit leg is on the side of the price where it rests, and the stop on the other. */
function legsOf(side: Side, { price, stopPrice, stopLimitPrice }: Values): Params {
  const [limit, stop] = side === "SELL" ? ["above", "below"] : ["below", "above"];
  return {
    [`${limit}Type`]: "LIMIT_MAKER",
    [`${limit}Price`]: price,
    [`${stop}Type`]: stopLimitPrice ? "STOP_LOSS_LIMIT" : "STOP_LOSS",
    [`${stop}StopPrice`]: stopPrice,
    [`${stop}Price`]: stopLimitPrice,
    [`${stop}TimeInForce`]: stopLimitPrice && "GTC",
  };
}

function outcomeOf(side: Side, { status, executedQty }: Placed): string {
  if (status === "NEW") return "The order is open.";
  if (!Number(executedQty)) return "Nothing traded, and the order expired.";
  const rest = { FILLED: "", PARTIALLY_FILLED: "; the rest is open" }[status] ?? "; the rest expired";
  return `${side === "BUY" ? "Bought" : "Sold"} ${plain(executedQty)}${rest}.`;
}

export interface Draft {
  side: Side;
  type: OrderType;
  values: Values;
  reduceOnly?: boolean;
}

async function placeSpot(symbol: string, { side, type, values }: Draft): Promise<string> {
  const { quantity, selfTradePreventionMode } = values;
  const terms = { symbol, side, quantity, selfTradePreventionMode };
  if (type === "OCO") {
    await askSigned("orderList.place.oco", { ...terms, ...legsOf(side, values) });
    return "Both orders are open.";
  }
  const placed = await askSigned("order.place", {
    ...Object.fromEntries(spotForms[type]?.map((name) => [name, values[name]]) ?? []),
    ...terms,
    type: type === "MARKET_BY_VALUE" ? "MARKET" : type,
    newOrderRespType: "RESULT",
  });
  return outcomeOf(side, placed);
}

/** In hedge mode a buy opens the long, or if it is reduce-only closes the short; and a sell the reverse. */
function aimOf({ side, reduceOnly = false }: Draft): Params {
  if (!isHedged.value) return { reduceOnly: reduceOnly ? "true" : undefined };
  return { positionSide: (side === "BUY") === reduceOnly ? "SHORT" : "LONG" };
}

function triggerOf({ stopPrice, trailingDelta, workingType }: Values): Params {
  if (!trailingDelta) return { workingType, triggerPrice: stopPrice };
  return { workingType, activatePrice: stopPrice, callbackRate: plain((Number(trailingDelta) / 100).toFixed(2)) };
}

async function placeFutures(symbol: string, draft: Draft): Promise<string> {
  const { side, type, values } = draft;
  const { price, quantity, timeInForce, selfTradePreventionMode } = values;
  const terms = { symbol, side, price, quantity, timeInForce, selfTradePreventionMode, ...aimOf(draft) };
  if (type in algoTypes) {
    const algo = { algoType: "CONDITIONAL", type: algoTypes[type as keyof typeof algoTypes] };
    await askSigned("POST /fapi/v1/algoOrder", { ...terms, ...algo, ...triggerOf(values) });
    return "The order is open.";
  }
  const kind = type === "LIMIT_MAKER" ? { type: "LIMIT", timeInForce: "GTX" } : { type };
  return outcomeOf(side, await askSigned("POST /fapi/v1/order", { ...terms, ...kind, newOrderRespType: "RESULT" }));
}

/** Resolves to what became of it. */
export function place({ apiSymbol, isPerpetual }: Market, draft: Draft): Promise<string> {
  return (isPerpetual ? placeFutures : placeSpot)(apiSymbol, draft);
}
