// What is sent of a model call: numbers and codes, with no room for text.

/**
 * Leave out what you do not know. It then shows as "not tracked", and never as 0.
 * @typedef {object} ModelCall
 * @property {string} [provider]
 * @property {string} [model]
 * @property {object | null} [usage] The provider's own usage object, or the Vercel AI SDK's.
 * @property {number} [costUsd] It takes the place of the list price.
 * @property {string | null} [finishReason] The provider's own code, such as `max_tokens`.
 * @property {boolean} [hasOutput] Whether there was text or a tool call.
 * @property {boolean} [refused]
 * @property {boolean} [failed] Whether the call threw.
 * @property {string | null} [serviceTier]
 * @property {number} [webSearches]
 * @property {number} [storageSearches]
 * @property {number} [codeExecutions]
 * @property {number} [generatedImages]
 * @property {never} [id] A whole response has one, and is not a `ModelCall`.
 */

const MOST_CALLS = 200;
const DEEPEST_USAGE = 5;
/** The only strings in a usage object that bear on its price. */
const CODES_IN_USAGE = new Set([
  "service_tier",
  "serviceTier",
  "trafficType",
  "speed",
  "type",
  "modality",
  "ttl",
]);

/** @type {(pattern: RegExp) => (value: unknown) => string | undefined} */
const matching = (pattern) => (value) =>
  typeof value === "string" && pattern.test(value) ? value : undefined;
const code = matching(/^[\w.:-]{1,64}$/);
const label = matching(/^[\w.:/@+=~-]{1,160}$/);
/** @type {(value: unknown) => number | undefined} */
const amount = (value) => (typeof value === "number" && value >= 0 ? value : undefined);
/** @type {(value: unknown) => number | undefined} */
const count = (value) => (Number.isInteger(value) ? amount(value) : undefined);
/** @type {(value: unknown) => boolean | undefined} */
const flag = (value) => (typeof value === "boolean" ? value : undefined);

const READERS = {
  provider: label,
  model: label,
  usage: (/** @type {unknown} */ usage) =>
    typeof usage === "object" && !Array.isArray(usage) ? onlyCounts(usage, "", 0) : undefined,
  costUsd: amount,
  finishReason: code,
  hasOutput: flag,
  refused: flag,
  failed: flag,
  serviceTier: code,
  webSearches: count,
  storageSearches: count,
  codeExecutions: count,
  generatedImages: count,
};
export const CALL_FIELDS = Object.keys(READERS);

/**
 * @param {ModelCall} call
 * @returns {ModelCall}
 */
export function contentFree(call) {
  const read = Object.entries(READERS).map(([name, reader]) => [
    name,
    reader(Reflect.get(call, name)),
  ]);
  return Object.fromEntries(read.filter(([, value]) => value !== undefined));
}

/**
 * The route takes only so many. A call with no usage stands for the rest, so the cost is unknown.
 * @param {ModelCall[]} calls
 */
export function asManyAsFit(calls) {
  return calls.length > MOST_CALLS ? [{}, ...calls.slice(1 - MOST_CALLS)] : calls;
}

/**
 * @param {unknown} value
 * @param {string} key
 * @param {number} depth
 * @returns {unknown}
 */
function onlyCounts(value, key, depth) {
  if (typeof value === "number" || typeof value === "boolean") return value;
  if (typeof value === "string") return CODES_IN_USAGE.has(key) ? code(value) : undefined;
  if (!value || typeof value !== "object" || depth > DEEPEST_USAGE) return undefined;
  if (Array.isArray(value)) return value.flatMap((one) => onlyCounts(one, key, depth + 1) ?? []);
  const named = Object.entries(value).filter(([name]) => code(name));
  return Object.fromEntries(named.map(([name, one]) => [name, onlyCounts(one, name, depth + 1)]));
}
