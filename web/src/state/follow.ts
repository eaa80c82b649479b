// How state keeps up with the venue.
import { computed, effect, signal } from "@preact/signals";
import { type Link, linkStates } from "../api/link";
import { accountLink, futuresAccountLink, futuresLink, requestLink } from "../api/requests";
import { futuresStreams, spotStreams } from "../api/streams";

export const spotLinks = [requestLink, accountLink, spotStreams.link];
export const futuresLinks = [futuresLink, futuresAccountLink, futuresStreams.link];
const retryMs = 1000;

/** How many followers have failed, and wait to try again. */
const failing = signal(0);

/** That of the worst link; and stale while something cannot be loaded. */
export const connection = computed(() => {
  const ranks = [...spotLinks, ...futuresLinks].map(({ state }) => linkStates.indexOf(state.value));
  return linkStates[Math.max(...ranks, failing.value > 0 ? linkStates.indexOf("stale") : 0)] ?? "disconnected";
});

/** Rejects if `over` is aborted meanwhile, so that an old answer never reaches the state. */
export async function unless<T>(over: AbortSignal, pending: Promise<T>): Promise<T> {
  const result = await pending;
  over.throwIfAborted();
  return result;
}

export function pause(over: AbortSignal, milliseconds: number): Promise<unknown> {
  return unless(over, new Promise((resolve) => setTimeout(resolve, milliseconds)));
}

/** Runs `task` with a signal that is aborted when it ends, or when `over` is. */
async function within(over: AbortSignal, task: (over: AbortSignal) => Promise<void>): Promise<void> {
  over.throwIfAborted();
  const inner = new AbortController();
  over.addEventListener("abort", () => inner.abort(), { signal: inner.signal });
  try {
    await task(inner.signal);
  } finally {
    inner.abort();
  }
}

/** Never resolves: for a task whose listeners do the rest. */
export function forever(over: AbortSignal): Promise<never> {
  return new Promise((_, reject) => over.addEventListener("abort", () => reject(new Error("it is over"))));
}

async function persist(over: AbortSignal, task: (over: AbortSignal) => Promise<void>): Promise<void> {
  const isOver = () => over.aborted;
  while (!isOver()) {
    try {
      await within(over, task);
    } catch {
      if (isOver()) return;
      failing.value++;
      await new Promise((resolve) => setTimeout(resolve, retryMs));
      failing.value--;
    }
  }
}

/**
 * Keeps `task` running while `subject` gives something and the links that it needs, which this opens, are connected.
 * It starts over when it ends or fails, when the subject changes, and when messages may have been missed.
 */
export function follow<T>(
  subject: () => T | null | undefined | false,
  task: (over: AbortSignal, subject: T) => Promise<void>,
  linksOf: (subject: T) => Link[] = () => spotLinks,
) {
  effect(() => {
    const current = subject();
    if (!current) return;
    const links = linksOf(current);
    for (const link of links) link.open();
    if (links.some(({ epoch }) => epoch.value === 0)) return;
    const run = new AbortController();
    queueMicrotask(() => void persist(run.signal, (over) => task(over, current)));
    return () => run.abort();
  });
}
