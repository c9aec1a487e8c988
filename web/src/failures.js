// Why a request failed, in a plain sentence.

/** @import { Say } from "./format.js" */
import { h } from "./dom.js";
import { labelIfAny } from "./words.js";

/** @typedef {{ status?: number, detail?: unknown, name?: string }} Failure */

/** As a body that is not JSON fails. @type {Failure} */
export const UNREADABLE = { name: "SyntaxError" };

const BAD_DATES =
  "Check the dates. Write them like 2026-12-01, with the first no later than the last, and at most 365 days apart.";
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
  "bad.from": BAD_DATES,
  "bad.to": BAD_DATES,
  "bad.since": BAD_DATES,
  "bad.until": BAD_DATES,
  "bad.days": "The window must be 1 to 365 days.",
  "bad.splitAt":
    "Write the split like 2026-12-01, or like 2026-12-01 14:30. In an hour when the clocks change, add the offset, like 01:30-06:00.",
  "bad.timeZone": "Write the time zone like America/Boise or UTC.",
  "bad.margin": "The margin must be 1 to 50 points.",
  "bad.guardMargin": "The guardrail margin must be 0, or 0.1 to 50 points.",
  "bad.slowAfterMs": "Write the time after which an answer is slow like 8000, or like 8s.",
  "bad.baseline": "The baseline has no thumbs in this window. Choose another.",
  "bad.share": "Write the share like 10%.",
  "bad.sample": "A sample is 1 to 1,000 answers. If yours is, choose a shorter window.",
  "bad.sessionId": `That is not a session id. ${ID_RULE}`,
  "bad.agentId": "That is not an agent. Give its id, or a name of at most four words.",
  technical: "Technical details",
  tryAgain: "Try again",
};

/** @param {Failure} failure @param {Say} say @param {() => void} tryAgain */
export function failureView(failure, say, tryAgain) {
  const { status } = failure;
  if (status === 401 || status === 403) {
    const refusal = say(status === 401 ? "signedOut" : "forbidden");
    return h("p", { part: "state", role: "status" }, refusal);
  }
  const detail = typeof failure.detail === "string" ? failure.detail : "";
  const ofField = status === 422 && labelIfAny(`bad.${detail.split(":")[0]}`, say);
  const again = Object.assign(h("button", { id: "again" }, say("tryAgain")), { onclick: tryAgain });
  return h(
    "div",
    { part: "state" },
    h("p", { role: "alert" }, ofField || `${say("error")} ${say(causeOf(failure))}`),
    status !== 422 && again,
    !ofField && detail && h("details", {}, h("summary", {}, say("technical")), h("p", {}, detail)),
  );
}

/** @param {Failure} failure */
function causeOf({ status, name }) {
  if (!status) return name === UNREADABLE.name ? "unreadable" : "offline";
  return { 404: "notFound", 422: "badQuestion", 429: "throttled" }[status] ?? "outage";
}
