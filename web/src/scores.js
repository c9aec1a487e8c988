// The fields that choose a score to decide by.

/** @import { Say } from "./format.js" */
import { h } from "./dom.js";
import { field, option } from "./query-form.js";

export const SCORE_LABELS = {
  decideBy: "Decide by",
  trustScore: "Trust the score",
  mustAgree: "If thumbs agree",
  isTheGoal: "Yes, as the goal",
};

/** The names that `decideBy` offers. Any other can be typed. @param {string[]} names */
export const decideByOptions = (names) =>
  [...new Set(["thumbs", ...names])].map((name) => option(name));

/** @param {string[]} known @param {Say} say */
export const decidingFields = (known, say) => [
  field(
    "decideBy",
    say("decideBy"),
    h("input", { list: "scores", placeholder: "thumbs", autocomplete: "off" }),
  ),
  h("datalist", { id: "scores" }, decideByOptions(known)),
  field(
    "trustScore",
    say("trustScore"),
    h("select", {}, option("", say("mustAgree")), option("true", say("isTheGoal"))),
  ),
];

/** As `decideBy` takes it. @param {{ name: string, version: string | null }} score */
export const scoreId = ({ name, version }) => (version ? `${name}@${version}` : name);
