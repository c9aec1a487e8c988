// The `timeZone` parameter. If the deployer has a dimension of that name, it is that filter.

import { h } from "./dom.js";
import { field, option } from "./query-form.js";

/** As the server compares names. @param {string} name */
export const folded = (name) => name.replace(/[\s_+-]/g, "").toLowerCase();

/** @param {string} name */
export const isZoneName = (name) => folded(name) === "timezone";

/** @param {object} named A reply's filters, or one of its thumbs. */
export const hasZoneDimension = (named) => Object.keys(named).some(isZoneName);

/** The value of the parameter, however its name is spelt. @param {Record<string, string>} asked */
export const zoneParameter = (asked) =>
  Object.entries(asked).find(([name]) => isZoneName(name))?.[1];

/**
 * What a link must carry to get the same days as this reply. The deployment's zone needs nothing.
 * @param {{ window: { timezone?: string }, filters: object }} reply
 * @param {Record<string, string>} asked
 */
export const zoneScope = ({ window, filters }, asked) =>
  zoneParameter(asked) && !hasZoneDimension(filters) ? { timeZone: window.timezone } : {};

/**
 * @param {string} label @param {Record<string, string>} asked
 * @param {string | undefined} inUse From a reply that has shown that the parameter is no filter.
 */
export function zoneField(label, asked, inUse) {
  const disabled = inUse || asked.timeZone ? null : "";
  const input = h("input", { list: "zones", placeholder: inUse, spellcheck: false, disabled });
  const zones = new Set(["UTC", ...Intl.supportedValuesOf("timeZone")]);
  const choices = [...zones].map((zone) => option(zone));
  const whole = field("timeZone", label, input);
  whole.append(h("datalist", { id: "zones" }, choices));
  return whole;
}
