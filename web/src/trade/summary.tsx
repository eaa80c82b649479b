import { type Market, tickers } from "../state/markets";
import { compact, fixed } from "../ui/format";
import { Change } from "./change";
import { LastPrice } from "./last-price";

export function Summary({ market }: { market: Market }) {
  const ticker = tickers.value.get(market.symbol);
  const price = (amount = "0") => (Number(amount) ? fixed(amount, market.priceDecimals) : "–");
  const figures = {
    "24h change": <Change ticker={ticker} />,
    "24h high": price(ticker?.highPrice),
    "24h low": price(ticker?.lowPrice),
    [`24h volume (${market.base})`]: compact(Number(ticker?.volume ?? 0)),
    [`24h volume (${market.quote})`]: compact(Number(ticker?.quoteVolume ?? 0)),
  };
  return (
    <section class="panel summary" aria-label="Summary">
      <h2>
        {market.base}
        <span>/{market.quote}</span>
      </h2>
      <LastPrice market={market} />
      {market.status !== "TRADING" && (
        <span class="badge bad">{market.status === "HALT" ? "Halted" : "Cancels only"}</span>
      )}
      <dl>
        {Object.entries(figures).map(([name, figure]) => (
          <div>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
