// The venue's markets, their tickers, and the one that is chosen.
import { computed, effect, signal } from "@preact/signals";
import { type FilterField, type MiniTickerEvent, type SymbolInfo, type Ticker, tickerOf } from "../api/binance";
import { nameOf } from "../api/futures";
import { ask, futuresLink } from "../api/requests";
import { futuresStreams, spotStreams } from "../api/streams";
import { decimalsOf, plain } from "../ui/format";
import { follow, forever, futuresLinks, pause, spotLinks, unless } from "./follow";

export interface Market {
  /** The page's name for it. */
  symbol: string;
  /** Binance's, which a perpetual may share with a spot market. */
  apiSymbol: string;
  isPerpetual: boolean;
  base: string;
  quote: string;
  /** Binance's, and "CLOSE" if it is delisted, as in its futures API. */
  status: string;
  lot: string;
  tick: string;
  /** The least amount of the quote asset. */
  unit: string;
  priceDecimals: number;
  qtyDecimals: number;
  minQty: string;
  // A limit that the market does not have is undefined.
  maxQty?: string;
  minValue?: string;
  maxValue?: string;
  bandPercent?: number;
  /** In basis points. */
  minTrail?: string;
  maxTrail?: string;
}

/** What Binance's API shows for no bound. */
const unbounded = "9000000000";
const statusPollMs = 2000;
/** The list may have thousands of markets, so it is read seldom, or when a ticker names a new one. */
const statusPollsForEachList = 15;

export const markets = signal<ReadonlyMap<string, Market>>(new Map());
export const tickers = signal<ReadonlyMap<string, Ticker>>(new Map());
export const wantedSymbol = signal(localStorage.getItem("market") ?? "BTCUSDT");

export const symbol = computed(() =>
  markets.value.has(wantedSymbol.value) ? wantedSymbol.value : [...markets.value.keys()][0],
);
export const market = computed(() => markets.value.get(symbol.value ?? ""));
export const hasPerpetuals = computed(() => [...markets.value.values()].some(({ isPerpetual }) => isPerpetual));

/** The chosen market, as a subject to follow: a new status or limit does not start a follower over. */
export function chosenMarket(): Market | undefined {
  return symbol.value === undefined ? undefined : market.peek();
}

effect(() => localStorage.setItem("market", wantedSymbol.value));

function marketOf(info: SymbolInfo): Market {
  const { symbol, baseAsset, quoteAsset, quoteAssetPrecision, filters } = info;
  function limit(field: FilterField): string | undefined {
    const amount = plain(String(filters.find((filter) => field in filter)?.[field] ?? 0));
    return amount === "0" || amount === unbounded ? undefined : amount;
  }
  const [tick = "1", lot = "1", highest] = [
    limit("tickSize"),
    limit("stepSize"),
    limit("multiplierUp") ?? limit("bidMultiplierUp"),
  ];
  return {
    symbol,
    apiSymbol: symbol,
    isPerpetual: false,
    status: info.isSpotTradingAllowed === false ? "CLOSE" : info.status,
    base: baseAsset,
    quote: quoteAsset,
    tick,
    lot,
    unit: (10 ** -quoteAssetPrecision).toFixed(quoteAssetPrecision),
    priceDecimals: decimalsOf(tick),
    qtyDecimals: decimalsOf(lot),
    minQty: limit("minQty") ?? lot,
    maxQty: limit("maxQty"),
    minValue: limit("minNotional") ?? limit("notional"),
    maxValue: limit("maxNotional"),
    bandPercent: highest === undefined ? undefined : Number((Number(highest) * 100 - 100).toFixed(4)),
    minTrail: limit("minTrailingBelowDelta"),
    maxTrail: limit("maxTrailingBelowDelta"),
  };
}

function bySymbol<Row extends { symbol: string }>(rows: Iterable<Row>): Map<string, Row> {
  return new Map(Array.from(rows, (row) => [row.symbol, row]));
}

function putTickers(changed: Ticker[]): void {
  tickers.value = bySymbol([...tickers.value.values(), ...changed]);
}

async function readSpot(symbol?: string): Promise<Market[]> {
  return (await ask("exchangeInfo", symbol ? { symbol } : undefined)).symbols.map(marketOf);
}

async function readPerpetuals(symbol?: string): Promise<Market[]> {
  const { symbols } = await ask("GET /fapi/v1/exchangeInfo", { symbol });
  return symbols.map((info) => ({
    ...marketOf({ ...info, quoteAssetPrecision: info.quotePrecision }),
    symbol: nameOf(info.symbol),
    isPerpetual: true,
  }));
}

async function refreshChosen(over: AbortSignal): Promise<void> {
  const before = market.value;
  if (!before) return;
  const changed = await unless(over, (before.isPerpetual ? readPerpetuals : readSpot)(before.apiSymbol));
  if (JSON.stringify(changed) === JSON.stringify([before])) return;
  markets.value = bySymbol([...markets.value.values(), ...changed]);
}

follow(
  () => true,
  async (over) => {
    await spotStreams.subscribe("!miniTicker@arr", over, (events: MiniTickerEvent[]) =>
      putTickers(events.map(tickerOf)),
    );
    for (;;) {
      markets.value = bySymbol((await unless(over, Promise.all([readSpot(), readPerpetuals()]))).flat());
      putTickers(await unless(over, ask("ticker.24hr", { type: "MINI" })));
      tickers.value = bySymbol([...tickers.value.values()].filter((ticker) => markets.value.has(ticker.symbol)));
      for (let poll = 0; poll < statusPollsForEachList; poll++) {
        await pause(over, statusPollMs);
        if ([...tickers.value.keys()].some((name) => !markets.value.has(name))) break;
        await refreshChosen(over);
      }
    }
  },
  () => [...spotLinks, futuresLink],
);

follow(
  () => hasPerpetuals.value,
  async (over) => {
    const put = (changed: Ticker[]) => putTickers(changed.map((each) => ({ ...each, symbol: nameOf(each.symbol) })));
    await futuresStreams.subscribe("!miniTicker@arr", over, (events: MiniTickerEvent[]) => put(events.map(tickerOf)));
    put(await unless(over, ask("GET /fapi/v1/ticker/24hr")));
    await forever(over);
  },
  () => futuresLinks,
);
