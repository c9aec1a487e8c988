// What the plots share. Positions are percentages, so a plot fits any width and its text keeps its size.

/** @import { Rate } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { h, svg } from "./dom.js";
import { percent, range, sayWith } from "./format.js";

/** @typedef {{ ticks: number[], share(value: number): number }} Scale */

/** Between round numbers, in about five steps, with zero among them. @param {number[]} values @returns {Scale} */
export function scale(values) {
  const [least, most] = [Math.min(...values, 0), Math.max(...values, 0)];
  const width = most - least || 1;
  const unit = 10 ** Math.floor(Math.log10(width / 5));
  const step = unit * ([1, 2, 5].find((times) => times * unit * 5 >= width) ?? 10);
  const first = Math.floor(least / step);
  const steps = Math.ceil((least + width) / step) - first;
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
  h("figure", { part: "plot" }, h("figcaption", {}, caption), plot);

/** Text or a table beside each drawing says the same to a screen reader. @type {(attributes: object, ...marks: unknown[]) => SVGElement} */
export const drawing = (attributes, ...marks) =>
  svg("svg", { "aria-hidden": true, ...attributes }, marks);

/** @param {unknown[]} marks */
export const chart = (...marks) => h("div", { class: "chart" }, drawing({}, marks));

/**
 * One dot and its interval for each period that has one.
 * @param {{ name: string, tone: string, title: string, estimate: { value: number, low: number, high: number } | null }[]} periods
 * @param {Scale} values
 */
export function overTime(periods, values) {
  const every = Math.ceil(periods.length / 4);
  return periods.map(({ name, tone, title, estimate }, at) => {
    const x = across((at + 0.5) / periods.length);
    return [
      at % every === 0 && underAxis(x, name),
      estimate &&
        svg(
          "g",
          { class: tone },
          svg("title", {}, `${name}: ${title}`),
          whisker(x, estimate, values),
          values.share(estimate.value) >= 0 &&
            values.share(estimate.value) <= 1 &&
            svg("circle", {
              cx: x,
              cy: upward(values.share(estimate.value)),
              r: periods.length > 60 ? 1.5 : 3,
            }),
        ),
    ];
  });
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
export function reasonsPlot(caption, reasons, links, say) {
  const most = Math.max(...Object.values(reasons));
  const rows = Object.entries(reasons).map(([reason, times]) => [
    h("span", {}, say(reason)),
    drawing({}, svg("rect", { width: across(times / most), height: "100%", rx: 3 })),
    h("span", {}, links.count(times, { value: -1, reason })),
  ]);
  return figure(caption, h("div", { class: "bars" }, rows));
}
