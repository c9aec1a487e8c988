// The plots of a dimension's arms.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { h, svg } from "./dom.js";
import { percent } from "./format.js";
import {
  across,
  chart,
  drawing,
  estimateOf,
  figure,
  grid,
  ratePhrase,
  rateScale,
  scale,
  underAxis,
  upward,
  whisker,
} from "./plots.js";

// A numbered mark's size, as a share of the smallest chart.
const MARK = { width: 0.07, height: 0.11 };

/** @param {string} x @param {string} kind */
const vertical = (x, kind) => svg("line", { class: kind, x1: x, x2: x, y1: 0, y2: "100%" });

/**
 * A raw difference can point the wrong way, so only findings are red or green.
 * @param {Api["Arm"]} arm @param {Api["Arm"]} reference
 */
const tone = (arm, reference) => (arm === reference ? "reference" : "arm");

/**
 * A row for each arm, so that nothing overlaps however many there are.
 * @param {Api["Arm"][]} arms @param {Api["Arm"]} reference @param {(arm: Api["Arm"]) => unknown} label
 * @param {boolean} alone With no cost plot beside it, it needs no numbers, and shows cost itself.
 * @param {Say} say
 */
export function armRows(arms, reference, label, alone, say) {
  const rates = rateScale(arms);
  const dearest = alone ? Math.max(...arms.map((arm) => arm.meanCostUsd ?? 0)) : 0;
  /** @param {number} rate */
  const x = (rate) => across(rates.share(rate));
  /** @param {Api["Arm"]} arm @param {boolean} hasAxis */
  const track = (arm, hasAxis) => {
    const rate = estimateOf(arm);
    return drawing(
      { class: tone(arm, reference) },
      rates.ticks.map((tick) => vertical(x(tick), "grid")),
      reference.downRate !== null && vertical(x(reference.downRate), "baseline"),
      rate && [
        svg("line", { class: "interval", x1: x(rate.low), x2: x(rate.high), y1: "50%", y2: "50%" }),
        svg("circle", { cx: x(rate.value), cy: "50%", r: 5 }),
      ],
      hasAxis && rates.ticks.map((tick) => underAxis(x(tick), percent(tick))),
    );
  };
  /** @param {Api["Arm"]} arm */
  const costBar = ({ meanCostUsd }) =>
    drawing(
      {},
      svg("rect", { width: across((meanCostUsd ?? 0) / dearest), height: "100%", rx: 3 }),
    );
  const rows = arms.map((arm, at) =>
    h(
      "li",
      {},
      h(
        "div",
        { class: `name ${tone(arm, reference)}` },
        !alone && h("span", { class: "number", "aria-hidden": true }, at + 1),
        h("span", {}, label(arm)),
      ),
      h("div", { class: "track" }, track(arm, at === arms.length - 1)),
      dearest && h("div", { class: "cost" }, costBar(arm)),
    ),
  );
  const caption = [say("intervalPlot"), dearest && ` ${say("costBars")}`];
  return figure(caption, h("ul", { class: dearest ? "rows withCost" : "rows" }, rows));
}

/**
 * Null if a mark would hide another.
 * @param {Api["Arm"][]} arms @param {Api["Arm"]} reference @param {Say} say
 */
export function costPlot(arms, reference, say) {
  const rates = rateScale(arms);
  const costs = scale(arms.map((arm) => (arm.downRate === null ? 0 : (arm.meanCostUsd ?? 0))));
  const placed = arms.flatMap((arm, at) => {
    const rate = estimateOf(arm);
    if (!rate || arm.meanCostUsd === null) return [];
    return [
      { arm, rate, number: at + 1, x: costs.share(arm.meanCostUsd), y: rates.share(rate.value) },
    ];
  });
  const overlaps = placed.some((one, at) =>
    placed
      .slice(at + 1)
      .some(({ x, y }) => Math.abs(one.x - x) < MARK.width && Math.abs(one.y - y) < MARK.height),
  );
  if (placed.length < 2 || overlaps) return null;
  const marks = placed.map(({ arm, rate, number, ...at }) => {
    const [x, y] = [across(at.x), upward(at.y)];
    return svg(
      "g",
      { class: tone(arm, reference) },
      svg("title", {}, `${arm.key}: `, ratePhrase(arm, null, say)),
      whisker(x, rate, rates),
      svg("circle", { cx: x, cy: y, r: 9 }),
      svg("text", { class: "number", x, y, dy: 4, "text-anchor": "middle" }, number),
    );
  });
  const axis = costs.ticks.map((tick) => underAxis(across(costs.share(tick)), `$${tick}`));
  return figure(say("costPlot"), chart(grid(rates), axis, marks));
}
