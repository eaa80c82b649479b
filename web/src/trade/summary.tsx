import { auction, indicativePrice } from "../state/auction";
import { mark } from "../state/market-data";
import { type Market, tickers } from "../state/markets";
import { Imbalance } from "../ui/figures";
import { compact, countdown, fixed, percent, rounded } from "../ui/format";
import { Change } from "./change";
import { LastPrice } from "./last-price";

/** By the venue's clock, which in a sandbox is not the browser's. */
function Funding() {
  const { lastFundingRate = "0", nextFundingTime = 0, time = 0 } = mark.value ?? {};
  if (!nextFundingTime) return <>–</>;
  return (
    <>
      <span class="warning">{percent(Number(lastFundingRate), 4)}</span> in {countdown(nextFundingTime - time)}
    </>
  );
}

function perpetualFigures({ priceDecimals }: Market) {
  const price = (amount = "0") => (Number(amount) ? rounded(Number(amount), priceDecimals) : "–");
  return { Mark: price(mark.value?.markPrice), Funding: <Funding />, Index: price(mark.value?.indexPrice) };
}

function auctionFigures({ priceDecimals, qtyDecimals }: Market) {
  if (!auction.value) return {};
  const { qty, imbalance, endTime, time } = auction.value;
  return {
    Indicative: indicativePrice.value ? fixed(indicativePrice.value, priceDecimals) : "None yet",
    "Would trade": fixed(qty, qtyDecimals),
    "Left over": <Imbalance qty={imbalance} />,
    Ends: endTime ? `in ${countdown(endTime - time)}` : "by command",
  };
}

const statuses: Partial<Record<string, [text: string, tone: string]>> = {
  HALT: ["Halted", "bad"],
  SETTLING: ["Delisted", "bad"],
  CLOSE: ["Delisted", "bad"],
  AUCTION_MATCH: ["Auction", "warning"],
};

function Status({ status }: Market) {
  if (status === "TRADING") return null;
  const [text, tone] = statuses[status] ?? ["Cancels only", "bad"];
  return <span class={`badge ${tone}`}>{text}</span>;
}

export function Summary({ market }: { market: Market }) {
  const ticker = tickers.value.get(market.symbol);
  const price = (amount = "0") => (Number(amount) ? fixed(amount, market.priceDecimals) : "–");
  const figures = {
    ...(market.isPerpetual ? perpetualFigures(market) : auctionFigures(market)),
    "24h change": <Change ticker={ticker} />,
    "24h high": price(ticker?.highPrice),
    "24h low": price(ticker?.lowPrice),
    [`24h volume (${market.base})`]: compact(Number(ticker?.volume ?? 0)),
    [`24h volume (${market.quote})`]: compact(Number(ticker?.quoteVolume ?? 0)),
  };
  return (
    <section class={`panel summary ${market.isPerpetual || auction.value ? "crowded" : ""}`} aria-label="Summary">
      <h2>
        {market.base}
        <span>/{market.quote}</span>
        {market.isPerpetual && <small class="badge">Perpetual</small>}
      </h2>
      <LastPrice market={market} />
      <Status {...market} />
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
