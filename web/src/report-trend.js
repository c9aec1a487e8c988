// The down rate over time: by day, or by week where days have too few thumbs.

/** @import { Api } from "./types.js" */
/** @import { Context } from "./report-view.js" */
import { card, muted } from "./admin-element.js";
import { day } from "./format.js";
import { chart, estimateOf, figure, grid, overTime, ratePhrase, rateScale } from "./plots.js";
import { RATE_COLUMNS, rateCells } from "./report-tables.js";
import { foldedTable } from "./tables.js";

/** @param {Context} context */
export function trendView(context) {
  const { report, say } = context;
  const { daily, weekly, minimumN: minimum } = report;
  const periods = weekly ?? daily.map((one) => ({ ...one, firstDay: one.date, lastDay: one.date }));
  const title = say(weekly ? "weeklyTrend" : "trend");
  const rates = rateScale(periods);
  const marks = periods.map((one) => ({
    name: day(one.firstDay),
    tone: "day",
    title: ratePhrase(one, null, say).join(""),
    estimate: estimateOf(one),
  }));
  const rows = periods.map((one) => [
    one.firstDay === one.lastDay ? one.firstDay : `${one.firstDay} – ${one.lastDay}`,
    ...rateCells(one, linksWithin(one, context), context),
  ]);
  return card(
    title,
    marks.some((mark) => mark.estimate)
      ? figure(
          say(weekly ? "weeklyPlot" : "trendPlot", { minimum }),
          chart(grid(rates), overTime(marks, rates)),
        )
      : muted(say("noTrend", { minimum })),
    foldedTable(title, ["date", ...RATE_COLUMNS], rows, say),
  );
}

/** The window can start and end part-way through a day. @param {Api["Week"]} period @param {Context} context */
function linksWithin({ firstDay, lastDay }, { report, links }) {
  const start = report.coverage.completeAfter ?? report.window.start;
  const { end } = report.window;
  return links.within({
    since: start.startsWith(firstDay) ? start : firstDay,
    until: end.startsWith(lastDay) ? end : `${lastDay}T23:59:59.999999Z`,
  });
}
