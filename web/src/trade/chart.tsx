import { computed, effect, type Signal, useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { indicativePrice } from "../state/auction";
import { positionsIn } from "../state/margin";
import { candles, interval, intervals, liveCandle } from "../state/market-data";
import { type Market, market as chosenMarket, symbol, tickers } from "../state/markets";
import { orders } from "../state/orders";
import { theme } from "../state/theme";
import { Choice } from "../ui/choice";
import { compact, direction, rounded } from "../ui/format";
import { Panel } from "../ui/panel";
import { type Bar, barOf, CandleChart } from "./candle-chart";
import { linesOf, linesOfPosition, mostLines } from "./price-lines";

const lines = computed(() => {
  const market = chosenMarket.value;
  if (!market) return [];
  const own = orders.value.filter((order) => order.symbol === market.symbol);
  return linesOf(own, market, Number(tickers.value.get(market.symbol)?.lastPrice ?? 0));
});

/** Returns what stops it. */
function keepDrawn(chart: CandleChart): () => void {
  const stops = [
    effect(() => {
      const market = chosenMarket.peek();
      if (!theme.value || !market) return;
      chart.restyle();
      chart.load(candles.value.map(barOf), market);
    }),
    effect(() => {
      // A load drops the open candle, so this follows each one.
      if (theme.value && liveCandle.value) chart.update(barOf(liveCandle.value));
    }),
    effect(() => {
      const held = positionsIn({ symbol: symbol.value ?? "" }).flatMap(linesOfPosition);
      const price = Number(indicativePrice.value);
      const called = price ? [{ color: "warning", isSolid: true, price, title: "Indicative" }] : [];
      if (theme.value) chart.mark([...lines.value.slice(0, mostLines), ...held, ...called]);
    }),
    symbol.subscribe(() => chart.recenter()),
    interval.subscribe(() => chart.recenter()),
  ];
  return () => stops.forEach((stop) => stop());
}

/** Of the candle under the pointer, or else the last. */
function Legend({ market, pointed }: { market: Market; pointed: Signal<Bar | null> }) {
  const last = liveCandle.value ?? candles.value.at(-1);
  const bar = pointed.value ?? (last && barOf(last));
  if (!bar) return <p class="legend">No trades yet.</p>;
  const price = (value: number) => rounded(value, market.priceDecimals);
  const figures = { O: price(bar.open), H: price(bar.high), L: price(bar.low), C: price(bar.close) };
  // Their lines are often beyond the candles' range.
  const liquidations = new Set(positionsIn(market).flatMap(({ liquidationPrice }) => Number(liquidationPrice) || []));
  return (
    <p class="legend">
      {Object.entries({ ...figures, Vol: compact(bar.volume) }).map(([name, figure]) => (
        <span>
          {name} <span class={direction(bar.close >= bar.open)}>{figure}</span>
        </span>
      ))}
      {[...liquidations].map((at) => (
        <span class="warning">{`Liquidation ${price(at)}`}</span>
      ))}
      {lines.value.length > mostLines && (
        <span>{`Only the nearest ${rounded(mostLines)} order prices have a line.`}</span>
      )}
    </p>
  );
}

export function Chart({ market }: { market: Market }) {
  const holder = useRef<HTMLDivElement>(null);
  const pointed = useSignal<Bar | null>(null);
  useEffect(() => {
    if (!holder.current) return;
    const chart = new CandleChart(holder.current, (bar) => (pointed.value = bar));
    const stop = keepDrawn(chart);
    return () => {
      stop();
      chart.remove();
    };
  }, []);

  const credit = (
    <small>
      <span class="wide">UTC · Lightweight Charts™ by </span>
      <a href="https://www.tradingview.com/" target="_blank" rel="noreferrer">
        TradingView
      </a>
    </small>
  );
  return (
    <Panel
      title="Chart"
      area="chart"
      header={<Choice label="Interval" class="pills" options={intervals} chosen={interval} />}
      tools={credit}
    >
      <div class="plot">
        <div ref={holder} role="img" aria-label={`Candles of ${market.symbol}`} />
        <Legend market={market} pointed={pointed} />
      </div>
    </Panel>
  );
}
