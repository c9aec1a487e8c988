/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { card, muted, warning } from "./admin-element.js";
import { PLOT_CSS, TABLE_CSS } from "./admin-styles.js";
import { register } from "./api-element.js";
import { fill, h, svg } from "./dom.js";
import { dateOf, day } from "./format.js";
import { GUARDRAIL_LABELS, guardrailFields, guardrailTable } from "./guardrails.js";
import { actions, ofDays, ofMergedArm } from "./links.js";
import { chart, figure, grid, horizontal, overTime, scale, upward } from "./plots.js";
import { QueryElement } from "./query-element.js";
import { applyButton, field } from "./query-form.js";
import { foldedTable, scrollingTable, TABLE_LABELS } from "./tables.js";
import { hasZoneDimension, zoneField, zoneScope } from "./time-zones.js";
import {
  armName,
  dimensionName,
  filterPhrases,
  inPoints,
  savingView,
  sideCounts,
  windowPhrase,
} from "./words.js";

const LABELS = {
  ...TABLE_LABELS,
  ...GUARDRAIL_LABELS,
  from: "First day of the rollout",
  share: "Planned share (optional)",
  keep: "Keep it",
  rollBack: "Roll it back",
  wait: "Wait",
  sameFirstDay:
    "You can check this every day, as long as the first day stays the same. Bookmark this page.",
  history: "Day by day",
  historyPlot:
    "Each bar is where the difference in down rate could be, in points, on all thumbs up to that day. Wholly under the margin means keep. Otherwise, wholly over zero means roll back. A breached guardrail overrules the last bar.",
  noHistory: "No day has enough thumbs for an interval yet.",
  marginLine: "margin",
  decision: "Decision",
  difference: "Difference, points",
  candidateN: "n, on trial",
  controlN: "n, compared with",
};

const CSS = `${PLOT_CSS}${TABLE_CSS}
.decided h2 { font-size: 28px; line-height: 1.2; color: var(--tone) }
[part=sentence] { font-size: 16px }
.chart { height: 280px }
.zero { stroke: var(--muted) }
.interval { stroke-width: 4; opacity: .55 }
circle { stroke: var(--tone) }`;

/**
 * Whether to keep a rollout, and how its interval has narrowed, for an admin.
 * @extends {QueryElement<Api["Decision"]>}
 */
export class FeedbackDecision extends QueryElement {
  static observedAttributes = ["api-base", "query", "console-url"];

  /** The form keeps to it while the next one loads. @type {Api["Decision"] | undefined} */
  #latest;

  constructor() {
    super(CSS, LABELS, "history");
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
      const { window, filters, warnings } = decision;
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
        warnings
          .filter(({ sentence }) => !decision.sentence?.includes(sentence))
          .map(({ sentence }) => warning(sentence)),
        decision.guardrails && guardrailsView(decision, say),
        historyView(decision, links, say),
      ];
    });
  }
}

/** @param {Api["Decision"]} decision @param {Links} links @param {Say} say */
function verdictView(decision, links, say) {
  const { dimension, candidate, control, saving } = decision;
  const [ofCandidate, ofControl] = [candidate, control].map((key) =>
    links.within(ofMergedArm(dimension, key)),
  );
  const counts = sideCounts(
    [
      [armName(dimension, candidate, say), ofCandidate.count(decision.ofCandidate.n)],
      [armName(dimension, control, say), ofControl.count(decision.ofControl.n)],
    ],
    say,
  );
  const scope = [dimensionName(dimension, say), windowPhrase(decision.window, say)];
  const body = [
    h("p", { part: "sentence" }, decision.sentence),
    decision.priceNote && muted(decision.priceNote),
    // Beside "Roll it back", a saving would read as advice. The sentence has the dollars.
    saving && decision.decision !== "rollBack" && savingView(saving, say),
    muted([...scope, ...filterPhrases(decision.filters, say)].join(" · ")),
    actions(counts, ofCandidate.toAnswers({ value: -1 }, say("downAnswers"))),
  ];
  return h("div", { class: `decided ${decision.decision}` }, card(say(decision.decision), body));
}

/** @param {Api["Decision"]} decision @param {Say} say */
function guardrailsView(decision, say) {
  const { dimension, candidate, control, guardMarginPoints: margin } = decision;
  const arms = [candidate, control].map((key) => armName(dimension, key, say));
  const table = scrollingTable(say("guardrails"), ...guardrailTable(decision, arms, say), say);
  return card(
    say("guardrails"),
    fill(table, { part: "guardrails" }),
    muted(say("guardrailsMean", { margin })),
  );
}

/** @param {Api["Decision"]} decision @param {Links} links @param {Say} say */
function historyView({ window, history, marginPoints, dimension, candidate, control }, links, say) {
  const margin = marginPoints / 100;
  const bounds = history.flatMap(({ difference }) =>
    difference ? [difference.low, difference.high] : [],
  );
  if (!bounds.length) return card(say("history"), muted(say("noHistory")));
  const gaps = scale([margin, ...bounds]);
  const looks = history.map((look) => ({
    name: day(look.date),
    tone: look.decision,
    title: look.difference ? say("differenceValue", inPoints(look.difference)) : "–",
    estimate: look.difference,
  }));
  const y = upward(gaps.share(margin));
  const plot = chart(
    grid(gaps, (tick) => `${tick > 0 ? "+" : ""}${Number((tick * 100).toFixed(1))}`),
    horizontal(upward(gaps.share(0)), "zero"),
    horizontal(y, "baseline"),
    svg("text", { x: 2, y, dy: -4 }, say("marginLine")),
    overTime(looks, gaps),
  );
  const rows = history.map((look, at) => {
    const soFar = links.within(ofDays(dateOf(window.start), look.date, window));
    return [
      look.date,
      say(look.decision),
      looks[at].title,
      soFar.count(look.ofCandidate.n, ofMergedArm(dimension, candidate)),
      soFar.count(look.ofControl.n, ofMergedArm(dimension, control)),
    ];
  });
  const columns = ["date", "decision", "difference", "candidateN", "controlN"];
  return card(
    say("history"),
    figure(say("historyPlot"), plot),
    muted(say("sameFirstDay")),
    foldedTable(say("history"), columns, rows, say),
  );
}

register("feedback-decision", FeedbackDecision);
