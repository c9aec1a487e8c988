// A rollout's measures. Those that explain its state come first, and the rest are folded away.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { card, muted } from "./admin-element.js";
import { decisionMeasures, warningsView } from "./decision-view.js";
import { ifAllView, savedView, savingView } from "./dollars.js";
import { h } from "./dom.js";
import { moment } from "./format.js";
import { Links } from "./links.js";
import { guardrailMeasures, leadFirst, measuresOf } from "./measures.js";
import { folded } from "./outcome.js";
import { drawnWords, shareWords } from "./rollout-words.js";

export const FIGURE_LABELS = {
  "figures.trial": "Measures in the trial",
  "figures.holdout": "Measures since the keep",
  "figures.recent": "Measures in the last {n} {n:hour|hours}",
  asOfStep: "These figures are from {at}.",
  hidesLaterHarm: "The harm above came later, or is hidden here by the good days.",
  holdoutMeans:
    "After the keep, {share} of {drawn} stay on {control} until {until}, so that later harm can show.",
};

const NO_LINKS = new Links(null); // The list of rated answers cannot be filtered by a run's side.

/** @typedef {{ figures: "trial" | "holdout", hours: number | null, decision: Api["Decision"], at: string | null, guardrails?: Api["Guardrail"][] }} Figures */

/** @param {Api["Rollout"]} rollout @returns {Figures[]} */
const figuresOf = (rollout) =>
  /** @type {const} */ (["trial", "holdout"]).flatMap((figures) => {
    const step = figures === "trial" ? rollout : rollout.holdout;
    if (!step?.decision || isEmpty(step.decision)) return [];
    const whole = { figures, decision: step.decision, at: step.checkedAt, hours: null };
    return [whole, ...step.recent.map((stretch) => ({ ...whole, ...stretch }))];
  });

/** Whether its state rests on those figures. @param {Figures} one @param {Api["Rollout"]} rollout */
const leads = ({ figures, hours }, { lead }) => figures === lead?.figures && hours === lead.hours;

/** @param {Figures} figures @param {Say} say @param {string} [lead] */
const measuresIn = ({ decision, guardrails }, say, lead = decision.leadMeasure) =>
  guardrails
    ? leadFirst(guardrailMeasures({ guardrails }, decision, say), lead)
    : measuresOf(decision, decision, say, lead);

/** The measure that its state rests on. @param {Api["Rollout"]} rollout @param {Say} say */
export function leadMeasure(rollout, say) {
  const first = figuresOf(rollout).find((one) => leads(one, rollout));
  return first && measuresIn(first, say).find(({ measure }) => measure === rollout.lead?.measure);
}

/** If no figures explain its state, as after a swap, they are all folded. @param {Api["Rollout"]} rollout @param {Say} say */
export function figuresView(rollout, say) {
  const all = figuresOf(rollout);
  const first = all.find((one) => leads(one, rollout));
  const folds = all
    .filter((one) => one !== first && addsSomething(one, rollout))
    .map((one) => {
      const caution = rollout.objection && !one.hours && muted(say("hidesLaterHarm"));
      return folded(idOf(one), titleOf(one, say), caution, rows(one, rollout, say));
    });
  const rest = folds.length && h("div", {}, folds);
  if (!first) return rest && card(say("measures"), rest);
  return [
    warningsView(first.decision, `${rollout.reason} ${rollout.advice}`),
    card(
      [titleOf(first, say), say("marginIs", { n: rollout.terms.marginPoints })],
      rows(first, rollout, say, rollout.lead?.measure),
      rest,
    ),
  ];
}

/** The last hours of what is over matter only with a breach. @param {Figures} one @param {Api["Rollout"]} rollout */
const addsSomething = ({ figures, guardrails }, { outlook, holdout }) =>
  !guardrails ||
  guardrails.some(({ status }) => status === "breached") ||
  (outlook && figures === (holdout ? "holdout" : "trial"));

/** Once harm is known, a saving that is still to come would read as advice. @param {Api["Rollout"]} rollout @param {Say} say */
export function dollarsView({ state, saved, decision, objection, tone, isCurrent }, say) {
  if (saved) return savedView(saved, say);
  if (!decision || !isCurrent || state === "rolledBack" || objection || tone === "bad") return null;
  return ifAllView(decision, say) ?? savingView(decision, say);
}

/** @param {Figures} figures */
const idOf = ({ figures, hours }) => `${figures}-${hours ?? "whole"}`;

/** @param {Figures} figures @param {Say} say */
const titleOf = ({ figures, hours }, say) =>
  say(`figures.${hours ? "recent" : figures}`, { n: hours });

/** @param {Figures} one @param {Api["Rollout"]} rollout @param {Say} say @param {string} [lead] */
function rows(one, { sides, terms, holdout }, say, lead) {
  const { decision, at } = one;
  const names = [sides.candidate, sides.control];
  const ofHoldout =
    one.figures === "holdout" &&
    holdout &&
    say("holdoutMeans", {
      share: shareWords(holdout.share, say),
      drawn: drawnWords(terms, say),
      control: sides.control,
      until: moment(holdout.until, terms.timeZone),
    });
  const asOf = at && say("asOfStep", { at: moment(at, terms.timeZone) });
  return [
    decisionMeasures(idOf(one), measuresIn(one, say, lead), decision, names, NO_LINKS, say),
    h("small", {}, [asOf, ofHoldout].filter(Boolean).join(" ")),
  ];
}

/** Nothing has been counted on either side, though all was read. @param {Api["Decision"]} decision */
const isEmpty = ({ signs, ofCandidate, ofControl, completeness }) =>
  !(signs?.candidate.answers || signs?.control.answers || ofCandidate.n || ofControl.n) &&
  !(completeness?.answers.unread || completeness?.thumbs.unread);
