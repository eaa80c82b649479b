import { computed, effect, type Signal, signal } from "@preact/signals";
import type { VNode } from "preact";
import type { Side } from "../api/binance";
import { credentials } from "../api/credentials";
import { SignInButton } from "../sign-in";
import { balances } from "../state/account";
import { depth } from "../state/market-data";
import { type Market, symbol } from "../state/markets";
import { Choice } from "../ui/choice";
import { Amount, Form, Select } from "../ui/form";
import { fixed, plain, rounded, words } from "../ui/format";
import { Panel } from "../ui/panel";
import { type FieldName, type OrderType, orderTypes, place, textOfType } from "./order-forms";

const selfTradeModes = ["EXPIRE_MAKER", "EXPIRE_TAKER", "EXPIRE_BOTH", "DECREMENT", "NONE"];

const hasRoom = innerWidth >= 1200;

const side = signal<Side>("BUY");
const type = signal<OrderType>("LIMIT");
const price = signal("");
const quantity = signal("");

const fields = computed<readonly FieldName[]>(() => orderTypes[type.value].fields);

/** What the order is likely to trade at. */
const likelyPrice = computed(() => {
  if (fields.value.includes("price") && price.value) return Number(price.value);
  return Number((side.value === "BUY" ? depth.value.asks : depth.value.bids)[0]?.[0]);
});

effect(() => {
  if (symbol.value) price.value = quantity.value = "";
});

function focusOn(name: FieldName): void {
  requestAnimationFrame(() => document.querySelector<HTMLElement>(`.ticket [name=${name}]`)?.focus());
}

export function beginOrder(wanted: Side): void {
  side.value = wanted;
  focusOn(fields.value[0] ?? "quantity");
}

export function takePrice(level: string): void {
  if (!fields.value.includes("price")) type.value = "LIMIT";
  price.value = plain(level);
  focusOn("quantity");
}

function bound(text: Signal<string>) {
  return { value: text, onInput: (event: Event) => (text.value = (event.target as HTMLInputElement).value) };
}

function inputsFor({ base, quote }: Market): Record<FieldName, VNode> {
  return {
    price: <Amount label="Price" name="price" unit={quote} required {...bound(price)} />,
    quantity: <Amount label="Size" name="quantity" unit={base} required {...bound(quantity)} />,
    quoteOrderQty: <Amount label="Value" name="quoteOrderQty" unit={quote} required />,
    stopPrice: <Amount label="Trigger" name="stopPrice" unit={quote} />,
    stopLimitPrice: <Amount label="Stop's limit" name="stopLimitPrice" unit={quote} placeholder="market" />,
    trailingDelta: <Amount label="Trail" name="trailingDelta" unit="bp" placeholder="none" />,
    icebergQty: <Amount label="Show only" name="icebergQty" unit={base} placeholder="all" />,
    timeInForce: <Select label="In force" name="timeInForce" options={["GTC", "IOC", "FOK"]} textOf={String} />,
  };
}

function Funds({ market }: { market: Market }) {
  const asset = side.value === "BUY" ? market.quote : market.base;
  const free = balances.value.get(asset)?.free ?? "0";
  const value = likelyPrice.value * Number(quantity.value);
  const use = (share: number) => {
    const affordable = (Number(free) * share) / (side.value === "BUY" ? likelyPrice.value : 1);
    const lots = Math.floor((affordable / market.lot) * (1 + Number.EPSILON)) || 0;
    quantity.value = plain((lots * market.lot).toFixed(market.qtyDecimals));
  };
  const hasSize = fields.value.includes("quantity");
  return (
    <>
      {hasSize && (
        <div class="shares" role="group" aria-label="Share of the free balance">
          {[10, 25, 50, 100].map((share) => (
            <button type="button" onClick={() => use(share / 100)}>{`${share}%`}</button>
          ))}
        </div>
      )}
      <dl>
        <dt>Free</dt>
        <dd>{`${fixed(free, 2)} ${asset}`}</dd>
        <dt>Value</dt>
        <dd>{hasSize && value ? `${rounded(value, market.priceDecimals)} ${market.quote}` : "–"}</dd>
      </dl>
    </>
  );
}

export function Ticket({ market }: { market: Market }) {
  const inputs = inputsFor(market);
  const rows = (names: readonly FieldName[]) => names.map((name) => <div key={name}>{inputs[name]}</div>);
  const isRare = (name: FieldName) => name === "timeInForce" || name === "icebergQty";
  const sides = <Choice label="Side" class="sides" options={["BUY", "SELL"]} chosen={side} textOf={words} />;
  return (
    <Panel title="Ticket" area="ticket" header={sides}>
      <Form
        label="Order"
        class="stack scroll"
        submit={(values) => place(market.symbol, side.value, type.value, values)}
      >
        <Select
          label="Type"
          options={Object.keys(orderTypes)}
          textOf={textOfType}
          value={type.value}
          onChange={({ currentTarget }) => (type.value = currentTarget.value as OrderType)}
        />
        {rows(fields.value.filter((name) => !isRare(name)))}
        <Funds market={market} />
        <details open={hasRoom}>
          <summary>More terms</summary>
          <div class="stack">
            {rows(fields.value.filter(isRare))}
            <Select label="Self-trade" name="selfTradePreventionMode" options={selfTradeModes} />
          </div>
        </details>
        {credentials.value ? (
          <button class={`send ${side.value.toLowerCase()}`}>{`${words(side.value)} ${market.base}`}</button>
        ) : (
          <SignInButton>Sign in to trade</SignInButton>
        )}
      </Form>
    </Panel>
  );
}
