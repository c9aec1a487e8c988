// One incident, as the overview and the list of incidents both show it.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { card } from "./admin-element.js";
import { h } from "./dom.js";
import { actions, ofMergedArm } from "./links.js";
import { dimensionName } from "./words.js";

export const INCIDENTS_ROUTE = "/admin/feedback/incidents";

/** @type {string} */
const KEPT_ROLLOUT = "kept rollout"; // The list of answers has no filter for it.

export const INCIDENT_LABELS = {
  incidentInArm: "{headline} for {name} {arm}",
  beforeAndAfter: "Compare before and after",
};

export const INCIDENT_CSS = `
.dropped [part~=card] { gap: 6px; border-color: var(--down); border-inline-start-width: 4px }
.dropped h2 { font-size: 18px; color: var(--down) }`;

/** @param {Api["Incident"]} incident @param {Say} say */
export const incidentTitle = ({ headline, series: { dimension, arm } }, say) =>
  dimension && arm
    ? say("incidentInArm", { headline, name: dimensionName(dimension, say).toLowerCase(), arm })
    : headline;

/**
 * @param {Api["Incident"]} incident @param {Links} links @param {Say} say
 * @param {{ above?: unknown, below?: unknown, link?: unknown }} more
 */
export function incidentCard(incident, links, say, { above, below, link }) {
  const { dimension, arm } = incident.series;
  const downs = {
    ...(dimension && dimension !== KEPT_ROLLOUT && arm && ofMergedArm(dimension, arm)),
    since: incident.start,
    until: incident.endedAt,
    value: -1,
  };
  const report = Object.fromEntries(new URLSearchParams(incident.query.split("?")[1]));
  const hasFigures = incident.kind !== "silence";
  // What a guardrail counts need not have been rated at all.
  const isOfThumbs = hasFigures && incident.counts === "down";
  const body = [
    above,
    h("p", { part: "sentence" }, incident.sentence),
    incident.endSentence && h("p", {}, incident.endSentence),
    actions(
      isOfThumbs && links.toAnswers(downs, say("downAnswers")),
      hasFigures && links.toView("dimension/period", report, say("beforeAndAfter")),
      link,
    ),
    below,
  ];
  const tone = incident.state === "open" ? "dropped" : null;
  return h("div", { class: tone }, card(incidentTitle(incident, say), body));
}
