// Every answer, rated or not. A report has this only with a snapshot.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Context } from "./report-view.js" */
import { facts, muted } from "./admin-element.js";
import { h } from "./dom.js";
import { addingUp, count, dollars, dollarsForOne, moment, tenths } from "./format.js";
import { scrollingTable } from "./tables.js";
import { armName, dimensionName } from "./words.js";

const MOST_ROWS_UNFOLDED = 6;

/** @param {number | null} usd @param {boolean} isPart @param {Say} say */
function money(usd, isPart, say, shown = dollars(usd ?? 0)) {
  if (usd === null) return say("notTracked");
  return isPart ? say("partOfSum", { usd: shown }) : shown;
}

/**
 * Each figure, and what qualifies it.
 * @param {Api["Traffic"]} traffic @param {Say} say @returns {Record<string, string[]>}
 */
function figures(traffic, say) {
  /** @param {Api["TrafficRate"] | null} rate */
  const share = (rate) =>
    rate
      ? [`${tenths(rate.value)}%`, `${tenths(rate.low)}–${tenths(rate.high)}%, n=${count(rate.n)}`]
      : [say("notTracked")];
  const { answers, users, costUsd, costN, meanCostUsd, retries } = traffic;
  return {
    answers: [count(answers), say("byUsers", { users })],
    spend: [
      money(costUsd, costN < answers, say),
      meanCostUsd === null ? "" : say("each", { usd: dollarsForOne(meanCostUsd) }),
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

/** @param {Api["FleetTraffic"]} traffic @param {Api["Window"]} window @param {Say} say */
export function trafficSummary(traffic, window, say) {
  const { apart } = traffic;
  /** @type {[label: string, n: number, usd: number | null, isPart: boolean][]} */
  const parts = [
    ["pricedAnswers", traffic.costN, traffic.costUsd, false],
    ["unpricedAnswers", apart.unpricedAnswers, apart.unpricedAnswersUsd, true],
    ["sideCalls", apart.sideCalls, apart.sideCallsUsd, apart.unpricedSideCalls > 0],
  ];
  const amounts = addingUp(
    parts.map(([, , usd]) => usd ?? 0),
    traffic.totalUsd ?? 0,
  );
  /** @type {[string, string][]} */
  const bill = parts.flatMap(([label, n, usd, isPart], at) =>
    n ? [[say(label, { n }), money(usd, isPart, say, amounts[at])]] : [],
  );
  bill.push([say("knownSpend"), money(traffic.totalUsd, false, say)]);
  if (apart.undatedCalls) {
    const label = say("undatedCalls", { n: apart.undatedCalls });
    bill.push([label, money(apart.undatedCallsUsd, false, say)]);
  }
  const shown = Object.entries(figures(traffic, say)).map(([name, figure]) =>
    h("p", {}, h("small", {}, say(name)), " ", withNote(figure)),
  );
  return [
    muted(say("trafficUpTo", { moment: moment(traffic.asOf, window.timezone) })),
    h("div", { part: "figures" }, shown),
    facts(bill),
  ];
}

/** @param {string} dimension @param {Context} context */
export function trafficTable(dimension, { report: { arms, traffic }, say }) {
  if (!traffic || !arms[dimension].length) return null;
  const rows = arms[dimension].flatMap(({ key, traffic }) =>
    traffic
      ? [[armName(dimension, key, say), ...Object.values(figures(traffic, say)).map(withNote)]]
      : [],
  );
  const columns = ["traffic", ...Object.keys(figures(traffic, say))];
  const answers = traffic.untracked[dimension];
  const label = say("trafficOf", { name: dimensionName(dimension, say) });
  const isLong = rows.length > MOST_ROWS_UNFOLDED;
  return h(
    isLong ? "details" : "div",
    { part: "traffic" },
    isLong && h("summary", {}, label),
    scrollingTable(label, columns, rows, say),
    answers && muted(say("untrackedAnswers", { answers })),
  );
}
