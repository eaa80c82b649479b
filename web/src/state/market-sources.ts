// Where a market's book, trades and candles come from: Binance's spot API, or its futures API.
import { type Depth, type Kline, type Trade, tradeOf } from "../api/binance";
import type { AggregateTrade, DepthEvent } from "../api/futures";
import type { Link } from "../api/link";
import { ask, type Params } from "../api/requests";
import { futuresStreams, spotStreams, type Streams } from "../api/streams";
import { futuresLinks, spotLinks } from "./follow";
import { Funnel } from "./funnel";
import type { Market } from "./markets";

interface MarketSource {
  links: Link[];
  streams: Streams;
  tradeStream: string;
  tradeFunnel: Funnel;
  depthOf(event: never): Depth;
  tradeOf(event: never): Trade;
  depth(params: Params): Promise<Depth>;
  /** Oldest first. */
  trades(params: Params): Promise<Trade[]>;
  klines(params: Params): Promise<Kline[]>;
}

const spot: MarketSource = {
  links: spotLinks,
  streams: spotStreams,
  tradeStream: "trade",
  tradeFunnel: new Funnel(spotStreams.link),
  depthOf: (book: Depth) => book,
  tradeOf,
  depth: (params) => ask("depth", params),
  trades: (params) => ask("trades.recent", params),
  klines: (params) => ask("klines", params),
};

const tradeOfAggregate = (trade: AggregateTrade) => tradeOf({ ...trade, t: trade.a });

const futures: MarketSource = {
  links: futuresLinks,
  streams: futuresStreams,
  tradeStream: "aggTrade",
  tradeFunnel: new Funnel(futuresStreams.link),
  depthOf: ({ b, a }: DepthEvent) => ({ bids: b, asks: a }),
  tradeOf: tradeOfAggregate,
  depth: (params) => ask("GET /fapi/v1/depth", params),
  trades: async (params) => (await ask("GET /fapi/v1/aggTrades", params)).map(tradeOfAggregate),
  klines: (params) => ask("GET /fapi/v1/klines", params),
};

export function sourceOf({ isPerpetual }: Market): MarketSource {
  return isPerpetual ? futures : spot;
}
