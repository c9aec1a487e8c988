// The app's own scores of two arms. Higher is better, so a difference below zero is worse.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Column } from "./tables.js" */
import { h } from "./dom.js";
import { tenths } from "./format.js";
import { field, option } from "./query-form.js";
import { inPoints } from "./words.js";

export const SCORE_LABELS = {
  scores: "Scores",
  scoresMean:
    "Each figure is a mean, and n is the number of scored answers. Higher is better, so a difference below zero is worse.",
  scoreMarginMeans:
    "The margin is how many points lower, out of 100, you would let the score's mean be.",
  scoreName: "Score",
  scoreDifference: "Difference, points",
  scoreStatus: "By itself",
  scoreAgreement: "Agrees with users",
  scoreMean: "{mean}% (n={n})",
  tooFewScores: "too few (n={n})",
  scoreDecides: "chosen to decide",
  "scored.worse": "worse",
  "scored.better": "better",
  "scored.noWorse": "no worse",
  "scored.unclear": "unclear",
  "agreement.shown": "yes (n={n})",
  "agreement.tooFew": "too few thumbs (n={n})",
  "agreement.none": "not proved (n={n})",
  "doubt.onlyRated": "only on rated answers, never decides",
  "doubt.uneven": "one side is scored more often",
  "doubt.constant": "hardly varies",
  "doubt.leftOut": "most have no counterpart",
  "doubt.notRead": "some answers could not be read",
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

/**
 * The columns and rows of their table.
 * @param {{ scores: Api["ComparedScore"][], decideBy?: string | null }} compared
 * @param {string[]} arms @param {Say} say
 * @returns {[Column[], unknown[][]]}
 */
export function scoreTable({ scores, decideBy }, arms, say) {
  const rows = scores.map((score) => {
    const { ofCandidate, ofControl, difference, verdict, doubts, agreement } = score;
    const name = scoreId(score);
    return [
      [name, name === decideBy && h("small", {}, " ", say("scoreDecides"))],
      ...[ofCandidate, ofControl].map(({ mean, n }) =>
        mean === null ? say("tooFewScores", { n }) : say("scoreMean", { mean: tenths(mean), n }),
      ),
      difference ? say("differenceValue", inPoints(difference)) : "–",
      [
        h("span", { part: "verdict", class: verdict }, say(`scored.${verdict}`)),
        doubts.map((doubt) => h("small", {}, " ", say(`doubt.${doubt}`))),
      ],
      say(`agreement.${agreement.status}`, { n: agreement.n }),
    ];
  });
  const named = arms.map((text) => ({ text }));
  return [["scoreName", ...named, "scoreDifference", "scoreStatus", "scoreAgreement"], rows];
}
