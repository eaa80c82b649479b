import { allRows, type FundRow, list, type MarkRow, type RiskRow } from "../api/admin";
import { MarginRatio, Profit } from "../ui/figures";
import { direction, fixed, percent, rounded, words } from "../ui/format";
import { Panel } from "../ui/panel";
import { type Column, rowsShown, Table } from "../ui/table";
import { usePolled } from "./polled";

interface Perpetual extends MarkRow {
  index?: { price: string; ageSeconds: number };
}

async function readPerpetuals(): Promise<Perpetual[]> {
  const { marks } = await list("marks", allRows);
  if (marks.length === 0) return [];
  const [{ indexes }, status] = await Promise.all([list("indexes", allRows), list("status")]);
  const ageOf = (time: number) => Math.max(0, Date.parse(status.time) - time / 1e6) / 1000;
  const byMarket = new Map(indexes.map(({ market, price, time }) => [market, { price, ageSeconds: ageOf(time) }]));
  return marks.map((mark) => ({ ...mark, index: byMarket.get(mark.market) }));
}

function indexAgeOf({ index, stale }: Perpetual) {
  const age = index ? `${rounded(index.ageSeconds, index.ageSeconds < 100 ? 1 : 0)} s` : "No index";
  return stale ? <span class="badge bad">{`Stale: ${age}`}</span> : age;
}

const markColumns: Column<Perpetual>[] = [
  { title: "Market", class: "name", cell: ({ market }) => market },
  { title: "Mark", class: "number", cell: ({ price }) => (price ? fixed(price) : null) },
  { title: "Index", class: "number", cell: ({ index }) => (index ? fixed(index.price) : null) },
  { title: "Index’s age", class: "number", cell: indexAgeOf },
  { title: "Open interest", class: "number", cell: ({ open_interest }) => fixed(open_interest) },
  { title: "Its value", class: "number", cell: (row) => rounded(Number(row.open_interest) * Number(row.price ?? 0)) },
  { title: "Last funding", class: "number", cell: ({ funding_rate }) => percent(Number(funding_rate), 4) },
];

const fundColumns: Column<FundRow>[] = [
  {
    title: "Asset",
    class: "name",
    cell: ({ asset, shard }) => (shard === undefined ? asset : `${asset}, shard ${shard}`),
  },
  {
    title: "Balance",
    class: "number",
    cell: ({ balance }) => <span class={Number(balance) < 0 ? "bad" : undefined}>{fixed(balance, 2)}</span>,
  },
];

function Funds() {
  const [listing, error] = usePolled(() => list("insurance"), 2000);
  return (
    <Panel title="Insurance funds" area="third">
      <Table
        columns={fundColumns}
        rows={listing?.insurance}
        error={error}
        keyOf={({ asset, shard }) => `${shard ?? 0} ${asset}`}
        empty=""
      />
    </Panel>
  );
}

const ratioOf = ({ margin_ratio }: RiskRow) => Number(margin_ratio ?? Infinity);

function Risks({ marks }: { marks: Perpetual[] }) {
  const [listing, error] = usePolled(() => list("risks", allRows), 3000);
  function distanceOf({ market, liquidation_price }: RiskRow) {
    const distance = Number(liquidation_price ?? NaN) / Number(marks.find((mark) => mark.market === market)?.price) - 1;
    if (distance > 10) return "Over 1,000%";
    return Number.isFinite(distance) ? percent(distance) : null;
  }
  const columns: Column<RiskRow>[] = [
    { title: "Account", class: "name", cell: ({ account }) => account },
    { title: "Market", class: "name", cell: ({ market }) => market },
    {
      title: "Size",
      cell: ({ qty }) => (
        <span
          class={direction(Number(qty) > 0)}
        >{`${Number(qty) > 0 ? "Long" : "Short"} ${fixed(qty.replace("-", ""))}`}</span>
      ),
    },
    { title: "Margin", class: "muted", cell: ({ mode, leverage }) => `${words(mode)} ${leverage}×` },
    { title: "Profit", class: "number", cell: ({ unrealised_profit }) => <Profit amount={unrealised_profit} /> },
    { title: "Liquidation", class: "number", cell: ({ liquidation_price: price }) => price && fixed(price) },
    { title: "From the mark", class: "number", cell: distanceOf },
    { title: "Margin ratio", class: "number", cell: (row) => <MarginRatio ratio={ratioOf(row)} /> },
  ];
  // Each shard has ranked its own.
  const rows = listing && [...listing.risks].sort((a, b) => ratioOf(b) - ratioOf(a) || 0).slice(0, rowsShown);
  return (
    <Panel title="Nearest to liquidation" area="whole" tools={<small>liquidated at a ratio of 100%</small>}>
      <Table
        columns={columns}
        rows={rows}
        error={error}
        cards
        keyOf={({ account, market, position_side }) => JSON.stringify([account, market, position_side])}
        empty="No open positions."
      />
    </Panel>
  );
}

export function Perpetuals() {
  const [marks, error] = usePolled(readPerpetuals, 2000);
  if (!marks?.length) return null;
  return (
    <>
      <Panel title="Perpetuals" area="two-thirds">
        <Table columns={markColumns} rows={marks} error={error} cards keyOf={({ market }) => market} empty="" />
      </Panel>
      <Funds />
      <Risks marks={marks} />
    </>
  );
}
