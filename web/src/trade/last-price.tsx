import { trades } from "../state/market-data";
import { type Market, tickers } from "../state/markets";
import { direction, fixed } from "../ui/format";

/** In the colour of the side that took. */
export function LastPrice({ market }: { market: Market }) {
  const last = trades.value[0];
  const price = last?.price ?? tickers.value.get(market.symbol)?.lastPrice ?? "0";
  return (
    <strong class={`last ${last ? direction(!last.isBuyerMaker) : ""}`}>
      {Number(price) ? fixed(price, market.priceDecimals) : "–"}
    </strong>
  );
}
