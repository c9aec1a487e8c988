/** @import { Report } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { QueryForm, Values } from "./query-form.js" */
import { h } from "./dom.js";
import { guardrailFields } from "./guardrails.js";
import { applyButton, field, option } from "./query-form.js";
import { zoneField } from "./time-zones.js";
import { windowControl } from "./window-control.js";
import { dimensionName } from "./words.js";

const USUAL_FILTERS = { model: null, turnClass: null, agent: null, appVersion: null };

/** @param {QueryForm} controls @param {Values} asked @param {Report | undefined} report @param {Say} say */
export function updateControls(controls, asked, report, say) {
  const { days, from, to, timeZone, splitAt, ...rest } = asked;
  const window = windowControl(controls, asked, say);
  const fields = [
    ...window.fields,
    splitField(report, say),
    zoneField(say("timeZoneField"), report?.window.timezone),
    applyButton(say("apply")),
    h(
      "details",
      Object.keys(rest).length ? { open: "" } : {},
      h("summary", { id: "more" }, say("moreControls")),
      h("div", { class: "fields" }, otherFields(asked, report, say)),
    ),
  ];
  controls.update(fields, window.values);
}

/** It offers the days on which an app version began. @param {Report | undefined} report @param {Say} say */
function splitField(report, say) {
  const input = h("input", {
    list: "releases",
    placeholder: "2026-12-15 09:30",
    autocomplete: "off",
  });
  const releases = (report?.releases ?? []).map(({ name, firstDay }) =>
    option(firstDay, say("mark.release", { name })),
  );
  const whole = field("splitAt", say("splitAt"), input);
  whole.classList.add("wide");
  whole.append(h("datalist", { id: "releases" }, releases));
  return whole;
}

/** @param {Values} asked @param {Report | undefined} report @param {Say} say */
function otherFields(asked, report, say) {
  const known = report?.knownArms ?? {};
  /** @param {string} name */
  const options = (name, prefix = "") =>
    (known[name] ?? []).map((key) => option(prefix + key, key));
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
    field("baseline", say("baseline"), h("select", {}, option("", say("largestArm")), baselines)),
    field("margin", say("margin"), h("input", margins)),
    guardrailFields(say),
    h("p", { class: "muted" }, say("marginMeans"), " ", say("guardMarginMeans")),
  ];
}
