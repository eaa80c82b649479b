import {
  type CandlestickData,
  CandlestickSeries,
  createChart,
  CrosshairMode,
  HistogramSeries,
  type IPriceLine,
  LineStyle,
  type UTCTimestamp,
} from "lightweight-charts";
import type { Kline } from "../api/binance";
import type { Market } from "../state/markets";
import { rounded } from "../ui/format";
import type { PriceLine } from "./price-lines";

export interface Bar extends CandlestickData<UTCTimestamp> {
  volume: number;
}

export function barOf([time, open, high, low, close, volume]: Kline): Bar {
  return { time: (time / 1000) as UTCTimestamp, open: +open, high: +high, low: +low, close: +close, volume: +volume };
}

/** Candles over their volumes, with lines at the prices of orders and positions. */
export class CandleChart {
  private readonly chart;
  private readonly prices;
  private readonly volumes;
  private readonly lines = new Map<string, IPriceLine>();
  private lastTime = 0;
  private colors: Record<string, string> & { up: string; down: string } = { up: "", down: "" };

  constructor(
    private readonly element: HTMLElement,
    onPoint: (bar: Bar | null) => void,
  ) {
    // The library's own logo is made from a string of markup, which the page's policy forbids; the panel links instead.
    this.chart = createChart(element, {
      autoSize: true,
      layout: { attributionLogo: false, fontSize: 11, fontFamily: getComputedStyle(element).fontFamily },
      localization: { locale: "en" },
      crosshair: { mode: CrosshairMode.Normal },
      handleScroll: { vertTouchDrag: false },
      timeScale: { timeVisible: true, barSpacing: 8, rightOffset: 4 },
    });
    this.prices = this.chart.addSeries(CandlestickSeries, { borderVisible: false });
    this.prices.priceScale().applyOptions({ scaleMargins: { top: 0.14, bottom: 0.22 } });
    this.volumes = this.chart.addSeries(HistogramSeries, {
      priceScaleId: "",
      lastValueVisible: false,
      priceLineVisible: false,
    });
    this.volumes.priceScale().applyOptions({ scaleMargins: { top: 0.84, bottom: 0 } });

    this.chart.subscribeCrosshairMove(({ seriesData }) => {
      const candle = seriesData.get(this.prices) as Bar | undefined;
      const volume = seriesData.get(this.volumes) as { value: number } | undefined;
      onPoint(candle && volume ? { ...candle, volume: volume.value } : null);
    });
  }

  /** Takes the colours of the present theme. Load the bars again afterwards. */
  restyle(): void {
    const color = (name: string) => getComputedStyle(this.element).getPropertyValue(`--${name}`).trim();
    const [up, down, grid, borderColor] = [color("up"), color("down"), { color: color("grid") }, color("line")];
    this.colors = { up, down, accent: color("accent"), warning: color("warning") };
    this.chart.applyOptions({
      layout: { background: { color: color("panel") }, textColor: color("muted") },
      grid: { vertLines: grid, horzLines: grid },
      rightPriceScale: { borderColor },
      timeScale: { borderColor },
    });
    this.prices.applyOptions({ upColor: up, wickUpColor: up, downColor: down, wickDownColor: down });
  }

  load(bars: Bar[], { tick, priceDecimals }: Market): void {
    const formatter = (price: number) => rounded(price, priceDecimals);
    this.prices.applyOptions({ priceFormat: { type: "custom", minMove: Number(tick), formatter } });
    this.prices.setData(bars);
    this.volumes.setData(bars.map((bar) => this.volumeOf(bar)));
    this.lastTime = bars.at(-1)?.time ?? 0;
  }

  /** Undoes any dragging of the axes, after which other candles might be out of sight. */
  recenter(): void {
    this.prices.priceScale().applyOptions({ autoScale: true });
    this.chart.timeScale().resetTimeScale();
  }

  update(bar: Bar): void {
    if (bar.time < this.lastTime) return;
    this.lastTime = bar.time;
    this.prices.update(bar);
    this.volumes.update(this.volumeOf(bar));
  }

  /** Keeps the lines that it has already, as there may be many. */
  mark(lines: PriceLine[]): void {
    const wanted = lines.map(({ color, isSolid, price, title }) => ({
      price,
      title,
      axisLabelVisible: title !== "",
      color: this.colors[color],
      lineStyle: isSolid ? LineStyle.Solid : LineStyle.Dashed,
    }));
    const byKey = new Map(wanted.map((options) => [JSON.stringify(options), options]));
    for (const [key, line] of this.lines) {
      if (byKey.delete(key)) continue;
      this.prices.removePriceLine(line);
      this.lines.delete(key);
    }
    for (const [key, options] of byKey) this.lines.set(key, this.prices.createPriceLine(options));
  }

  remove(): void {
    this.chart.remove();
  }

  private volumeOf({ time, open, close, volume }: Bar) {
    return { time, value: volume, color: `${close >= open ? this.colors.up : this.colors.down}55` };
  }
}
