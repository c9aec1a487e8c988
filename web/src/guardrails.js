// The guardrails of a decision or a finding, and the fields that set them.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Column } from "./tables.js" */
import { h } from "./dom.js";
import { count, dollarsForOne, fixed, tenths } from "./format.js";
import { field, option } from "./query-form.js";
import { inPoints } from "./words.js";

export const GUARDRAIL_LABELS = {
  guardrails: "Guardrails",
  guardrailsMean:
    "Guardrails count every answer, rated or not. One is breached when it is surely worse by more than {margin} in every 100 answers, which is the guardrail margin. It holds when it is surely within the margin. Duration and cost are means, and are breached when surely over their limit.",
  guardrail: "Answers",
  guardedDifference: "Difference, points or times",
  guardedStatus: "Status",
  guardedRate: "{rate}% (n={n})",
  "guarded.breached": "breached",
  "guarded.looksWorse": "looks worse",
  "guarded.unclear": "not yet proved",
  "guarded.holds": "holds",
  "guarded.oneSided": "on one side only",
  "guarded.off": "no limit",
  "guarded.tooFew": "too few",
  "guarded.notTracked": "not tracked",
  "guarded.notRead": "could not be read",
  guardedMean: "{mean} (n={n})",
  guardedRatio: "{value} times ({low} to {high})",
  withLimit: "{label}, up to {limit}x",
  medianMs: "Median time",
  p95Ms: "95th percentile",
  duration: "{ms} ms (n={n})",
  guardMargin: "Guardrail margin (points)",
  maxDuration: "Duration limit (times)",
  maxCost: "Cost limit (times)",
  slowAfterMs: "Slow after (ms)",
  thumbsOnly: "If answers cannot be read",
  waitForAnswers: "Wait for them",
  letThumbsDecide: "Let thumbs decide",
};

const TONES = {
  breached: "worse",
  looksWorse: "unclear",
  unclear: "unclear",
  holds: "noWorse",
  oneSided: "unclear",
  off: "reference",
  tooFew: "unclear",
  notTracked: "reference",
  notRead: "unclear",
};

/** @param {Say} say */
export const guardrailFields = (say) =>
  Object.entries({ guardMargin: 1, maxDuration: "off", maxCost: "off", slowAfterMs: "" }).map(
    ([name, placeholder]) => field(name, say(name), h("input", { placeholder })),
  );

/** @param {Say} say */
export const thumbsOnlyField = (say) =>
  field(
    "thumbsOnly",
    say("thumbsOnly"),
    h("select", {}, option("", say("waitForAnswers")), option("true", say("letThumbsDecide"))),
  );

/**
 * The columns and rows of their table.
 * @param {Api["Decision"] | Api["Finding"]} compared @param {string[]} arms @param {Say} say
 * @returns {[Column[], unknown[][]]}
 */
export function guardrailTable({ guardrails, durations }, arms, say) {
  const rows = guardrails.map((one) => [
    ...(one.ratio ? ratioCells(one.label, one.ratio, say) : rateCells(one, say)),
    h("span", { part: "verdict", class: TONES[one.status] }, say(`guarded.${one.status}`)),
  ]);
  for (const name of durations ? /** @type {const} */ (["medianMs", "p95Ms"]) : []) {
    const times = [durations?.candidate, durations?.control].map((side) =>
      side ? say("duration", { ms: count(side[name]), n: side.n }) : say("guarded.notTracked"),
    );
    rows.push([say(name), ...times, "–", "–"]);
  }
  const named = arms.map((text) => ({ text }));
  return [["guardrail", ...named, "guardedDifference", "guardedStatus"], rows];
}

/** @param {Api["Guardrail"]} guardrail @param {Say} say @returns {unknown[]} */
const rateCells = ({ label, ofCandidate, ofControl, difference }, say) => [
  label,
  ...[ofCandidate, ofControl].map((side) =>
    side ? say("guardedRate", { rate: tenths(side.rate), n: side.n }) : "–",
  ),
  difference ? say("differenceValue", inPoints(difference)) : "–",
];

/** @param {string} label @param {Api["Ratio"]} ratio @param {Say} say @returns {unknown[]} */
function ratioCells(label, ratio, say) {
  const [value, low, high] = [ratio.value, ratio.low, ratio.high].map((times) => fixed(times, 2));
  return [
    ratio.limit ? say("withLimit", { label, limit: ratio.limit }) : label,
    ...[ratio.ofCandidate, ratio.ofControl].map(({ mean, n }) =>
      ratio.unit === "ms"
        ? say("duration", { ms: mean, n })
        : say("guardedMean", { mean: dollarsForOne(mean), n }),
    ),
    say("guardedRatio", { value, low, high }),
  ];
}
