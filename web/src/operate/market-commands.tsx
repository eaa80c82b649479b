// What an operator does to a market, beyond its limits and a halt.
import { type MarketRow, type Setting, volatilitySettings } from "../api/admin";
import { Amount, Field, Select } from "../ui/form";
import { bust } from "./bust";
import { type Command, tell } from "./commands";

const callLength = <Amount label="Ends in" name="auction_ends_in" unit="s" step="1" placeholder="by command" />;

export function endAuction(market: string): Command {
  return {
    verb: "End the auction",
    hint: "The book uncrosses now, at the one price that trades most, and trading goes on.",
    isFinal: true,
    give: ({ why }) => tell("set_market", { market, status: "trading", why }),
  };
}

function callAuction({ market }: MarketRow): Command {
  return {
    verb: "Call an auction",
    hint: "Orders gather and nothing matches, until the call ends at the one price that trades most.",
    fields: callLength,
    give: (values) => tell("set_market", { market, status: "auction", ...values }),
  };
}

function setVolatility(row: MarketRow): Command {
  const field = (label: string, name: Setting, unit?: string) => (
    <Amount
      label={label}
      name={name}
      unit={unit}
      step={unit && "1"}
      sign="any"
      defaultValue={String(row[name] ?? "")}
      placeholder="none"
    />
  );
  return {
    verb: "Set automatic calls",
    hint: "The market goes into a call by itself when its price moves too far too fast. A move is a fraction: 0.05 is 5%.",
    fields: [
      field("A move of", "volatility_limit"),
      field("Within", "volatility_window", "s"),
      field("Calls for", "volatility_call", "s"),
    ],
    give(values) {
      const settings = Object.fromEntries(volatilitySettings.map((name) => [name, values[name] ?? "0"]));
      return tell("set_market", { market: row.market, ...settings, why: values.why });
    },
  };
}

function changeSteps({ market, tick, lot, price_step = tick, qty_step = lot }: MarketRow): Command {
  return {
    verb: "Change the steps",
    hint: `New orders must keep to them. They are multiples of the tick ${tick} and the lot ${lot}.`,
    fields: (
      <>
        <Amount label="Price step" name="price_step" step={tick} defaultValue={String(price_step)} required />
        <Amount label="Size step" name="qty_step" step={lot} defaultValue={String(qty_step)} required />
      </>
    ),
    give: (values) => tell("set_market", { market, ...values }),
  };
}

function cancelOrders({ market }: MarketRow): Command {
  return {
    verb: "Cancel all orders",
    hint: "Every account’s orders and stops in this market are canceled.",
    isFinal: true,
    give: ({ why }) => tell("cancel_market", { market, why }),
  };
}

function delist({ market, kind, tick, quote }: MarketRow): Command {
  return {
    verb: "Delist the market",
    hint: `Its orders are canceled${kind ? ", its positions settle at this price," : ""} and it never trades again.`,
    fields: kind && <Amount label="Settlement price" name="price" unit={quote} step={tick} required />,
    isFinal: true,
    give: (values) => tell("delist", { market, ...values }),
  };
}

export function commandsFor(row: MarketRow): Command[] {
  const forAll = [changeSteps(row), cancelOrders(row), delist(row)];
  if (row.status === "delisted") return row.kind ? [] : [bust(row)];
  if (row.kind) return forAll;
  return [
    row.status === "auction" ? endAuction(row.market) : callAuction(row),
    setVolatility(row),
    bust(row),
    ...forAll,
  ];
}

const marketFields = (
  <>
    <Field label="Name" name="market" required />
    <Field label="Base" name="base" required />
    <Field label="Quote" name="quote" required />
    <Amount label="Tick" name="tick" required />
    <Amount label="Lot" name="lot" required />
    <Amount label="Maker fee" name="maker_fee" sign="any" placeholder="0" />
    <Amount label="Taker fee" name="taker_fee" sign="any" placeholder="0" />
  </>
);

export const listingCommands: Command[] = [
  {
    verb: "List a spot market",
    hint: "Both its assets must exist. An opening auction finds its first price.",
    fields: (
      <>
        {marketFields}
        <Select label="Opens as" name="status" options={["auction", "halted", "trading"]} />
        {callLength}
      </>
    ),
    give: (values) => tell("market", values),
  },
  {
    verb: "List a perpetual",
    hint: "It settles in its quote asset, allows a leverage of 20, and takes orders from its first mark.",
    fields: marketFields,
    give: (values) => tell("market", { ...values, kind: "perpetual" }),
  },
  {
    verb: "Add an asset",
    hint: "Its decimals never change.",
    fields: (
      <>
        <Field label="Name" name="asset" required />
        <Amount label="Decimals" name="decimals" sign="any" step="1" defaultValue="8" required />
      </>
    ),
    hasNoReason: true,
    give: (values) => tell("asset", values),
  },
];
