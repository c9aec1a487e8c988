// What happened when, on the trend and in a list under it: releases, rollouts and incidents.

/** @import { Api, Report } from "./types.js" */
/** @import { Say } from "./format.js" */
import { fill, h, svg } from "./dom.js";
import { dateIn, day } from "./format.js";
import { INCIDENT_LABELS, incidentTitle } from "./incident-view.js";
import { across } from "./plots.js";
import { stateKey } from "./rollout-words.js";

export const MARK_LABELS = {
  ...INCIDENT_LABELS,
  marks: "What happened when",
  "mark.release": "Release {name}",
  "mark.started": "Rollout {name} began",
  "mark.kept": "Rollout {name} was kept",
  "mark.rolledBack": "Rollout {name} was rolled back",
  "mark.followed.kept": "Rollout {name} should be kept",
  "mark.followed.rolledBack": "Rollout {name} should be rolled back",
  "mark.undecided": "Rollout {name} ended undecided",
  "mark.incident": "Incident {id}: {title}",
  unreadIncidents: "Incidents could not be read, so none is marked.",
  unreadRollouts: "Rollouts could not be read, so none is marked.",
  earlierMarks: "Earlier marks that are not listed: {n}.",
};

export const MARK_CSS = `
.release { --mark: var(--muted) }
.rollout { --mark: var(--accent) }
.incident { --mark: var(--down) }
line:is(.release, .rollout) { stroke: var(--mark); stroke-dasharray: 4 3 }
rect.incident { fill: var(--mark); opacity: .14 }
.marks { font-size: 13px; overflow-wrap: anywhere }
.marks li::before { content: ""; display: inline-block; width: 8px; height: 8px; margin-inline-end: 6px;
  background: var(--mark, none) }`;

const MOST_LISTED = 8;

/**
 * Null stands for what could not be read.
 * @typedef {{ incidents: Api["Incident"][] | null, rollouts: Api["Rollout"][] | null }} Events
 * @typedef {{ kind: string, first: string, last: string, text: string }} Mark
 */

/**
 * Incidents and rollouts are added when they come, so that they cannot hold up the report.
 * @param {Report} report @param {{ firstDay: string, lastDay: string }[]} periods
 * @param {Promise<Events> | undefined} events @param {Say} say
 */
export function marksOn(report, periods, events, say) {
  const drawn = svg("g", {});
  const list = h("ul", { class: "marks", "aria-label": say("marks") });
  /** @param {Events} found */
  const draw = (found) => {
    const marks = marksOf(report, found, say)
      .filter(({ first, last }) =>
        periods.some((one) => first <= one.lastDay && last >= one.firstDay),
      )
      .sort((one, other) => one.first.localeCompare(other.first));
    const unlisted = marks.length - MOST_LISTED;
    const lines = [
      unlisted > 0 && h("li", {}, say("earlierMarks", { n: unlisted })),
      ...marks
        .slice(-MOST_LISTED)
        .map(({ kind, first, text }) => h("li", { class: kind }, `${day(first)}: ${text}`)),
      !found.incidents && h("li", {}, say("unreadIncidents")),
      !found.rollouts && h("li", {}, say("unreadRollouts")),
    ];
    drawn.replaceChildren(...marks.map((mark) => shapeOf(mark, periods)));
    list.replaceChildren();
    fill(list, { hidden: lines.some(Boolean) ? null : "" }, lines);
  };
  draw({ incidents: [], rollouts: [] });
  events?.then(draw);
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
    ...(rollouts ?? []).flatMap(({ name, history, terms }) =>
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
      text: say("mark.incident", { id: `${one.id}`, title: incidentTitle(one, say) }),
    })),
  ];
}

/** @param {Mark} mark @param {{ firstDay: string, lastDay: string }[]} periods */
function shapeOf({ kind, first, last, text }, periods) {
  const from = periods.findIndex(({ lastDay }) => lastDay >= first);
  const covered = periods.filter(({ firstDay, lastDay }) => lastDay >= first && firstDay <= last);
  const [x, width] = [from, covered.length].map((n) => across(n / periods.length));
  const title = svg("title", {}, text);
  return kind === "incident"
    ? svg("rect", { class: kind, x, width, height: "100%" }, title)
    : svg("line", { class: kind, x1: x, x2: x, y1: 0, y2: "100%" }, title);
}
