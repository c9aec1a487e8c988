// Dollars, each with its kind: saved already, at today's share, or if it took all the traffic.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { h } from "./dom.js";
import { day, dollarsForOne, roundDollars } from "./format.js";

/** @typedef {Api["Decision"] | Api["Finding"]} Compared */

export const DOLLAR_LABELS = {
  saves: "Saves {usd}",
  costsMore: "Costs {usd} more",
  wouldSave: "Would save {usd}",
  wouldCostMore: "Would cost {usd} more",
  saved: "Saved {usd}",
  costMore: "Cost {usd} more",
  sameCost: "Costs the same",
  noClearSaving: "No clear saving",
  "dollars.soFar": "so far, on {n} {n:answer|answers} (an estimate)",
  "dollars.today": "a month, at today's share",
  "dollars.then": "a month, at its share up to {day}",
  "dollars.ifAll": "a month, if it took all the traffic",
  "dollars.allAnswers": "an answer",
  "dollars.ratedAnswers": "a rated answer",
};

export const DOLLAR_CSS = `
[part=saving] strong { display: block; font-size: 15px }
[part=saving] small { display: block; line-height: 1.3 }
[part~=outcome]:not(.brief) [part=saving] strong { font-size: 20px }`;

/** @param {string} amount @param {string} [kind] */
const view = (amount, kind) =>
  h("p", { part: "saving" }, h("strong", {}, amount), kind && [" ", h("small", {}, kind)]);

/** @param {Api["Saved"]} saved @param {Say} say */
export const savedView = ({ usd, answers }, say) =>
  view(
    say(usd < 0 ? "costMore" : "saved", { usd: roundDollars(Math.abs(usd)) }),
    say("dollars.soFar", { n: answers }),
  );

/**
 * Beside harm, a saving would read as advice, so only an extra cost is shown there.
 * @param {Compared} compared @param {Say} say
 */
export function savingView({ saving, doesHarm }, say) {
  if (!saving || (doesHarm && saving.high >= 0)) return null;
  const { perAnswerUsd, low, high, perMonthUsd, paceUntil, basis } = saving;
  const monthly = paceUntil ? "then" : "today";
  if (low <= 0 && high >= 0) return view(say(low < high ? "noClearSaving" : "sameCost"));
  const usd = perMonthUsd
    ? roundDollars(Math.abs(perMonthUsd))
    : dollarsForOne(Math.abs(perAnswerUsd));
  return view(
    say(perAnswerUsd > 0 ? "saves" : "costsMore", { usd }),
    say(`dollars.${perMonthUsd ? monthly : basis}`, { day: paceUntil && day(paceUntil) }),
  );
}

/** @param {Compared} compared @param {Say} say */
export function ifAllView({ saving, doesHarm }, say) {
  const ifAll = saving?.perMonthIfAllUsd;
  if (!ifAll || doesHarm) return null;
  const usd = roundDollars(Math.abs(ifAll));
  return view(say(ifAll > 0 ? "wouldSave" : "wouldCostMore", { usd }), say("dollars.ifAll"));
}
