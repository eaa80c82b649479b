import { useEffect } from "preact/hooks";
import { connection } from "../state/follow";
import { market } from "../state/markets";
import { Activity } from "./activity";
import { Balances } from "./balances";
import { Chart } from "./chart";
import { beginOrder } from "./draft";
import { Ladder } from "./ladder";
import { MarketList } from "./market-list";
import { RecentTrades } from "./recent-trades";
import { Summary } from "./summary";
import { Ticket } from "./ticket";

const shortcuts: Partial<Record<string, () => void>> = {
  b: () => beginOrder("BUY"),
  s: () => beginOrder("SELL"),
  "/": () => document.getElementById("find-market")?.focus(),
};

function onKey(event: KeyboardEvent): void {
  const typing = (event.target as Element).closest("input:not([type=radio]), select, dialog");
  const shortcut = shortcuts[event.key];
  if (!shortcut || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  shortcut();
}

export function TradeView() {
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const chosen = market.value;
  if (!chosen) return <main class="blank">{connection.value === "live" ? "Waiting for markets…" : "Connecting…"}</main>;
  return (
    <main class="trade">
      <MarketList />
      <Summary market={chosen} />
      <Chart market={chosen} />
      <Ladder market={chosen} />
      <Ticket market={chosen} key={chosen.symbol} />
      <Activity market={chosen} key={chosen.isPerpetual} />
      <RecentTrades market={chosen} />
      <Balances market={chosen} />
    </main>
  );
}
