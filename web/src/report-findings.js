/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Context } from "./report-view.js" */
import { muted } from "./admin-element.js";
import { sideCounts } from "./completeness.js";
import { h } from "./dom.js";
import { followedTerms } from "./followed.js";
import { dateOf } from "./format.js";
import { guardrailTable } from "./guardrails.js";
import { actions, ofMergedArm } from "./links.js";
import { scoreId, scoreTable } from "./scores.js";
import { scrollingTable } from "./tables.js";
import { zoneScope } from "./time-zones.js";
import { armMeaning, armName, dimensionName, savingView, startsAtMidnight } from "./words.js";

const FIRST_OF_A_KIND = 3;
const DAY_MS = 86_400_000;

/**
 * The split that was asked for, the first few that do harm, and the first few that are safe.
 * The rest are folded away.
 * @param {Api["Finding"][]} findings @param {Context} context @param {boolean} leadsToDimensions
 */
export function findingsView(findings, context, leadsToDimensions) {
  const { say } = context;
  const split = findings.filter(({ dimension }) => dimension === "period");
  findings = findings.filter((one) => !split.includes(one));
  const worse = findings.filter(({ verdict }) => verdict === "worse");
  const safe = findings.filter(({ verdict }) => verdict === "better" || verdict === "noWorse");
  const unclear = findings.filter(({ verdict }) => verdict === "unclear");
  const first = [worse, safe].flatMap((kind) => kind.slice(0, FIRST_OF_A_KIND));
  if (!first.length) first.push(...unclear.slice(0, FIRST_OF_A_KIND));

  /** @param {Api["Finding"][]} some */
  const list = (some) =>
    h(
      "ul",
      {},
      some.map((one) => findingView(one, context, leadsToDimensions)),
    );
  const folded = Object.entries({ moreWorse: worse, moreSafe: safe, unclearFindings: unclear }).map(
    ([label, kind]) => {
      const rest = kind.filter((one) => !first.includes(one));
      const summary = h("summary", {}, say(label, { findings: rest.length }));
      return rest.length && h("details", {}, summary, list(rest));
    },
  );
  const namesMargin = [...split, ...findings].some(({ sentence }) => sentence.includes("margin"));
  const help = muted([say("howToRead"), namesMargin && ` ${say("marginMeans")}`]);
  return [help, list([...split, ...first]), folded, muted(say("oneLook"))];
}

/** @param {Api["Finding"]} finding @param {Context} context @param {boolean} leadsToDimension */
function findingView(finding, context, leadsToDimension) {
  const { report, asked, links, say } = context;
  const { dimension, verdict, saving } = finding;
  const [arm, reference] = [finding.arm, finding.reference].map((key) =>
    armName(dimension, key, say),
  );
  const meaning = armMeaning(dimension, finding.arm, say);
  const ofArm = links.within(ofMergedArm(dimension, finding.arm));
  const ofReference = links.within(ofMergedArm(dimension, finding.reference));
  const isBreached = finding.guardrails.some(({ status }) => status === "breached");
  return h(
    "li",
    { part: "finding" },
    h("span", { part: "verdict", class: verdict, "aria-hidden": true }, say(verdict)),
    h("h3", {}, say("findingTitle", { name: dimensionName(dimension, say), arm, reference })),
    saving && !((isBreached || finding.worseByScore) && saving.low > 0) && savingView(saving, say),
    h(
      "div",
      {},
      h("p", { part: "sentence" }, finding.sentence),
      meaning && muted(`${arm}: ${meaning}`),
      actions(
        sideCounts(
          [
            [arm, finding.ofArm, ofArm],
            [reference, finding.ofReference, ofReference],
          ],
          report.completeness,
          say,
        ),
        finding.ofArm.n && ofArm.toAnswers({ value: -1 }, say("downAnswers")),
        links.toView("rollout", asARollout(finding, context), say("dayByDay")),
        leadsToDimension && links.toView(`dimension/${dimension}`, asked, say("compareAll")),
      ),
      guardrailsView(finding, [arm, reference], say, isBreached),
      finding.scores.length && scoresView(finding, [arm, reference], say),
    ),
  );
}

/** @param {Api["Finding"]} finding @param {string[]} arms @param {Say} say @param {boolean} isOpen */
function guardrailsView(finding, arms, say, isOpen) {
  const name = say("guardrails");
  return h(
    "details",
    { part: "guardrails", open: isOpen ? "" : null },
    h("summary", {}, name),
    scrollingTable(`${name}: ${arms[0]}`, ...guardrailTable(finding, arms, say), say),
  );
}

/** @param {Api["Finding"]} finding @param {string[]} arms @param {Say} say */
function scoresView(finding, arms, say) {
  const name = say("scores");
  return h(
    "details",
    { part: "scores", open: finding.worseByScore ? "" : null },
    h("summary", {}, name),
    scrollingTable(`${name}: ${arms[0]}`, ...scoreTable(finding, arms, say), say),
    muted(say("scoresMean")),
  );
}

/** The score that gave its verdict, if one did. @param {Api["Finding"]} finding */
function decidingScore({ worseByScore, scores }) {
  const score = scores.find((one) => one.verdict === "worse" && one.agreement.status === "shown");
  return worseByScore && score ? scoreId(score) : null;
}

/** @param {Api["Finding"]} finding @param {Context} context */
function asARollout(finding, { report, asked }) {
  const { dimension, arm, reference } = finding;
  const sides = { dimension, control: reference, candidate: arm };
  const terms = {
    ...sides,
    from: asked.from || firstWholeDay(report.window),
    to: asked.to,
    decideBy: decidingScore(finding),
    margin: report.marginPoints,
    guardMargin: report.guardMarginPoints,
    maxDuration: asked.maxDuration,
    maxCost: asked.maxCost,
    slowAfterMs: asked.slowAfterMs,
    splitAt: report.splitAt,
    ...zoneScope(report, asked),
    ...report.filters,
  };
  // The report's first day moves on each day, and that of a decision must not.
  const followed = !asked.from && !report.splitAt && followedTerms(sides, report.filters);
  const askedNow = Object.entries(terms).filter(([name]) => asked[name]);
  return followed ? { ...followed, ...Object.fromEntries(askedNow) } : terms;
}

/** @param {Api["Window"]} window */
function firstWholeDay(window) {
  const first = dateOf(window.start);
  return startsAtMidnight(window)
    ? first
    : dateOf(new Date(Date.parse(first) + DAY_MS).toISOString());
}
