// What a rollout's two values are called. A label is sent and stored, so it must never be text.
import { NAMES, PREFIX, RELEASE } from "./known-models.js";
import { Problem } from "./problems.js";

/** @typedef {{ control: string, candidate: string }} Labels */
/** @typedef {string | number} Code */
/** @typedef {{ control: Code, candidate: Code } | readonly [Code, Code]} GivenLabels */

const NO_LABEL = "(none)";
const LABEL = /^[\w.:/@+=~-]{1,160}$/;

/**
 * @param {{ control: unknown, candidate: unknown, labels?: GivenLabels }} values
 * @returns {Labels}
 */
export function labelsOf({ control, candidate, labels }) {
  if (labels === undefined || labels === null) {
    return { control: modelIdIn(control) ?? NO_LABEL, candidate: modelIdIn(candidate) ?? NO_LABEL };
  }
  const isPair = Array.isArray(labels) && labels.length === 2;
  const given = isPair ? { control: labels[0], candidate: labels[1] } : Object(labels);
  return { control: checked(given.control), candidate: checked(given.candidate) };
}

/** @param {unknown} given */
function checked(given) {
  const label = asLabel(Number.isInteger(given) ? String(given) : given);
  if (label) return label;
  throw new Problem(
    "labels: control and candidate must each be 1 to 160 letters, digits or . _ : / @ + = ~ -",
  );
}

/**
 * An AI SDK model says its own id. A string could be anything, so it must be in the price list.
 * @param {unknown} value
 */
function modelIdIn(value) {
  if (typeof value !== "string") return asLabel(Object(value).modelId);
  const id = asLabel(value);
  const name = id?.toLowerCase().replace(PREFIX, "") ?? "";
  return NAMES.has(name) || NAMES.has(name.replace(RELEASE, "")) ? id : undefined;
}

/** @param {unknown} value */
function asLabel(value) {
  return typeof value === "string" && LABEL.test(value.trim()) ? value.trim() : undefined;
}
