// The ways in which a plan says that a run could be decided and split.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Values } from "./query-form.js" */
import { TABLE_CSS } from "./admin-styles.js";
import { h } from "./dom.js";
import { shareWords } from "./rollout-words.js";
import { scrollingTable } from "./tables.js";

export const WAY_LABELS = {
  quicker: "To be quicker:",
  offerWay: "Decide {label}: about {days} {days:day|days}",
  offerMargin: "Accept a margin of {margin}",
  offerShare: "Go straight to {share}",
  ways: "Ways to decide it",
  way: "Decided",
  wayDays: "Time to a keep",
  waySlowest: "Waits longest for",
  wayChoice: "Choice",
  aboutDays: "about {days} {days:day|days}",
  overAYear: "over a year",
  noPace: "too little history to say",
  neverKept: "never",
  quickest: "quickest",
  chosen: "chosen",
  take: "Use this",
  takeWay: "Use this: {label}",
  "slowest.firstWeek": "a whole week",
  "slowest.stages": "its stages",
  "slowest.thumbs": "the thumbs",
  "slowest.score": "the score",
  "slowest.guardrails": "the guardrails",
  "slowest.agreement": "thumbs to vouch for the judge",
};

export const WAY_CSS = `${TABLE_CSS}
.plan td button { height: 28px; padding: 0 10px; white-space: nowrap }
.quicker { align-items: center }
.quicker button { height: auto; min-height: 30px; font-weight: 500; text-align: start }`;

/** @typedef {(values: Values) => void} Take It puts those values into the form. */

/** The quickest, if it is another than was asked for, and ends in the run's days. @param {Api["Plan"]} plan */
export const quickerWay = ({ ways, quickest, fitDays }) =>
  quickest?.days && quickest.days <= fitDays && quickest.label !== ways[0].label ? quickest : null;

/** @param {Api["Way"]} way @returns {Values} */
export const valuesOf = ({ decideBy, trustScore, splitBy }) => ({
  decideBy: decideBy ?? "",
  trustScore: trustScore ? "true" : "",
  splitBy: splitBy === "conversation" ? splitBy : "",
});

/**
 * A wider margin or a larger share is a greater risk, so only a run that is too slow is offered one.
 * @param {Api["Plan"]} plan @param {Take} take @param {Say} say
 */
export function quickerWays(plan, take, say) {
  /** @type {(label: string, values: Values) => HTMLElement} */
  const offer = (label, values) =>
    Object.assign(h("button", {}, label), { onclick: () => take(values) });
  const isTooSlow = plan.warnings.some(({ code }) => code === "tooSlow");
  const way = quickerWay(plan);
  const margin = isTooSlow && plan.marginToFit;
  // The share of a split that something else makes is not ours to change.
  const share =
    isTooSlow && !plan.terms.follows && plan.shareToFit && shareWords(plan.shareToFit, say);
  const offers = [
    way && offer(say("offerWay", { label: way.label, days: way.days }), valuesOf(way)),
    margin && offer(say("offerMargin", { margin }), { margin: `${margin}` }),
    share && offer(say("offerShare", { share }), { stages: share }),
  ];
  return offers.some(Boolean) && h("p", { class: "buttons quicker" }, say("quicker"), offers);
}

/** @param {Api["Plan"]} plan @param {Take} take @param {Say} say */
export function waysTable({ ways, quickest }, take, say) {
  /** @param {Api["Way"]} way */
  const choice = (way) => {
    if (way === ways[0]) return h("strong", {}, say("chosen"));
    if (way.notAllowed) return "–";
    const button = h("button", { "aria-label": say("takeWay", { label: way.label }) }, say("take"));
    button.onclick = () => take(valuesOf(way));
    return button;
  };
  const mark = h("span", { part: "verdict", class: "keep" }, say("quickest"));
  const daysOf = (/** @type {Api["Way"]} */ way) => way.days ?? Number.MAX_VALUE;
  const rows = [...ways]
    .sort((one, other) => daysOf(one) - daysOf(other))
    .map((way) => [
      [way.label, " ", way.label === quickest?.label && mark],
      daysView(way, say),
      way.slowest ? say(`slowest.${way.slowest}`) : "–",
      choice(way),
    ]);
  return scrollingTable(say("ways"), ["way", "wayDays", "waySlowest", "wayChoice"], rows, say);
}

/** @param {Api["Way"]} way @param {Say} say */
function daysView({ days, hasHistory, notAllowed }, say) {
  if (notAllowed) return [say("neverKept"), " ", h("small", {}, notAllowed)];
  return days ? say("aboutDays", { days }) : say(hasHistory ? "overAYear" : "noPace");
}
