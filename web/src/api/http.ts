import { NoAnswer, Refusal } from "./link";

const timeoutMs = 10_000;

export async function fetchText(path: string, init: RequestInit = {}): Promise<string> {
  const lost = () => Promise.reject(new NoAnswer());
  const response = await fetch(path, { ...init, signal: AbortSignal.timeout(timeoutMs) }).catch(lost);
  const text = await response.text().catch(lost);
  if (response.ok) return text;
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const message = isJson ? (JSON.parse(text) as { message: string }).message : text;
  // A node that loses its cluster, or a proxy that loses its node, may have passed the command on.
  if (response.status >= 500) throw new NoAnswer(isJson ? `The venue is unavailable: ${message}.` : undefined);
  throw new Refusal(message, response.status);
}
