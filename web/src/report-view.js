/** @import { Api, Report } from "./types.js" */
/** @import { Row } from "./admin-element.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { card, facts, muted, warning } from "./admin-element.js";
import { isUnread, sampleNote, unreadSentences } from "./completeness.js";
import { h } from "./dom.js";
import { count, moment, sayWith } from "./format.js";
import { folded } from "./outcome.js";
import { reasonsPlot } from "./plots.js";
import { comparison, dimensionRow, noArms } from "./report-dimensions.js";
import { largeFigures } from "./report-figures.js";
import { findingsView, splitView } from "./report-findings.js";
import { scoreCards, scoreRows } from "./report-scores.js";
import { reasonsTable } from "./report-tables.js";
import { trafficSummary, trafficTable } from "./report-traffic.js";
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
 * @property {boolean} hasEvents
 * @property {(draw: (events: Events) => void) => void} whenEventsCome Draws now, and again when they change.
 */

/**
 * Each is undefined until it has come, and null if it could not be read.
 * @typedef {{ incidents?: Api["Incident"][] | null, rollouts?: Api["RolloutList"] | null }} Events
 */

/** @param {Report} report @param {Record<string, string>} asked @param {Links} anywhere @param {Say} say */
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

/** With every dimension on the page, so that it needs no link. @param {Context} context */
export function wholeReport(context) {
  const { report, dimensions: names, say } = context;
  const top = [
    firstScreen(context),
    findingsView(context),
    report.scores.length && scoreCards(context),
  ];
  if (!report.totals.thumbs) {
    return [top, names.map((name) => unrated(name, context)), empty(context), traffic(context)];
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
    pair(reasons(context), coverageCard(context)),
    others.length && uncompared,
    traffic(context),
  ];
}

/** What needs attention, with a way into each dimension and score. @param {Context} context */
export function overview(context) {
  const { report, dimensions, say } = context;
  const lookCloser = card(
    say("lookCloser"),
    facts(dimensions.map((name) => dimensionRow(name, context))),
  );
  const top = [firstScreen(context), findingsView(context), scoreRows(context)];
  if (!report.totals.thumbs) {
    return [
      top,
      unrated("model", context),
      report.traffic?.answers && lookCloser,
      empty(context),
      traffic(context),
    ];
  }
  return [
    top,
    pair(lookCloser, reasons(context)),
    folded("more", say("moreFigures"), traffic(context), coverageCard(context)),
  ];
}

/** @param {string} name @param {Context} context */
export function dimensionView(name, context) {
  const { report, dimensions, say } = context;
  const hasArms = dimensions.includes(name) && report.arms[name].length;
  const top = [
    scope(context),
    warnings(report, say),
    splitView(context),
    findingsView(context, name),
  ];
  if (!report.totals.thumbs) return [top, hasArms && unrated(name, context), empty(context)];
  return [
    top,
    hasArms ? comparison(name, context) : card(dimensionName(name, say), muted(noArms(context))),
  ];
}

/** @param {string} only A score's id, or nothing for them all. @param {Context} context */
export const scoresView = (only, context) => [
  scope(context),
  warnings(context.report, context.say),
  scoreCards(context, only),
];

/** @param {Context} context */
function firstScreen(context) {
  const { report, say } = context;
  const notes = [
    report.change && say("changeIsSince", { n: report.window.days }),
    ...costNotes(report),
  ];
  return [
    warnings(report, say),
    splitView(context),
    h(
      "section",
      { part: "card", "aria-label": say("inThisWindow") },
      h("h2", { class: "unseen" }, say("inThisWindow")),
      largeFigures(context),
      report.totals.thumbs && trendView(context),
      scope(context, notes),
    ),
  ];
}

/** A dimension's spend and guardrails, which need no thumb. @param {string} name @param {Context} context */
function unrated(name, context) {
  const table = trafficTable(name, context);
  return table && card(dimensionName(name, context.say), table);
}

/** @param {unknown[]} cards */
const pair = (...cards) => h("div", { class: "pair" }, cards);

/** @param {Context["report"]} report */
const costNotes = ({ priceNote, estimatedCosts }) => [priceNote, estimatedCosts?.sentence];

/** What the figures are of. @param {Context} context @param {unknown[]} [notes] */
function scope({ report, say }, notes = costNotes(report)) {
  const { window, filters, splitAt, completeness } = report;
  const phrases = [windowPhrase(window, say), ...filterPhrases(filters, say)];
  if (splitAt) phrases.push(say("split", { moment: moment(splitAt, window.timezone) }));
  return h(
    "div",
    { part: "summary", class: "muted" },
    h("p", {}, h("span", {}, phrases.join(" · ")), ". ", notes.filter(Boolean).join(" ")),
    sampleNote(completeness, say),
  );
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

/** The figures that need no thumb. @param {Context} context */
const traffic = (context) =>
  context.report.traffic &&
  card(context.say("traffic"), trafficSummary(context.report.traffic, context));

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
