/** @import { Report } from "./types.js" */
/** @import { Row } from "./admin-element.js" */
/** @import { Say } from "./format.js" */
/** @import { Events } from "./trend-marks.js" */
/** @import { Links } from "./links.js" */
import { card, facts, muted, warning } from "./admin-element.js";
import { h } from "./dom.js";
import { count, moment, sayWith } from "./format.js";
import { reasonsPlot } from "./plots.js";
import { comparison, dimensionRow } from "./report-dimensions.js";
import { findingsView } from "./report-findings.js";
import { reasonsTable } from "./report-tables.js";
import { trafficSummary, trafficTable } from "./report-traffic.js";
import { trendView } from "./report-trend.js";
import { zoneScope } from "./time-zones.js";
import { dimensionName, filterPhrases, windowPhrase } from "./words.js";

/**
 * @typedef {object} Context
 * @property {Report} report
 * @property {Record<string, string>} asked The query that gave it.
 * @property {{ start: string, end: string }} read The part of its window that was read.
 * @property {Links} links Within its window and filters.
 * @property {Links} unfiltered Within its window.
 * @property {Say} say
 * @property {Promise<Events>} [events] To mark on the trend.
 */

/** @param {Report} report @param {Record<string, string>} asked @param {Links} anywhere @param {Say} say @returns {Context} */
export function reportContext(report, asked, anywhere, say) {
  const { window, coverage, filters, splitAt } = report;
  const read = { start: coverage.completeAfter ?? window.start, end: window.end };
  const unfiltered = anywhere.within({
    since: read.start,
    until: read.end,
    ...zoneScope(report, asked),
  });
  return {
    report,
    asked,
    read,
    links: unfiltered.within({ ...filters, splitAt }),
    unfiltered,
    say,
  };
}

/** @param {Context} context */
export function wholeReport(context) {
  const { report, say } = context;
  const names = Object.keys(report.arms);
  const top = [heading(context), findings(context), traffic(context)];
  if (!report.totals.thumbs) {
    const used = names.filter((name) => report.arms[name].length);
    const tables = used.map((name) => card(dimensionName(name, say), trafficTable(name, context)));
    return [top, empty(context), tables];
  }
  const others = names.filter((name) => report.arms[name].length < 2);
  const uncompared = card(
    say("nothingToCompare"),
    facts(others.map((name) => dimensionRow(name, context))),
    others.map((name) => trafficTable(name, context)),
  );
  return [
    top,
    names.filter((name) => !others.includes(name)).map((name) => comparison(name, context)),
    pair(trendView(context), reasons(context)),
    pair(others.length && uncompared, coverageCard(context)),
  ];
}

/** What needs attention, with a way into each dimension. @param {Context} context */
export function overview(context) {
  const { report, say } = context;
  if (!report.totals.thumbs) return [heading(context), empty(context), traffic(context)];
  const rows = Object.keys(report.arms).map((name) => dimensionRow(name, context));
  return [
    heading(context),
    findings(context),
    pair(card(say("lookCloser"), facts(rows)), reasons(context)),
    pair(trendView(context), coverageCard(context)),
    traffic(context),
  ];
}

/** @param {string} name @param {Context} context */
export function dimensionView(name, context) {
  const { report, say } = context;
  const hasArms = Object.hasOwn(report.arms, name) && report.arms[name].length;
  if (hasArms) return [heading(context), comparison(name, context), findings(context, name)];
  const nothing = card(dimensionName(name, say), muted(say("notTracked")));
  return [heading(context), report.totals.thumbs ? nothing : empty(context)];
}

/** @param {unknown[]} cards */
const pair = (...cards) => h("div", { class: "pair" }, cards);

/** @param {Context} context */
function heading({ report, links, say }) {
  const { window, totals, filters, splitAt } = report;
  const scope = [windowPhrase(window, say), ...filterPhrases(filters, say)];
  if (splitAt) scope.push(say("split", { moment: moment(splitAt, window.timezone) }));
  const counts = {
    thumbs: links.count(totals.thumbs),
    up: links.count(totals.up, { value: 1 }),
    down: links.count(totals.down, { value: -1 }),
  };
  const summary = h(
    "div",
    { part: "summary" },
    h(
      "p",
      {},
      h("strong", {}, sayWith(say, "summary", counts)),
      " ",
      h("span", { class: "muted" }, scope.join(" · ")),
    ),
    h("p", { part: "caveat", class: "muted" }, say("caveat")),
    report.priceNote && muted(report.priceNote),
  );
  return [summary, cuts(report, say)];
}

/** @param {Report} report @param {Say} say */
function cuts({ window, coverage, snapshot, traffic, notes = [] }, say) {
  const { completeAfter, sessionsOmitted, thumbsOmitted } = coverage;
  const warnings = [
    ...notes,
    snapshot &&
      (snapshot.detail || !traffic) &&
      [
        snapshot.detail
          ? say("snapshotState", { ...snapshot, detail: snapshot.detail })
          : say("snapshotTooOld"),
        traffic ? "" : say("ratedOnly"),
      ].join(" "),
    completeAfter && say("cutInTime", { moment: moment(completeAfter, window.timezone) }),
    sessionsOmitted && say("cutInJoin", { sessions: sessionsOmitted, thumbs: thumbsOmitted }),
  ];
  return warnings.filter(Boolean).map(warning);
}

/** @param {Context} context @param {string} [dimension] */
function findings(context, dimension) {
  const all = context.report.findings ?? [];
  const found = dimension ? all.filter((one) => one.dimension === dimension) : all;
  return found.length && card(context.say("findings"), findingsView(found, context, !dimension));
}

/** @param {Context} context */
const traffic = ({ report, say }) =>
  report.traffic && card(say("traffic"), trafficSummary(report.traffic, report.window, say));

/** @param {Context} context */
function empty({ report: { window, coverage }, unfiltered, say }) {
  const thumbs = unfiltered.count(coverage.filteredOut);
  const isFuture = Date.parse(window.start) > Date.now();
  const cause = coverage.filteredOut ? "filteredHint" : isFuture ? "futureHint" : "emptyHint";
  return card(say("empty"), muted(sayWith(say, cause, { thumbs })));
}

/** @param {Context} context */
function reasons(context) {
  const { report, links, say } = context;
  const { down } = report.totals;
  if (!down) return card(say("reasons"), muted(say("noDowns")));
  const caption = sayWith(say, "reasonsPlot", { n: links.count(down, { value: -1 }) });
  return card(
    say("reasons"),
    reasonsPlot(caption, report.reasons, links, say),
    reasonsTable(context),
  );
}

/** @param {Context} context */
function coverageCard({ report: { coverage }, unfiltered, say }) {
  const notRead = coverage.thumbsOmitted;
  return card(
    say("coverage"),
    facts([
      [say("read"), unfiltered.count(coverage.thumbs)],
      [say("joined"), unfiltered.count(coverage.joined, { joined: true })],
      [say("unjoined"), unfiltered.count(coverage.unjoined - notRead, { joined: false })],
      ...(notRead ? [/** @type {Row} */ ([say("notRead"), count(notRead)])] : []),
      [say("filteredOut"), count(coverage.filteredOut)],
      [say("sessions"), count(coverage.sessionsWithFeedback)],
    ]),
  );
}
