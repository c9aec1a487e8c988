/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { card, muted } from "./admin-element.js";
import { register } from "./api-element.js";
import { checklist } from "./checklist.js";
import { sideLinks } from "./completeness.js";
import { DECISION_CSS, DECISION_LABELS, decisionMeasures, warningsView } from "./decision-view.js";
import { ifAllView, savingView } from "./dollars.js";
import { h } from "./dom.js";
import { noteFollowed } from "./followed.js";
import { GUARDRAIL_LABELS, guardrailFields, thumbsOnlyField } from "./guardrails.js";
import { actions } from "./links.js";
import { measuresOf } from "./measures.js";
import { folded, outcome } from "./outcome.js";
import { QueryElement } from "./query-element.js";
import { applyButton, field, option } from "./query-form.js";
import { decidingFields, SCORE_LABELS, scoreId } from "./scores.js";
import { zoneField, zoneScope } from "./time-zones.js";
import { DIMENSION_NAMES, dimensionName, filterPhrases, windowPhrase } from "./words.js";

const LABELS = {
  ...DECISION_LABELS,
  ...GUARDRAIL_LABELS,
  ...SCORE_LABELS,
  keep: "Keep {candidate}",
  rollBack: "Roll back {candidate}",
  wait: "Wait before you decide on {candidate}",
  against: "{name}: {candidate} against {control}",
  from: "First day",
  to: "Last day (optional)",
  dimension: "What differs",
  control: "Control: what users had",
  candidate: "Candidate: what is on trial",
  moreTerms: "Margins and options",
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
    this.controls.update(fields(parameters, latest, say), parameters, parameters);
    if (!this.query && !answer)
      return this.show(undefined, String, () => h("div", { part: "card" }, muted(say("prompt"))));
    this.show(answer, (decision) => {
      const { window, filters, candidate, control } = decision;
      if (parameters.from && !parameters.to) noteFollowed(decision, filters, parameters);
      const links = this.links.within({
        ...filters,
        ...zoneScope(decision, parameters),
        splitAt: parameters.splitAt,
        since: window.start,
        until: window.end,
      });
      return [
        verdictView(decision, links, say),
        warningsView(decision, decision.summary),
        decision.decision === "wait" && checklist(decision.needs, decision.daysNeeded, say),
        card(
          [say("measures"), say("marginIs", { n: decision.marginPoints })],
          decisionMeasures(
            "measure",
            measuresOf(decision, decision, say),
            decision,
            [candidate, control],
            links,
            say,
          ),
          muted(say("sameFirstDay")),
        ),
      ];
    });
  }
}

/** @param {Record<string, string>} asked @param {Api["Decision"] | undefined} latest @param {Say} say */
function fields(asked, latest, say) {
  /** @type {(name: string, attributes?: Record<string, unknown>) => HTMLElement} */
  const input = (name, attributes) => field(name, say(name), h("input", attributes));
  const names = DIMENSION_NAMES.map((name) => option(name, dimensionName(name, say)));
  const more = [
    decidingFields(latest?.scores?.map(scoreId) ?? [], say),
    input("margin", { inputmode: "decimal", placeholder: 5 }),
    input("share", { placeholder: "10%" }),
    input("splitAt", { placeholder: "2026-12-01 14:30" }),
    zoneField(say("timeZoneField"), latest?.window?.timezone),
    guardrailFields(say),
    thumbsOnlyField(say),
    muted(`${say("marginMeans")} ${say("guardMarginMeans")}`),
  ];
  return [
    input("dimension", { list: "dimensions", required: "" }),
    h("datalist", { id: "dimensions" }, names),
    input("control", { required: "" }),
    input("candidate", { required: "" }),
    input("from", { type: "date", required: "" }),
    ...(asked.to ? [input("to", { type: "date" })] : []),
    applyButton(say("apply")),
    h(
      "details",
      {},
      h("summary", { id: "more" }, say("moreTerms")),
      h("div", { class: "fields" }, more),
    ),
  ];
}

/** @param {Api["Decision"]} decision @param {Links} links @param {Say} say */
function verdictView(decision, links, say) {
  const { dimension, candidate, control, completeness, decision: choice } = decision;
  const toThumbs = sideLinks(
    dimension,
    [
      [candidate, decision.ofCandidate],
      [control, decision.ofControl],
    ],
    completeness,
    links,
    say,
  );
  const scope = [
    say("against", { name: dimensionName(dimension, say), candidate, control }),
    windowPhrase(decision.window, say),
    ...filterPhrases(decision.filters, say),
  ];
  const said = {
    tone: choice,
    headline: say(choice, { candidate }),
    why: decision.summary,
    advice: decision.advice,
  };
  return outcome(said, say, {
    above: muted(scope.join(" · ")),
    below: [
      actions(...toThumbs),
      folded("inFull", say("inFull"), h("p", { part: "sentence" }, decision.sentence)),
    ],
    beside: [savingView(decision, say), ifAllView(decision, say)],
  });
}

register("feedback-decision", FeedbackDecision);
