/** @import { Report } from "./types.js" */
/** @import { Context, Events } from "./report-view.js" */
import { muted } from "./admin-element.js";
import { register } from "./api-element.js";
import { incidentCard } from "./incident-view.js";
import { QueryElement } from "./query-element.js";
import { updateControls } from "./report-controls.js";
import { LABELS } from "./report-labels.js";
import { CSS } from "./report-styles.js";
import { dimensionView, overview, reportContext, scoresView, wholeReport } from "./report-view.js";
import { runningView } from "./rollout-list.js";

/**
 * Every session's thumbs beside cost, for an admin.
 * @extends {QueryElement<Report>}
 */
export class FeedbackReport extends QueryElement {
  static observedAttributes = [
    "api-base",
    "query",
    "console-url",
    "overview",
    "dimension",
    "score",
  ];

  /** @type {Report | null | undefined} */
  #report;
  /** Its choices stay on offer while the next one loads. @type {Report | undefined} */
  #latest;
  /** @type {Events | undefined} */
  #events;
  /** Each draws a part of the page that shows events. @type {((events: Events) => void)[]} */
  #ofEvents = [];

  constructor() {
    super(CSS, LABELS, "totals");
    this.content.part.add("report");
  }

  /** A finished report to show, with no request and no controls. */
  get report() {
    return this.#report;
  }
  set report(value) {
    this.#report = value;
    this.requestUpdate();
  }

  /** The incidents and rollouts, for the trend's marks and for what has been saved so far. */
  get events() {
    return this.#events;
  }
  set events(value) {
    const isUpdate = value && this.#events && !this.#report;
    this.#events = value;
    // Drawing the whole report again would lose a click that is under way.
    if (isUpdate) for (const draw of this.#ofEvents) draw(value);
    else this.requestUpdate();
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say, parameters } = this;
    const path = `${this.withQuery("/admin/feedback/fleet")}${this.query ? "&" : "?"}trends=true`;
    const report = this.#report ?? this.answerFor(path);
    this.controls.form.hidden = Boolean(this.#report);
    if (!this.#report)
      updateControls(this.controls, parameters, report?.window ? report : this.#latest, say);
    this.#ofEvents = [];
    this.show(report, (report) => {
      // A supplied report may be in another zone than the deployment's, so its links name the zone.
      const asked = this.#report ? { ...parameters, timeZone: report.window.timezone } : parameters;
      const view = this.#view({
        ...reportContext(report, asked, this.links, say),
        hasEvents: Boolean(this.#events),
        whenEventsCome: (draw) => (this.#ofEvents.push(draw), draw(this.#events ?? {})),
      });
      this.#latest = report;
      return [this.#report && this.#events && whatIsOpen(this.#events, this.links, say), view];
    });
  }

  /** @param {Context} context */
  #view(context) {
    const [dimension, score] = ["dimension", "score"].map((name) => this.getAttribute(name));
    if (dimension) return dimensionView(dimension, context);
    if (score !== null) return scoresView(score, context);
    return this.hasAttribute("overview") ? overview(context) : wholeReport(context);
  }

  /** The zone of the report on show, which is the deployment's unless the query names one. */
  get timeZone() {
    return this.#latest?.window.timezone;
  }
}

/**
 * A saved report has no other element to show these.
 * @param {Events} events @param {Context["links"]} links @param {Context["say"]} say
 */
const whatIsOpen = ({ incidents, rollouts }, links, say) => [
  incidents === null && muted(say("incidentsNotRead")),
  incidents?.every(({ state }) => state !== "open") && muted(say("noOpenIncident")),
  incidents?.filter(({ state }) => state === "open").map((one) => incidentCard(one, links, say)),
  rollouts && runningView(rollouts, links, say),
];

register("feedback-report", FeedbackReport);
