// The one passing message, for what has no form of its own to report in.
import { signal } from "@preact/signals";
import { Refusal } from "../api/link";

export interface Notice {
  text: string;
  tone: "good" | "bad";
}

const shownMs = 6000;
let timer: ReturnType<typeof setTimeout> | undefined;

export const notice = signal<Notice | null>(null);

export function notify(text: string, tone: Notice["tone"]): void {
  notice.value = { text, tone };
  clearTimeout(timer);
  timer = setTimeout(() => (notice.value = null), shownMs);
}

/** In the venue's words, with Binance's code if there is one. */
export function reasonOf(error: unknown): string {
  if (error instanceof Refusal && error.code !== undefined && error.code < 0) return `${error.message} (${error.code})`;
  return error instanceof Error ? error.message : String(error);
}

export function notifyFailure(pending: Promise<unknown>): void {
  pending.catch((error: unknown) => notify(reasonOf(error), "bad"));
}
