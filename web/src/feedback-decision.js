/** @import { Api } from "./types.js" */
import { muted } from "./admin-element.js";
import { register } from "./api-element.js";
import {
  DECISION_CSS,
  DECISION_LABELS,
  historyView,
  measuresView,
  verdictView,
  warningsView,
} from "./decision-view.js";
import { h } from "./dom.js";
import { noteFollowed } from "./followed.js";
import { guardrailFields, thumbsOnlyField } from "./guardrails.js";
import { QueryElement } from "./query-element.js";
import { applyButton, field, option } from "./query-form.js";
import { decidingFields, scoreId } from "./scores.js";
import { zoneField, zoneScope } from "./time-zones.js";
import { DIMENSION_NAMES, dimensionName } from "./words.js";

const LABELS = {
  ...DECISION_LABELS,
  from: "First day of the rollout",
  to: "Last day (optional)",
  dimension: "What differs",
  control: "Control: what users had",
  candidate: "Candidate: what is on trial",
  splitAt: "Split at (for before and after)",
  prompt: "Say what differs, such as model, name its two sides, and give the first day.",
  share: "Planned split: the candidate's share",
  sameFirstDay:
    "You can check this every day, as long as the first day stays the same. Bookmark this page.",
};

/**
 * Whether to keep a rollout, and how its interval has narrowed, for an admin.
 * @extends {QueryElement<Api["Decision"]>}
 */
export class FeedbackDecision extends QueryElement {
  static observedAttributes = ["api-base", "query", "console-url"];

  /** The form keeps to it while the next one loads. @type {Api["Decision"] | undefined} */
  #latest;

  constructor() {
    super(DECISION_CSS, LABELS, "history");
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say, parameters } = this;
    const answer = this.answerFor(this.withQuery("/admin/feedback/decision"));
    const latest = (this.#latest = answer ?? this.#latest);
    /** @type {(name: string, attributes?: Record<string, unknown>) => HTMLElement} */
    const input = (name, attributes) => field(name, say(name), h("input", attributes));
    const names = DIMENSION_NAMES.map((name) => option(name, dimensionName(name, say)));
    const fields = [
      input("dimension", { list: "dimensions", required: "" }),
      h("datalist", { id: "dimensions" }, names),
      input("control", { required: "" }),
      input("candidate", { required: "" }),
      input("from", { type: "date", required: "" }),
      ...(parameters.to ? [input("to", { type: "date" })] : []),
      zoneField(say("timeZoneField"), latest?.window?.timezone),
      ...decidingFields(latest?.scores?.map(scoreId) ?? [], say),
      input("margin", { inputmode: "decimal", placeholder: 5 }),
      input("share", { placeholder: "10%" }),
      input("splitAt", { placeholder: "2026-12-01 14:30" }),
      ...guardrailFields(say),
      thumbsOnlyField(say),
      applyButton(say("apply")),
    ];
    this.controls.update(fields, parameters, parameters);
    if (!this.query && !answer)
      return this.show(undefined, String, () => h("div", { part: "card" }, muted(say("prompt"))));
    this.show(answer, (decision) => {
      const { window, filters } = decision;
      if (parameters.from && !parameters.to) noteFollowed(decision, filters, parameters);
      const scope = {
        ...filters,
        ...zoneScope(decision, parameters),
        splitAt: parameters.splitAt,
        since: window.start,
        until: window.end,
      };
      const links = this.links.within(scope);
      return [
        verdictView(decision, links, say),
        warningsView(decision),
        measuresView(decision, say),
        historyView(decision, links, say, say("sameFirstDay")),
      ];
    });
  }
}

register("feedback-decision", FeedbackDecision);
