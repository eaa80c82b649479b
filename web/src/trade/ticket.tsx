import type { VNode } from "preact";
import { credentials } from "../api/credentials";
import { SignInButton } from "../sign-in";
import type { Market } from "../state/markets";
import { Choice } from "../ui/choice";
import { Amount, bound, Form, Select } from "../ui/form";
import { fixed, words } from "../ui/format";
import { Panel } from "../ui/panel";
import { fields, reduceOnly, side, texts, type } from "./draft";
import { type FieldName, formsOf, type OrderType, place, textOfType } from "./order-forms";
import { MarginButton } from "./perpetual/margin-settings";
import { PerpetualSizing } from "./perpetual/sizing";
import { Sizing } from "./sizing";

const futuresSelfTradeModes = ["EXPIRE_MAKER", "EXPIRE_TAKER", "EXPIRE_BOTH"];
const selfTradeModes = [...futuresSelfTradeModes, "DECREMENT", "NONE"];
const textOfWatched = (price: string) => (price === "MARK_PRICE" ? "Mark price" : "Last price");

const hasRoom = innerWidth >= 1200 && innerHeight >= 860;

function inputsFor({ base, quote, tick, lot, unit, isPerpetual }: Market): Record<FieldName, VNode> {
  const trails = type.value === "TRAILING_STOP";
  const price = (name: keyof typeof texts) => ({ name, unit: quote, step: tick, ...bound(texts[name]) });
  return {
    price: <Amount label="Price" {...price("price")} required />,
    quantity: <Amount label="Size" name="quantity" unit={base} step={lot} required {...bound(texts.quantity)} />,
    quoteOrderQty: <Amount label="Value" {...price("quoteOrderQty")} step={unit} required />,
    stopPrice: trails ? (
      <Amount label="From" {...price("stopPrice")} placeholder="now" />
    ) : (
      <Amount label="Trigger" {...price("stopPrice")} required={isPerpetual || type.value === "OCO"} />
    ),
    stopLimitPrice: <Amount label="Stop's limit" {...price("stopLimitPrice")} placeholder="market" />,
    trailingDelta: (
      <Amount
        label="Trail"
        name="trailingDelta"
        unit="bp"
        step="1"
        placeholder={trails ? "" : "none"}
        required={trails}
      />
    ),
    icebergQty: <Amount label="Show only" name="icebergQty" unit={base} step={lot} placeholder="all" />,
    workingType: (
      <Select label="Watches" name="workingType" options={["CONTRACT_PRICE", "MARK_PRICE"]} textOf={textOfWatched} />
    ),
    timeInForce: <Select label="In force" name="timeInForce" options={["GTC", "IOC", "FOK"]} textOf={String} />,
  };
}

function Rules({ market: { tick, lot, minQty, minValue, base, quote } }: { market: Market }) {
  const least = [
    (minQty !== lot || !minValue) && `${fixed(minQty)} ${base}`,
    minValue && `${fixed(minValue)} ${quote}`,
  ];
  return (
    <p class="rules">
      <small>{`Tick ${fixed(tick)}`}</small> <small>{`Lot ${fixed(lot)}`}</small>{" "}
      <small>{`Least ${least.filter(Boolean).join(" and ")}`}</small>
    </p>
  );
}

export function Ticket({ market }: { market: Market }) {
  const inputs = inputsFor(market);
  const rows = (names: readonly FieldName[]) => names.map((name) => <div key={name}>{inputs[name]}</div>);
  const isRare = (name: FieldName) => name === "timeInForce" || name === "icebergQty";
  const sides = <Choice label="Side" class="sides" options={["BUY", "SELL"]} chosen={side} textOf={words} />;
  return (
    <Panel title="Ticket" area="ticket" header={sides} tools={<MarginButton market={market} />}>
      <Form
        label="Order"
        market={market}
        doubt="The order may have been placed: look at your orders and fills before you send it again."
        submit={(values) => place(market, { side: side.value, type: type.value, values, reduceOnly: reduceOnly.value })}
      >
        <div class="stack scroll">
          <Select
            label="Type"
            options={Object.keys(formsOf(market))}
            textOf={textOfType}
            value={type.value}
            onChange={({ currentTarget }) => (type.value = currentTarget.value as OrderType)}
          />
          {rows(fields.value.filter((name) => !isRare(name)))}
          {market.isPerpetual ? <PerpetualSizing market={market} /> : <Sizing market={market} />}
          {market.status === "AUCTION_MATCH" && (
            <p class="warning">
              In the auction, only orders that can rest are taken. All trade at one price when it ends.
            </p>
          )}
          <Rules market={market} />
          <details open={hasRoom}>
            <summary>More terms</summary>
            <div class="stack">
              {rows(fields.value.filter(isRare))}
              <Select
                label="Self-trade"
                name="selfTradePreventionMode"
                options={market.isPerpetual ? futuresSelfTradeModes : selfTradeModes}
              />
            </div>
          </details>
        </div>
        {credentials.value ? (
          <button class={`send ${side.value.toLowerCase()}`}>{`${words(side.value)} ${market.base}`}</button>
        ) : (
          <SignInButton>Sign in to trade</SignInButton>
        )}
      </Form>
    </Panel>
  );
}
