// The terms on which a finding is followed day by day. This browser remembers those it last used.

/** @import { Api, Report } from "./types.js" */
import { dateOf } from "./format.js";
import { queryOf } from "./links.js";
import { scoreId } from "./scores.js";
import { zoneScope } from "./time-zones.js";
import { startsAtMidnight } from "./words.js";

const DAY_MS = 86_400_000;

/** @typedef {{ dimension: string, control: string, candidate: string }} Sides */

/** @param {Sides} sides @param {object} filters */
const keyOf = ({ dimension, control, candidate }, filters) =>
  `response-feedback-followed ${queryOf({ dimension, control, candidate, ...filters })}`;

/** @param {Sides} sides @param {object} filters @param {Record<string, string>} terms */
export function noteFollowed(sides, filters, terms) {
  try {
    localStorage[keyOf(sides, filters)] = JSON.stringify(terms);
  } catch {} // Storage can be forbidden. The address still holds the terms.
}

/** @param {Sides} sides @param {object} filters @returns {Record<string, string> | undefined} */
function followedTerms(sides, filters) {
  try {
    return JSON.parse(localStorage[keyOf(sides, filters)]);
  } catch {}
}

/** @param {Api["Finding"]} finding @param {Report} report @param {Record<string, string>} asked */
export function asARollout(finding, report, asked) {
  const { dimension, arm, reference, worseByScore, scores, leadMeasure } = finding;
  const sides = { dimension, control: reference, candidate: arm };
  const deciding = worseByScore && scores.find(({ measure }) => measure === leadMeasure);
  const terms = {
    ...sides,
    from: asked.from || firstWholeDay(report.window),
    to: asked.to,
    decideBy: deciding ? scoreId(deciding) : null,
    margin: report.marginPoints,
    guardMargin: report.guardMarginPoints,
    maxDuration: asked.maxDuration,
    maxCost: asked.maxCost,
    slowAfterMs: asked.slowAfterMs,
    splitAt: report.splitAt,
    ...zoneScope(report, asked),
    ...report.filters,
  };
  // The report's first day moves on each day, and that of a decision must not.
  const followed = !asked.from && !report.splitAt && followedTerms(sides, report.filters);
  const askedNow = Object.entries(terms).filter(([name]) => asked[name]);
  return followed ? { ...followed, ...Object.fromEntries(askedNow) } : terms;
}

/** @param {Api["Window"]} window */
function firstWholeDay(window) {
  const first = dateOf(window.start);
  return startsAtMidnight(window)
    ? first
    : dateOf(new Date(Date.parse(first) + DAY_MS).toISOString());
}
