// Every refusal on the page is worded here: what went wrong, and what to change.
import { Refusal } from "../api/link";
import type { Market } from "../state/markets";
import { fixed, sentence, words } from "./format";

/** "at least 5 and at most 9 USDT", without a bound that there is not. */
function bounds(least: string | undefined, most: string | undefined, unit: string): string {
  const both = [least && `at least ${fixed(least)}`, most && `at most ${fixed(most)}`];
  return `${both.filter(Boolean).join(" and ")} ${unit}`;
}

/** By Binance's words, as one code stands for many causes. */
function wordsForOrders(market: Market): [RegExp, string][] {
  const { symbol, base, quote, minValue, maxValue } = market;
  return [
    // A form checks the tick before it sends, which leaves a pair, or a price too large to count.
    [
      /PRICE_FILTER/,
      "That price is out of range. A pair’s is above its trigger and the last trade to sell, and below both to buy.",
    ],
    [/MARKET_LOT_SIZE/, "A market order may not have that size. Change it, or give a price."],
    [
      /LOT_SIZE/,
      `The size must be ${bounds(market.minQty, market.maxQty, base)}, and at most 100 times what it shows.`,
    ],
    [
      /NOTIONAL/,
      (minValue ?? maxValue)
        ? `The order must be worth ${bounds(minValue, maxValue, quote)}. Change its size.`
        : "The order is larger than the venue can count. Lower its price or size.",
    ],
    [/PERCENT_PRICE_BY_SIDE/, "That price is too far from the average of the last few minutes."],
    [/PERCENT_PRICE/, `The price must be within ${market.bandPercent ?? "?"}% of the last trade.`],
    [/EXCHANGE_MAX_NUM_ORDERS/, "The venue holds as many orders as it can. Try again later."],
    [/MAX_NUM_ORDERS/, "You have as many open orders as you may. Cancel one first."],
    [/MAX_NUM_(ALGO|ICEBERG|ORDER_LISTS)/, "You have as many orders of that type as you may. Cancel one first."],
    [/MAX_POSITION/, `Your open orders would be worth more ${quote} than you may have open. Cancel one first.`],
    [/Illegal characters|too much precision/, "A number has more digits than the venue takes."],
    [/ICEBERG_PARTS/, "Show at least a hundredth of the size."],
    [/IcebergQty exceeds/, "Show no more than the size."],
    [/TRAILING_DELTA/, `The trail must be ${bounds(market.minTrail, market.maxTrail, "basis points")}.`],
    [/'stopPrice' or 'trailingDelta'/, "Give a trigger, a trail, or both."],
    [/insufficient balance/, "You have too little free for that. Lower the size, or cancel another order."],
    [
      /immediately match/,
      "At that price it would trade at once, which a post-only order may not. Move it further out.",
    ],
    [/trigger immediately/, "The last trade is already at or past that trigger. Move it to the other side."],
    [/Market is closed/, `${symbol} is halted, or takes only cancels. Wait until it reopens.`],
    [/Unknown order/, "The order is no longer open: it has been filled or cancelled."],
    [/what has been filled|Only a stop that waits/, "The order has just triggered or traded. Look at it again."],
    [
      /order combination/,
      market.status === "AUCTION_MATCH"
        ? `${symbol} is in an auction, which takes only orders that can rest. Give a limit price, good till canceled.`
        : "Those terms do not go together. An order that shows only a part must be GTC.",
    ],
    [/may not place or cancel/, "This account is frozen. Ask the venue’s operator."],
    [/disabled on this account/, "This account only collects fees, and cannot trade."],
    [/Invalid API-key/, "This key may not trade. Sign in with one that may."],
  ];
}

/** The futures API has a code for each cause. */
function wordsForFutures(market: Market): Partial<Record<number, string>> {
  const inUse = "Close its position and cancel its orders first.";
  const anyInUse = "The position mode is the whole account’s. Close all positions and cancel their orders first.";
  const band = `The price may be at most ${market.bandPercent ?? "?"}% worse than the mark.`;
  const size = `The size must be ${bounds(market.minQty, market.maxQty, market.base)}.`;
  return {
    [-2007]: "The trail must be from 10 to 1,000 basis points.",
    [-2019]: "You have too little margin for that. Lower the size, or transfer more to the futures wallet.",
    [-2021]: "The price is already at or past that trigger. Move it to the other side.",
    [-2022]: "You have no position that this order would make smaller.",
    [-2025]: "You have as many open orders as you may. Cancel one first.",
    [-2027]: "That position is larger than the leverage allows. Lower the size or the leverage.",
    [-2028]: "You have too little margin for a lower leverage. Transfer more to the futures wallet.",
    [-4004]: size,
    [-4005]: size,
    [-4016]: band,
    [-4024]: band,
    [-4028]: "The market does not allow that leverage.",
    [-4047]: inUse,
    [-4048]: inUse,
    [-4050]: "The futures wallet has less than that to spare.",
    [-4051]: "The position needs that margin at its leverage. Take out less.",
    [-4067]: anyInUse,
    [-4068]: anyInUse,
    [-4131]: "The book has nothing near the mark to trade with. Give a price, or wait.",
    [-4140]: `${market.symbol} has no fresh mark, or takes only cancels. Nothing can be opened until that ends.`,
    [-4141]: `${market.symbol} is halted. Wait until it reopens.`,
    [-4161]: "The leverage of an open isolated position cannot be lowered. Add margin to it instead.",
    [-4164]: `The order must be worth ${bounds(market.minValue, undefined, market.quote)}. Raise its size.`,
    [-5021]: "The book cannot fill all of it at that price, so nothing traded.",
    [-5022]: "At that price it would trade at once, which a post-only order may not. Move it further out.",
  };
}

const wordsForAll: [RegExp, string][] = [
  [/^Asset transfer failed|^Balance is insufficient/, "That wallet has less than that to spare."],
  [/Signature for this request/, "That is not this key’s secret. Check that all of it was copied."],
  [/API-key format/, "An API key is 16 digits and letters from a to f. Check that it is not the secret."],
  [/Invalid API-key/, "The venue does not know this key, or it has been revoked."],
  [/^Too m(any|uch)/, "The venue’s rate limit is reached, and nothing was done. Wait a moment."],
  [/overloaded|^Internal error/, "The venue cannot take this now, and nothing was done. Try again."],
];

/** An admin route says "set_market was rejected as bad_limit: min_qty must be…", in the names of its fields. */
function forOperator(message: string): string {
  const [, reason = "", cause] = /^\w+ was rejected as (\w+)(?:: (.*))?$/s.exec(message) ?? [];
  if (reason === "insufficient_funds") return "The account has less than that free.";
  if (reason === "duplicate_reference") return "That reference was used for another movement. Give a new one.";
  const text = reason === "bad_limit" ? cause?.replaceAll("_", " ") : cause;
  return sentence(text ?? (reason ? `the venue refused it: ${words(reason).toLowerCase()}` : message.trim()));
}

/** `market` is that of the order, if it is about one. */
export function explain(error: unknown, market?: Market): string {
  if (!(error instanceof Error)) return String(error);
  if (!(error instanceof Refusal) || error.code === undefined) return error.message;
  if (error.code > 0) return forOperator(error.message);
  const forFutures = market?.isPerpetual ? wordsForFutures(market)[error.code] : undefined;
  if (forFutures) return forFutures;
  const known = [...(market ? wordsForOrders(market) : []), ...wordsForAll];
  return known.find(([pattern]) => pattern.test(error.message))?.[1] ?? `${error.message} (${error.code})`;
}
