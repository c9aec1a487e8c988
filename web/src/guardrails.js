// The guardrails of a decision or a finding, and the fields that set them.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Column } from "./tables.js" */
import { h } from "./dom.js";
import { count, tenths } from "./format.js";
import { field } from "./query-form.js";
import { inPoints } from "./words.js";

export const GUARDRAIL_LABELS = {
  guardrails: "Guardrails",
  guardrailsMean:
    "Guardrails count every answer, rated or not. One is breached when it is surely worse by more than {margin} in every 100 answers, which is the guardrail margin.",
  guardrail: "Answers",
  guardedDifference: "Difference, points",
  guardedStatus: "Status",
  guardedRate: "{rate}% (n={n})",
  "guarded.failed": "Failed",
  "guarded.toolErrors": "With a tool error",
  "guarded.slow": "Slow",
  "guarded.breached": "breached",
  "guarded.holds": "holds",
  "guarded.tooFew": "too few",
  "guarded.notTracked": "not tracked",
  medianMs: "Median time",
  p95Ms: "95th percentile",
  duration: "{ms} ms (n={n})",
  guardMargin: "Guardrail margin (points)",
  slowAfterMs: "Slow after (ms)",
};

const TONES = { breached: "worse", holds: "noWorse", tooFew: "unclear", notTracked: "reference" };

/** A deployer's own dimension keeps its name. @param {object} filters @param {Say} say */
export const guardrailFields = (filters, say) =>
  Object.entries({ guardMargin: 1, slowAfterMs: "" })
    .filter(([name]) => !(name in filters))
    .map(([name, placeholder]) => field(name, say(name), h("input", { placeholder })));

/**
 * The columns and rows of their table.
 * @param {Api["Decision"] | Api["Finding"]} compared @param {string[]} arms @param {Say} say
 * @returns {[Column[], unknown[][]]}
 */
export function guardrailTable({ guardrails, durations }, arms, say) {
  const rows = guardrails.map(({ measure, status, ofCandidate, ofControl, difference }) => [
    say(`guarded.${measure}`),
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
