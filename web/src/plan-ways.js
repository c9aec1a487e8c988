// The ways in which a plan says that a run could be decided and split.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { h } from "./dom.js";
import { scrollingTable } from "./tables.js";

export const WAY_LABELS = {
  ways: "Ways to decide it",
  way: "Decided",
  wayDays: "Time to a keep",
  waySlowest: "Waits longest for",
  wayChoice: "Choice",
  aboutDays: "about {days} days",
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

export const WAY_CSS = `
.ways .scrolling { max-height: 480px }
.ways button { height: 28px; padding: 0 10px; white-space: nowrap }`;

/** The quickest, if it is another than was asked for, and ends in the run's days. @param {Api["Plan"]} plan */
export const quickerWay = ({ ways, quickest, fitDays }) =>
  quickest?.days && quickest.days <= fitDays && quickest.label !== ways[0].label ? quickest : null;

/** @param {Api["Plan"]} plan @param {(way: Api["Way"]) => void} take @param {Say} say */
export function waysTable({ ways, quickest }, take, say) {
  /** @param {Api["Way"]} way */
  const choice = (way) => {
    if (way === ways[0]) return h("strong", {}, say("chosen"));
    if (way.notAllowed) return "–";
    const button = h("button", { "aria-label": say("takeWay", { label: way.label }) }, say("take"));
    button.onclick = () => take(way);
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
