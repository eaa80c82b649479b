import type { Balance } from "../api/binance";
import { fixed } from "./format";
import type { Column } from "./table";

export const balanceColumns: Column<Balance>[] = [
  { title: "Asset", class: "name", cell: ({ asset }) => asset },
  { title: "Free", class: "number", cell: ({ free }) => fixed(free, 2) },
  { title: "In orders", class: "number", cell: ({ locked }) => fixed(locked, 2) },
];
