// What happened when, on the trend and in a list under it: releases, rollouts and incidents.

/** @import { Api, Report } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Context, Events } from "./report-view.js" */
import { fill, h, svg } from "./dom.js";
import { dateIn, day } from "./format.js";
import { across } from "./plots.js";
import { stateKey } from "./rollout-words.js";

export const MARK_LABELS = {
  marks: "What happened when",
  "mark.release": "App version {name} began",
  "mark.started": "{name} began",
  "mark.kept": "{name} was kept",
  "mark.rolledBack": "{name} was rolled back",
  "mark.followed.kept": "{name} should be kept",
  "mark.followed.rolledBack": "{name} should be rolled back",
  "mark.undecided": "{name} ended undecided",
  "mark.incident": "{title}",
  unreadIncidents: "Incidents could not be read, so none is marked.",
  unreadRollouts: "Rollouts could not be read, so none is marked.",
  earlierMarks: "{n} earlier {n:one is|ones are} not marked.",
};

export const MARK_CSS = `
.release { --mark: var(--muted) }
.rollout { --mark: var(--accent) }
.incident { --mark: var(--down) }
.chart:has(.mark) { padding-top: 18px }
.mark line { stroke: var(--mark); stroke-dasharray: 2 3; opacity: .6 }
.mark rect { fill: var(--mark); opacity: .14 }
.mark text { fill: var(--mark); font-weight: 600 }
.marks { display: flex; flex-wrap: wrap; gap: 0 16px; margin-top: 4px; font-size: 12px; color: var(--muted) }
.marks b { color: var(--mark) }`;

const LETTERS = "ABCDEFGHIJKL";
const LETTER_WIDTH = 0.03;
const MOST_LISTED = LETTERS.length;

/** @typedef {{ firstDay: string, lastDay: string }} Period */
/** @typedef {{ kind: string, first: string, last: string, text: string }} Mark */

/**
 * Incidents and rollouts are added when they come, so that they cannot hold up the report.
 * @param {Context} context @param {Period[]} periods
 * @param {(incident: Api["Incident"]) => boolean} [isMarked]
 */
export function marksOn({ report, whenEventsCome, say }, periods, isMarked = () => true) {
  const drawn = svg("g", {});
  const list = h("ul", { class: "marks", "aria-label": say("marks") });
  whenEventsCome((found) => {
    const marks = marksOf(report, { ...found, incidents: found.incidents?.filter(isMarked) }, say)
      .filter(({ first, last }) =>
        periods.some((one) => first <= one.lastDay && last >= one.firstDay),
      )
      .sort((one, other) => one.first.localeCompare(other.first));
    const listed = marks.slice(-MOST_LISTED);
    const letters = lettersOf(listed.map((mark) => placeOf(mark, periods) / periods.length));
    const unlisted = marks.length - listed.length;
    const lines = [
      unlisted && h("li", {}, say("earlierMarks", { n: unlisted })),
      ...listed.map((mark, at) =>
        h("li", { class: mark.kind }, h("b", {}, letters[at]), ` ${day(mark.first)}: ${mark.text}`),
      ),
      found.incidents === null && h("li", {}, say("unreadIncidents")),
      found.rollouts === null && h("li", {}, say("unreadRollouts")),
    ];
    drawn.replaceChildren(
      ...listed.map((mark, at) =>
        shapeOf(mark, letters[at] === letters[at - 1] ? "" : letters[at], periods),
      ),
    );
    list.replaceChildren();
    fill(list, { hidden: lines.some(Boolean) ? null : "" }, lines);
  });
  return { drawn, list };
}

/** @param {Report} report @param {Events} events @param {Say} say @returns {Mark[]} */
function marksOf({ releases, window }, { incidents, rollouts }, say) {
  const dateOf = (/** @type {string} */ iso) => dateIn(iso, window.timezone);
  /** @type {(kind: string, date: string, text: string) => Mark} */
  const onOneDay = (kind, date, text) => ({ kind, first: date, last: date, text });
  return [
    ...releases.map(({ name, firstDay }) =>
      onOneDay("release", firstDay, say("mark.release", { name })),
    ),
    ...(rollouts?.rollouts ?? []).flatMap(({ name, history, terms }) =>
      history
        .filter(
          ({ reason, state }) => reason === "started" || !["running", "paused"].includes(state),
        )
        .map(({ at, reason, state }) =>
          onOneDay(
            "rollout",
            dateOf(at),
            say(`mark.${reason === "started" ? reason : stateKey(state, terms)}`, { name }),
          ),
        ),
    ),
    ...(incidents ?? []).map((one) => ({
      kind: "incident",
      first: dateOf(one.start),
      last: dateOf(one.endedAt ?? new Date().toISOString()),
      text: say("mark.incident", { title: one.headline }),
    })),
  ];
}

/** Marks that are too close for a letter each share one. @param {number[]} places As shares of the width, in order. */
function lettersOf(places) {
  /** @type {number[]} */
  const lettered = [];
  return places.map((place) => {
    if (place - (lettered.at(-1) ?? -1) >= LETTER_WIDTH) lettered.push(place);
    return LETTERS[lettered.length - 1];
  });
}

/** @param {Mark} mark @param {Period[]} periods */
const placeOf = ({ first }, periods) => periods.findIndex(({ lastDay }) => lastDay >= first);

/** @param {Mark} mark @param {string} letter @param {Period[]} periods */
function shapeOf(mark, letter, periods) {
  const { kind, first, last, text } = mark;
  const from = placeOf(mark, periods);
  const covered = periods.filter(({ firstDay, lastDay }) => lastDay >= first && firstDay <= last);
  const [x, width, middle] = [from, covered.length, from + 0.5].map((n) =>
    across(n / periods.length),
  );
  return svg(
    "g",
    { class: `mark ${kind}` },
    svg("title", {}, text),
    kind === "incident"
      ? svg("rect", { x, width, height: "100%" })
      : svg("line", { x1: middle, x2: middle, y1: 0, y2: "100%" }),
    svg("text", { x: middle, y: -5, "text-anchor": "middle" }, letter),
  );
}
