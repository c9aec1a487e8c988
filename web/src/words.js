// Plain words for the codes and figures that several elements show.
// A verdict's sentence is not among them: the server writes it.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { dateOf, day, moment, points } from "./format.js";

// A dimension has the words of its code, as in the server's sentences and the commands' flags.
// An arm is shown as it is stored and typed, with its meaning beside it.
const DIMENSIONS = {
  model: "Model",
  turnClass: "Turn class",
  agent: "Agent",
  appVersion: "App version",
  agentSwitch: "Agent switch",
  callsSinceCompaction: "Calls since compaction",
  period: "Before and after",
};

export const WORDS = {
  ...DIMENSIONS,
  "turnClass.full.means": "The model was given the whole of the attached documents.",
  "turnClass.digestOnly.means": "The model was given only a short summary of the documents.",
  "turnClass.retrieved.means": "The model fetched the pages that it needed.",
  "turnClass.none.means": "The conversation had no document.",
  "agentSwitch.switched agent.means": "Another agent gave the answer before this one.",
  "callsSinceCompaction.never.means": "Earlier messages had never been summarised.",
  "callsSinceCompaction.same call.means": "Earlier messages were summarised for this very answer.",
  "callsSinceCompaction.1-3 calls.means": "Earlier messages had recently been summarised.",
  "callsSinceCompaction.4+ calls.means": "Earlier messages had been summarised some time before.",
  unspecified: "No reason given",

  span: "{start} to {end}, {zone}, both included",
  exactSpan: "{start} to {end}",
  only: "{name}: only {value}",
  split: "before and after {moment}",
  side: "{name}: n={n}",
  outOf: "{n} compared, of {all}",
  unreadSide: "{name}: thumbs could not be read",
  score: "mean {mean}, of n={n}",
  downAnswers: "See the down-rated answers",
  openInHost: "Open in the chat app",
  judgedScores: "Judge: {scores}",
  differenceValue: "{value} ({low} to {high})",
  margin: "Margin (points)",
  notKnown: "not known",
  inFull: "In full",
  withN: "{figure} (n={n})",
  splitAt: "Did a release make things worse? Its date",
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
    arm ? [say("only", { name: dimensionName(name, say), value: `${arm}` })] : [],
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
