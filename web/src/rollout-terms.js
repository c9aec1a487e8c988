// A rollout's terms, as its page shows them and as the dialog that starts it does.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { facts } from "./admin-element.js";
import { moment } from "./format.js";
import { deciderWords, ROLLOUT_LABELS, shareWords } from "./rollout-words.js";
import { dimensionName, filterPhrases } from "./words.js";

export const TERMS_LABELS = {
  ...ROLLOUT_LABELS,
  "term.follows": "Follows",
  "term.firstDay": "First day",
  "term.plannedShare": "Planned share",
  "term.decidedBy": "Decided by",
  "term.margin": "Margin",
  "term.splitBy": "Split by",
  "term.stages": "Stages",
  "term.hold": "Least time at a stage",
  "term.holdout": "Holdout after a keep",
  "term.guardMargin": "Guardrail margin",
  "term.maxDuration": "Duration limit",
  "term.maxCost": "Cost limit",
  "term.slowAfter": "Slow after",
  "term.filters": "Judged on",
  "term.thumbsOnly": "If answers cannot be read",
  "term.advise": "When it decides",
  "term.ends": "Ends at the latest",
  followedSides: "{name}: {candidate} against {control}",
  shareNotGiven: "not given, so the split is not checked",
  marginOfThumbs: "{n} more down {n:thumb|thumbs} in every 100",
  marginOfScore: "a score that is {n} lower, out of 100",
  marginOfGuardrails: "{n} more bad {n:answer|answers} in every 100",
  holdoutFor: "{share} stay on control for 14 days",
  noHoldout: "none",
  noLimit: "none",
  timesControl: "{n}x control's",
  milliseconds: "{n} ms",
  thumbsDecide: "Let thumbs decide",
  itOnlyTells: "It only tells",
  itActs: "It acts, and tells",
  afterDays: "after {n} {n:day|days}",
};

/**
 * @param {Api["Terms"]} terms @param {Say} say
 * @param {{ holdLabel: string, endsBy?: string }} run Until it has started, it has no date to end by.
 */
export function termsList(terms, say, { holdLabel, endsBy }) {
  const { follows, timeZone } = terms;
  const limit = (/** @type {number | null} */ n) => say(n ? "timesControl" : "noLimit", { n });
  const ofSplit = follows
    ? {
        follows: say("followedSides", {
          name: dimensionName(follows.dimension, say),
          candidate: follows.candidate,
          control: follows.control,
        }),
        firstDay: moment(follows.since, timeZone),
        plannedShare: follows.plannedShare
          ? shareWords(follows.plannedShare, say)
          : say("shareNotGiven"),
      }
    : {
        splitBy: say(`splitBy.${terms.splitBy}`),
        stages: terms.stages.map((share) => shareWords(share, say)).join(", "),
        hold: holdLabel,
        holdout: say(terms.holdout ? "holdoutFor" : "noHoldout", {
          share: shareWords(terms.holdout, say),
        }),
      };
  const rows = {
    decidedBy: deciderWords(terms, say),
    margin: say(terms.decideBy ? "marginOfScore" : "marginOfThumbs", { n: terms.marginPoints }),
    ...ofSplit,
    guardMargin: say("marginOfGuardrails", { n: terms.guardMarginPoints }),
    maxDuration: limit(terms.maxDuration),
    maxCost: limit(terms.maxCost),
    slowAfter: terms.slowAfterMs && say("milliseconds", { n: terms.slowAfterMs }),
    filters: filterPhrases(terms.filters, say).join(" · "),
    thumbsOnly: terms.thumbsOnly && say("thumbsDecide"),
    advise: say(terms.advise || follows ? "itOnlyTells" : "itActs"),
    ends: endsBy ? moment(endsBy, timeZone) : say("afterDays", { n: terms.maxDays }),
  };
  return facts(
    Object.entries(rows).flatMap(([name, value]) => (value ? [[say(`term.${name}`), value]] : [])),
  );
}
