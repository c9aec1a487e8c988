// A decision's cards, whether it was asked for or a rollout's step took it.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { card, muted, warning } from "./admin-element.js";
import { PLOT_CSS, TABLE_CSS } from "./admin-styles.js";
import { comparedCount, sampleNote, sideCounts } from "./completeness.js";
import { DECIDING_CSS, DECIDING_LABELS, needsView, rangePlot } from "./deciding-score.js";
import { fill, h, svg } from "./dom.js";
import { dateOf, day } from "./format.js";
import { GUARDRAIL_LABELS, guardrailTable } from "./guardrails.js";
import { actions, ofDays, ofMergedArm } from "./links.js";
import { chart, figure, grid, horizontal, overTime, scale, tickInPoints, upward } from "./plots.js";
import { SCORE_LABELS, scoreTable } from "./scores.js";
import { foldedTable, scrollingTable, TABLE_LABELS } from "./tables.js";
import {
  armName,
  dimensionName,
  filterPhrases,
  inPoints,
  savingView,
  windowPhrase,
} from "./words.js";

/** @type {string} */
const OUR_OWN_SPLIT = "rollout arm";

export const DECISION_LABELS = {
  ...TABLE_LABELS,
  ...GUARDRAIL_LABELS,
  ...SCORE_LABELS,
  ...DECIDING_LABELS,
  keep: "Keep it",
  rollBack: "Roll it back",
  wait: "Wait",
  history: "Day by day",
  historyPlot:
    "Each bar is the likely range of the difference in down rate, in points, on all thumbs up to that day. Early bars can run off the chart. Wholly under the margin means keep. Otherwise, wholly over zero means roll back. A breached guardrail overrules the last bar.",
  thumbsAlone: "Thumbs alone, day by day",
  thumbsAlonePlot:
    "These are the thumbs, and not the score {name}, which was chosen to decide. Thumbs cannot keep this candidate, but they can hold it up or roll it back. Each bar is the likely range of the difference in down rate, in points, on all thumbs up to that day, so here above zero is worse.",
  theThumbs: "Thumbs:",
  noHistory: "No day has enough thumbs for a likely range yet.",
  unreadHistory: "Some thumbs could not be read, so no day has a likely range.",
  marginLine: "margin",
  decision: "Decision",
  difference: "Difference, points",
  candidateN: "n, on trial",
  controlN: "n, compared with",
};

export const DECISION_CSS = `${PLOT_CSS}${TABLE_CSS}${DECIDING_CSS}
.decided h2 { font-size: 28px; line-height: 1.2; color: var(--tone) }
[part=sentence] { font-size: 16px }
.chart { height: 260px; padding-inline-end: 48px; max-width: clamp(320px, var(--days) * 32px, 100%) }
.zero { stroke: var(--muted) }
.interval { stroke-width: 4; opacity: .55 }
circle { stroke: var(--tone) }`;

/** The candidate's, and control's. @param {Api["Decision"]} decision @param {Say} say */
const armNames = ({ dimension, candidate, control, names }, say) =>
  [candidate, control].map((key) =>
    Object.hasOwn(names, key) ? names[key] : armName(dimension, key, say),
  );

/** Those that have not been said. @param {Api["Decision"]} decision @param {string} said */
export const warningsView = (decision, said = decision.sentence) =>
  decision.warnings
    .filter(({ sentence }) => !said.includes(sentence))
    .map(({ sentence }) => warning(sentence));

/** @param {Api["Decision"]} decision @param {Links} links @param {Say} say @param {string} title */
export function verdictView(decision, links, say, title = say(decision.decision)) {
  const { dimension, candidate, control, saving, completeness, decideBy } = decision;
  const [ofCandidate, ofControl] = [candidate, control].map((key) =>
    links.within(ofMergedArm(dimension, key)),
  );
  const names = armNames(decision, say);
  const counts = sideCounts(
    [
      [names[0], decision.ofCandidate, ofCandidate],
      [names[1], decision.ofControl, ofControl],
    ],
    completeness,
    say,
  );
  const named = dimension === OUR_OWN_SPLIT ? [] : [dimensionName(dimension, say)];
  const scope = [...named, windowPhrase(decision.window, say)];
  const body = [
    h("p", { part: "sentence" }, decision.sentence),
    decision.priceNote && muted(decision.priceNote),
    sampleNote(completeness, say),
    // Beside "Roll it back", a saving would read as advice. The sentence has the dollars.
    saving && decision.decision !== "rollBack" && savingView(saving, say),
    muted(decideBy ? say("scoreMarginMeans") : `${say("marginMeans")} ${say("howToRead")}`),
    muted([...scope, ...filterPhrases(decision.filters, say)].join(" · ")),
    actions(
      decideBy && h("span", {}, say("theThumbs")),
      counts,
      ofCandidate.toAnswers({ value: -1 }, say("downAnswers")),
    ),
  ];
  return h("div", { class: `decided ${decision.decision}` }, card(title, body));
}

/** @param {Api["Decision"]} decision @param {Say} say @param {string} title */
export function guardrailsView(decision, say, title = say("guardrails")) {
  const [arms, margin] = [armNames(decision, say), decision.guardMarginPoints];
  const table = scrollingTable(title, ...guardrailTable(decision, arms, say), say);
  return card(title, fill(table, { part: "guardrails" }), muted(say("guardrailsMean", { margin })));
}

/** @param {Api["Decision"]} decision @param {Say} say @param {string} title @param {unknown} [plot] */
export function scoresView(decision, say, title, plot) {
  if (!decision.scores.length) return null;
  const table = scrollingTable(title, ...scoreTable(decision, armNames(decision, say), say), say);
  return card(title, plot, fill(table, { part: "scores" }), muted(say("scoresMean")));
}

/** A score that decides comes before the guardrails, and any other after them. @param {Api["Decision"]} decision @param {Say} say */
export function measuresView(decision, say) {
  const guardrails = guardrailsView(decision, say);
  const scores = scoresView(decision, say, say("scores"), rangePlot(decision, say));
  return decision.decideBy ? [needsView(decision, say), scores, guardrails] : [guardrails, scores];
}

/**
 * Its figures are always the thumbs'. If a score decides, they carry no verdict and no colour.
 * @param {Api["Decision"]} decision @param {Links} links @param {Say} say @param {string} [note]
 */
export function historyView(decision, links, say, note) {
  const { window, history, marginPoints, dimension, candidate, control, decideBy } = decision;
  const title = say(decideBy ? "thumbsAlone" : "history");
  const margin = marginPoints / 100;
  const ranges = history.flatMap(({ difference }) => difference ?? []);
  if (!ranges.length) {
    const cause = decision.completeness?.thumbs.unread ? "unreadHistory" : "noHistory";
    return card(title, muted(say(cause)), note && muted(note));
  }
  // The first days' ranges are so wide that they would flatten the ones that decide.
  const later = ranges.slice(ranges.length >> 1).flatMap(({ low, high }) => [low, high]);
  const gaps = scale([margin, ...later]);
  const looks = history.map((look) => ({
    name: day(look.date),
    tone: decideBy ? "reference" : look.decision,
    title: look.difference ? say("differenceValue", inPoints(look.difference)) : "–",
    estimate: look.difference,
  }));
  const y = upward(gaps.share(margin));
  const plot = chart(
    grid(gaps, tickInPoints),
    horizontal(upward(gaps.share(0)), "zero"),
    horizontal(y, "baseline"),
    svg("text", { x: "100%", y, dx: 6, dy: 4 }, say("marginLine")),
    overTime(looks, gaps),
  );
  plot.style.setProperty("--days", `${history.length}`);
  const rows = history.map((look, at) => {
    const soFar = links.within(ofDays(dateOf(window.start), look.date, window));
    return [
      look.date,
      ...(decideBy ? [] : [say(look.decision)]),
      looks[at].title,
      comparedCount(look.ofCandidate, soFar.within(ofMergedArm(dimension, candidate)), say),
      comparedCount(look.ofControl, soFar.within(ofMergedArm(dimension, control)), say),
    ];
  });
  const columns = [
    "date",
    ...(decideBy ? [] : ["decision"]),
    "difference",
    "candidateN",
    "controlN",
  ];
  return card(
    title,
    figure(say(decideBy ? "thumbsAlonePlot" : "historyPlot", { name: decideBy }), plot),
    note && muted(note),
    foldedTable(title, columns, rows.reverse(), say),
  );
}
