/** @import { Arm, Rate, Report } from "./types.js" */
/** @import { Say } from "./format.js" */
import { h } from "./dom.js";
import { count, dollars, percent, points, range } from "./format.js";

const RATE_COLUMNS = ["n", "users", "up", "down", "downRate"];

/** @param {string} label @param {string[]} columns @param {unknown[][]} rows @param {Say} say */
export function scrollingTable(label, columns, rows, say) {
  const head = h(
    "tr",
    {},
    columns.map((column) => h("th", { scope: "col" }, say(column))),
  );
  const body = rows.map(([first, ...rest]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", {}, cell)),
    ),
  );
  // Focusable, so that a keyboard can scroll it.
  return h(
    "div",
    { tabindex: 0, role: "group", "aria-label": label },
    h("table", {}, h("thead", {}, head), h("tbody", {}, body)),
  );
}

/** @param {string} name @param {string[]} columns @param {string[][]} rows @param {Say} say */
function table(name, columns, rows, say) {
  const label = say("tableOf", { name: say(name) });
  return h(
    "details",
    { part: "table" },
    h("summary", { "aria-label": label }, say("table")),
    scrollingTable(label, columns, rows, say),
  );
}

/** @param {Rate} rate @param {number} minimum @param {Say} say */
const rateCells = (rate, minimum, say) => [
  ...[rate.n, rate.users, rate.up, rate.down].map(count),
  rate.downRate === null
    ? say("belowFloor", { minimum })
    : `${percent(rate.downRate)} (${range(rate)})`,
];

/** @param {string} dimension @param {Report} report @param {Say} say */
export function armsTable(dimension, { arms, minimumN }, say) {
  /** @param {Arm} arm */
  const row = ({ difference: gap, ...arm }) => [
    arm.key,
    ...rateCells(arm, minimumN, say),
    gap
      ? say("differenceValue", {
          value: points(gap.value),
          low: points(gap.low),
          high: points(gap.high),
        })
      : "–",
    arm.meanCostUsd === null
      ? say("notTracked")
      : `${dollars(arm.meanCostUsd)} (n=${count(arm.costN)})`,
    Object.entries(arm.reasons)
      .map(([code, times]) => `${say(code)} ${count(times)}`)
      .join(" · ") || "–",
  ];
  const columns = ["arm", ...RATE_COLUMNS, "difference", "meanCost", "reasons"];
  return table(dimension, columns, arms[dimension].map(row), say);
}

/** @param {Report} report @param {Say} say */
export function trendTable({ daily, minimumN }, say) {
  const rows = daily.map((day) => [day.date, ...rateCells(day, minimumN, say)]);
  return table("trend", ["date", ...RATE_COLUMNS], rows, say);
}

/** @param {[code: string, times: number][]} reasons @param {number} downs @param {Say} say */
export function reasonsTable(reasons, downs, say) {
  const rows = reasons.map(([code, times]) => [
    say(code),
    count(times),
    `${percent(times / downs)} (n=${count(downs)})`,
  ]);
  return table("reasons", ["reason", "down", "share"], rows, say);
}
