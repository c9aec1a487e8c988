// The guardrails of a decision or a finding, and the fields that set them.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Column } from "./tables.js" */
import { h } from "./dom.js";
import { count, tenths } from "./format.js";
import { field, option } from "./query-form.js";
import { inPoints } from "./words.js";

export const GUARDRAIL_LABELS = {
  guardrails: "Guardrails",
  guardrailsMean:
    "Guardrails count every answer, rated or not. One is breached when it is surely worse by more than {margin} in every 100 answers, which is the guardrail margin.",
  guardrail: "Answers",
  guardedDifference: "Difference, points",
  guardedStatus: "Status",
  guardedRate: "{rate}% (n={n})",
  "guarded.breached": "breached",
  "guarded.holds": "holds",
  "guarded.tooFew": "too few",
  "guarded.notTracked": "not tracked",
  "guarded.notRead": "could not be read",
  medianMs: "Median time",
  p95Ms: "95th percentile",
  duration: "{ms} ms (n={n})",
  guardMargin: "Guardrail margin (points)",
  slowAfterMs: "Slow after (ms)",
  thumbsOnly: "If answers cannot be read",
  waitForAnswers: "Wait for them",
  letThumbsDecide: "Let thumbs decide",
};

const TONES = {
  breached: "worse",
  holds: "noWorse",
  tooFew: "unclear",
  notTracked: "reference",
  notRead: "unclear",
};

/** @param {Say} say */
export const guardrailFields = (say) =>
  Object.entries({ guardMargin: 1, slowAfterMs: "" }).map(([name, placeholder]) =>
    field(name, say(name), h("input", { placeholder })),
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
  const rows = guardrails.map(({ label, status, ofCandidate, ofControl, difference }) => [
    label,
    ...[ofCandidate, ofControl].map((side) =>
      side ? say("guardedRate", { rate: tenths(side.rate), n: side.n }) : "–",
    ),
    difference ? say("differenceValue", inPoints(difference)) : "–",
    h("span", { part: "verdict", class: TONES[status] }, say(`guarded.${status}`)),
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
