// The `timeZone` parameter.

/** @import { Api } from "./types.js" */
import { h } from "./dom.js";
import { field, option } from "./query-form.js";

/** As the server compares names. @param {string} name */
export const folded = (name) => name.replace(/[\s_+-]/g, "").toLowerCase();

/** The value of the parameter, however its name is spelt. @param {Record<string, string>} asked */
export const zoneParameter = (asked) =>
  Object.entries(asked).find(([name]) => folded(name) === folded("timeZone"))?.[1];

/**
 * What a link must carry to get the same days as this reply. The deployment's zone needs nothing.
 * @param {{ window: Api["Window"] }} reply @param {Record<string, string>} asked
 */
export const zoneScope = ({ window }, asked) =>
  zoneParameter(asked) ? { timeZone: window.timezone } : {};

/** @param {string} label @param {string | undefined} inUse The zone of the latest reply. */
export function zoneField(label, inUse) {
  const input = h("input", { list: "zones", placeholder: inUse, spellcheck: false });
  const zones = new Set(["UTC", ...Intl.supportedValuesOf("timeZone")]);
  const choices = [...zones].map((zone) => option(zone));
  const whole = field("timeZone", label, input);
  whole.append(h("datalist", { id: "zones" }, choices));
  return whole;
}
