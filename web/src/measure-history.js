// How a measure of two sides has moved: each side by day, and for the thumbs how their gap narrowed.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
/** @import { Measure } from "./measures.js" */
import { muted } from "./admin-element.js";
import { comparedCount } from "./completeness.js";
import { h, svg } from "./dom.js";
import { dateOf, day } from "./format.js";
import { ofDays, ofMergedArm } from "./links.js";
import { THUMBS } from "./measures.js";
import {
  chart,
  curve,
  figure,
  grid,
  horizontal,
  key,
  scale,
  scoreScale,
  tickInPoints,
  timeAxis,
  upward,
} from "./plots.js";
import { foldedTable } from "./tables.js";
import { inPoints } from "./words.js";

export const HISTORY_LABELS = {
  eachDay: "{label}, on each day by itself",
  tooFewForAFigure: "too few",
  noDays: "No day has enough for a figure of its own.",
  daysNotKept: "It has no figures by day.",
  narrowing: "The gap so far",
  narrowingPlot:
    "The gap so far, in down thumbs in every 100, with its likely range. Above zero is worse.",
  noHistory: "No day has enough thumbs for a likely range yet.",
  unreadHistory: "Some thumbs could not be read, so no day has a likely range.",
  gapColumn: "Gap (likely range)",
  thumbsOf: "Thumbs: {name}",
};

/** @param {Measure} measure @param {Api["Decision"]} decision @param {string[]} names @param {Links} links @param {Say} say */
export function historyOf(measure, decision, names, links, say) {
  const views = [
    eachDay(measure, decision, names, say),
    measure.measure === THUMBS && narrowing(decision, names, links, say),
  ];
  return h(
    "div",
    { class: "pair" },
    views.map((view) => view && h("div", {}, view)),
  );
}

/** @param {Measure} measure @param {Api["Decision"]} decision @param {string[]} names @param {Say} say */
function eachDay({ measure, label, format, part }, { daily }, names, say) {
  const found = daily?.measures.find((one) => one.measure === measure);
  if (!daily || !found) return muted(say("daysNotKept"));
  const sides = [
    { tone: "arm", values: found.candidate, sizes: found.candidateN },
    { tone: "reference", values: found.control, sizes: found.controlN },
  ];
  const known = sides.flatMap(({ values }) => values.flatMap((value) => value ?? []));
  if (!known.length) return muted(say("noDays"));
  /** @param {(typeof sides)[number]} side @param {number} at */
  const inWords = ({ values, sizes }, at) =>
    sizes[at] === null
      ? say("notKnown")
      : say("withN", {
          figure: values[at] === null ? say("tooFewForAFigure") : format(values[at]),
          n: sizes[at],
        });
  const heights =
    part === "scores" ? scoreScale(known) : scale(known.some(Boolean) ? known : [0.05]);
  const curves = sides.map((side, place) => {
    const points = side.values.map((value, at) =>
      value === null
        ? null
        : { value, title: `${names[place]}, ${day(daily.dates[at])}: ${inWords(side, at)}` },
    );
    return curve(points, heights, side.tone);
  });
  const title = say("eachDay", { label });
  const rows = daily.dates.map((date, at) => [date, ...sides.map((side) => inWords(side, at))]);
  return [
    figure(
      [title, key(sides.map(({ tone }, place) => [tone, names[place]]))],
      chart(grid(heights, format), timeAxis(daily.dates), curves.reverse()),
    ),
    foldedTable(title, ["date", ...names.map((text) => ({ text }))], rows.reverse(), say),
  ];
}

/** @param {Api["Decision"]} decision @param {string[]} names @param {Links} links @param {Say} say */
function narrowing(decision, names, links, say) {
  const { window, history, marginPoints, dimension, candidate, control } = decision;
  const ranges = history.flatMap(({ difference }) => difference ?? []);
  if (!ranges.length) {
    return muted(say(decision.completeness?.thumbs.unread ? "unreadHistory" : "noHistory"));
  }
  // The first days' ranges are so wide that they would flatten the ones that decide.
  const later = ranges.slice(ranges.length >> 1).flatMap(({ low, high }) => [low, high]);
  const margin = marginPoints / 100;
  const gaps = scale([margin, ...later]);
  const words = history.map(({ difference }) =>
    difference ? say("differenceValue", inPoints(difference)) : "–",
  );
  const points = history.map(
    ({ date, difference }, at) =>
      difference && { ...difference, title: `${day(date)}: ${words[at]}` },
  );
  const y = upward(gaps.share(margin));
  const plot = chart(
    grid(gaps, tickInPoints),
    timeAxis(history.map(({ date }) => date)),
    curve(points, gaps, "arm"),
    horizontal(upward(gaps.share(0)), "zero"),
    horizontal(y, "limit"),
    svg("text", { class: "margin", x: 4, y, dy: -4 }, say("range.margin")),
  );
  const rows = history.map(({ date, ofCandidate, ofControl }, at) => {
    const soFar = links.within(ofDays(dateOf(window.start), date, window));
    return [
      date,
      words[at],
      comparedCount(ofCandidate, soFar.within(ofMergedArm(dimension, candidate)), say),
      comparedCount(ofControl, soFar.within(ofMergedArm(dimension, control)), say),
    ];
  });
  const columns = [
    "date",
    "gapColumn",
    ...names.map((name) => ({ text: say("thumbsOf", { name }) })),
  ];
  return [
    figure(say("narrowingPlot"), plot),
    foldedTable(say("narrowing"), columns, rows.reverse(), say),
  ];
}
