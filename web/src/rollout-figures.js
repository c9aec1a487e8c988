// A rollout's figures: those of its holdout, and those of its trial.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { card, muted } from "./admin-element.js";
import {
  guardrailsView,
  historyView,
  measuresView,
  scoresView,
  verdictView,
  warningsView,
} from "./decision-view.js";
import { h } from "./dom.js";
import { moment } from "./format.js";
import { Links } from "./links.js";
import { drawnWords, shareWords } from "./rollout-words.js";

export const FIGURE_LABELS = {
  figuresSay: "The figures say: {verdict}",
  checked: "The trial's figures are from the step of {at}.",
  recent: "Guardrails in the last {hours} hours",
  holdoutTitle: "Holdout",
  holdoutMeans:
    "A holdout leaves {share} of {drawn} on control after the keep, so that later harm can show. This one was set to last until {until}.",
  holdoutChecked: "These figures run from the keep to the step of {at}.",
  holdoutUnchecked: "It has no figures.",
  holdoutGuardrails: "Guardrails in the holdout",
  holdoutScores: "Scores in the holdout",
  holdoutRecent: "Guardrails in the holdout's last {hours} hours",
  trialGuardrails: "Guardrails in the whole trial",
};

/** @param {Api["Rollout"]} rollout @param {Say} say */
export function holdoutView({ holdout, terms }, say) {
  if (!holdout) return null;
  const { decision, checkedAt, sentence } = holdout;
  const until = moment(holdout.until, terms.timeZone);
  return [
    card(
      say("holdoutTitle"),
      h("p", {}, sentence ?? say("holdoutUnchecked")),
      muted([
        say("holdoutMeans", {
          share: shareWords(holdout.share, say),
          drawn: drawnWords(terms, say),
          until,
        }),
        checkedAt && ` ${say("holdoutChecked", { at: moment(checkedAt, terms.timeZone) })}`,
      ]),
    ),
    decision && [
      warningsView(decision, ""),
      guardrailsView(decision, say, say("holdoutGuardrails")),
      scoresView(decision, say, say("holdoutScores")),
      recentViews(holdout.recent.filter(isBreached), decision, "holdoutRecent", say),
    ],
  ];
}

/** @param {Api["Rollout"]} rollout @param {Say} say */
export function trialView({ decision, recent, overruledBy, holdout }, say) {
  if (!decision) return null;
  const links = new Links(null); // The list of rated answers cannot be filtered by a run's arm.
  // The longest stretch, and a shorter one only if it has something to add.
  const stretches = recent.filter((one, at) => (!at && !holdout) || isBreached(one));
  const ofRecent = recentViews(stretches, decision, "recent", say);
  // The whole trial's verdict can still be "Keep it", which would point the wrong way.
  if (overruledBy) {
    return [
      ofRecent,
      warningsView(decision, ""),
      guardrailsView(decision, say, say("trialGuardrails")),
    ];
  }
  return [
    verdictView(decision, links, say, say("figuresSay", { verdict: say(decision.decision) })),
    warningsView(decision),
    measuresView(decision, say),
    ofRecent,
    historyView(decision, links, say),
  ];
}

/** @param {Api["Recent"]} stretch */
const isBreached = ({ guardrails }) => guardrails.some(({ status }) => status === "breached");

/** @param {Api["Recent"][]} stretches @param {Api["Decision"]} decision @param {string} title @param {Say} say */
const recentViews = (stretches, decision, title, say) =>
  stretches.map(({ hours, guardrails }) =>
    guardrailsView({ ...decision, guardrails, durations: null }, say, say(title, { hours })),
  );
