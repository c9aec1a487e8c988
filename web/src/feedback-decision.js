/** @import { Api } from "./types.js" */
import { register } from "./api-element.js";
import {
  DECISION_CSS,
  DECISION_LABELS,
  guardrailsView,
  historyView,
  verdictView,
  warningsView,
} from "./decision-view.js";
import { h } from "./dom.js";
import { guardrailFields } from "./guardrails.js";
import { QueryElement } from "./query-element.js";
import { applyButton, field } from "./query-form.js";
import { hasZoneDimension, zoneField, zoneScope } from "./time-zones.js";

const LABELS = {
  ...DECISION_LABELS,
  from: "First day of the rollout",
  share: "Planned share (optional)",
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
    const takesZone = !hasZoneDimension(latest?.filters ?? {});
    const fields = [
      field("from", say("from"), h("input", { type: "date", required: "" })),
      ...(takesZone ? [zoneField(say("timeZoneField"), parameters, latest?.window?.timezone)] : []),
      field("margin", say("margin"), h("input", { inputmode: "decimal", placeholder: 5 })),
      field("share", say("share"), h("input", { placeholder: "10%" })),
      ...guardrailFields(latest?.filters ?? {}, say),
      applyButton(say("apply")),
    ];
    this.controls.update(fields, parameters, parameters);
    this.show(answer, (decision) => {
      const { window, filters } = decision;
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
        decision.guardrails && guardrailsView(decision, say),
        historyView(decision, links, say, say("sameFirstDay")),
      ];
    });
  }
}

register("feedback-decision", FeedbackDecision);
