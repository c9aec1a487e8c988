// Every answer, rated or not. A report has this only with a snapshot.

/** @import { FleetTraffic, Report, Traffic, TrafficRate } from "./types.js" */
/** @import { Say } from "./format.js" */
import { facts } from "./admin-element.js";
import { h } from "./dom.js";
import { count, dollars, moment } from "./format.js";
import { scrollingTable } from "./report-tables.js";

/** Shares of all traffic are small, so they keep a decimal. @param {number} rate */
const tenths = (rate) => (rate > 0 && rate < 0.0005 ? "<0.1" : (rate * 100).toFixed(1));

/** @param {number | null} usd @param {boolean} isPart @param {Say} say */
function money(usd, isPart, say) {
  if (usd === null) return say("notTracked");
  return isPart ? say("partOfSum", { usd: dollars(usd) }) : dollars(usd);
}

/**
 * Each figure, and what qualifies it.
 * @param {Traffic} traffic @param {Say} say @returns {Record<string, string[]>}
 */
function figures(traffic, say) {
  /** @param {TrafficRate | null} rate */
  const share = (rate) =>
    rate
      ? [`${tenths(rate.value)}%`, `${tenths(rate.low)}–${tenths(rate.high)}%, n=${count(rate.n)}`]
      : [say("notTracked")];
  const { answers, users, costUsd, costN, meanCostUsd, retries } = traffic;
  return {
    answers: [count(answers), say("byUsers", { users })],
    spend: [
      money(costUsd, costN < answers, say),
      meanCostUsd === null ? "" : say("each", { usd: dollars(meanCostUsd) }),
    ],
    ratedShare: share(traffic.ratedShare),
    copyRate: share(traffic.copyRate),
    continueRate: share(traffic.continueRate),
    retryRate: share(traffic.retryRate),
    reworkCost: [
      money(traffic.reworkUsd, traffic.reworkIncomplete, say),
      retries ? say("retryCount", { retries }) : "",
    ],
  };
}

/** @param {string[]} figure */
const withNote = ([figure, note]) => [figure, " ", note && h("small", {}, note)];

/** @param {FleetTraffic} traffic @param {Say} say */
export function trafficSummary(traffic, say) {
  const { apart } = traffic;
  /** @type {[label: string, n: number, usd: number | null, isPart: boolean][]} */
  const parts = [
    ["pricedAnswers", traffic.costN, traffic.costUsd, false],
    ["unpricedAnswers", apart.unpricedAnswers, apart.unpricedAnswersUsd, true],
    ["sideCalls", apart.sideCalls, apart.sideCallsUsd, apart.unpricedSideCalls > 0],
  ];
  /** @type {[string, string][]} */
  const bill = parts
    .filter(([, n]) => n)
    .map(([label, n, usd, isPart]) => [say(label, { n }), money(usd, isPart, say)]);
  bill.push([say("knownSpend"), money(traffic.totalUsd, false, say)]);
  if (apart.undatedCalls) {
    const label = say("undatedCalls", { n: apart.undatedCalls });
    bill.push([label, money(apart.undatedCallsUsd, false, say)]);
  }
  const shown = Object.entries(figures(traffic, say)).map(([name, figure]) =>
    h("p", {}, h("small", {}, say(name)), " ", withNote(figure)),
  );
  return [
    h("p", { class: "muted" }, say("trafficUpTo", { moment: moment(traffic.asOf) })),
    h("div", { part: "figures" }, shown),
    facts(bill),
  ];
}

/** @param {string} dimension @param {Report} report @param {Say} say */
export function trafficTable(dimension, { arms, traffic }, say) {
  if (!traffic) return null;
  const rows = arms[dimension].flatMap((arm) =>
    arm.traffic ? [[arm.key, ...Object.values(figures(arm.traffic, say)).map(withNote)]] : [],
  );
  const columns = ["traffic", ...Object.keys(figures(traffic, say))];
  const answers = traffic.untracked[dimension];
  return h(
    "div",
    { part: "traffic" },
    scrollingTable(say("trafficOf", { name: say(dimension) }), columns, rows, say),
    answers && h("p", { class: "muted" }, say("untrackedAnswers", { answers })),
  );
}
