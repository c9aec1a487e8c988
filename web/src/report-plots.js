// Positions are percentages, so a plot fits any width and its text keeps its size.

/** @import { Arm, Day, Estimate, Rate } from "./types.js" */
/** @import { Say } from "./format.js" */
import { h, svg } from "./dom.js";
import { count, day, percent, range } from "./format.js";

/** @typedef {{ ticks: number[], share(value: number): number }} Scale */

/** From zero to a round number, in at most five steps. @param {number[]} values @returns {Scale} */
function scale(values) {
  const largest = Math.max(...values, 0) || 1;
  const unit = 10 ** Math.floor(Math.log10(largest / 5));
  const step = unit * ([1, 2, 5].find((times) => times * unit * 5 >= largest) ?? 10);
  const steps = Math.ceil(largest / step);
  return {
    ticks: Array.from({ length: steps + 1 }, (_, at) => Number((at * step).toPrecision(3))),
    share: (value) => value / (steps * step),
  };
}

/** @param {{ high: number | null }[]} rates */
const rateScale = (rates) => scale([0.05, ...rates.map(({ high }) => high ?? 0)]);

/** @param {number} share */
const across = (share) => `${share * 100}%`;
/** @param {number} share */
const upward = (share) => across(1 - share);

/** @param {string} x @param {string} kind */
const vertical = (x, kind) => svg("line", { class: kind, x1: x, x2: x, y1: 0, y2: "100%" });

/** @param {string} x @param {string} text */
const underAxis = (x, text) => svg("text", { x, y: "100%", dy: 18, "text-anchor": "middle" }, text);

/** @param {Scale} rates */
const rateGrid = (rates) =>
  rates.ticks.map((tick) => {
    const y = upward(rates.share(tick));
    return [
      svg("line", { class: "grid", x1: 0, x2: "100%", y1: y, y2: y }),
      svg("text", { x: -8, y, dy: 4, "text-anchor": "end" }, percent(tick)),
    ];
  });

/** @param {string} x @param {Estimate} estimate @param {Scale} rates */
const whisker = (x, { low, high }, rates) =>
  svg("line", {
    class: "interval",
    x1: x,
    x2: x,
    y1: upward(rates.share(low)),
    y2: upward(rates.share(high)),
  });

/** The table beside each plot says the same to a screen reader. @type {(caption: string, plot: Element) => HTMLElement} */
const figure = (caption, plot) =>
  h(
    "figure",
    { part: "plot" },
    h("figcaption", {}, caption),
    h("div", { "aria-hidden": true }, plot),
  );

/** A raw verdict can point the wrong way, so only findings are red or green. @param {Arm} arm */
const tone = (arm) => (arm.verdict === "reference" ? "reference" : "arm");

/** @param {Rate} rate @param {Say} say */
const ratePhrase = (rate, say) =>
  rate.downRate === null
    ? say("tooFew", { n: rate.n })
    : say("rate", { rate: percent(rate.downRate), range: range(rate), n: rate.n });

/** @param {Arm[]} arms @param {Arm} reference @param {Say} say */
export function intervalPlot(arms, reference, say) {
  const rates = rateScale(arms);
  /** @param {number} rate */
  const x = (rate) => across(rates.share(rate));
  const rows = arms.map((arm, at) => [
    h(
      "div",
      { class: `name ${tone(arm)}` },
      h("span", { class: "number" }, at + 1),
      h(
        "span",
        {},
        arm.key,
        h(
          "small",
          {},
          arm.downRate === null
            ? ratePhrase(arm, say)
            : `${percent(arm.downRate)}, n=${count(arm.n)}`,
        ),
      ),
    ),
    h(
      "div",
      { class: "track" },
      svg(
        "svg",
        { class: tone(arm) },
        rates.ticks.map((tick) => vertical(x(tick), "grid")),
        reference.downRate !== null && vertical(x(reference.downRate), "baseline"),
        arm.downRate !== null && [
          svg("line", { class: "interval", x1: x(arm.low), x2: x(arm.high), y1: "50%", y2: "50%" }),
          svg("circle", { cx: x(arm.downRate), cy: "50%", r: 5 }),
        ],
        at === arms.length - 1 && rates.ticks.map((tick) => underAxis(x(tick), percent(tick))),
      ),
    ),
  ]);
  return figure(say("intervalPlot"), h("div", { class: "rows" }, rows));
}

/** @param {Arm[]} arms @param {Say} say */
export function costPlot(arms, say) {
  const known = arms.filter((arm) => arm.downRate !== null && arm.meanCostUsd !== null);
  if (known.length < 2) return null;
  const rates = rateScale(arms);
  const costs = scale(known.map((arm) => arm.meanCostUsd ?? 0));
  const marks = arms.map((arm, at) => {
    if (arm.downRate === null || arm.meanCostUsd === null) return null;
    const x = across(costs.share(arm.meanCostUsd));
    const y = upward(rates.share(arm.downRate));
    return svg(
      "g",
      { class: tone(arm) },
      svg("title", {}, `${arm.key}: ${ratePhrase(arm, say)}`),
      whisker(x, arm, rates),
      svg("circle", { cx: x, cy: y, r: 9 }),
      svg("text", { class: "number", x, y, dy: 4, "text-anchor": "middle" }, at + 1),
    );
  });
  const axis = costs.ticks.map((tick) => underAxis(across(costs.share(tick)), `$${tick}`));
  return figure(
    say("costPlot"),
    h("div", { class: "chart" }, svg("svg", {}, rateGrid(rates), axis, marks)),
  );
}

/** @param {Day[]} days @param {number} minimum @param {Say} say */
export function trendPlot(days, minimum, say) {
  const rates = rateScale(days);
  /** @param {number} at */
  const x = (at) => across((at + 0.5) / days.length);
  const marks = days.map(
    (one, at) =>
      one.downRate !== null &&
      svg(
        "g",
        { class: "day" },
        svg("title", {}, `${day(one.date)}: ${ratePhrase(one, say)}`),
        whisker(x(at), one, rates),
        svg("circle", {
          cx: x(at),
          cy: upward(rates.share(one.downRate)),
          r: days.length > 60 ? 1.5 : 3,
        }),
      ),
  );
  const every = Math.ceil(days.length / 4);
  const axis = days.map((one, at) => at % every === 0 && underAxis(x(at), day(one.date)));
  return figure(
    say("trendPlot", { minimum }),
    h("div", { class: "chart" }, svg("svg", {}, rateGrid(rates), axis, marks)),
  );
}

/** @param {[code: string, times: number][]} reasons @param {number} downs @param {Say} say */
export function reasonsPlot(reasons, downs, say) {
  const most = Math.max(...reasons.map(([, times]) => times));
  const rows = reasons.map(([code, times]) => [
    h("span", {}, say(code)),
    svg("svg", {}, svg("rect", { width: across(times / most), height: "100%", rx: 3 })),
    h("span", {}, count(times)),
  ]);
  return figure(say("reasonsPlot", { n: downs }), h("div", { class: "bars" }, rows));
}
