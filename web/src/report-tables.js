/** @import { Api, Rate } from "./types.js" */
/** @import { Links } from "./links.js" */
/** @import { Context } from "./report-view.js" */
import { isUnread } from "./completeness.js";
import { count, dollarsForOne, percent, range } from "./format.js";
import { estimateOf } from "./plots.js";
import { foldedTable } from "./tables.js";
import { dimensionName, inPoints } from "./words.js";

export const RATE_COLUMNS = ["n", "users", "up", "down", "rateColumn"];

/** @param {Rate} rate @param {Links} links @param {Context} context */
export function rateCells(rate, links, { report, say }) {
  const estimate = estimateOf(rate);
  return [
    links.count(rate.n),
    count(rate.users),
    links.count(rate.up, { value: 1 }),
    links.count(rate.down, { value: -1 }),
    estimate
      ? `${percent(estimate.value)} (${range(estimate)})`
      : say("belowFloor", { minimum: report.minimumN }),
  ];
}

/** @param {string} dimension @param {Context} context */
export function armsTable(dimension, context) {
  const { report, say } = context;
  const columns = ["arm", ...RATE_COLUMNS, "difference", "meanCost", "reasons"];
  /** @param {Api["Arm"]} arm */
  const row = (arm) => {
    const links = context.links.within({ dimension, key: arm.key });
    const name = arm.key;
    if (isUnread(arm.n, report.completeness)) {
      return [name, say("notRead"), ...columns.slice(2).map(() => "–")];
    }
    const reasons = Object.entries(arm.reasons).map(([reason, times], at) => [
      `${at ? " · " : ""}${say(reason)} `,
      links.count(times, { value: -1, reason }),
    ]);
    return [
      name,
      ...rateCells(arm, links, context),
      arm.difference ? say("differenceValue", inPoints(arm.difference)) : "–",
      arm.meanCostUsd === null
        ? say("notTracked")
        : `${dollarsForOne(arm.meanCostUsd)} (n=${count(arm.costN)})`,
      reasons.length ? reasons : "–",
    ];
  };
  return foldedTable(dimensionName(dimension, say), columns, report.arms[dimension].map(row), say);
}

/** @param {Context} context */
export function reasonsTable({ report: { reasons, totals }, links, say }) {
  const rows = Object.entries(reasons).map(([reason, times]) => [
    say(reason),
    links.count(times, { value: -1, reason }),
    `${percent(times / totals.down)} (n=${count(totals.down)})`,
  ]);
  return foldedTable(say("reasons"), ["reason", "down", "share"], rows, say);
}
