// Numbers and times, for reading. The venue's amounts are formatted as text, so that no digit is lost.

/** Without trailing zeros, as it would be typed. */
export function plain(amount: string): string {
  return amount.includes(".") ? amount.replace(/\.?0*$/, "") : amount;
}

export function decimalsOf(amount: string): number {
  return plain(amount).split(".")[1]?.length ?? 0;
}

/** Grouped in thousands, with at least this many decimals. */
export function fixed(amount: string, decimals = 0): string {
  const [whole = "", fraction = ""] = plain(amount).split(".");
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, ",");
  return decimals || fraction ? `${grouped}.${fraction.padEnd(decimals, "0")}` : grouped;
}

/** For a figure that the page has worked out. */
export function rounded(value: number, decimals = 0): string {
  return fixed(value.toFixed(decimals), decimals);
}

const compactFormat = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 2 });
export function compact(value: number): string {
  return compactFormat.format(value);
}

export function signed(value: number, decimals = 2): string {
  return `${value < 0 ? "−" : "+"}${rounded(Math.abs(value), decimals)}`;
}

export function percent(fraction: number, decimals = 2): string {
  return `${signed(fraction * 100, decimals)}%`;
}

/** As hours, minutes and seconds. */
export function countdown(milliseconds: number): string {
  const left = Math.max(0, Math.ceil(milliseconds / 1000));
  const parts = [left / 3600, (left / 60) % 60, left % 60];
  return parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}

export function seconds(value: number): string {
  if (value < 1e-3) return `${Number((value * 1e6).toPrecision(2))} µs`;
  return value < 1 ? `${Number((value * 1e3).toPrecision(2))} ms` : `${Number(value.toPrecision(2))} s`;
}

/** In UTC, as the chart is. */
export function clock(milliseconds: number): string {
  return new Date(milliseconds).toISOString().slice(11, 19);
}

export function day(milliseconds: number): string {
  return new Date(milliseconds).toISOString().slice(0, 10);
}

export function moment(milliseconds: number): string {
  return `${day(milliseconds)} ${clock(milliseconds)}`;
}

/** "STOP_LOSS_LIMIT" as "Stop loss limit". */
export function words(keyword: string): string {
  return keyword.charAt(0).toUpperCase() + keyword.slice(1).toLowerCase().replace(/[_-]/g, " ");
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}

export function direction(isUp: boolean): string {
  return isUp ? "up" : "down";
}
