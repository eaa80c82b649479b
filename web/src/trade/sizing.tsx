// The ticket's free balance, the order's value, and the buttons that size it.
import { balances } from "../state/account";
import type { Market } from "../state/markets";
import { shareOf } from "../ui/amounts";
import { fixed, rounded } from "../ui/format";
import { likelyPrice, side, texts, type, typed } from "./draft";

/** What a market buy of some size costs is not known until it trades, so a share of the balance is bought by value. */
function takeShare(free: string, percent: number, { lot, unit }: Market): void {
  const isBuy = side.value === "BUY";
  if (type.value.startsWith("MARKET")) type.value = isBuy ? "MARKET_BY_VALUE" : "MARKET";
  if (type.value === "MARKET_BY_VALUE") {
    texts.quoteOrderQty.value = shareOf(free, { percent, step: unit });
  } else {
    const each = isBuy ? likelyPrice() : "1";
    texts.quantity.value = each ? shareOf(free, { percent, each, step: lot }) : "";
  }
}

interface SharesProps {
  label: string;
  take: (percent: number) => void;
  figures: Record<string, string>;
}

export function Shares({ label, take, figures }: SharesProps) {
  return (
    <>
      <div class="shares" role="group" aria-label={label}>
        {[10, 25, 50, 100].map((percent) => (
          <button type="button" onClick={() => take(percent)}>{`${percent}%`}</button>
        ))}
      </div>
      <dl>
        {Object.entries(figures).map(([name, figure]) => (
          <>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </>
        ))}
      </dl>
    </>
  );
}

export function Sizing({ market }: { market: Market }) {
  const asset = side.value === "BUY" ? market.quote : market.base;
  const free = balances.value.get(asset)?.free ?? "0";
  const value = Number(likelyPrice()) * Number(typed("quantity"));
  const figures = {
    Free: `${fixed(free, 2)} ${asset}`,
    Value: value ? `${rounded(value, market.priceDecimals)} ${market.quote}` : "–",
  };
  return (
    <Shares label="Share of the free balance" take={(percent) => takeShare(free, percent, market)} figures={figures} />
  );
}
