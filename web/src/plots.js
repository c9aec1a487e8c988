// What the plots share. Positions are percentages, so a plot fits any width and its text keeps its size.
// A chart library would be inlined in every console reply and saved report, and would have to pass their security policy.

/** @import { Rate } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { fill, h, svg } from "./dom.js";
import { day, percent, range, sayWith } from "./format.js";

/** @typedef {{ ticks: number[], share(value: number): number }} Scale */

/** Between round numbers, in about five steps, from the origin. @param {number[]} values @returns {Scale} */
export function scale(values, origin = 0) {
  const [least, most] = [Math.min(...values, origin), Math.max(...values, origin)];
  const width = most - least || 1;
  const unit = 10 ** Math.floor(Math.log10(width / 5));
  const step = unit * ([1, 2, 5].find((times) => times * unit * 5 >= width) ?? 10);
  const first = Math.floor(least / step);
  const steps = Math.ceil((least + width) / step - 1e-9) - first;
  const tick = (/** @type {number} */ at) => Number(((first + at) * step).toPrecision(3));
  return {
    ticks: Array.from({ length: steps + 1 }, (_, at) => tick(at)),
    share: (value) => (value / step - first) / steps,
  };
}

/**
 * A down rate with its interval, or null if there are too few thumbs for one.
 * @param {{ downRate?: number | null, low?: number | null, high?: number | null }} rate
 */
export const estimateOf = ({ downRate, low, high }) =>
  downRate == null || low == null || high == null ? null : { value: downRate, low, high };

/** @param {{ high: number | null }[]} rates */
export const rateScale = (rates) => scale([0.05, ...rates.map(({ high }) => high ?? 0)]);

/** A score stays near the top, where a scale from zero would flatten it. @param {number[]} means */
export const scoreScale = (means) => scale([1], Math.max(Math.min(...means) - 0.05, 0));

/** @param {number} share */
export const across = (share) => `${share * 100}%`;
/** @param {number} share */
export const upward = (share) => across(1 - Math.min(Math.max(share, 0), 1));

/** @param {string} y @param {string} kind */
export const horizontal = (y, kind) =>
  svg("line", { class: kind, x1: 0, x2: "100%", y1: y, y2: y });

/** @param {string} x @param {string} text */
export const underAxis = (x, text) =>
  svg("text", { x, y: "100%", dy: 18, "text-anchor": "middle" }, text);

/** @param {number} tick */
export const tickInPoints = (tick) => `${tick > 0 ? "+" : ""}${Number((tick * 100).toFixed(1))}`;

/** @param {Scale} values @param {(tick: number) => string} [name] */
export const grid = (values, name = percent) =>
  values.ticks.map((tick) => {
    const y = upward(values.share(tick));
    return [
      horizontal(y, "grid"),
      svg("text", { x: -8, y, dy: 4, "text-anchor": "end" }, name(tick)),
    ];
  });

/** @param {string} x @param {{ low: number, high: number }} interval @param {Scale} values */
export const whisker = (x, { low, high }, values) =>
  svg("line", {
    class: "interval",
    x1: x,
    x2: x,
    y1: upward(values.share(low)),
    y2: upward(values.share(high)),
  });

/** @type {(caption: unknown, plot: Element) => HTMLElement} */
export const figure = (caption, plot) =>
  h("figure", { part: "plot" }, caption && h("figcaption", {}, caption), plot);

/** Text or a table beside each drawing says the same to a screen reader. @type {(attributes: object, ...marks: unknown[]) => SVGElement} */
export const drawing = (attributes, ...marks) =>
  svg("svg", { "aria-hidden": true, ...attributes }, marks);

/** @param {unknown[]} marks */
export const chart = (...marks) => h("div", { class: "chart" }, drawing({}, marks));

/** @param {number} at @param {number} all */
const middleOf = (at, all) => (at + 0.5) / all;

/**
 * A young app's few weeks would be squeezed into the end of a year's chart.
 * @template Period @param {Period[]} periods @param {(period: Period) => unknown} hasData
 */
export const sinceFirst = (periods, hasData) =>
  periods.slice(Math.max(periods.findIndex(hasData), 0));

/** A narrow chart hides every second date. @param {string[]} dates */
export function timeAxis(dates) {
  const every = Math.ceil(dates.length / 8);
  return dates.map((date, at) => {
    if (at % every) return null;
    const label = underAxis(across(middleOf(at, dates.length)), day(date));
    return fill(label, { class: at % (2 * every) ? "spare" : null });
  });
}

/** @typedef {{ value: number, low?: number, high?: number, title: string }} Point */

/**
 * A line through the periods' values, in a band of their likely ranges. It breaks where one is unknown.
 * @param {(Point | null)[]} points @param {Scale} values @param {string} tone
 */
export function curve(points, values, tone) {
  /** @type {(Point & { x: number })[][]} */
  const stretches = [[]];
  points.forEach((point, at) => {
    if (point) stretches.at(-1)?.push({ ...point, x: middleOf(at, points.length) });
    else stretches.push([]);
  });
  /** @param {(typeof stretches)[number]} stretch @param {"value" | "low" | "high"} end */
  const path = (stretch, end) =>
    stretch.map((one) => `${one.x},${1 - values.share(one[end] ?? one.value)}`);
  const shapes = stretches.map((stretch) => [
    svg("polygon", {
      points: [...path(stretch, "high"), ...path(stretch, "low").reverse()].join(" "),
    }),
    svg("polyline", { points: path(stretch, "value").join(" ") }),
  ]);
  const isDense = points.length > 90;
  const dots = stretches.flat().map(({ x, value, title }) => {
    const [share, r] = [values.share(value), isDense ? 1.5 : 3];
    const isOnChart = share >= 0 && share <= 1;
    return (
      isOnChart && svg("circle", { cx: across(x), cy: upward(share), r }, svg("title", {}, title))
    );
  });
  // A path takes no percentages, so it has a square of its own, which is stretched and clips it.
  const square = {
    viewBox: "0 -0.005 1 1.01",
    preserveAspectRatio: "none",
    y: "-0.5%",
    height: "101%",
  };
  return svg(
    "g",
    { class: `curve ${tone}${isDense ? " dense" : ""}` },
    svg("svg", square, shapes),
    dots,
  );
}

/** @param {[tone: string, name: string][]} entries */
export const key = (entries) =>
  entries.map(([tone, name]) => [" ", h("span", { class: `key ${tone}` }, name)]);

/** @param {unknown} caption @param {{ name: unknown, value: number, figure: unknown, tone?: string }[]} bars */
export function barsPlot(caption, bars) {
  const most = Math.max(...bars.map(({ value }) => value)) || 1;
  const rows = bars.map(({ name, value, figure, tone = "arm" }) => [
    h("span", {}, name),
    drawing({ class: tone }, svg("rect", { width: across(value / most), height: "100%", rx: 3 })),
    h("span", {}, figure),
  ]);
  return figure(caption, h("div", { class: "bars" }, rows));
}

/** @param {Rate} rate @param {Links | null} links @param {Say} say */
export function ratePhrase(rate, links, say) {
  const n = links?.count(rate.n) ?? rate.n;
  const estimate = estimateOf(rate);
  return estimate
    ? sayWith(say, "rate", { rate: percent(estimate.value), range: range(estimate), n })
    : sayWith(say, "tooFew", { n });
}

/** @param {unknown} caption @param {Record<string, number>} reasons @param {Links} links @param {Say} say */
export const reasonsPlot = (caption, reasons, links, say) =>
  barsPlot(
    caption,
    Object.entries(reasons).map(([reason, times]) => ({
      name: say(reason),
      value: times,
      figure: links.count(times, { value: -1, reason }),
    })),
  );
