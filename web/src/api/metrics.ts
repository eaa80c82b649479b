// Prometheus's text format, as /metrics gives it.
import { fetchText } from "./http";

interface Sample {
  labels: Record<string, string>;
  value: number;
}

export class Scrape {
  readonly at = performance.now();
  private readonly families = new Map<string, Sample[]>();

  constructor(text: string) {
    for (const [, name = "", braced = "", value] of text.matchAll(/^(\w+)(\{.*\})? (\S+)$/gm)) {
      const labels: Sample["labels"] = {};
      for (const [, label = "", content = ""] of braced.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)) labels[label] = content;
      const family = this.families.get(name) ?? [];
      family.push({ labels, value: Number(value) });
      this.families.set(name, family);
    }
  }

  private samples(name: string): Sample[] {
    return this.families.get(name) ?? [];
  }

  /** Over all labels. Undefined if the venue has no such metric. */
  sum(name: string): number | undefined {
    return this.families.get(name)?.reduce((sum, { value }) => sum + value, 0);
  }

  /** How fast a counter rose, a second. */
  rateSince(earlier: Scrape, name: string): number {
    return (Math.max(0, (this.sum(name) ?? 0) - (earlier.sum(name) ?? 0)) * 1000) / (this.at - earlier.at);
  }

  /** The upper bound, in seconds, of the bucket that holds a quantile of the samples taken since `earlier`. */
  quantileSince(earlier: Scrape, name: string, stage: string | undefined, quantile: number): number | undefined {
    const bucketsOf = (scrape: Scrape) =>
      scrape.samples(`${name}_bucket`).filter(({ labels }) => labels.stage === stage);
    const before = bucketsOf(earlier);
    const buckets = bucketsOf(this).map(({ labels, value }, index) => ({
      bound: Number(labels.le?.replace("+Inf", "Infinity")),
      count: value - (before[index]?.value ?? 0),
    }));
    const total = buckets.at(-1)?.count ?? 0;
    return total > 0 ? buckets.find(({ count }) => count >= total * quantile)?.bound : undefined;
  }
}

export async function scrape(): Promise<Scrape> {
  return new Scrape(await fetchText("/metrics"));
}
