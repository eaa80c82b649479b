import { allRows, type AuctionRow, list } from "../api/admin";
import { Imbalance } from "../ui/figures";
import { fixed, moment } from "../ui/format";
import { Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { Commands } from "./commands";
import { endAuction } from "./market-commands";
import { usePolled } from "./polled";

const columns: Column<AuctionRow>[] = [
  { title: "Market", class: "name", cell: ({ market }) => market },
  {
    title: "Indicative price",
    class: "number",
    cell: ({ price = "0" }) => (Number(price) ? fixed(price) : "None yet"),
  },
  { title: "Would trade", class: "number", cell: ({ qty = "0" }) => fixed(qty) },
  { title: "Left over", class: "number", cell: ({ imbalance }) => <Imbalance qty={imbalance} /> },
  { title: "Ends", class: "number", cell: ({ ends_at }) => (ends_at ? `${moment(ends_at / 1e6)} UTC` : "By command") },
  {
    title: "Actions",
    class: "actions",
    cell: ({ market }) => <Commands text="End" title={`Auction of ${market}`} commands={[endAuction(market)]} />,
  },
];

export function Auctions() {
  const [listing, error] = usePolled(() => list("auctions", allRows), 1000);
  if (!listing?.auctions.length) return null;
  return (
    <Panel title="Auctions" area="whole">
      <Table columns={columns} rows={listing.auctions} error={error} cards keyOf={({ market }) => market} empty="" />
    </Panel>
  );
}
