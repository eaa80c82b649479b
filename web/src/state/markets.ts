// The venue's markets, their tickers, and the one that is chosen.
import { computed, effect, signal } from "@preact/signals";
import { type MiniTickerEvent, type SymbolInfo, type Ticker, tickerOf } from "../api/binance";
import { ask } from "../api/requests";
import { subscribe } from "../api/streams";
import { decimalsOf } from "../ui/format";
import { follow, pause, unless } from "./follow";

export interface Market {
  symbol: string;
  base: string;
  quote: string;
  status: string;
  lot: number;
  tick: number;
  priceDecimals: number;
  qtyDecimals: number;
}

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

effect(() => localStorage.setItem("market", wantedSymbol.value));

function marketOf({ symbol, status, baseAsset, quoteAsset, filters }: SymbolInfo): Market {
  const tick = filters.find(({ filterType }) => filterType === "PRICE_FILTER")?.tickSize ?? "1";
  const lot = filters.find(({ filterType }) => filterType === "LOT_SIZE")?.stepSize ?? "1";
  return {
    symbol,
    status,
    base: baseAsset,
    quote: quoteAsset,
    tick: Number(tick),
    lot: Number(lot),
    priceDecimals: decimalsOf(tick),
    qtyDecimals: decimalsOf(lot),
  };
}

function bySymbol<Row extends { symbol: string }>(rows: Iterable<Row>): Map<string, Row> {
  return new Map(Array.from(rows, (row) => [row.symbol, row]));
}

function putTickers(changed: Ticker[]): void {
  tickers.value = bySymbol([...tickers.value.values(), ...changed]);
}

async function refreshStatus(over: AbortSignal): Promise<void> {
  const before = market.value;
  if (!before) return;
  const { symbols } = await unless(over, ask("exchangeInfo", { symbol: before.symbol }));
  if (symbols[0]?.status === before.status) return;
  markets.value = bySymbol([...markets.value.values(), ...symbols.map(marketOf)]);
}

follow(
  () => true,
  async (over) => {
    await subscribe("!miniTicker@arr", over, (events: MiniTickerEvent[]) => putTickers(events.map(tickerOf)));
    for (;;) {
      markets.value = bySymbol((await unless(over, ask("exchangeInfo"))).symbols.map(marketOf));
      tickers.value = bySymbol(await unless(over, ask("ticker.24hr", { type: "MINI" })));
      for (let poll = 0; poll < statusPollsForEachList; poll++) {
        await pause(over, statusPollMs);
        if (tickers.value.size > markets.value.size) break;
        await refreshStatus(over);
      }
    }
  },
);
