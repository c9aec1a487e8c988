/** @import { Report } from "./types.js" */
/** @import { Say } from "./format.js" */
import { facts } from "./admin-element.js";
import { h } from "./dom.js";
import { count, day, moment } from "./format.js";
import { findingsView } from "./report-findings.js";
import { costPlot, intervalPlot, reasonsPlot, trendPlot } from "./report-plots.js";
import { armsTable, reasonsTable, trendTable } from "./report-tables.js";
import { trafficSummary, trafficTable } from "./report-traffic.js";

/** @type {(name: string, say: Say, ...body: unknown[]) => HTMLElement} */
const card = (name, say, ...body) =>
  h(
    "section",
    { part: "card", "aria-label": say(name) },
    h("h2", { part: "title" }, say(name)),
    ...body,
  );

/** @param {Report} report @param {Say} say */
export function reportView(report, say) {
  const { totals, coverage, arms, findings = [] } = report;
  const top = [heading(report, say), ...cuts(report, say)];
  if (findings.length) top.push(card("findings", say, findingsView(findings, say)));
  if (report.traffic) top.push(card("traffic", say, trafficSummary(report.traffic, say)));
  if (!totals.thumbs) {
    const hint = coverage.filteredOut
      ? say("filteredHint", { thumbs: coverage.filteredOut })
      : say("emptyHint");
    const used = Object.keys(arms).filter((name) => arms[name].length);
    return [
      ...top,
      card("empty", say, h("p", { part: "state", class: "muted" }, hint)),
      ...used.map((name) => card(name, say, trafficTable(name, report, say))),
    ];
  }
  const compared = Object.keys(arms).filter((name) => arms[name].length > 1);
  const others = Object.keys(arms).filter((name) => arms[name].length < 2);
  const trend = card(
    "trend",
    say,
    trendPlot(report.daily, report.minimumN, say),
    trendTable(report, say),
  );
  return [
    ...top,
    ...compared.map((name) => comparison(name, report, say)),
    h("div", { class: "pair" }, trend, reasons(report, say)),
    h(
      "div",
      { class: "pair" },
      others.length && uncompared(others, report, say),
      coverageCard(report, say),
    ),
  ];
}

/** @param {Report} report @param {Say} say */
function heading({ window, totals, filters, splitAt }, say) {
  const [start, end] = [window.start, window.end].map((iso) => day(iso, { year: "numeric" }));
  const scope = [
    say("span", { start, end }),
    ...Object.entries(filters).map(
      ([name, value]) => value && say("only", { name: say(name), value }),
    ),
    splitAt && say("split", { moment: moment(splitAt) }),
  ];
  return h(
    "div",
    { part: "summary" },
    h(
      "p",
      {},
      h("strong", {}, say("summary", totals)),
      " ",
      h("span", { class: "muted" }, scope.filter(Boolean).join(" · ")),
    ),
    h("p", { part: "caveat", class: "muted" }, say("caveat")),
  );
}

/** @param {Report} report @param {Say} say */
function cuts({ coverage, snapshot, traffic, notes = [] }, say) {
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
    completeAfter && say("cutInTime", { moment: moment(completeAfter) }),
    sessionsOmitted && say("cutInJoin", { sessions: sessionsOmitted, thumbs: thumbsOmitted }),
  ];
  return warnings.filter(Boolean).map((warning) => h("p", { part: "warning" }, warning));
}

/** @param {string} name @param {Report} report @param {Say} say */
function comparison(name, report, say) {
  const arms = report.arms[name];
  const reference = arms.find(({ key }) => key === report.references[name]) ?? arms[0];
  const untracked = report.untracked[name];
  return card(
    name,
    say,
    h("p", { class: "muted" }, say("rawComparison")),
    h("div", { class: "pair plots" }, intervalPlot(arms, reference, say), costPlot(arms, say)),
    untracked && h("p", { class: "muted" }, say("untracked", { thumbs: untracked })),
    trafficTable(name, report, say),
    armsTable(name, report, say),
  );
}

/** @param {string[]} names @param {Report} report @param {Say} say */
function uncompared(names, report, say) {
  /** @type {[string, string][]} */
  const rows = names.map((name) => {
    const [arm] = report.arms[name];
    if (!arm) return [say(name), say("notTracked")];
    const only = say("oneArm", { arm: arm.key, n: arm.n });
    const thumbs = report.untracked[name];
    return [say(name), thumbs ? `${only}. ${say("untracked", { thumbs })}` : only];
  });
  const used = names.filter((name) => report.arms[name].length);
  const traffic = used.map((name) => trafficTable(name, report, say));
  return card("nothingToCompare", say, facts(rows), traffic);
}

/** @param {Report} report @param {Say} say */
function reasons({ reasons, totals: { down } }, say) {
  if (!down) return card("reasons", say, h("p", { class: "muted" }, say("noDowns")));
  const given = Object.entries(reasons);
  return card("reasons", say, reasonsPlot(given, down, say), reasonsTable(given, down, say));
}

/** @param {Report} report @param {Say} say */
function coverageCard({ coverage }, say) {
  const { thumbs: read, joined, unjoined, filteredOut, sessionsWithFeedback: sessions } = coverage;
  const counts = Object.entries({ read, joined, unjoined, filteredOut, sessions });
  return card("coverage", say, facts(counts.map(([name, value]) => [say(name), count(value)])));
}
