/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { AdminElement, muted } from "./admin-element.js";
import { register } from "./api-element.js";
import { h } from "./dom.js";
import { sayWith } from "./format.js";
import { INCIDENT_CSS, INCIDENT_LABELS, incidentCard, incidentTitle } from "./incident-view.js";
import { queryOf } from "./links.js";

const RECENT_MS = 72 * 3_600_000; // As in the watch.

const LABELS = {
  ...INCIDENT_LABELS,
  loading: "Checking for a drop in quality…",
  title: "Recent quality",
  steady: "No drop found in the last three days, from n={n} thumbs.",
  unchecked: "Too few thumbs to check for a drop: {n} in the last three days, {earlier} before.",
  cutShort: "Not every thumb could be read in time.",
  allIncidents: "All incidents",
};

const CSS = `${INCIDENT_CSS}
.quiet { padding-block: 10px }`;

/**
 * Whether recent answers are rated worse than those of the weeks before, for an admin.
 * @extends {AdminElement<Api["WatchResult"]>}
 */
export class FeedbackDrops extends AdminElement {
  static observedAttributes = ["api-base", "console-url", "time-zone"];

  constructor() {
    super(CSS, LABELS, "drops");
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say } = this;
    const zone = { timeZone: this.getAttribute("time-zone") };
    const [links, query] = [this.links.within(zone), queryOf(zone)];
    /** @param {unknown} line */
    const quiet = (line) =>
      h("section", { part: "card", class: "quiet", "aria-label": say("title") }, line);
    this.show(
      this.answerFor(`/admin/feedback/watch${query && "?"}${query}`),
      (watch) => {
        const cards = openIncidents(watch, links, zone, say);
        return cards.length ? cards : quiet(noIncident(watch, links, say));
      },
      quiet,
    );
  }
}

/** @param {Api["WatchResult"]} watch @param {Links} links @param {{ timeZone: string | null }} zone @param {Say} say */
function openIncidents({ incidents = [], truncated }, links, zone, say) {
  const below = truncated && muted(say("cutShort"));
  return incidents
    .filter(({ state }) => state === "open")
    .map((one) => {
      const link = links.toView("incidents", zone, say("allIncidents"));
      return incidentCard(one, links, say, { below, link });
    });
}

/** @param {Api["WatchResult"]} watch @param {Links} links @param {Say} say */
function noIncident(watch, links, say) {
  const since = new Date(Date.parse(watch.checkedAt) - RECENT_MS).toISOString();
  const n = links.count(watch.recentThumbs, { since, until: watch.checkedAt });
  const line = sayWith(say, watch.series ? "steady" : "unchecked", {
    n,
    earlier: watch.earlierThumbs,
  });
  // A new arm that was only given the harder work is a drop, but no incident.
  const found = watch.drops[0]?.sentence ?? line;
  // One that was closed, or has no data, must not pass for a recovery.
  const justEnded = (watch.incidents ?? [])
    .filter(({ endedAt }) => endedAt && Date.parse(endedAt) > Date.parse(since))
    .map((one) => muted(`${incidentTitle(one, say)}. ${one.endSentence}`));
  return [h("p", {}, found, watch.truncated && ` ${say("cutShort")}`), justEnded];
}

register("feedback-drops", FeedbackDrops);
