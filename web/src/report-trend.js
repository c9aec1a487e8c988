// The down rate over time: by day, or by week where days have too few thumbs.

/** @import { Context } from "./report-view.js" */
import { muted } from "./admin-element.js";
import { h } from "./dom.js";
import { day } from "./format.js";
import { ofDays } from "./links.js";
import {
  chart,
  curve,
  estimateOf,
  figure,
  grid,
  ratePhrase,
  rateScale,
  sinceFirst,
  timeAxis,
} from "./plots.js";
import { RATE_COLUMNS, rateCells } from "./report-tables.js";
import { foldedTable } from "./tables.js";
import { marksOn } from "./trend-marks.js";

/** @param {Context} context */
export function trendView(context) {
  const { report, read, links, say } = context;
  const { daily, weekly, minimumN: minimum } = report;
  const all = weekly ?? daily.map((one) => ({ ...one, firstDay: one.date, lastDay: one.date }));
  const periods = sinceFirst(all, ({ n }) => n);
  const title = say(weekly ? "weeklyTrend" : "trend");
  const rates = rateScale(periods);
  const { drawn, list } = marksOn(context, periods);
  const points = periods.map((one) => {
    const estimate = estimateOf(one);
    return (
      estimate && {
        ...estimate,
        title: `${day(one.firstDay)}: ${ratePhrase(one, null, say).join("")}`,
      }
    );
  });
  const rows = all.map((one) => [
    one.firstDay === one.lastDay ? one.firstDay : `${one.firstDay} – ${one.lastDay}`,
    ...rateCells(one, links.within(ofDays(one.firstDay, one.lastDay, read)), context),
  ]);
  const table = foldedTable(title, ["date", ...RATE_COLUMNS], rows, say);
  table.append(
    muted(say(weekly ? "weeklyMethod" : "dailyMethod", { minimum, zone: report.window.timezone })),
  );
  const dates = periods.map(({ firstDay }) => firstDay);
  return h(
    "div",
    { class: "trend", role: "group", "aria-label": title },
    points.some(Boolean)
      ? figure(
          say("trendPlot", { title }),
          chart(grid(rates), timeAxis(dates), drawn, curve(points, rates, "arm")),
        )
      : muted(say(report.completeness.thumbs.unread ? "unreadTrend" : "noTrend", { minimum })),
    list,
    table,
  );
}
