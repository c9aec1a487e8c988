// One dimension of the report: as a line, and as a card.

/** @import { Api } from "./types.js" */
/** @import { Row } from "./admin-element.js" */
/** @import { Context } from "./report-view.js" */
import { card, muted } from "./admin-element.js";
import { isUnread } from "./completeness.js";
import { h } from "./dom.js";
import { dollarsForOne, sayWith } from "./format.js";
import { ratePhrase } from "./plots.js";
import { armRows, costPlot } from "./report-plots.js";
import { armsTable } from "./report-tables.js";
import { trafficTable } from "./report-traffic.js";
import { armMeaning, dimensionName } from "./words.js";

const AGENT_ID = /^[\w.:+@=~-]+$/; // The authors' route takes no other.

/** Why a dimension has no arms. @param {Context} context */
export function noArms({ report: { completeness, totals }, say }) {
  const { thumbs, answers } = completeness;
  return say(thumbs.unread || (answers.unread && !totals.thumbs) ? "notRead" : "notTracked");
}

/** @param {string} name @param {Context} context @returns {Row} */
export function dimensionRow(name, context) {
  const { report, asked, links, say } = context;
  const [arms, title] = [report.arms[name], dimensionName(name, say)];
  if (!arms.length) return [title, noArms(context)];
  const term = links.toView(`dimension/${name}`, asked, title) ?? title;
  if (arms.length > 1) return [term, say("armCount", { arms: arms.length })];
  const only = say("oneArm", { arm: arms[0].key, n: arms[0].n });
  return [
    term,
    [only, h("small", {}, " ", armFigures(name, arms[0], context)), untracked(name, context)],
  ];
}

/** @param {string} name @param {Context} context */
export function comparison(name, context) {
  const { report, say } = context;
  const arms = report.arms[name];
  const reference = arms.find(({ key }) => key === report.references[name]) ?? arms[0];
  const scatter = costPlot(arms, reference, say);
  const label = (/** @type {Api["Arm"]} */ arm) => armLabel(name, arm, context);
  return card(
    dimensionName(name, say),
    muted(say("rawComparison")),
    h("div", { class: "pair plots" }, armRows(arms, reference, label, !scatter, say), scatter),
    arms.some((arm) => arm.evaluations) && muted(say("judgedCaveat")),
    untracked(name, context),
    trafficTable(name, context),
    armsTable(name, context),
  );
}

/** @param {string} name @param {Api["Arm"]} arm @param {Context} context */
function armLabel(name, arm, context) {
  const { links, say } = context;
  const title = arm.key;
  const meaning = armMeaning(name, arm.key, say);
  const scores = Object.entries(arm.evaluations?.byEvaluator ?? {}).map(
    ([evaluator, { mean, n }]) => `${evaluator} ${say("score", { mean: mean.toFixed(2), n })}`,
  );
  return [
    (name === "agent" && AGENT_ID.test(arm.key) && links.toView("agent", { id: arm.key }, title)) ||
      title,
    meaning && h("small", {}, meaning),
    h("small", {}, armFigures(name, arm, context)),
    scores.length &&
      h("small", { part: "scores" }, say("judgedScores", { scores: scores.join("; ") })),
  ];
}

/** @param {string} dimension @param {Api["Arm"]} arm @param {Context} context */
function armFigures(dimension, arm, { report, links, say }) {
  if (isUnread(arm.n, report.completeness)) return say("thumbsNotRead");
  const ofArm = links.within({ dimension, key: arm.key });
  const cost =
    arm.meanCostUsd === null
      ? say("costNotTracked")
      : say("perAnswer", { usd: dollarsForOne(arm.meanCostUsd) });
  const downs = arm.down && ofArm.toAnswers({ value: -1 }, say("downCount", { down: arm.down }));
  return [ratePhrase(arm, ofArm, say), arm.n && ` · ${cost}`, downs && [" · ", downs]];
}

/** @param {string} dimension @param {Context} context */
function untracked(dimension, { report, links, say }) {
  const thumbs = report.untracked[dimension];
  return thumbs && muted(sayWith(say, "untracked", { thumbs: links.count(thumbs, { dimension }) }));
}
