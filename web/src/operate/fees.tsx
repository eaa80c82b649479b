import { type FeeRow, list } from "../api/admin";
import { Amount, Field } from "../ui/form";
import { Panel } from "../ui/panel";
import { type Column, rowsShown, Table } from "../ui/table";
import { type Command, Commands, tell } from "./commands";
import { usePolled } from "./polled";

const fractions = "Rates are fractions: 0.001 is 0.1%, and a negative maker’s rate is a rebate.";

function rateFields({ maker_fee, taker_fee }: FeeRow = {}) {
  return (
    <>
      <Amount label="Maker fee" name="maker_fee" sign="any" defaultValue={maker_fee} required />
      <Amount label="Taker fee" name="taker_fee" sign="any" defaultValue={taker_fee} required />
    </>
  );
}

const newRates: Command[] = [
  {
    verb: "Set a tier’s rates",
    hint: `A new name makes a tier, which an account joins under Manage. ${fractions}`,
    fields: [
      <Field label="Tier" name="tier" required />,
      <Field label="Market" name="market" placeholder="all" />,
      rateFields(),
    ],
    give: (values) => tell("set_fees", values),
  },
  {
    verb: "Set an account’s rates",
    hint: `In that market they come before its tier’s. ${fractions}`,
    fields: [
      <Field label="Account" name="account" required />,
      <Field label="Market" name="market" required />,
      rateFields(),
    ],
    give: (values) => tell("set_fees", values),
  },
];

function commandsFor(row: FeeRow): Command[] {
  const { tier, account, market } = row;
  const give: Command["give"] = (values) => tell("set_fees", { tier, account, market, ...values });
  return [
    { verb: "Change the rates", hint: fractions, fields: rateFields(row), give },
    { verb: "Remove the rates", hint: "The next most particular rates then apply.", give },
  ];
}

const holderOf = ({ tier, account = "" }: FeeRow) => (tier ? `Tier ${tier}` : `Account ${account}`);

const columns: Column<FeeRow>[] = [
  { title: "For", class: "name", cell: holderOf },
  { title: "Market", class: "name", cell: ({ market }) => market ?? "All markets" },
  { title: "Maker fee", class: "number", cell: ({ maker_fee }) => maker_fee ?? null },
  { title: "Taker fee", class: "number", cell: ({ taker_fee }) => taker_fee ?? null },
  {
    title: "Actions",
    class: "actions",
    cell: (row) => (
      <Commands
        text="Manage"
        title={`${holderOf(row)} in ${row.market ?? "all markets"}`}
        commands={commandsFor(row)}
      />
    ),
  },
];

export function Fees() {
  const [listing, error] = usePolled(() => list("fees", { limit: String(rowsShown) }), 5000);
  return (
    <Panel title="Fees" area="two-thirds" tools={<Commands text="Set rates" title="Fee rates" commands={newRates} />}>
      <Table
        columns={columns}
        rows={listing?.fees}
        total={listing?.total}
        error={error}
        cards
        keyOf={({ shard, tier, account, market }) => JSON.stringify([shard, tier, account, market])}
        empty="No tiers, and no rates by account and market."
      />
    </Panel>
  );
}
