// Plain words for the codes and figures that several elements show.
// A verdict's sentence is not among them: the server writes it.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { h } from "./dom.js";
import { dateOf, day, dollarsAndCents, dollarsForOne, moment, points } from "./format.js";

const DIMENSIONS = {
  model: "Model",
  turnClass: "Documents",
  agent: "Agent",
  appVersion: "App version",
  agentSwitch: "Agent switch",
  callsSinceCompaction: "Shortened history",
  period: "Before and after",
};

export const WORDS = {
  ...DIMENSIONS,
  "turnClass.full": "Full document",
  "turnClass.full.means": "The model was given the whole of the attached documents.",
  "turnClass.digestOnly": "Digest only",
  "turnClass.digestOnly.means": "The model was given only a short summary of the documents.",
  "turnClass.retrieved": "Pages looked up",
  "turnClass.retrieved.means": "The model fetched the pages that it needed.",
  "turnClass.none": "No document",
  "turnClass.none.means": "The conversation had no document.",
  "agentSwitch.same agent": "Same agent",
  "agentSwitch.switched agent": "Switched agent",
  "agentSwitch.switched agent.means": "Another agent gave the answer before this one.",
  "callsSinceCompaction.never": "Never shortened",
  "callsSinceCompaction.same call": "Just shortened",
  "callsSinceCompaction.same call.means": "Earlier messages were summarised for this very answer.",
  "callsSinceCompaction.1-3 calls": "Shortened 1–3 calls ago",
  "callsSinceCompaction.1-3 calls.means": "Earlier messages had recently been summarised.",
  "callsSinceCompaction.4+ calls": "Shortened 4 or more calls ago",
  "callsSinceCompaction.4+ calls.means": "Earlier messages had been summarised some time before.",
  "period.before": "Before the split",
  "period.after": "After the split",
  unspecified: "No reason given",

  span: "{start} to {end}, {zone}, both included",
  exactSpan: "{start} to {end}",
  only: "{name}: only {value}",
  split: "split at {moment}",
  side: "{name}: n={n}",
  outOf: "{n} compared, of {all}",
  unreadSide: "{name}: thumbs could not be read",
  saves: "Saves {usd}",
  costsMore: "Costs {usd} more",
  sameCost: "Costs the same",
  noClearSaving: "No clear saving",
  aMonth: "a month, or {usd} an answer",
  anAnswer: "an answer",
  aRatedAnswer: "a rated answer",
  score: "mean {mean}, of n={n}",
  downAnswers: "See the down-rated answers",
  openInHost: "Open in the chat app",
  judgedScores: "Judge: {scores}",
  differenceValue: "{value} ({low} to {high})",
  margin: "Margin (points)",
  howToRead:
    "n is the number of thumbs, or of answers for a guardrail or a score. A point is one more down thumb in every 100, or a hundredth of a score. Figures in brackets after a difference are its likely range.",
  marginMeans: "The margin is how many more down thumbs in every 100 you would accept.",
  guardMarginMeans:
    "The guardrail margin is how many more bad answers in every 100 you would accept, rated or not.",
  timeZoneField: "Time zone",
};

export const DIMENSION_NAMES = Object.keys(DIMENSIONS);

/** The deployer's own have no label. @param {string} name @param {Say} say */
export const dimensionName = (name, say) => (Object.hasOwn(DIMENSIONS, name) ? say(name) : name);

/** @param {string} key @param {Say} say */
export const labelIfAny = (key, say) => (say(key) === key ? null : say(key));

/** @param {string} dimension @param {string} arm @param {Say} say */
export const armName = (dimension, arm, say) => labelIfAny(`${dimension}.${arm}`, say) ?? arm;

/** @param {string} dimension @param {string} arm @param {Say} say */
export const armMeaning = (dimension, arm, say) => labelIfAny(`${dimension}.${arm}.means`, say);

/** @param {Api["Window"]} window */
export const startsAtMidnight = ({ start }) => /T00:00:00[Z+-]/.test(start);

/** "The last 7 days" start and end part-way through a day. @param {Api["Window"]} window @param {Say} say */
export function windowPhrase(window, say) {
  const { start, end, timezone: zone } = window;
  if (!(startsAtMidnight(window) && end.includes("T23:59:59.999"))) {
    return say("exactSpan", { start: moment(start, zone), end: moment(end, zone) });
  }
  const [first, last] = [start, end].map((one) => day(dateOf(one), { year: "numeric" }));
  return say("span", { start: first, end: last, zone });
}

/** @param {Record<string, unknown>} filters @param {Say} say */
export const filterPhrases = (filters, say) =>
  Object.entries(filters).flatMap(([name, arm]) =>
    arm
      ? [say("only", { name: dimensionName(name, say), value: armName(name, `${arm}`, say) })]
      : [],
  );

/** @param {number} down @param {Record<string, number>} reasons @param {string} rest Its label. */
export function addingUpTo(down, reasons, rest) {
  const left = Object.values(reasons).reduce((sum, times) => sum - times, down);
  return left > 0 ? { ...reasons, [rest]: left } : reasons;
}

/** @param {Api["Difference"]} difference */
export const inPoints = ({ value, low, high }) => ({
  value: points(value),
  low: points(low),
  high: points(high),
});

/** @param {Api["Saving"]} saving @param {Say} say */
export function savingView(saving, say) {
  const { perAnswerUsd, low, high, perMonthUsd, basis } = saving;
  if (low <= 0 && high >= 0) {
    return h(
      "p",
      { part: "saving" },
      h("strong", {}, say(low < high ? "noClearSaving" : "sameCost")),
    );
  }
  const each = dollarsForOne(Math.abs(perAnswerUsd));
  const usd = perMonthUsd ? dollarsAndCents(Math.abs(perMonthUsd)) : each;
  const unit = perMonthUsd ? "aMonth" : basis === "allAnswers" ? "anAnswer" : "aRatedAnswer";
  return h(
    "p",
    { part: "saving" },
    h("strong", {}, say(perAnswerUsd > 0 ? "saves" : "costsMore", { usd })),
    " ",
    h("small", {}, say(unit, { usd: each })),
  );
}
