// One incident, as the overview and the list of incidents both show it.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { PLOT_CSS } from "./admin-styles.js";
import { h } from "./dom.js";
import { dateOf, day, duration, percent } from "./format.js";
import { INCIDENT_LINK_LABELS, incidentAnswersLink } from "./incident-links.js";
import { actions } from "./links.js";
import { folded, OUTCOME_CSS, OUTCOME_LABELS, outcome } from "./outcome.js";
import { barsPlot } from "./plots.js";

export const INCIDENTS_ROUTE = "/admin/feedback/incidents";

export const INCIDENT_LABELS = {
  ...OUTCOME_LABELS,
  ...INCIDENT_LINK_LABELS,
  beforeAndAfter: "Compare before and after",
  levelsPlot: "{label}. It began on {day}.",
  "level.usual": "Usual",
  "level.recent": "In the incident",
  "level.fresh": "Afterwards",
};

export const INCIDENT_CSS = `${PLOT_CSS}${OUTCOME_CSS}
.brief figcaption { margin-bottom: 2px }
.brief .bars { gap: 2px 8px; font-size: 12px }
.brief .more { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 20px }
.brief .more details[open] { flex-basis: 100% }`;

/** @type {Record<Api["Incident"]["state"], string>} */
export const INCIDENT_TONES = {
  open: "rollBack",
  recovered: "keep",
  closed: "reference",
  noData: "wait",
};

/**
 * @param {Api["Incident"]} incident @param {Links} links @param {Say} say
 * @param {{ above?: unknown, below?: unknown, link?: unknown }} more
 */
export function incidentCard(incident, links, say, { above, below, link } = {}) {
  const { id, state, kind, headline, summary, advice, sentence, endSentence } = incident;
  const report = Object.fromEntries(new URLSearchParams(incident.query.split("?")[1]));
  const more = [
    actions(
      incidentAnswersLink(incident, links, say),
      kind !== "silence" && links.toView("dimension/period", report, say("beforeAndAfter")),
      link,
    ),
    folded(
      `incident-${id}`,
      say("inFull"),
      h("p", { part: "sentence" }, sentence),
      endSentence && h("p", {}, endSentence),
    ),
  ];
  const tone = state === "open" ? INCIDENT_TONES.open : "reference";
  return outcome({ tone, headline, why: summary, advice }, say, {
    isBrief: true,
    above,
    below: [h("div", { class: "more" }, more), below],
    beside: levelsPlot(incident, say),
  });
}

/** @param {Api["Incident"]} incident @param {Say} say */
function levelsPlot(incident, say) {
  const { label, took, means, start } = incident;
  const levels = took ? { usual: took.usualMs, recent: took.recentMs, fresh: null } : means;
  const tones = /** @type {const} */ ([
    ["usual", "reference"],
    ["recent", "worse"],
    ["fresh", "reference"],
  ]);
  const bars = tones.flatMap(([name, tone]) => {
    const side = incident[name];
    const value = levels ? levels[name] : side?.downRate;
    if (!side || value == null) return [];
    const figure = say("withN", { figure: (took ? duration : percent)(value), n: side.n });
    return [{ name: say(`level.${name}`), value, figure, tone }];
  });
  return bars.length > 1 && barsPlot(say("levelsPlot", { label, day: day(dateOf(start)) }), bars);
}
