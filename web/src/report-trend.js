// The down rate over time: by day, or by week where days have too few thumbs.

/** @import { Context } from "./report-view.js" */
import { card, muted } from "./admin-element.js";
import { day, percent } from "./format.js";
import { ofDays } from "./links.js";
import { chart, estimateOf, figure, grid, overTime, ratePhrase, rateScale } from "./plots.js";
import { RATE_COLUMNS, rateCells } from "./report-tables.js";
import { foldedTable } from "./tables.js";
import { marksOn } from "./trend-marks.js";

/** @param {Context} context */
export function trendView(context) {
  const { report, read, links, say } = context;
  const { daily, weekly, minimumN: minimum } = report;
  const zone = report.window.timezone ?? "UTC";
  const periods = weekly ?? daily.map((one) => ({ ...one, firstDay: one.date, lastDay: one.date }));
  const title = say(weekly ? "weeklyTrend" : "trend");
  // A report that was saved by an earlier release has only the raw figures.
  const capped = periods.map((one) => ({
    ...one,
    downRate: one.cappedDownRate ?? one.downRate,
    low: one.cappedLow ?? one.low,
    high: one.cappedHigh ?? one.high,
  }));
  const rates = rateScale(capped);
  const { drawn, list } = marksOn(report, periods, context.events, say);
  const marks = capped.map((one) => ({
    name: day(one.firstDay),
    tone: "day",
    title: ratePhrase(one, null, say).join(""),
    estimate: estimateOf(one),
  }));
  const rows = periods.map((one, at) => [
    one.firstDay === one.lastDay ? one.firstDay : `${one.firstDay} – ${one.lastDay}`,
    ...rateCells(one, links.within(ofDays(one.firstDay, one.lastDay, read)), context),
    marks[at].estimate ? percent(marks[at].estimate.value) : "–",
  ]);
  return card(
    title,
    marks.some((mark) => mark.estimate)
      ? figure(
          say(weekly ? "weeklyPlot" : "trendPlot", { minimum, zone }),
          chart(grid(rates), drawn, overTime(marks, rates)),
        )
      : muted(say("noTrend", { minimum })),
    list,
    foldedTable(title, ["date", ...RATE_COLUMNS, "capped"], rows, say),
  );
}
