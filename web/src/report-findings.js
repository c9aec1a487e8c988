// The findings, one row each: a verdict, a plain line and a range. A row opens to the rest.

/** @import { Api } from "./types.js" */
/** @import { Context } from "./report-view.js" */
/** @import { Measure } from "./measures.js" */
/** @import { RangeScale } from "./range-plot.js" */
import { card, muted } from "./admin-element.js";
import { sideLinks } from "./completeness.js";
import { ifAllView, savingView } from "./dollars.js";
import { h } from "./dom.js";
import { asARollout } from "./followed.js";
import { moment } from "./format.js";
import { actions } from "./links.js";
import { measureRows } from "./measure-rows.js";
import { measuresOf } from "./measures.js";
import { badge, folded, outcome } from "./outcome.js";
import { rangeFigure, rangeKey, rangePlot, rangeScale, rangesHelp } from "./range-plot.js";
import { armMeaning, dimensionName } from "./words.js";

export const FINDING_LABELS = {
  findings: "Findings",
  unclearFindings: "No verdict yet: {findings}",
  moreWorse: "More that are worse: {findings}",
  moreSafe: "More that are no worse: {findings}",
  findingTitle: "{name}: {arm} against {reference}",
  dayByDay: "Follow it day by day",
  compareAll: "Compare all",
  oneLook:
    "Look often enough, and chance alone will show a difference, so confirm a finding before you act on it. Savings can overlap, so do not add them up.",
  "split.worse": "Yes: answers were worse after {moment}",
  "split.better": "No: answers were better after {moment}",
  "split.noWorse": "No: answers were no worse after {moment}",
  "split.unclear": "It is not clear whether answers were worse after {moment}",
};

export const FINDING_CSS = `
.findings > .columns, [part=finding] > summary { display: grid; align-items: center; gap: 4px 20px;
  grid-template-columns: 112px minmax(0, 1fr) 270px 170px 16px }
.findings > .columns > * { grid-column: 3 }
[part=finding] > summary { padding-block: 10px }
[part=finding] h3 { font-size: 15px; font-weight: 600; overflow-wrap: anywhere }
[part=finding] > summary > :nth-child(4) { text-align: end }
[part=finding] > div { padding-inline-start: 132px }
@container (width < 960px) {
  .findings > .columns, [part=finding] > summary { grid-template-columns: minmax(0, 1fr) 16px }
  .findings > .columns > *, [part=finding] > summary > * { grid-column: 1 }
  [part=finding] > summary > :empty { display: none }
  [part=finding] > summary > :nth-child(4) { text-align: start }
  [part=finding] > summary::after { grid-area: 1 / 2 }
  [part=finding] [part=verdict] { justify-self: start }
  [part=finding] > div { padding-inline-start: 0 }
}`;

const FIRST_OF_A_KIND = 3;
const PERIOD = "period";

/**
 * The first few that do harm, and the first few that are safe. The rest are folded away.
 * @param {Context} context @param {string} [only] A dimension.
 */
export function findingsView(context, only) {
  const { report, say } = context;
  const findings = report.findings.filter(
    ({ dimension }) => dimension !== PERIOD && (!only || dimension === only),
  );
  if (!findings.length) return null;
  const worse = findings.filter(({ verdict }) => verdict === "worse");
  const safe = findings.filter(({ verdict }) => verdict === "better" || verdict === "noWorse");
  const unclear = findings.filter(({ verdict }) => verdict === "unclear");
  const first = [worse, safe].flatMap((kind) => kind.slice(0, FIRST_OF_A_KIND));
  if (!first.length) first.push(...unclear.slice(0, FIRST_OF_A_KIND));

  const ranges = first.map((one) => measuresOf(one, report, say)[0].range);
  const scale = rangeScale(ranges);
  /** @param {Api["Finding"][]} some */
  const rows = (some) => some.map((one) => row(one, scale, context, !only));
  const rest = Object.entries({ moreWorse: worse, moreSafe: safe, unclearFindings: unclear }).map(
    ([label, kind]) => {
      const more = kind.filter((one) => !first.includes(one));
      return (
        more.length &&
        folded(label, say(label, { findings: more.length }), h("div", {}, rows(more)))
      );
    },
  );
  return card(
    [say("findings"), say("marginIs", { n: report.marginPoints })],
    h(
      "div",
      { class: "findings" },
      h("div", { class: "columns" }, rangeKey(scale, say)),
      rows(first),
      rest,
    ),
    h(
      "p",
      { part: "caveat", class: "muted" },
      `${rangesHelp(ranges, say)} ${say("caveat")} ${say("oneLook")}`,
    ),
  );
}

/** The answer to "did a release on that date make things worse?". @param {Context} context */
export function splitView(context) {
  const { report, say } = context;
  const finding = report.findings.find(({ dimension }) => dimension === PERIOD);
  if (!finding || !report.splitAt) return null;
  const { verdict, summary, advice, arm } = finding;
  const measures = measuresOf(finding, report, say);
  const [lead] = measures;
  const scale = rangeScale([lead.range]);
  // A baseline can turn the comparison round, and its verdict is then of "before".
  const headline =
    arm === "after"
      ? say(`split.${verdict}`, { moment: moment(report.splitAt, report.window.timezone) })
      : `${titleOf(finding, context)}: ${say(`verdict.${verdict}`)}`;
  return outcome({ tone: verdict, headline, why: summary, advice }, say, {
    below: folded("split", say("inFull"), inFull(finding, measures, context, false)),
    beside: rangeFigure(lead, scale, say),
  });
}

/** @param {Api["Finding"]} finding @param {Context} context */
const titleOf = ({ dimension, arm, reference }, { say }) =>
  say("findingTitle", { name: dimensionName(dimension, say), arm, reference });

/** @param {Api["Finding"]} finding @param {Context} context */
const idOf = (finding, { report }) => `finding-${report.findings.indexOf(finding)}`;

/** @param {Api["Finding"]} finding @param {RangeScale} scale @param {Context} context @param {boolean} leadsToDimension */
function row(finding, scale, context, leadsToDimension) {
  const { report, say } = context;
  const { verdict, summary, advice } = finding;
  const tone = finding.slightlyWorse ? "slightlyWorse" : verdict;
  const measures = measuresOf(finding, report, say);
  const meaning = armMeaning(finding.dimension, finding.arm, say);
  return h(
    "details",
    { id: idOf(finding, context), class: "opening", part: "finding" },
    h(
      "summary",
      {},
      badge(tone, say(`verdict.${tone}`)),
      h(
        "div",
        {},
        h("h3", {}, titleOf(finding, context)),
        h("p", {}, summary),
        muted([meaning && `${meaning} `, advice]),
      ),
      rangePlot(measures[0].range, tone, scale),
      h("div", {}, savingView(finding, say)),
    ),
    h("div", {}, inFull(finding, measures, context, leadsToDimension)),
  );
}

/** @param {Api["Finding"]} finding @param {Measure[]} measures @param {Context} context @param {boolean} leadsToDimension */
function inFull(finding, measures, context, leadsToDimension) {
  const { report, asked, links, say } = context;
  const { dimension, arm, reference } = finding;
  const toThumbs = sideLinks(
    dimension,
    [
      [arm, finding.ofArm],
      [reference, finding.ofReference],
    ],
    report.completeness,
    links,
    say,
  );
  return [
    h("p", { part: "sentence" }, finding.sentence),
    ifAllView(finding, say),
    actions(
      ...toThumbs,
      links.toView("rollout", asARollout(finding, report, asked), say("dayByDay")),
      leadsToDimension && links.toView(`dimension/${dimension}`, asked, say("compareAll")),
    ),
    measureRows(idOf(finding, context), measures, [arm, reference], say),
  ];
}
