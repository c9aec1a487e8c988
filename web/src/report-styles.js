import { TABLE_CSS } from "./admin-styles.js";
import { INCIDENT_CSS } from "./incident-view.js";
import { ROW_CSS } from "./measure-rows.js";
import { FIGURE_CSS } from "./report-figures.js";
import { FINDING_CSS } from "./report-findings.js";
import { SCORE_CSS } from "./report-scores.js";
import { LIST_CSS } from "./rollout-list.js";
import { MARK_CSS } from "./trend-marks.js";

const PARTS = [
  TABLE_CSS,
  INCIDENT_CSS,
  LIST_CSS,
  ROW_CSS,
  FIGURE_CSS,
  FINDING_CSS,
  SCORE_CSS,
  MARK_CSS,
];

export const CSS = `${PARTS.join("")}
:host { position: relative }
[part=summary], [part=caveat] { font-size: 12px }
:host([score]) .field.wide { display: none }
.field.wide { flex-basis: 290px; max-width: 300px }
@container (width >= 1000px) {
  form { margin-bottom: 12px; padding-inline-end: 220px }
  .field { max-width: 170px }
  form > details:not([open]) { flex-basis: auto; padding-bottom: 4px }
  [part=age] { position: absolute; inset: 0 0 auto auto; margin: 0; padding-top: 12px }
  [part=age] span { display: block; white-space: nowrap }
}
.trend .chart { height: 170px }
.trend figcaption { margin-bottom: 6px }
.plots { column-gap: 40px; margin-top: 4px }
dl:not(.large) dd small { display: block }
small a { white-space: nowrap }

text.number { fill: var(--surface); font-weight: 600 }
span.number { flex: none; width: 18px; font-size: 11px; font-weight: 600; line-height: 18px; text-align: center;
  color: var(--surface); background: var(--tone); border-radius: 9px }
.rows { display: grid; min-height: 186px; padding: 0 14px 24px 0 }
.rows li { display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 4fr); column-gap: 24px; border-bottom: 1px solid var(--border) }
.withCost li { grid-template-columns: minmax(0, 5fr) minmax(0, 4fr) minmax(0, 1.5fr) }
.name { display: flex; align-items: center; gap: 8px; padding: 6px 0; line-height: 1.35 }
.name small { display: block }
.track { position: relative; min-height: 20px }
.track svg { position: absolute }
.cost { align-self: center; height: 8px }
.cost rect { fill: var(--muted) }

[part=figures] small { display: block }
[part=figures] { display: grid; grid-template-columns: repeat(auto-fill, minmax(140px, 1fr)); gap: 12px 24px;
  margin-block: 12px; font-size: 17px; font-weight: 600 }
@container (width >= 900px) { .plots:has(figure + figure) { grid-template-columns: 2fr 1fr } }
@container (width < 640px) {
  .rows li { grid-template-columns: minmax(0, 1fr); padding-inline-start: 8px }
  .withCost li { grid-template-columns: minmax(0, 4fr) minmax(0, 1fr) }
  .name { grid-column: 1 / -1; margin-inline-start: -8px }
}`;
