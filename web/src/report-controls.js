/** @import { Report } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { QueryForm, Values } from "./query-form.js" */
import { h } from "./dom.js";
import { guardrailFields } from "./guardrails.js";
import { applyButton, field, option } from "./query-form.js";
import { zoneField } from "./time-zones.js";
import { armName, dimensionName } from "./words.js";

const WINDOWS = ["7", "30", "90", "365"];
const DEFAULT_DAYS = "30";
const USUAL_FILTERS = { model: null, turnClass: null, agent: null, appVersion: null };

/** @param {QueryForm} controls @param {Values} asked @param {Report | undefined} report @param {Say} say */
export function updateControls(controls, asked, report, say) {
  const { days, from, to, timeZone, ...rest } = asked;
  const windows = WINDOWS.map((days) => option(days, say("lastDays", { days })));
  const fields = [
    field("days", say("window"), h("select", {}, windows, option("", say("dates")))),
    field("from", say("from"), h("input", { type: "date" })),
    field("to", say("to"), h("input", { type: "date" })),
    zoneField(say("timeZoneField"), report?.window.timezone),
    applyButton(say("apply")),
    h(
      "details",
      Object.keys(rest).length ? { open: "" } : {},
      h("summary", { id: "more" }, say("moreControls")),
      h("div", { class: "fields" }, otherFields(asked, report, say)),
    ),
  ];
  controls.form.onchange = () => showDates(controls);
  controls.update(fields, { days: days ?? (from || to ? "" : DEFAULT_DAYS), ...asked });
}

/** @param {Values} asked @param {Report | undefined} report @param {Say} say */
function otherFields(asked, report, say) {
  const known = report?.knownArms ?? {};
  /** @param {string} name */
  const options = (name, prefix = "") =>
    (known[name] ?? []).map((key) => option(prefix + key, armName(name, key, say)));
  const baselines = Object.keys(known)
    .filter((name) => known[name].length > 1)
    .map((name) => h("optgroup", { label: dimensionName(name, say) }, options(name, `${name}:`)));
  // A report names the deployer's own filters. Before it has come, the query may.
  const { days, from, to, timeZone, splitAt, baseline, margin, ...rest } = asked;
  const { guardMargin, maxDuration, maxCost, slowAfterMs, ...filters } = rest;
  const margins = { inputmode: "decimal", placeholder: 5 };
  return [
    Object.keys(report?.filters ?? { ...USUAL_FILTERS, ...filters }).map((name) =>
      field(name, dimensionName(name, say), h("select", {}, option("", say("all")), options(name))),
    ),
    field("splitAt", say("splitAt"), h("input", { placeholder: "2026-12-01 14:30" })),
    field("baseline", say("baseline"), h("select", {}, option("", say("largestArm")), baselines)),
    field("margin", say("margin"), h("input", margins)),
    guardrailFields(say),
    h("p", { class: "muted" }, say("marginMeans"), " ", say("guardMarginMeans")),
  ];
}

/** @param {QueryForm} controls */
function showDates(controls) {
  const unused = controls.control("days")?.value !== "";
  for (const control of [controls.control("from"), controls.control("to")]) {
    if (control?.parentElement) control.disabled = control.parentElement.hidden = unused;
  }
}
