// The signed-in account's latest fills in the chosen market.
import { signal } from "@preact/signals";
import type { Fill } from "../api/binance";
import { credentials } from "../api/credentials";
import { Refusal } from "../api/link";
import { unless } from "./follow";
import { fromHistory } from "./history";
import { symbol } from "./markets";

export const fillsKept = 100;

/** Newest first. */
export const fills = signal<Fill[]>([]);
/** Why they could not be read the last time. */
export const fillsError = signal<unknown>(undefined);

credentials.subscribe(() => {
  fills.value = [];
  fillsError.value = undefined;
});

export function addFill(fill: Fill): void {
  if (fill.symbol !== symbol.value) return;
  const others = fills.value.filter(({ id, isBuyer }) => id !== fill.id || isBuyer !== fill.isBuyer);
  fills.value = [fill, ...others].slice(0, fillsKept);
}

/** `query` gives those of the market `name`, oldest first. */
export async function loadFills(over: AbortSignal, name: string, query: Promise<Fill[]>): Promise<void> {
  const known = new Set(fills.value);
  let loaded: Fill[] | null = null;
  try {
    loaded = await unless(over, fromHistory(query));
    fillsError.value = undefined;
  } catch (error) {
    // History may lag, while the balances and orders are up to date.
    if (over.aborted || !(error instanceof Refusal)) throw error;
    fillsError.value = error;
  }
  const newest = loaded?.at(-1)?.id ?? 0;
  const streamed = fills.value.filter(
    (fill) => fill.symbol === name && fill.id > newest && !(loaded && known.has(fill)),
  );
  fills.value = [...streamed, ...(loaded ?? []).reverse()].slice(0, fillsKept);
}
