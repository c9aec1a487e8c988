/** @import { Report } from "./types.js" */
/** @import { Events } from "./trend-marks.js" */
import { register } from "./api-element.js";
import { INCIDENTS_ROUTE } from "./incident-view.js";
import { QueryElement } from "./query-element.js";
import { updateControls } from "./report-controls.js";
import { LABELS } from "./report-labels.js";
import { CSS } from "./report-styles.js";
import { dimensionView, overview, reportContext, wholeReport } from "./report-view.js";
import { ROLLOUTS_ROUTE } from "./rollout-words.js";
import { MARK_CSS, MARK_LABELS } from "./trend-marks.js";

/**
 * Every session's thumbs beside cost, for an admin.
 * @extends {QueryElement<Report>}
 */
export class FeedbackReport extends QueryElement {
  static observedAttributes = ["api-base", "query", "console-url", "overview", "dimension"];

  /** @type {Report | null | undefined} */
  #report;
  /** Its choices stay on offer while the next one loads. @type {Report | undefined} */
  #latest;
  /** @type {{ report: Report, found: Promise<Events> } | undefined} */
  #events;

  constructor() {
    super(CSS + MARK_CSS, { ...MARK_LABELS, ...LABELS }, "totals");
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

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say, parameters } = this;
    const report = this.#report ?? this.answerFor(this.withQuery("/admin/feedback/fleet"));
    this.controls.form.hidden = Boolean(this.#report);
    if (!this.#report)
      updateControls(this.controls, parameters, report?.window ? report : this.#latest, say);
    this.show(report, (report) => {
      // A supplied report may be in another zone than the deployment's, so its links name the zone.
      const asked = this.#report ? { ...parameters, timeZone: report.window.timezone } : parameters;
      const context = reportContext(report, asked, this.links, say);
      const dimension = this.getAttribute("dimension");
      if (this.hasAttribute("marks") && !dimension) context.events = this.#eventsFor(report);
      const ofAll = this.hasAttribute("overview") ? overview : wholeReport;
      const view = dimension ? dimensionView(dimension, context) : ofAll(context);
      this.#latest = report;
      return view;
    });
  }

  /** Asked for again with each report. @param {Report} report */
  #eventsFor(report) {
    if (this.#events?.report !== report) {
      const listed = (/** @type {string} */ route, /** @type {string} */ key) =>
        this.client("")("GET", route).then(
          (answer) => answer?.[key] ?? null,
          () => null,
        );
      const both = [listed(INCIDENTS_ROUTE, "incidents"), listed(ROLLOUTS_ROUTE, "rollouts")];
      const found = Promise.all(both).then(([incidents, rollouts]) => ({ incidents, rollouts }));
      this.#events = { report, found };
    }
    return this.#events.found;
  }

  /** The zone of the report on show, which is the deployment's unless the query names one. */
  get timeZone() {
    return this.#latest?.window.timezone;
  }
}

register("feedback-report", FeedbackReport);
