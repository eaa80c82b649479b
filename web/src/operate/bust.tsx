import { useSignal } from "@preact/signals";
import type { MarketRow } from "../api/admin";
import type { Trade } from "../api/binance";
import { ask } from "../api/requests";
import { parseAmount } from "../ui/amounts";
import { Amount, bound } from "../ui/form";
import { fixed, moment } from "../ui/format";
import { type Column, rowsShown, Table } from "../ui/table";
import { type Command, tell } from "./commands";
import { usePolled } from "./polled";

/** The list holds still, so that the row under the pointer stays the same. */
const rereadMs = 3_600_000;

/** Shows the latest trades to choose from, and then those that are about to be busted. */
function TradeChooser({ market }: { market: string }) {
  const [first, last] = [useSignal(""), useSignal("")];
  const [fromId = 0, through = 0] = [first, last].map(({ value }) => Math.floor(Number(parseAmount(value) ?? 0)));
  const count = Math.max(1, through - fromId + 1);
  async function read() {
    if (fromId < 1) return (await ask("trades.recent", { symbol: market, limit: rowsShown })).reverse();
    const found = await ask("trades.historical", { symbol: market, fromId, limit: Math.min(count, rowsShown) });
    return found.filter(({ id }) => id < fromId + count);
  }
  const [trades, error] = usePolled(read, rereadMs, `${fromId} ${count}`);
  const columns: Column<Trade>[] = [
    {
      title: "Trade",
      cell: ({ id }) => (
        <button type="button" class="link" aria-pressed={fromId > 0} onClick={() => (first.value = String(id))}>
          {id}
        </button>
      ),
    },
    { title: "Time", class: "muted prose", cell: ({ time }) => moment(time) },
    { title: "Price", class: "number", cell: ({ price }) => fixed(price) },
    { title: "Size", class: "number", cell: ({ qty }) => fixed(qty) },
  ];
  return (
    <>
      <Amount label="Trade" name="trade" step="1" required {...bound(first)} />
      <Amount label="Through trade" name="last_trade" step="1" placeholder="only that one" {...bound(last)} />
      <div class="chooser">
        <Table columns={columns} rows={trades} error={error} keyOf={({ id }) => id} empty="No such trade." />
      </div>
    </>
  );
}

export function bust({ market }: MarketRow): Command {
  return {
    verb: "Bust a trade",
    hint: "Both sides and their fees go back, or nothing does. Candles, tickers and the band’s reference are mended.",
    fields: <TradeChooser market={market} />,
    isFinal: true,
    give: (values) => tell("bust", { market, ...values }),
  };
}
