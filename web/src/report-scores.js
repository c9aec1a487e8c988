// The app's own scores: how each one moves, and how well it agrees with thumbs.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Context } from "./report-view.js" */
import { card, muted } from "./admin-element.js";
import { h } from "./dom.js";
import { count, day, percent, range, tenths } from "./format.js";
import { badge, folded, outcome } from "./outcome.js";
import { barsPlot, chart, curve, figure, grid, scoreScale, sinceFirst, timeAxis } from "./plots.js";
import { scoreId } from "./scores.js";
import { foldedTable } from "./tables.js";
import { marksOn } from "./trend-marks.js";

export const SCORE_VIEW_LABELS = {
  scores: "Scores",
  noScores: "No scores in this window",
  noScoresHint:
    "A score is your own judge's mark on an answer, from 0 to 1. Your app sent none for these answers.",
  unreadScores: "Not all answers could be read, so their scores are not known.",
  noSuchScore: "No answer in this window has that score. Try a longer window.",
  meanOf: "mean of {n} {n:answer|answers}",
  "agrees.shown": "agrees with thumbs",
  "agrees.tooFew": "too few thumbs",
  "agrees.none": "not shown to agree",
  scoreTrend: "Its mean on each day, with the likely range. Higher is better.",
  scoreByDay: "{name} by day",
  noScoreDays: "No day has enough scored answers for a mean.",
  scoreDaysNotRead: "Its days were not worked out. Try a shorter window, or refresh.",
  meanColumn: "Mean (likely range)",
  agreementPlot:
    "Down rate of the rated answers, in the last year. A good judge has a longer first bar.",
  markedLow: "It marked low",
  markedHigh: "It marked high",
  moreScores: "More scores: {n}",
};

export const SCORE_CSS = `
.scores li { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) 150px minmax(0, 6fr); align-items: baseline;
  gap: 4px 20px; padding: 8px 0; border-top: 1px solid var(--border) }
.scores li > :first-child { font-weight: 600; overflow-wrap: anywhere }
.scores [part=verdict] { justify-self: start }
.movement { color: var(--tone) }
.scorePlots { grid-column: 1 / -1; align-items: start; column-gap: 40px }
.scorePlots .bars { gap: 14px 12px }
.scorePlots .bars svg { height: 24px }
[part~=outcome] .mean strong { display: block; font-size: 28px; line-height: 1.15 }
@container (width >= 900px) { [part~=outcome] > .scorePlots { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr) } }
@container (width < 860px) { .scores li { grid-template-columns: minmax(0, 1fr) } }`;

const MOST_UNFOLDED = 4;
const TONES = { shown: "noWorse", tooFew: "reference", none: "unclear" };
const MOVEMENTS = { worse: ["worse", "▼ "], better: ["better", "▲ "], unclear: ["reference"] };

/** One row each, which leads to that score's page. @param {Context} context */
export function scoreRows({ report, asked, links, say }) {
  const items = report.scores.map((score) => {
    const { status } = score.agreement;
    const name = scoreId(score);
    return h(
      "li",
      {},
      h("span", {}, links.toView(`scores/${encodeURIComponent(name)}`, asked, name) ?? name),
      meanView(score, say),
      badge(TONES[status], say(`agrees.${status}`)),
      h("div", {}, movementView(score), muted(score.advice)),
    );
  });
  return items.length && card(say("scores"), h("ul", { class: "scores", part: "scores" }, items));
}

/** @param {Context} context @param {string} [only] A score's id. */
export function scoreCards(context, only) {
  const { report, say } = context;
  const scores = report.scores.filter((one) => !only || scoreId(one) === only.toLowerCase());
  if (!scores.length) {
    const isUnread = report.completeness.answers.unread;
    const cause = isUnread ? "unreadScores" : only ? "noSuchScore" : "noScoresHint";
    return card(say(isUnread || only ? "scores" : "noScores"), muted(say(cause)));
  }
  const cards = scores.map((one) => scoreCard(one, context));
  const rest = cards.splice(MOST_UNFOLDED);
  return [cards, rest.length && folded("moreScores", say("moreScores", { n: rest.length }), rest)];
}

/** @param {Api["ScoreSummary"]} score @param {Context} context */
function scoreCard(score, context) {
  const { say } = context;
  const { agreement, headline, summary, advice } = score;
  const said = { tone: TONES[agreement.status], headline, why: summary, advice };
  const view = outcome(said, say, { beside: [meanView(score, say), movementView(score)] });
  const ofAgreement = [
    agreementPlot(agreement, say),
    folded(`${score.measure}-agreement`, say("inFull"), muted(agreement.sentence)),
  ];
  view.append(
    h(
      "div",
      { class: "scorePlots" },
      h("div", {}, trend(score, context)),
      h("div", { class: "stack" }, ofAgreement),
    ),
  );
  return view;
}

/** @param {Api["ScoreSummary"]} score @param {Say} say */
const meanView = ({ mean }, say) =>
  h(
    "p",
    { class: "mean" },
    mean
      ? [
          h("strong", {}, `${tenths(mean.value)}%`),
          " ",
          h("small", {}, say("meanOf", { n: mean.n })),
        ]
      : say("notRead"),
  );

/** @param {Api["ScoreSummary"]} score */
function movementView({ movement }) {
  if (!movement) return null;
  const [tone, arrow] = MOVEMENTS[movement.verdict];
  return h("p", { class: `movement ${tone}` }, arrow, movement.sentence);
}

/** @param {Api["Agreement"]} agreement @param {Say} say */
function agreementPlot({ status, failed, passed }, say) {
  const bars = Object.entries({ markedLow: failed, markedHigh: passed }).flatMap(
    ([label, { downRate, n }]) =>
      downRate === null
        ? []
        : [
            {
              name: say(label),
              value: downRate,
              figure: say("withN", { figure: percent(downRate), n }),
            },
          ],
  );
  return status !== "tooFew" && bars.length > 1 && barsPlot(say("agreementPlot"), bars);
}

/** @param {Api["ScoreSummary"]} score @param {Context} context */
function trend(score, context) {
  const { say } = context;
  const days = sinceFirst(score.daily, ({ mean }) => mean);
  const known = days.flatMap(({ mean }) => mean?.value ?? []);
  if (!known.length) return muted(say(days.length ? "noScoreDays" : "scoreDaysNotRead"));
  const heights = scoreScale(known);
  const words = days.map(({ mean }) => (mean ? `${tenths(mean.value)}% (${range(mean)})` : "–"));
  const points = days.map(
    ({ date, mean }, at) =>
      mean && { ...mean, title: `${day(date)}: ${words[at]}, n=${count(mean.n)}` },
  );
  const periods = days.map(({ date }) => ({ firstDay: date, lastDay: date }));
  const { drawn, list } = marksOn(context, periods, (incident) =>
    [incident.counts, ...incident.alsoIn].includes(score.measure),
  );
  const rows = days.map(({ date, mean }, at) => [date, words[at], mean ? count(mean.n) : "–"]);
  return [
    figure(
      say("scoreTrend"),
      chart(
        grid(heights),
        timeAxis(days.map(({ date }) => date)),
        drawn,
        curve(points, heights, "arm"),
      ),
    ),
    list,
    foldedTable(
      say("scoreByDay", { name: scoreId(score) }),
      ["date", "meanColumn", "n"],
      rows,
      say,
    ),
  ];
}
