// The chosen market's call auction.
import { computed, signal } from "@preact/signals";
import type { Auction } from "../api/binance";
import { Refusal } from "../api/link";
import { ask } from "../api/requests";
import { follow, pause, unless } from "./follow";
import { market } from "./markets";

const pollMs = 1000;

const calledSymbol = computed(() => market.value?.status === "AUCTION_MATCH" && market.value.apiSymbol);
const latest = signal<(Auction & { symbol: string; time: number }) | null>(null);

/** Null unless the market is in a call. `time` is the venue's when it was read. */
export const auction = computed(() => (latest.value?.symbol === calledSymbol.value ? latest.value : null));
export const indicativePrice = computed(() => (Number(auction.value?.price) ? auction.value?.price : undefined));

follow(
  () => calledSymbol.value,
  async (over, symbol) => {
    for (;;) {
      try {
        const [call, { serverTime }] = await unless(over, Promise.all([ask("auction", { symbol }), ask("time")]));
        latest.value = { ...call, symbol, time: serverTime };
      } catch (error) {
        // The call has ended, which the market's status is about to show.
        latest.value = null;
        if (!(error instanceof Refusal)) throw error;
      }
      await pause(over, pollMs);
    }
  },
);
