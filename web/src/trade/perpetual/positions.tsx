import { useSignal } from "@preact/signals";
import type { Position } from "../../api/futures";
import { askSigned } from "../../api/requests";
import { changing, futuresError, lastForced, marginSettings, positions } from "../../state/futures-account";
import { isIsolated, isLong, marginOf, marginRatioOf, sizeOf } from "../../state/margin";
import { type Market, markets, wantedSymbol } from "../../state/markets";
import { Action } from "../../ui/action";
import { Choice } from "../../ui/choice";
import { Opener } from "../../ui/dialog";
import { MarginRatio, Profit } from "../../ui/figures";
import { Amount, closing, Form, type Values } from "../../ui/form";
import { direction, fixed, percent, rounded } from "../../ui/format";
import { type Column, Table } from "../../ui/table";
import { place } from "../order-forms";
import { textOfSettings } from "./margin-settings";

interface Row {
  position: Position;
  market: Market;
}

function MoveMargin({ position, market, close }: Row & { close: () => void }) {
  const way = useSignal<"Add" | "Remove">("Add");
  async function move({ amount = "" }: Values) {
    const isAdded = way.value === "Add";
    const terms = { symbol: market.apiSymbol, positionSide: position.positionSide, amount, type: isAdded ? 1 : 2 };
    await changing(askSigned("POST /fapi/v1/positionMargin", terms));
    return `${isAdded ? "Added" : "Removed"} ${fixed(amount)} ${market.quote} of margin.`;
  }
  return (
    <Form label="Move margin" class="stack" market={market} submit={closing(close, move)}>
      <Choice label="Movement" class="pills" options={["Add", "Remove"]} chosen={way} />
      <Amount label="Amount" name="amount" unit={market.quote} step={market.unit} required autofocus />
      <p class="hint">{`It has ${rounded(marginOf(position), 2)} ${market.quote}. More moves the liquidation price away.`}</p>
      <button class="primary">{`${way.value} margin`}</button>
    </Form>
  );
}

/** Reduce-only, so a size that is out of date opens nothing. */
function closeAtMarket({ position, market }: Row): Promise<string> {
  const side = isLong(position) ? "SELL" : "BUY";
  return place(market, { side, type: "MARKET", values: { quantity: sizeOf(position) }, reduceOnly: true });
}

function priceColumn(title: string, field: "entryPrice" | "markPrice" | "liquidationPrice"): Column<Row> {
  return {
    title,
    class: "number",
    cell: ({ position, market }) =>
      Number(position[field]) ? rounded(Number(position[field]), market.priceDecimals) : null,
  };
}

const columns: Column<Row>[] = [
  {
    title: "Market",
    class: "position",
    cell({ market: { symbol } }) {
      const settings = marginSettings.value.get(symbol);
      return (
        <>
          <button class="link" onClick={() => (wantedSymbol.value = symbol)}>
            {symbol}
          </button>
          <small>{settings && textOfSettings(settings)}</small>
        </>
      );
    },
  },
  {
    title: "Size",
    class: "prose",
    cell: ({ position, market }) => (
      <span class={direction(isLong(position))}>
        {`${isLong(position) ? "Long" : "Short"} ${fixed(sizeOf(position), market.qtyDecimals)}`}
      </span>
    ),
  },
  priceColumn("Entry", "entryPrice"),
  priceColumn("Mark", "markPrice"),
  priceColumn("Liquidation", "liquidationPrice"),
  {
    title: "Margin ratio",
    class: "number prose",
    cell: ({ position }) => <MarginRatio ratio={marginRatioOf(position)} />,
  },
  {
    title: "Profit",
    class: "number position",
    cell({ position }) {
      const onMargin = Number(position.unRealizedProfit) / marginOf(position);
      return (
        <>
          <Profit amount={position.unRealizedProfit} />{" "}
          <small>{Number.isFinite(onMargin) && `${percent(onMargin, 1)} of ${rounded(marginOf(position), 2)}`}</small>
        </>
      );
    },
  },
  {
    title: "Actions",
    class: "actions",
    cell: (row) => (
      <>
        {isIsolated(row.position) && (
          <Opener text="Margin" title={`Margin of the position in ${row.market.symbol}`}>
            {(close) => <MoveMargin {...row} close={close} />}
          </Opener>
        )}
        <Action act={() => closeAtMarket(row)} market={row.market}>
          Close
        </Action>
      </>
    ),
  },
];

export function Positions({ empty }: { empty: string }) {
  const rows = positions.value?.flatMap((position) => {
    const market = markets.value.get(position.symbol);
    return market ? [{ position, market }] : [];
  });
  return (
    <>
      {lastForced.value && (
        <p class="forced bad">
          {lastForced.value}
          <button onClick={() => (lastForced.value = null)}>Dismiss</button>
        </p>
      )}
      <Table
        columns={columns}
        rows={rows}
        error={futuresError.value}
        keyOf={({ position }) => `${position.symbol} ${position.positionSide}`}
        empty={empty}
        cards
      />
    </>
  );
}
