// Why a request failed, in a plain sentence.

/** @import { Say } from "./format.js" */
import { h } from "./dom.js";
import { labelIfAny } from "./words.js";

/** @typedef {{ status?: number, detail?: unknown, name?: string }} Failure */

/** As a body that is not JSON fails. @type {Failure} */
export const UNREADABLE = { name: "SyntaxError" };

const ID_RULE = "It has only letters, digits and _ - . : + @ = ~, with no spaces.";

export const FAILURES = {
  signedOut: "Sign in to see this.",
  forbidden: "Only admins can see this.",
  error: "This could not be loaded.",
  offline: "The server could not be reached.",
  unreadable: "The server's answer was not what this page expects.",
  notFound: "The site does not send this address to the feedback service.",
  throttled: "Too many requests came at once.",
  outage: "The chat app or its database is not answering properly.",
  badQuestion: "This question could not be understood.",
  checkQuestion: "Check the question",
  "bad.sessionId": `That is not a session id. ${ID_RULE}`,
  "bad.agentId":
    "That is not an agent. Give its id, or a name of at most four words, with no slash.",
  technical: "Technical details",
  tryAgain: "Try again",
};

/** Whether the reader is signed out, or is no admin. @param {Failure | undefined} failure */
export const isRefusal = (failure) => failure?.status === 401 || failure?.status === 403;

/** @typedef {(name: string) => string | undefined} LabelOf The form's name for a parameter. */

/**
 * Each field that a 422 names, with a sentence about it. Other fields in that have their labels.
 * @param {Failure | undefined} failure @param {LabelOf} [labelOf]
 */
export function faultsOf(failure, labelOf) {
  if (failure?.status !== 422 || typeof failure.detail !== "string") return [];
  return failure.detail.split(/; (?=\w+: )/).map((fault) => {
    const [, name = "", cause] = /^(?:(\w+): )?(.*)/s.exec(fault) ?? [];
    const labelled = cause.replace(/\b[a-z]+[A-Z]\w*/g, (other) => {
      const label = labelOf?.(other);
      return label ? `“${label}”` : other;
    });
    return { name, sentence: labelled.replace(/\.?$/, ".") };
  });
}

/** A gateway would take a slash, or dots alone, for the way to another route. @param {string} id */
export const leadsElsewhere = (id) => /\/|^\.+$/.test(id);

/**
 * An id as one step of a path. If it cannot be one, this throws the route's own failure.
 * @param {"sessionId" | "agentId"} name @param {string} id
 */
export function pathStep(name, id) {
  if (leadsElsewhere(id)) throw { status: 422, detail: `${name}: cannot be part of an address` };
  return encodeURIComponent(id);
}

/**
 * @param {Failure} failure @param {Say} say @param {() => void} tryAgain
 * @param {LabelOf} [labelOf]
 */
export function failureView(failure, say, tryAgain, labelOf) {
  const { status } = failure;
  if (isRefusal(failure)) {
    const refusal = say(status === 401 ? "signedOut" : "forbidden");
    return h("p", { part: "state", role: "status" }, refusal);
  }
  const faults = faultsOf(failure, labelOf).map(({ name, sentence }) => {
    const isOfOneField = name && name !== "query" && name !== "body";
    const lead = labelOf?.(name) ?? (isOfOneField ? name : say("checkQuestion"));
    return h("p", {}, labelIfAny(`bad.${name}`, say) ?? `${lead}: ${sentence}`);
  });
  if (faults.length) return h("div", { part: "state", role: "alert" }, faults);
  const detail = typeof failure.detail === "string" ? failure.detail : "";
  const again = Object.assign(h("button", { id: "again" }, say("tryAgain")), { onclick: tryAgain });
  return h(
    "div",
    { part: "state" },
    h("p", { role: "alert" }, `${say("error")} ${say(causeOf(failure))}`),
    status !== 422 && again,
    detail && h("details", {}, h("summary", {}, say("technical")), h("p", {}, detail)),
  );
}

/** @param {Failure} failure */
function causeOf({ status, name }) {
  if (!status) return name === UNREADABLE.name ? "unreadable" : "offline";
  return { 404: "notFound", 422: "badQuestion", 429: "throttled" }[status] ?? "outage";
}
