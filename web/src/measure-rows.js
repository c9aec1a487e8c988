// Each measure of two sides as one row, with its range drawn. A row opens to its history.

/** @import { Say } from "./format.js" */
/** @import { Measure } from "./measures.js" */
/** @import { RangeScale } from "./range-plot.js" */
import { muted } from "./admin-element.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { MEASURE_LABELS } from "./measures.js";
import { badge } from "./outcome.js";
import {
  RANGE_CSS,
  RANGE_LABELS,
  rangeKey,
  rangePlot,
  rangeScale,
  rangesHelp,
} from "./range-plot.js";

export const ROW_LABELS = {
  ...MEASURE_LABELS,
  ...RANGE_LABELS,
  noRange: "The two sides cannot be compared on this yet.",
  untrackedMeasures: "Not tracked: {n}",
  untrackedMeans: "Your app does not record these, so nothing is known of them: {labels}.",
};

export const ROW_CSS = `${RANGE_CSS}
.opening > summary { width: auto; padding: 6px 0; font-size: inherit; color: inherit; list-style: none }
.opening > summary::-webkit-details-marker { display: none }
.opening > summary::after { content: ""; width: 7px; height: 7px; justify-self: center; border: solid var(--accent);
  border-width: 0 2px 2px 0; rotate: -45deg }
.opening[open] > summary::after { rotate: 45deg }
.opening > summary:hover { background: color-mix(in srgb, var(--accent) 5%, transparent) }
.opening > div { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; padding: 4px 0 16px }
.opening { border-top: 1px solid var(--border) }

.measures .columns, .measures summary:has(> .side) { display: grid; align-items: center; gap: 2px 16px;
  grid-template-columns: minmax(0, 3fr) 140px repeat(2, minmax(0, 3fr)) minmax(0, 6fr) 16px }
.measures .columns { padding-bottom: 4px; font-size: 12px; color: var(--muted); align-items: end; overflow-wrap: anywhere }
.measures .columns > :first-child { grid-column: 3 }
.measures [part=verdict] { justify-self: start }
.measures .side { font-variant-numeric: tabular-nums }
.measures .side small { white-space: nowrap }
.measures summary strong { overflow-wrap: anywhere }
@container (width < 760px) {
  .measures .columns, .measures summary:has(> .side) { grid-template-columns: repeat(2, minmax(0, 1fr)) 16px; column-gap: 8px }
  .measures .columns > span { display: none }
  .measures [part=verdict] { justify-self: end }
  .measures .side .unseen { position: static; display: block; width: auto; height: auto; clip-path: none;
    font-size: 12px; color: var(--muted); overflow-wrap: anywhere }
  .measures :is(.range, .rangeKey) { grid-column: 1 / 3 }
  .measures .range:empty { display: none }
  .measures summary:has(> .side)::after { grid-area: 1 / 3 }
}`;

/**
 * @param {string} id It keeps a row open when the page is drawn again.
 * @param {Measure[]} measures @param {string[]} names The candidate's, and control's. @param {Say} say
 * @param {(measure: Measure) => unknown} [history]
 */
export function measureRows(id, measures, names, say, history) {
  const tracked = measures.filter(({ isTracked }) => isTracked);
  const untracked = measures.filter(({ isTracked }) => !isTracked).map(({ label }) => label);
  const ranges = tracked.map(({ range }) => range);
  const scale = rangeScale(ranges);
  const columns = h(
    "div",
    { class: "columns", "aria-hidden": true },
    names.map((name) => h("span", {}, name)),
    rangeKey(scale, say),
  );
  const rows = tracked.map((one) =>
    h(
      "details",
      {
        id: `${id} ${one.measure}`.replaceAll(" ", "-"),
        class: "opening",
        part: `measure ${one.part}`,
      },
      summaryOf(one, names, scale),
      h(
        "div",
        {},
        h("p", {}, [one.range?.words ?? say("noRange"), ...one.notes].join(" ")),
        history?.(one),
      ),
    ),
  );
  return [
    h("div", { class: "measures" }, columns, rows),
    history && h("small", {}, rangesHelp(ranges, say)),
    untracked.length &&
      h(
        "details",
        { id: `${id}-untracked` },
        h("summary", {}, say("untrackedMeasures", { n: untracked.length })),
        muted(say("untrackedMeans", { labels: untracked.join(", ") })),
      ),
  ];
}

/** @param {Measure} measure @param {string[]} names @param {RangeScale} scale */
const summaryOf = ({ label, status, tone, sides, range }, names, scale) =>
  h(
    "summary",
    {},
    h("strong", {}, label),
    badge(tone, status),
    sides.map(({ figure, n }, at) =>
      h(
        "span",
        { class: "side" },
        h("span", { class: "unseen" }, `${names[at]}: `),
        figure,
        n !== null && [" ", h("small", {}, `n=${count(n)}`)],
      ),
    ),
    rangePlot(range, tone, scale),
  );
