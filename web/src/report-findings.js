/** @import { Finding } from "./types.js" */
/** @import { Say } from "./format.js" */
import { h } from "./dom.js";

/**
 * Those with no verdict are folded away, unless they are all that there is.
 * @param {Finding[]} findings @param {Say} say
 */
export function findingsView(findings, say) {
  const unclear = findings.filter(({ verdict }) => verdict === "unclear");
  const decided = findings.filter(({ verdict }) => verdict !== "unclear");
  return [
    decided.length && list(decided, say),
    unclear.length &&
      h(
        "details",
        decided.length ? {} : { open: "" },
        h("summary", {}, say("unclearFindings", { findings: unclear.length })),
        list(unclear, say),
      ),
    h("p", { class: "muted" }, say("oneLook")),
  ];
}

/** @param {Finding[]} findings @param {Say} say */
const list = (findings, say) =>
  h(
    "ul",
    {},
    findings.map(({ verdict, sentence }) =>
      h(
        "li",
        {},
        h("span", { part: "verdict", class: verdict, "aria-hidden": true }, say(verdict)),
        h("span", { part: "sentence" }, sentence),
      ),
    ),
  );
