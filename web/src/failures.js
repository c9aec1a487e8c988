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
  "bad.days": "The window must be 1 to 365 days.",
  "bad.splitAt":
    "Write the split like 2026-12-01, or like 2026-12-01 14:30. In an hour when the clocks change, add the offset, like 01:30-06:00.",
  "bad.timeZone": "Write the time zone like America/Boise or UTC.",
  "bad.baseline": "The baseline has no thumbs in this window. Choose another.",
  "bad.share": "Write the share like 10%.",
  "bad.sample": "A sample is 1 to 1,000 answers. If yours is, choose a shorter window.",
  "bad.sessionId": `That is not a session id. ${ID_RULE}`,
  "bad.agentId": "That is not an agent. Give its id, or a name of at most four words.",
  technical: "Technical details",
  tryAgain: "Try again",
};

/** Each field that a 422 names, with its cause. @param {Failure | undefined} failure */
export const faultsOf = (failure) =>
  failure?.status === 422 && typeof failure.detail === "string"
    ? failure.detail.split(/; (?=\w+: )/).map((fault) => {
        const [, name = "", cause] = /^(?:(\w+): )?(.*)/s.exec(fault) ?? [];
        return { name, cause: cause.replace("Field required", "must be given") };
      })
    : [];

/**
 * @param {Failure} failure @param {Say} say @param {() => void} tryAgain
 * @param {(name: string) => string | undefined} [labelOf]
 */
export function failureView(failure, say, tryAgain, labelOf) {
  const { status } = failure;
  if (status === 401 || status === 403) {
    const refusal = say(status === 401 ? "signedOut" : "forbidden");
    return h("p", { part: "state", role: "status" }, refusal);
  }
  const faults = faultsOf(failure).map(({ name, cause }) => {
    const [label, hint] = [labelOf?.(name), labelIfAny(`bad.${name}`, say)];
    const lead = label ?? (name && name !== "query" ? name : say("checkQuestion"));
    const sentence = hint ?? cause.replace(/\.?$/, ".");
    return h("p", {}, hint && !label ? hint : `${lead}: ${sentence}`);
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
