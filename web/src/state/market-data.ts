// The chosen market's book, trades, candles and mark.
import { effect, signal } from "@preact/signals";
import { type Depth, type Kline, type KlineEvent, klineOf, type Trade } from "../api/binance";
import { type Mark, type MarkEvent, markOf } from "../api/futures";
import { ask } from "../api/requests";
import { futuresStreams } from "../api/streams";
import { follow, forever, pause, unless } from "./follow";
import { fromHistory } from "./history";
import { sourceOf } from "./market-sources";
import { chosenMarket, type Market, symbol } from "./markets";

export const intervals = ["1s", "1m", "5m", "15m", "1h", "4h", "1d"] as const;
export const interval = signal<(typeof intervals)[number]>("1m");

const tradesKept = 50;
const candlesKept = 1000;
/** A bust mends past candles, of which no stream tells. */
const candlesReloadMs = 30_000;

export const depth = signal<Depth>({ bids: [], asks: [] });
/** Newest first. */
export const trades = signal<Trade[]>([]);
/** Oldest first. The last may be older than `liveCandle`, the one that is open. */
export const candles = signal<Kline[]>([]);
export const liveCandle = signal<Kline | null>(null);
/** Of a perpetual. */
export const mark = signal<Mark | null>(null);

effect(() => {
  if (!symbol.value) return;
  depth.value = { bids: [], asks: [] };
  trades.value = [];
  candles.value = [];
  liveCandle.value = mark.value = null;
});

const streamOf = ({ apiSymbol }: Market, name: string) => `${apiSymbol.toLowerCase()}@${name}`;
const linksOf = (market: Market) => sourceOf(market).links;

function addTrades(added: Trade[]): void {
  const byId = new Map([...trades.value, ...added].map((trade) => [trade.id, trade]));
  trades.value = [...byId.values()].sort((a, b) => b.id - a.id).slice(0, tradesKept);
}

/** Resolves to the newest one's number. */
async function loadTrades(over: AbortSignal, market: Market): Promise<number> {
  const query = sourceOf(market).trades({ symbol: market.apiSymbol, limit: tradesKept });
  const recent = await unless(over, fromHistory(query));
  if (recent) trades.value = recent.reverse();
  return recent?.[0]?.id ?? 0;
}

function putCandle(candle: Kline): void {
  const open = liveCandle.value;
  if (open && open[0] < candle[0]) {
    candles.value = [...candles.value.filter(([time]) => time < open[0]), open].slice(-candlesKept);
  }
  liveCandle.value = candle;
}

follow(
  chosenMarket,
  async (over, market) => {
    const source = sourceOf(market);
    await source.streams.subscribe(
      streamOf(market, "depth20@100ms"),
      over,
      (event) => (depth.value = source.depthOf(event)),
    );
    depth.value = await unless(over, source.depth({ symbol: market.apiSymbol, limit: 20 }));
    await forever(over);
  },
  linksOf,
);

follow(
  chosenMarket,
  (over, market) => {
    const source = sourceOf(market);
    return source.tradeFunnel.run(over, {
      async stream(streaming, add) {
        await source.streams.subscribe(streamOf(market, source.tradeStream), streaming, (event) =>
          add(source.tradeOf(event)),
        );
        await loadTrades(streaming, market);
        return forever(streaming);
      },
      take: addTrades,
      poll: (polling) => loadTrades(polling, market),
      pollMs: 500,
    });
  },
  linksOf,
);

follow(
  () => {
    const market = chosenMarket();
    return market && { ...market, span: interval.value };
  },
  async (over, { span, ...market }) => {
    const source = sourceOf(market);
    async function load() {
      const loaded = await unless(
        over,
        source.klines({ symbol: market.apiSymbol, interval: span, limit: candlesKept }),
      );
      liveCandle.value = null;
      candles.value = loaded;
    }
    await load();
    await source.streams.subscribe(streamOf(market, `kline_${span}`), over, (event: KlineEvent) =>
      putCandle(klineOf(event)),
    );
    for (;;) {
      await pause(over, candlesReloadMs);
      await load();
    }
  },
  linksOf,
);

follow(
  () => chosenMarket()?.isPerpetual && chosenMarket(),
  async (over, market) => {
    mark.value = await unless(over, ask("GET /fapi/v1/premiumIndex", { symbol: market.apiSymbol }));
    await futuresStreams.subscribe(
      streamOf(market, "markPrice@1s"),
      over,
      (event: MarkEvent) => (mark.value = markOf(event)),
    );
    await forever(over);
  },
  linksOf,
);
