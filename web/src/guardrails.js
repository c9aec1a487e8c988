// The fields that set the guardrails.

/** @import { Say } from "./format.js" */
import { h } from "./dom.js";
import { field, option } from "./query-form.js";

export const GUARDRAIL_LABELS = {
  guardMargin: "Guardrail margin (points)",
  maxDuration: "Duration limit (times)",
  maxCost: "Cost limit (times)",
  slowAfterMs: "Slow after (ms)",
  thumbsOnly: "If answers cannot be read",
  waitForAnswers: "Wait for them",
  letThumbsDecide: "Let thumbs decide",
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
