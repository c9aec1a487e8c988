// The down rate over time: by day, or by week where days have too few thumbs.

/** @import { Context } from "./report-view.js" */
import { card, muted } from "./admin-element.js";
import { day } from "./format.js";
import { ofDays } from "./links.js";
import { chart, estimateOf, figure, grid, overTime, ratePhrase, rateScale } from "./plots.js";
import { RATE_COLUMNS, rateCells } from "./report-tables.js";
import { foldedTable } from "./tables.js";
import { marksOn } from "./trend-marks.js";

/** @param {Context} context */
export function trendView(context) {
  const { report, read, links, say } = context;
  const { daily, weekly, minimumN: minimum } = report;
  const zone = report.window.timezone;
  const periods = weekly ?? daily.map((one) => ({ ...one, firstDay: one.date, lastDay: one.date }));
  const title = say(weekly ? "weeklyTrend" : "trend");
  const rates = rateScale(periods);
  const { drawn, list } = marksOn(report, periods, context.events, say);
  const marks = periods.map((one) => ({
    name: day(one.firstDay),
    tone: "day",
    title: ratePhrase(one, null, say).join(""),
    estimate: estimateOf(one),
  }));
  const rows = periods.map((one) => [
    one.firstDay === one.lastDay ? one.firstDay : `${one.firstDay} – ${one.lastDay}`,
    ...rateCells(one, links.within(ofDays(one.firstDay, one.lastDay, read)), context),
  ]);
  return card(
    title,
    marks.some((mark) => mark.estimate)
      ? figure(
          say(weekly ? "weeklyPlot" : "trendPlot", { minimum, zone }),
          chart(grid(rates), drawn, overTime(marks, rates)),
        )
      : muted(say(report.completeness.thumbs.unread ? "unreadTrend" : "noTrend", { minimum })),
    list,
    foldedTable(title, ["date", ...RATE_COLUMNS], rows, say),
  );
}
