// The ticket's margin, and the buttons that size an order by it.
import { marginSettings, takerFee } from "../../state/futures-account";
import { isIsolated, isLong, positionsIn, sizeOf, walletOf } from "../../state/margin";
import { mark } from "../../state/market-data";
import type { Market } from "../../state/markets";
import { shareOf } from "../../ui/amounts";
import { rounded } from "../../ui/format";
import { likelyPrice, reduceOnly, side, texts, typed } from "../draft";
import { Shares } from "../sizing";

/** For the price and the mark to move before the order arrives. */
const leeway = 0.0005;

/** What each unit of size takes to open: its margin, its fee, and how much worse than the mark its price is. */
function costOfUnit(price: number, leverage: number): number {
  const marked = Number(mark.value?.markPrice) || price;
  const loss = Math.max(0, side.value === "BUY" ? price - marked : marked - price);
  return Math.max(price, marked) * (1 / leverage + takerFee.value) + loss;
}

export function PerpetualSizing({ market }: { market: Market }) {
  const settings = marginSettings.value.get(market.symbol);
  const wallet = walletOf(market.quote);
  const available = Math.max(
    0,
    Number((isIsolated(market) ? wallet?.maxWithdrawAmount : wallet?.availableBalance) ?? 0),
  );
  const price = Number(likelyPrice());
  const cost = costOfUnit(price, settings?.leverage ?? NaN);
  const held = (long: boolean) => positionsIn(market).find((position) => isLong(position) === long);

  /** The most that can be closed, or else opened within the leverage's cap. */
  function largestSize(): string {
    const [alike, opposed] = [held(side.value === "BUY"), held(side.value === "SELL")];
    if (reduceOnly.value) return opposed ? sizeOf(opposed) : "0";
    const room = (Number(settings?.maxNotionalValue) || Infinity) - Math.abs(Number(alike?.notional ?? 0));
    const most = Math.min(available / (cost + price * leeway), room / (price * (1 + leeway)));
    return most > 0 ? most.toFixed(18) : "0";
  }

  const inQuote = (amount: number) => (amount ? `${rounded(amount, 2)} ${market.quote}` : "–");
  const size = Number(typed("quantity"));
  const figures = {
    Available: `${rounded(available, 2)} ${market.quote}`,
    Value: inQuote(price * size),
    Cost: inQuote(reduceOnly.value ? 0 : cost * size),
  };
  return (
    <>
      <label class="check">
        <input
          type="checkbox"
          checked={reduceOnly.value}
          onChange={({ currentTarget }) => (reduceOnly.value = currentTarget.checked)}
        />
        Reduce only
      </label>
      <Shares
        label={reduceOnly.value ? "Share of the position" : "Share of the available margin"}
        take={(percent) => (texts.quantity.value = shareOf(largestSize(), { percent, step: market.lot }))}
        figures={figures}
      />
    </>
  );
}
