// Every answer, rated or not.

/** @import { Api, Report } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Context } from "./report-view.js" */
import { facts, muted } from "./admin-element.js";
import { h } from "./dom.js";
import { addingUp, count, dollars, dollarsForOne, listed, moment, tenths } from "./format.js";
import { scrollingTable } from "./tables.js";
import { dimensionName } from "./words.js";

const MOST_ROWS_UNFOLDED = 6;

/** @param {number | null} usd @param {boolean} isPart @param {Say} say */
function money(usd, isPart, say, shown = dollars(usd ?? 0)) {
  if (usd === null) return say("notTracked");
  return isPart ? say("partOfSum", { usd: shown }) : shown;
}

/** @param {Api["TrafficRate"] | null} rate @param {Say} say */
const share = (rate, say) =>
  rate
    ? [`${tenths(rate.value)}%`, `${tenths(rate.low)}–${tenths(rate.high)}%, n=${count(rate.n)}`]
    : [say("notTracked")];

/**
 * Each figure, and what qualifies it.
 * @param {Api["Traffic"]} traffic @param {Context} context @returns {Record<string, string[]>}
 */
function figures(traffic, { report, say }) {
  // An answer whose thumb was not read would count as one that nobody rated.
  const ofThumbs = (/** @type {string[]} */ figure) =>
    report.coverage.completeAfter ? [say("notRead")] : figure;
  const { answers, users, costUsd, costN, meanCostUsd, retries } = traffic;
  return {
    answers: [count(answers), say("byUsers", { users })],
    spend: [
      money(costUsd, costN < answers, say),
      meanCostUsd === null ? "" : say("each", { usd: dollarsForOne(meanCostUsd) }),
    ],
    ratedShare: ofThumbs(share(traffic.ratedShare, say)),
    copyRate: share(traffic.copyRate, say),
    continueRate: share(traffic.continueRate, say),
    retryRate: ofThumbs(share(traffic.retryRate, say)),
    reworkCost: ofThumbs([
      money(traffic.reworkUsd, traffic.reworkIncomplete, say),
      retries ? say("retryCount", { retries }) : "",
    ]),
  };
}

/** @param {string[]} figure */
const withNote = ([figure, note]) => [figure, " ", note && h("small", {}, note)];

/** @param {string} name @param {string[]} figure */
const named = (name, figure) => h("p", {}, h("small", {}, name), " ", withNote(figure));

/** The part of the window of which every answer was read. @param {string} asOf @param {Report} report @param {Say} say */
function period(asOf, { window, completeness }, say) {
  const { since } = completeness.answers;
  const end = moment(asOf, window.timezone);
  return since && Date.parse(since) > Date.parse(window.start)
    ? say("onlyBetween", { start: moment(since, window.timezone), end })
    : say("upTo", { end });
}

/** @param {Api["FleetTraffic"]} traffic @param {Context} context */
export function trafficSummary(traffic, context) {
  const { report, say } = context;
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
  const shown = Object.entries(figures(traffic, context)).map(([name, one]) =>
    named(say(name), one),
  );
  const guardrails = traffic.guardrails.map(({ label, rate }) => named(label, share(rate, say)));
  return [
    muted(say("trafficCovers", { period: period(traffic.asOf, report, say) })),
    h("div", { part: "figures" }, shown, guardrails),
    facts(bill),
  ];
}

/** @param {string} dimension @param {Context} context */
export function trafficTable(dimension, context) {
  const { report, say } = context;
  const { arms, traffic: fleet } = report;
  if (!fleet || !arms[dimension].length) return null;
  /** @param {(traffic: Api["Traffic"]) => string[][]} cells */
  const rows = (cells) =>
    arms[dimension].flatMap(({ key, traffic }) =>
      traffic ? [[key, ...cells(traffic).map(withNote)]] : [],
    );
  const name = dimensionName(dimension, say);
  const label = say("trafficOf", { name });
  const spend = scrollingTable(
    label,
    ["traffic", ...Object.keys(figures(fleet, context))],
    rows((traffic) => Object.values(figures(traffic, context))),
    say,
  );
  const tracked = fleet.guardrails.filter(({ rate }) => rate).map(({ label }) => label);
  const untracked = fleet.guardrails
    .filter(({ rate }) => !rate)
    .map(({ label }) => label.toLowerCase());
  const guardrails = scrollingTable(
    say("guardrailsOf", { name }),
    ["guardrails", ...tracked.map((text) => ({ text }))],
    rows((traffic) =>
      traffic.guardrails
        .filter(({ label }) => tracked.includes(label))
        .map(({ rate }) => share(rate, say)),
    ),
    say,
  );
  const scoreNames = report.scores.map(({ label: name, onlyRated }) => ({
    text: onlyRated ? say("onlyOnRated", { name }) : name,
  }));
  const scores = scrollingTable(
    say("scoresOf", { name }),
    ["meanScores", ...scoreNames],
    rows((traffic) =>
      report.scores.map(({ measure }) =>
        share(traffic.scores.find((one) => one.measure === measure)?.rate ?? null, say),
      ),
    ),
    say,
  );
  const answers = fleet.untracked[dimension];
  const isLong = arms[dimension].length > MOST_ROWS_UNFOLDED;
  return h(
    isLong ? "details" : "div",
    { part: "traffic" },
    isLong && h("summary", {}, label),
    spend,
    scoreNames.length && scores,
    tracked.length && guardrails,
    untracked.length && muted(say("untrackedGuardrails", { guardrails: listed(untracked) })),
    answers && muted(say("untrackedAnswers", { answers })),
  );
}
