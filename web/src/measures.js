// The thumbs, the scores and the guardrails of two sides, all in one shape.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Range } from "./range-plot.js" */
import { isUnread } from "./completeness.js";
import { dollarsForOne, duration, fixed, inTenths, tenths } from "./format.js";

/**
 * @typedef {object} Measure
 * @property {string} measure
 * @property {string} label
 * @property {string} status In words.
 * @property {string} tone
 * @property {boolean} isTracked
 * @property {{ figure: string, n: number | null }[]} sides The candidate's comes first.
 * @property {Range | null} range
 * @property {(value: number) => string} format
 * @property {string[]} notes
 * @property {"thumbs" | "scores" | "guardrails"} part
 */

/** @typedef {Pick<Api["Decision"], "marginPoints" | "guardMarginPoints" | "completeness">} Margins */

export const THUMBS = "down";

export const MEASURE_LABELS = {
  downRate: "Down rate",
  "verdict.worse": "worse",
  "verdict.slightlyWorse": "slightly worse",
  "verdict.better": "better",
  "verdict.noWorse": "no worse",
  "verdict.unclear": "unclear",
  "guarded.breached": "breached",
  "guarded.looksWorse": "looks worse",
  "guarded.unclear": "not yet proved",
  "guarded.holds": "holds",
  "guarded.oneSided": "one side only",
  "guarded.off": "no limit",
  "guarded.tooFew": "too few",
  "guarded.notTracked": "not tracked",
  "guarded.notRead": "could not be read",
  "gap.thumbs":
    "The gap is likely between {low} and {high} down thumbs in every 100. The margin allows {margin} more.",
  "gap.guardrails":
    "The gap is likely between {low} and {high} such answers in every 100. The margin allows {margin} more.",
  "gap.breach":
    "The gap is likely between {low} and {high} such answers in every 100. It is a breach once it is surely over {margin} more.",
  "gap.scores":
    "The score is likely between {low} and {high}, out of 100. The margin allows {margin} lower.",
  "gap.ratio": "It is likely {low} to {high} times the other side's. The limit is {margin} times.",
  "gap.ratioWithNoLimit": "It is likely {low} to {high} times the other side's. No limit is set.",
  "gap.more": "{n} more",
  "gap.fewer": "{n} fewer",
  "gap.higher": "{n} higher",
  "gap.lower": "{n} lower",
  medians: "The median is {candidate} against {control}.",
  slowest: "The slowest twentieth take over {candidate} against {control}.",
};

/** @type {Record<Api["Guardrail"]["status"], string>} */
const TONES = {
  breached: "worse",
  looksWorse: "unclear",
  unclear: "unclear",
  holds: "noWorse",
  oneSided: "unclear",
  off: "reference",
  tooFew: "reference",
  notTracked: "reference",
  notRead: "unclear",
};
const RATIO_WITH_NO_LIMIT = 1.5; // It is drawn on the scale of this one.

const asPercent = (/** @type {number} */ rate) => `${tenths(rate)}%`;

/**
 * The lead comes first, then whatever does harm, and then the rest in their usual order.
 * @param {Api["Decision"] | Api["Finding"]} compared @param {Margins} margins @param {Say} say
 * @returns {Measure[]}
 */
export function measuresOf(compared, margins, say, lead = compared.leadMeasure) {
  const all = [
    ofThumbs(compared, margins, say),
    ...compared.scores.map((one) => ofScore(one, margins, say)),
    ...guardrailMeasures(compared, margins, say),
  ];
  return leadFirst(all, lead);
}

/** @param {Measure[]} measures @param {string} lead */
export function leadFirst(measures, lead) {
  const rank = (/** @type {Measure} */ one) =>
    one.measure === lead ? 0 : one.tone === "worse" ? 1 : 2;
  return measures.toSorted((one, other) => rank(one) - rank(other));
}

/**
 * @param {{ guardrails: Api["Guardrail"][], durations?: Api["Durations"] | null }} compared
 * @param {Margins} margins @param {Say} say @returns {Measure[]}
 */
export const guardrailMeasures = ({ guardrails, durations }, margins, say) =>
  guardrails.map((one) => ({
    measure: one.measure,
    label: one.label,
    part: "guardrails",
    status: say(`guarded.${one.status}`),
    tone: TONES[one.status],
    isTracked: one.status !== "notTracked",
    ...(one.ratio ? ofRatio(one.ratio, durations, say) : ofRate(one, margins, say)),
  }));

/** @param {Api["Decision"] | Api["Finding"]} compared @param {Margins} margins @param {Say} say @returns {Measure} */
function ofThumbs(compared, { marginPoints, completeness }, say) {
  const { difference, thumbsVerdict } = compared;
  const unjudged = completeness?.thumbs.unread ? "guarded.notRead" : "guarded.tooFew";
  const sides =
    "ofArm" in compared
      ? [compared.ofArm, compared.ofReference]
      : [compared.ofCandidate, compared.ofControl];
  return {
    measure: THUMBS,
    label: say("downRate"),
    part: "thumbs",
    status: say(difference ? `verdict.${thumbsVerdict}` : unjudged),
    tone: difference ? thumbsVerdict : "reference",
    isTracked: true,
    sides: sides.map(({ n, downRate }) =>
      isUnread(n, completeness) ? { figure: say("notRead"), n: null } : sideOf(downRate, n),
    ),
    range: difference && gapRange(difference, "thumbs", marginPoints, marginPoints, say),
    format: asPercent,
    notes: [],
  };
}

/** @param {Api["ComparedScore"]} score @param {Margins} margins @param {Say} say @returns {Measure} */
function ofScore(score, { marginPoints }, say) {
  const { measure, label, verdict, difference, notes, agreement } = score;
  return {
    measure,
    label,
    part: "scores",
    status: say(difference ? `verdict.${verdict}` : "guarded.tooFew"),
    tone: difference ? verdict : "reference",
    isTracked: true,
    sides: [score.ofCandidate, score.ofControl].map(({ mean, n }) => sideOf(mean, n)),
    range: difference && gapRange(difference, "scores", marginPoints, marginPoints, say),
    format: asPercent,
    notes: [...notes, agreement.sentence],
  };
}

/** @param {Api["Guardrail"]} guardrail @param {Margins} margins @param {Say} say */
function ofRate({ status, ofCandidate, ofControl, difference }, margins, say) {
  const { marginPoints, guardMarginPoints } = margins;
  // A breach is judged against the guardrail margin, so that is the line that it has crossed.
  const [kind, limit] =
    status === "breached" ? ["breach", guardMarginPoints] : ["guardrails", marginPoints];
  return {
    sides: [ofCandidate, ofControl].map((side) =>
      side ? sideOf(side.rate, side.n) : { figure: "–", n: null },
    ),
    range: difference && gapRange(difference, kind, marginPoints, limit, say),
    format: asPercent,
    notes: [],
  };
}

/** @param {Api["Ratio"]} ratio @param {Api["Durations"] | null | undefined} durations @param {Say} say */
function ofRatio({ value, low, high, limit, unit, ofCandidate, ofControl }, durations, say) {
  const format = unit === "ms" ? duration : dollarsForOne;
  const inMargins = (/** @type {number} */ times) =>
    (times - 1) / ((limit ?? RATIO_WITH_NO_LIMIT) - 1);
  const words = say(limit ? "gap.ratio" : "gap.ratioWithNoLimit", {
    low: fixed(low, 2),
    high: fixed(high, 2),
    margin: limit,
  });
  return {
    sides: [ofCandidate, ofControl].map(({ mean, n }) => ({ figure: format(mean), n })),
    range: {
      value: inMargins(value),
      low: inMargins(low),
      high: inMargins(high),
      limit: limit ? 1 : null,
      words,
    },
    format,
    notes: unit === "ms" && durations ? percentiles(durations, say) : [],
  };
}

/** @param {Api["Durations"]} durations @param {Say} say */
function percentiles(durations, say) {
  /** @param {"medianMs" | "p95Ms"} name */
  const of = (name) => {
    const [candidate, control] = [durations.candidate, durations.control].map((side) =>
      side ? say("withN", { figure: duration(side[name]), n: side.n }) : say("notTracked"),
    );
    return { candidate, control };
  };
  return [say("medians", of("medianMs")), say("slowest", of("p95Ms"))];
}

/** One side with too few leaves both with no rate. @param {number | null} rate @param {number} n */
const sideOf = (rate, n) => ({ figure: rate === null ? "–" : asPercent(rate), n });

/**
 * @param {Api["Difference"]} difference @param {string} kind
 * @param {number} marginPoints @param {number} limitPoints @param {Say} say @returns {Range}
 */
function gapRange(difference, kind, marginPoints, limitPoints, say) {
  const isScore = kind === "scores"; // Higher is better, so its gap is turned round.
  const [up, down] = isScore ? ["higher", "lower"] : ["more", "fewer"];
  const inWords = (/** @type {number} */ gap) =>
    say(`gap.${gap < 0 ? down : up}`, { n: inTenths(Math.abs(gap)) });
  const inMargins = (/** @type {number} */ gap) => ((isScore ? -100 : 100) * gap) / marginPoints;
  const ends = [difference.low, difference.high];
  return {
    value: inMargins(difference.value),
    low: Math.min(...ends.map(inMargins)),
    high: Math.max(...ends.map(inMargins)),
    limit: limitPoints / marginPoints,
    words: say(`gap.${kind}`, {
      low: inWords(ends[0]),
      high: inWords(ends[1]),
      margin: limitPoints,
    }),
  };
}
