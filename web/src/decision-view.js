// A decision's figures, whether it was asked for or a rollout's step took it.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
/** @import { Measure } from "./measures.js" */
import { muted, warning } from "./admin-element.js";
import { PLOT_CSS, TABLE_CSS } from "./admin-styles.js";
import { CHECKLIST_CSS, CHECKLIST_LABELS } from "./checklist.js";
import { sampleNote } from "./completeness.js";
import { DOLLAR_CSS, DOLLAR_LABELS } from "./dollars.js";
import { HISTORY_LABELS, historyOf } from "./measure-history.js";
import { measureRows, ROW_CSS, ROW_LABELS } from "./measure-rows.js";
import { OUTCOME_CSS, OUTCOME_LABELS } from "./outcome.js";
import { TABLE_LABELS } from "./tables.js";

export const DECISION_LABELS = {
  ...TABLE_LABELS,
  ...ROW_LABELS,
  ...HISTORY_LABELS,
  ...OUTCOME_LABELS,
  ...CHECKLIST_LABELS,
  ...DOLLAR_LABELS,
  measures: "Measures",
};

export const DECISION_CSS = [
  PLOT_CSS,
  TABLE_CSS,
  ROW_CSS,
  OUTCOME_CSS,
  CHECKLIST_CSS,
  DOLLAR_CSS,
].join("");

/** @param {Api["Decision"]} decision @param {string} [said] These are not said again. */
export const warningsView = (decision, said = "") =>
  decision.warnings
    .filter(({ sentence }) => !said.includes(sentence))
    .map(({ sentence }) => warning(sentence));

/**
 * @param {string} id @param {Measure[]} measures @param {Api["Decision"]} decision
 * @param {string[]} names @param {Links} links @param {Say} say
 */
export const decisionMeasures = (id, measures, decision, names, links, say) => [
  measureRows(id, measures, names, say, (measure) =>
    historyOf(measure, decision, names, links, say),
  ),
  decision.priceNote && muted(decision.priceNote),
  decision.estimatedCosts && muted(decision.estimatedCosts.sentence),
  sampleNote(decision.completeness, say),
];
