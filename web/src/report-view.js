/** @import { Report } from "./types.js" */
/** @import { Row } from "./admin-element.js" */
/** @import { Say } from "./format.js" */
/** @import { Events } from "./trend-marks.js" */
/** @import { Links } from "./links.js" */
import { card, facts, muted, warning } from "./admin-element.js";
import { isUnread, sampleNote, unreadSentences } from "./completeness.js";
import { h } from "./dom.js";
import { count, moment, sayWith } from "./format.js";
import { reasonsPlot } from "./plots.js";
import { comparison, dimensionRow, noArms } from "./report-dimensions.js";
import { findingsView } from "./report-findings.js";
import { reasonsTable } from "./report-tables.js";
import { scoreSummaries, trafficSummary, trafficTable } from "./report-traffic.js";
import { trendView } from "./report-trend.js";
import { zoneScope } from "./time-zones.js";
import { dimensionName, filterPhrases, windowPhrase } from "./words.js";

// The host's own admin page reads the arms of `appVersion` under this second name.
const HOSTS_COPY = "version";

/**
 * @typedef {object} Context
 * @property {Report} report
 * @property {string[]} dimensions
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
    dimensions: Object.keys(report.arms).filter((name) => name !== HOSTS_COPY),
    asked,
    read,
    links: unfiltered.within({ ...filters, splitAt }),
    unfiltered,
    say,
  };
}

/** @param {Context} context */
export function wholeReport(context) {
  const { report, dimensions: names, say } = context;
  const top = [heading(context), findings(context), traffic(context)];
  if (!report.totals.thumbs) {
    return [top, names.map((name) => unrated(name, context)), empty(context)];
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
  const { report, dimensions, say } = context;
  const rows = dimensions.map((name) => dimensionRow(name, context));
  const lookCloser = card(say("lookCloser"), facts(rows));
  if (!report.totals.thumbs) {
    const top = [heading(context), findings(context), traffic(context), unrated("model", context)];
    return [top, report.traffic?.answers && lookCloser, empty(context)];
  }
  return [
    heading(context),
    findings(context),
    pair(lookCloser, reasons(context)),
    pair(trendView(context), coverageCard(context)),
    traffic(context),
  ];
}

/** @param {string} name @param {Context} context */
export function dimensionView(name, context) {
  const { report, dimensions, say } = context;
  const hasArms = dimensions.includes(name) && report.arms[name].length;
  if (!report.totals.thumbs) {
    const figures = hasArms && [unrated(name, context), findings(context, name)];
    return [heading(context), figures, empty(context)];
  }
  if (hasArms) return [heading(context), comparison(name, context), findings(context, name)];
  return [heading(context), card(dimensionName(name, say), muted(noArms(context)))];
}

/** A dimension's spend and guardrails, which need no thumb. @param {string} name @param {Context} context */
function unrated(name, context) {
  const table = trafficTable(name, context);
  return table && card(dimensionName(name, context.say), table);
}

/** @param {unknown[]} cards */
const pair = (...cards) => h("div", { class: "pair" }, cards);

/** @param {Context} context */
function heading({ report, links, say }) {
  const { window, totals, filters, splitAt, completeness } = report;
  const scope = [windowPhrase(window, say), ...filterPhrases(filters, say)];
  if (splitAt) scope.push(say("split", { moment: moment(splitAt, window.timezone) }));
  const counts = {
    thumbs: links.count(totals.thumbs),
    up: links.count(totals.up, { value: 1 }),
    down: links.count(totals.down, { value: -1 }),
  };
  const title = isUnread(totals.thumbs, completeness)
    ? say("unreadThumbs")
    : sayWith(say, completeness.thumbs.unread ? "partSummary" : "summary", counts);
  const summary = h(
    "div",
    { part: "summary" },
    h("p", {}, h("strong", {}, title), " ", h("span", { class: "muted" }, scope.join(" · "))),
    h("p", { part: "caveat", class: "muted" }, say("caveat")),
    report.priceNote && muted(report.priceNote),
    sampleNote(completeness, say),
  );
  return [summary, warnings(report, say)];
}

/** @param {Report} report @param {Say} say */
function warnings({ completeness, snapshot, traffic, totals, notes }, say) {
  const unread = unreadSentences(completeness);
  const detail = snapshot?.detail;
  const ofSnapshot =
    detail &&
    !unread.some((sentence) => sentence.includes(detail)) &&
    say("snapshotState", { status: snapshot.status, detail });
  const ratedOnly = !traffic && totals.thumbs && say("ratedOnly");
  const ofReading = [...unread, ofSnapshot, ratedOnly].filter(Boolean).join(" ");
  return [...notes, ofReading].filter(Boolean).map(warning);
}

/** @param {Context} context @param {string} [dimension] */
function findings(context, dimension) {
  const all = context.report.findings;
  const found = dimension ? all.filter((one) => one.dimension === dimension) : all;
  return found.length && card(context.say("findings"), findingsView(found, context, !dimension));
}

/** The figures that need no thumb. @param {Context} context */
function traffic(context) {
  const { report, say } = context;
  return [
    report.traffic && card(say("traffic"), trafficSummary(report.traffic, context)),
    report.scores.length && card(say("scores"), scoreSummaries(context)),
  ];
}

/** @param {Context} context */
function empty({ report: { window, coverage, completeness }, unfiltered, say }) {
  if (completeness.thumbs.unread) return card(say("unreadThumbs"), muted(say("unreadHint")));
  const thumbs = unfiltered.count(coverage.filteredOut);
  const isFuture = Date.parse(window.start) > Date.now();
  const cause = coverage.filteredOut ? "filteredHint" : isFuture ? "futureHint" : "emptyHint";
  return card(say("empty"), muted(sayWith(say, cause, { thumbs })));
}

/** @param {Context} context */
function reasons(context) {
  const { report, links, say } = context;
  const { down } = report.totals;
  const none = isUnread(down, report.completeness) ? "unreadDowns" : "noDowns";
  if (!down) return card(say("reasons"), muted(say(none)));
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
      ...(notRead ? [/** @type {Row} */ ([say("costNotRead"), count(notRead)])] : []),
      [say("filteredOut"), count(coverage.filteredOut)],
      [say("sessions"), count(coverage.sessionsWithFeedback)],
    ]),
  );
}
