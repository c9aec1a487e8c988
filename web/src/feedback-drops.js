/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { AdminElement, muted } from "./admin-element.js";
import { register } from "./api-element.js";
import { sampleNote, unreadWarnings } from "./completeness.js";
import { h } from "./dom.js";
import { listed, moment, sayWith } from "./format.js";
import { INCIDENT_CSS, INCIDENT_LABELS, incidentCard } from "./incident-view.js";
import { queryOf } from "./links.js";

const RECENT_MS = 72 * 3_600_000; // As in the watch.

const LABELS = {
  ...INCIDENT_LABELS,
  loading: "Checking for a drop in quality…",
  title: "Recent quality",
  steady: "No drop found in the last three days, from {n} {n:thumb|thumbs}.",
  unchecked: "Too few thumbs to check for a drop: {n} in the last three days, {earlier} before.",
  steadyInPart:
    "No drop found in the {n} {n:thumb|thumbs} of the last three days that could be read.",
  uncheckedUnread: "Thumbs could not be read, so they were not checked for a drop.",
  "watched.checked": "Checked, with no open incident: {guardrails}.",
  "watched.tooFew": "Too few answers to check: {guardrails}.",
  "watched.behind": "Late or stopped, so a fall may be missed: {guardrails}.",
  "watched.onlyRated": "Not checked, because only rated answers have it: {guardrails}.",
  "watched.notRead": "Not checked, because the answers could not be read: {guardrails}.",
  "watched.notTracked": "Not tracked: {guardrails}.",
  watchedAnswers: "{label} (n={n})",
  answersUpTo: "Answers are counted up to {moment}.",
  allIncidents: "All incidents",
};

const CSS = `${INCIDENT_CSS}
.quiet { gap: 4px; padding-block: 10px }`;

/**
 * Whether recent answers are worse, by thumbs or by a guardrail, than those of the weeks before, for an admin.
 * @extends {AdminElement<Api["WatchResult"]>}
 */
export class FeedbackDrops extends AdminElement {
  static observedAttributes = ["api-base", "console-url", "time-zone"];

  constructor() {
    super(CSS, LABELS, "guardrails");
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
        return [
          cards.length ? cards : quiet(noIncident(watch, links, say)),
          unreadWarnings(watch.completeness),
        ];
      },
      quiet,
    );
    this.dispatchEvent(new CustomEvent("feedback-shown"));
  }

  /** Undefined until they have come, and null if they could not be read. */
  get incidents() {
    return this.request?.failure ? null : this.request?.answer?.incidents;
  }
}

/** @param {Api["WatchResult"]} watch @param {Links} links @param {{ timeZone: string | null }} zone @param {Say} say */
function openIncidents({ incidents, completeness }, links, zone, say) {
  return incidents
    .filter(({ state }) => state === "open")
    .map((one) => {
      const link = links.toView("incidents", zone, say("allIncidents"));
      return incidentCard(one, links, say, { below: sampleNote(completeness, say), link });
    });
}

/** @param {Api["WatchResult"]} watch @param {Links} links @param {Say} say */
function noIncident(watch, links, say) {
  const since = new Date(Date.parse(watch.checkedAt) - RECENT_MS).toISOString();
  const n = links.count(watch.recentThumbs, { since, until: watch.checkedAt });
  const [steady, unchecked] = watch.completeness.thumbs.unread
    ? ["steadyInPart", "uncheckedUnread"]
    : ["steady", "unchecked"];
  const line = sayWith(say, watch.series ? steady : unchecked, { n, earlier: watch.earlierThumbs });
  // One that was closed, or has no data, must not pass for a recovery.
  const justEnded = watch.incidents
    .filter(({ endedAt }) => endedAt && Date.parse(endedAt) > Date.parse(since))
    .map((one) => muted(`${one.headline}. ${one.endSentence}`));
  return [
    h("p", {}, line),
    guardrailsLine(watch, say),
    sampleNote(watch.completeness, say),
    justEnded,
  ];
}

/** @param {Api["WatchResult"]} watch @param {Say} say */
function guardrailsLine({ guardrails, completeness, checkedAt, timezone }, say) {
  const statuses = ["checked", "tooFew", "behind", "onlyRated", "notRead", "notTracked"];
  const sentences = statuses.map((status) => {
    const names = guardrails
      .filter((one) => one.status === status)
      .map(({ label, recentAnswers: n }) =>
        status === "checked" || status === "tooFew" ? say("watchedAnswers", { label, n }) : label,
      );
    return names.length && say(`watched.${status}`, { guardrails: listed(names) });
  });
  // Only a sweep finds a host's answers, so the last day's can be missing.
  const { until } = completeness.answers;
  const isBehind = until && Date.parse(until) < Date.parse(checkedAt);
  const upTo = isBehind && say("answersUpTo", { moment: moment(until, timezone) });
  return muted([...sentences, upTo].filter(Boolean).join(" "));
}

register("feedback-drops", FeedbackDrops);
