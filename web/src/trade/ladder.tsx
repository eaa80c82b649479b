import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Level, Side } from "../api/binance";
import { indicativePrice } from "../state/auction";
import { depth } from "../state/market-data";
import type { Market } from "../state/markets";
import { orders } from "../state/orders";
import { moveByArrows } from "../ui/arrows";
import { direction, fixed, rounded } from "../ui/format";
import { Panel } from "../ui/panel";
import { takePrice } from "./draft";
import { LastPrice } from "./last-price";

/** As in trade.css. */
const rungHeight = 20;
const spreadHeight = 34;

interface Rung {
  price: string;
  qty: string;
  /** From the best price to this one. */
  total: number;
}

function rungsOf(levels: Level[], count: number): Rung[] {
  let total = 0;
  return levels.slice(0, count).map(([price, qty]) => ({ price, qty, total: (total += Number(qty)) }));
}

export function Ladder({ market }: { market: Market }) {
  const holder = useRef<HTMLDivElement>(null);
  const fitting = useSignal(10);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      fitting.value = Math.max(1, Math.floor(((entry?.contentRect.height ?? 0) - spreadHeight) / 2 / rungHeight));
    });
    if (holder.current) observer.observe(holder.current);
    return () => observer.disconnect();
  }, []);

  const bids = rungsOf(depth.value.bids, fitting.value);
  const asks = rungsOf(depth.value.asks, fitting.value);
  const deepest = Math.max(bids.at(-1)?.total ?? 0, asks.at(-1)?.total ?? 0);
  const spread = Number(asks[0]?.price) - Number(bids[0]?.price);
  const own = orders.value.filter(({ symbol }) => symbol === market.symbol);
  const ownPrices = new Set(
    own.filter(({ isWorking }) => isWorking).map(({ side, price }) => `${side} ${Number(price)}`),
  );

  // Keyed by rank, so that the focus stays in place as prices move.
  const rung =
    (side: Side) =>
    ({ price, qty, total }: Rung, rank: number) => (
      <button
        key={rank}
        class={ownPrices.has(`${side} ${Number(price)}`) ? "own" : undefined}
        style={{ "--share": total / deepest }}
        tabIndex={rank === 0 ? 0 : -1}
        onClick={() => takePrice(price)}
      >
        <span class={direction(side === "BUY")}>{fixed(price, market.priceDecimals)}</span>
        <span>{fixed(qty, market.qtyDecimals)}</span>
        <span class="wide">{rounded(total, market.qtyDecimals)}</span>
      </button>
    );

  return (
    <Panel title="Order book" area="book">
      <div class="columns">
        <span>Price ({market.quote})</span>
        <span>Size ({market.base})</span>
        <span class="wide">Total</span>
      </div>
      <div class="ladder" ref={holder} onKeyDown={moveByArrows}>
        <div class="asks" role="group" aria-label="Asks">
          {asks.map(rung("SELL")).reverse()}
        </div>
        <p class="spread">
          {indicativePrice.value ? (
            <>
              <strong class="last warning">{fixed(indicativePrice.value, market.priceDecimals)}</strong>
              <span>Indicative</span>
            </>
          ) : (
            <>
              <LastPrice market={market} />
              <span class="wide">{spread > 0 && `Spread ${rounded(spread, market.priceDecimals)}`}</span>
            </>
          )}
        </p>
        <div class="bids" role="group" aria-label="Bids">
          {bids.map(rung("BUY"))}
        </div>
      </div>
    </Panel>
  );
}
