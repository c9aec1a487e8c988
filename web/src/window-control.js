// The fields that choose a question's window: the last so many days, or between two dates.

/** @import { Say } from "./format.js" */
/** @import { QueryForm, Values } from "./query-form.js" */
import { h } from "./dom.js";
import { field, option } from "./query-form.js";

const USUAL_DAYS = ["7", "30", "90", "365"];
const DEFAULT_DAYS = "30";

export const WINDOW_LABELS = {
  window: "Window",
  lastDays: "Last {days} {days:day|days}",
  dates: "Between dates",
  asLinked: "As in the link",
  from: "From",
  to: "To",
};

/**
 * Give both results to `controls.update`. Only the fields of the chosen kind of window are sent.
 * @param {QueryForm} controls @param {Values} asked @param {Say} say
 * @returns {{ fields: HTMLElement[], values: Values }}
 */
export function windowControl(controls, asked, say) {
  const { from, to, since, days = from || to || since ? "" : DEFAULT_DAYS } = asked;
  const lengths = new Set(/^\d+$/.test(days) ? [...USUAL_DAYS, days] : USUAL_DAYS);
  const lastDays = [...lengths]
    .sort((one, other) => Number(one) - Number(other))
    .map((days) => option(days, say("lastDays", { days })));
  // A figure's link names two exact moments, which no pair of dates could stand for.
  const asLinked = since && h("option", { value: "", "data-uses": "since until" }, say("asLinked"));
  const dates = h("option", { value: "", "data-uses": "from to" }, say("dates"));
  const moments = since ? ["since", "until"] : [];
  controls.form.onchange = () => useChosenFields(controls);
  return {
    fields: [
      field("days", say("window"), h("select", {}, asLinked, lastDays, dates)),
      field("from", say("from"), h("input", { type: "date" })),
      field("to", say("to"), h("input", { type: "date" })),
      ...moments.map((name) => h("input", { type: "hidden", name, value: asked[name] })),
    ],
    values: { ...asked, days },
  };
}

/** @param {QueryForm} controls */
function useChosenFields(controls) {
  const choice = /** @type {HTMLSelectElement} */ (controls.control("days"));
  const used = choice.selectedOptions[0]?.dataset.uses?.split(" ") ?? [];
  for (const name of ["from", "to", "since", "until"]) {
    const control = controls.control(name);
    if (!control) continue;
    control.disabled = !used.includes(name);
    control.closest(".field")?.toggleAttribute("hidden", control.disabled);
  }
}
