// The filters that a link gave to a list of answers, each as a button that drops it.

/** @import { Say } from "./format.js" */
/** @import { QueryForm, Values } from "./query-form.js" */
import { h } from "./dom.js";
import { moment } from "./format.js";
import { COMPARED } from "./links.js";
import { folded } from "./time-zones.js";
import { dimensionName, labelIfAny } from "./words.js";

const HAS_OFFSET = /:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$/;
// These have a field, or belong to another filter, or change nothing in a list.
const WITH_NO_BUTTON = `days from to since until value reason unjudged sample seed timeZone
  key splitAt ${COMPARED} limit next_token baseline margin guardMargin maxDuration maxCost slowAfterMs`
  .split(/\s+/)
  .map(folded);

export const FILTER_LABELS = {
  dropFilter: "Drop this filter: {filter}",
  withCost: "Only with a cost record",
  withoutCost: "Only with no cost record",
  withMeasure: "Only answers that {words}",
  "filter.measure": "Guardrail",
  "filter.keptRollout": "Kept rollout",
  "filter.sessionId": "Session",
};

export const FILTER_CSS = `
[part=filters] { display: flex; flex-wrap: wrap; flex-basis: 100%; gap: 6px }
form [part=filters] button { display: flex; align-items: center; gap: 8px; height: auto; min-height: 28px; padding: 2px 10px;
  font-weight: 400; text-align: start; overflow-wrap: anywhere; color: inherit; background: var(--surface);
  border-color: var(--accent); border-radius: 14px }
[part=filters] button::after { content: "×"; font-size: 18px; line-height: 1; color: var(--accent) }`;

/** @typedef {{ zone?: string, words?: string }} Known The window's zone, and the measure's words. */

/**
 * @param {QueryForm} controls @param {Values} asked @param {Known} known @param {Say} say
 * @returns {HTMLElement[]} One row of buttons, or none.
 */
export function filterButtons(controls, asked, known, say) {
  const buttons = Object.keys(asked)
    .filter((name) => asked[name] && !WITH_NO_BUTTON.includes(folded(name)))
    .map((name) => {
      const filter = phraseOf(name, asked, known, say);
      const label = say("dropFilter", { filter });
      const button = h("button", { type: "button", "aria-label": label, title: label }, filter);
      button.onclick = () => controls.applyWithout(name === "dimension" ? [name, "key"] : [name]);
      return button;
    });
  return buttons.length ? [h("div", { part: "filters" }, buttons)] : [];
}

/** @param {string} name @param {Values} asked @param {Known} known @param {Say} say */
function phraseOf(name, asked, { zone, words }, say) {
  const { [name]: value, key, splitAt } = asked;
  if (name === "joined") return say(value === "false" ? "withoutCost" : "withCost");
  if (name === "measure" && words) return say("withMeasure", { words });
  if (name !== "dimension") {
    return say("only", {
      name: labelIfAny(`filter.${name}`, say) ?? dimensionName(name, say),
      value,
    });
  }
  const dimension = dimensionName(value, say);
  if (!key) return `${dimension}: ${say("notTracked")}`;
  const arm = say("only", { name: dimension, value: key });
  if (value !== "period" || !splitAt) return arm;
  // A split with no offset is already in the window's zone, which need not be the browser's.
  const split = HAS_OFFSET.test(splitAt) && Date.parse(splitAt) ? moment(splitAt, zone) : splitAt;
  return `${arm}, ${say("split", { moment: split })}`;
}
