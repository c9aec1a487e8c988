// The fields of a rollout's terms, each with its help. The few that matter most are in view.

/** @import { Say } from "./format.js" */
import { fill, h } from "./dom.js";
import { GUARDRAIL_LABELS, thumbsOnlyField } from "./guardrails.js";
import { field, option } from "./query-form.js";
import { ROLLOUT_LABELS } from "./rollout-words.js";
import { decidingFields, SCORE_LABELS } from "./scores.js";
import { labelIfAny } from "./words.js";

export const FIELD_LABELS = {
  ...GUARDRAIL_LABELS,
  ...ROLLOUT_LABELS,
  ...SCORE_LABELS,
  moreTerms: "More terms",
  limitsAndFilters: "Guardrails and filters",
  following: "Follow a split that something else makes",
  rolloutName: "Name",
  candidateModel: "Price a model",
  dimension: "Dimension",
  control: "Control",
  candidate: "Candidate",
  from: "First day",
  share: "Planned share",
  advise: "When it decides",
  acts: "Act, and tell",
  onlyTells: "Only tell",
  "help.rolloutName": "The one in your app's code, which also says what the candidate is.",
  "help.stages": "The share of users who get the candidate, step by step.",
  "help.margin":
    "How many more down thumbs in every 100 you would accept, or how much less of a score.",
  "help.decideBy": "Users' thumbs, or a score that your app sends.",
  "help.maxDays": "With no verdict by then, everyone goes back to control.",
  "help.splitBy": "By conversation can be quicker, but one user meets both sides.",
  "help.trustScore": "Whether a score may decide before thumbs have vouched for it.",
  "help.hold": "It moves to the next stage no sooner than this.",
  "help.holdout": "The share that stays on control for 14 days, to show late harm.",
  "help.advise": "If it only tells, you keep it or roll it back yourself.",
  "help.candidateModel": "The plan then says what your recent answers would cost on it.",
  "help.guardMargin": "It is rolled back for this many more bad answers in every 100.",
  "help.maxDuration": 'It is rolled back if it takes this many times as long. "off" sets no limit.',
  "help.maxCost": 'It is rolled back if it costs this many times as much. "off" sets no limit.',
  "help.slowAfterMs": "An answer that takes longer counts as a bad one.",
  "help.agent": "Judge only this agent's answers.",
  "help.model": "Judge only this model's answers.",
  "help.appVersion": "Judge only this app version's answers.",
  "help.dimension": "What tells the two sides apart, such as model.",
  "help.control": "Its value for what users get today.",
  "help.candidate": "Its value for what is being tried.",
  "help.share": "The candidate's. You are told if the real share differs.",
  "help.from": "The date on which the split began. A time can follow it.",
  "help.thumbsOnly": "With thumbs alone, nothing checks for failed or slow answers.",
};

export const FIELD_CSS = `
#terms { display: grid; grid-template-columns: minmax(0, 1fr); gap: 4px; margin: 0 }
#terms .fields { display: grid; grid-template-columns: repeat(auto-fill, minmax(180px, 1fr)); align-items: start; gap: 12px 16px; margin: 4px 0 8px }
#terms .field { max-width: none }
#terms label { font-size: 13px; font-weight: 600; color: inherit }
#terms small { display: block; margin-top: 4px; line-height: 1.35 }
#terms :disabled { opacity: .4 }`;

/** @param {Say} say */
export function termFields(say) {
  /** @param {Record<string, string>} placeholders */
  const inputs = (placeholders) =>
    Object.entries(placeholders).map(([name, placeholder]) =>
      field(name, say(name), h("input", { placeholder })),
    );
  /** The first label is the default's. @param {string} name @param {Record<string, string>} labels */
  const choice = (name, labels) => {
    const options = Object.entries(labels).map(([value, label]) => option(value, say(label)));
    return field(name, say(name), h("select", {}, options));
  };
  /** @param {(HTMLElement | HTMLElement[])[]} fields */
  const row = (...fields) => {
    const helped = fields.flat().map((one) => withHelp(one, say));
    return h("div", { class: "fields" }, helped);
  };
  /** @param {string} label @param {HTMLElement} fields */
  const folded = (label, fields) => h("details", {}, h("summary", {}, say(label)), fields);
  const [decideBy, knownScores, trustScore] = decidingFields([], say);
  const name = h("input", { required: "", autocomplete: "off", autocapitalize: "none" });
  return [
    row(
      field("rolloutName", say("rolloutName"), name),
      inputs({ stages: "10%, 25%, 50%", margin: "5" }),
      decideBy,
      inputs({ maxDays: "60" }),
    ),
    knownScores,
    folded(
      "moreTerms",
      row(
        choice("splitBy", { "": "splitBy.user", conversation: "splitBy.conversation" }),
        trustScore,
        inputs({ hold: "2 days", holdout: "10%" }),
        choice("advise", { "": "acts", true: "onlyTells" }),
        inputs({ candidateModel: "" }),
      ),
    ),
    folded(
      "limitsAndFilters",
      row(
        inputs({ guardMargin: "1", maxDuration: "1.5x", maxCost: "1.2x", slowAfterMs: "" }),
        inputs({ agent: "", model: "", appVersion: "" }),
      ),
    ),
    folded(
      "following",
      row(
        inputs({ dimension: "", control: "", candidate: "", share: "", from: "now" }),
        thumbsOnlyField(say),
      ),
    ),
  ];
}

/** A field that does not go with the others is switched off, and so is not sent. @param {HTMLFormElement} form */
export function switchOffClashes(form) {
  const follows = ["dimension", "control", "candidate"].some((name) => form[name].value.trim());
  const byScore = !/^(thumbs)?$/i.test(form.decideBy.value.trim());
  for (const name of ["stages", "hold", "holdout", "splitBy"]) form[name].disabled = follows;
  form.trustScore.disabled = !byScore;
  form.thumbsOnly.disabled = byScore || !follows;
}

/** @param {HTMLElement} field @param {Say} say */
function withHelp(field, say) {
  const control = field.querySelector("[name]");
  const help = labelIfAny(`help.${control?.id}`, say);
  if (!control || !help) return field;
  // A fault's message takes `aria-describedby`, which outranks this while it shows.
  fill(control, { "aria-description": help });
  return fill(field, {}, [h("small", {}, help)]);
}
