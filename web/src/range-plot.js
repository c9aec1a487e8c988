// A difference's likely range, drawn against zero and the margin. To the right is always worse.

/** @import { Say } from "./format.js" */
import { h, svg } from "./dom.js";
import { across } from "./plots.js";

/**
 * Its figures are in margins, so that rows of any unit share one scale and their lines align.
 * @typedef {{ value: number, low: number, high: number, limit: number | null, words: string }} Range
 * @typedef {(margins: number) => number} RangeScale It gives a share of the width.
 */

export const RANGE_LABELS = {
  "range.better": "better",
  "range.zero": "same",
  "range.margin": "margin",
  "range.worse": "worse",
  rangesMean:
    "The dot is the best estimate, and its line is the likely range. A line that ends before the margin is safe.",
  marginIs: "The margin is how much worse you accept: {n} in every 100.",
  breachMeans: "A breach is drawn against the guardrail margin, which is stricter.",
};

export const RANGE_CSS = `
.range { height: 28px }
.range .beyond { fill: var(--down); opacity: .09 }
.range .zero { stroke: var(--muted) }
.range .limit { stroke: var(--down); stroke-dasharray: 3 3 }
.range .interval { stroke-width: 4 }
.range .offScale { fill: var(--tone); font-size: 16px }
.rangeKey { height: 16px }
.rangeKey .margin { fill: var(--down) }`;

// In margins. One wide range must not flatten the others, so it runs off the scale.
const [LEAST, MOST] = [-3, 5];
const MOST_FOR_SURE_HARM = 8; // The start of a range must show, or the worst would draw the least.
const ROOM = 0.4;

/** @param {(Range | null)[]} ranges @returns {RangeScale} */
export function rangeScale(ranges) {
  const drawn = ranges.flatMap((one) => one ?? []);
  const ends = drawn.flatMap(({ low, high }) => [low - ROOM, high + ROOM]);
  const most = Math.max(
    Math.min(Math.max(3, ...ends), MOST),
    ...drawn.map(({ low }) => Math.min(low + 1, MOST_FOR_SURE_HARM)),
  );
  // A quarter of the width is left of zero, so that the key's words fit.
  const least = Math.max(Math.min(-2, -most / 3, ...ends), LEAST);
  return (margins) => (margins - least) / (most - least);
}

/** @param {Range | null} range @param {string} tone @param {RangeScale} scale */
export function rangePlot(range, tone, scale) {
  if (!range) return h("div", { class: "range" });
  const { value, low, high, limit, words } = range;
  const clamped = (/** @type {number} */ margins) => Math.min(Math.max(scale(margins), 0), 1);
  const x = (/** @type {number} */ margins) => across(clamped(margins));
  /** @type {(margins: number, kind: string) => SVGElement} */
  const vertical = (margins, kind) =>
    svg("line", { class: kind, x1: x(margins), x2: x(margins), y1: 0, y2: "100%" });
  /** @type {(at: string, arrow: string) => SVGElement} */
  const offScale = (at, arrow) =>
    svg("text", { class: "offScale", x: at, y: "50%", dy: 5, "text-anchor": "middle" }, arrow);
  const plot = svg(
    "svg",
    { class: tone, role: "img", "aria-label": words },
    limit !== null && [
      svg("rect", {
        class: "beyond",
        x: x(limit),
        width: across(1 - clamped(limit)),
        height: "100%",
      }),
      vertical(limit, "limit"),
    ],
    vertical(0, "zero"),
    svg("line", { class: "interval", x1: x(low), x2: x(high), y1: "50%", y2: "50%" }),
    scale(low) < 0 && offScale("0", "◂"),
    scale(high) > 1 && offScale("100%", "▸"),
    scale(value) === clamped(value) && svg("circle", { cx: x(value), cy: "50%", r: 5.5 }),
  );
  return h("div", { class: "range", part: "plot", title: words }, plot);
}

/** How to read those ranges. @param {(Range | null)[]} ranges @param {Say} say */
export function rangesHelp(ranges, say) {
  const hasBreach = ranges.some((one) => one?.limit && one.limit < 1);
  return hasBreach ? `${say("rangesMean")} ${say("breachMeans")}` : say("rangesMean");
}

/** It heads a column of ranges. @param {RangeScale} scale @param {Say} say */
export function rangeKey(scale, say) {
  /** @type {(name: string, share: number, anchor: string, dx?: number) => SVGElement} */
  const word = (name, share, anchor, dx = 0) =>
    svg(
      "text",
      {
        class: name === "margin" ? name : null,
        x: across(share),
        dx,
        y: 12,
        "text-anchor": anchor,
      },
      say(`range.${name}`),
    );
  const words = [
    word("better", 0, "start"),
    word("zero", scale(0), "end", 10),
    word("margin", scale(1), "start", -10),
    word("worse", 1, "end"),
  ];
  return h("div", { class: "rangeKey" }, svg("svg", { "aria-hidden": true }, words));
}

/**
 * A range that stands alone, with its name and its key.
 * @param {{ label: string, range: Range | null, tone: string }} measure @param {RangeScale} scale @param {Say} say
 */
export const rangeFigure = ({ label, range, tone }, scale, say) =>
  range &&
  h("figure", {}, h("figcaption", {}, label), rangePlot(range, tone, scale), rangeKey(scale, say));
