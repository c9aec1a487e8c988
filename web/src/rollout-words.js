// What the list of rollouts and the page of one both say.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { CONFIRMATION_LABELS } from "./confirmation.js";
import { h } from "./dom.js";
import { dollarsAndCents } from "./format.js";

export const ROLLOUTS_ROUTE = "/admin/feedback/rollouts";

export const ROLLOUT_LABELS = {
  ...CONFIRMATION_LABELS,
  "state.running": "running",
  "state.paused": "paused",
  "state.kept": "kept",
  "state.rolledBack": "rolled back",
  "state.followed.kept": "should be kept",
  "state.followed.rolledBack": "should be rolled back",
  "state.lapsed": "lapsed",
  "state.undecided": "undecided",
  stateColumn: "State",
  shareColumn: "Candidate's share",
  notOurs: "set elsewhere",
  savedSoFar: "saved {usd}",
  lostSoFar: "cost an extra {usd}",
  theCandidate: "the candidate",
  theControl: "control",
  tested: "Tested",
  since: "Since",
  soFar: "So far",
  holdout: "Holdout after a keep",
  stages: "Stages",
  hold: "Least time at a stage",
  maxDays: "Most days",
  splitBy: "Split by",
  "splitBy.user": "User",
  "splitBy.conversation": "Conversation",
  "drawn.user": "users",
  "drawn.conversation": "conversations",
  byThumbs: "the thumbs",
  byScore: "the score {name}, if thumbs vouch for its judge",
  byTrustedScore: "the score {name}, which is trusted as the goal",
};

const TONES = {
  running: "arm",
  paused: "wait",
  kept: "keep",
  rolledBack: "rollBack",
  undecided: "reference",
};

/**
 * We did not keep or roll back a split that something else makes, so its labels say "should".
 * @param {Api["Rollout"]["state"]} state @param {Api["Terms"]} terms
 */
export const stateKey = (state, terms) =>
  terms.follows && (state === "kept" || state === "rolledBack") ? `followed.${state}` : state;

/** @param {Api["Rollout"]["state"]} state @param {string} text */
export const badge = (state, text) => h("span", { part: "verdict", class: TONES[state] }, text);

/** @param {Api["Rollout"]["state"]} state @param {Api["Terms"]} terms @param {Say} say */
export const stateBadge = (state, terms, say) =>
  badge(state, say(`state.${stateKey(state, terms)}`));

/** @param {Api["Rollout"]} rollout @param {Say} say */
export const currentBadge = ({ state, terms, outlook }, say) =>
  outlook?.code === "lapsed" ? badge("paused", say("state.lapsed")) : stateBadge(state, terms, say);

/** What to call each side in a sentence. @param {Api["Rollout"]} rollout @param {Say} say */
export const sideNames = ({ decision }, say) => ({
  candidate: say("theCandidate"),
  control: say("theControl"),
  ...decision?.names,
});

/** What a share is of. @param {{ splitBy?: string }} terms @param {Say} say */
export const drawnWords = ({ splitBy }, say) => say(`drawn.${splitBy ?? "user"}`);

/** @param {{ decideBy?: string | null, trustScore?: unknown }} terms @param {Say} say */
export const deciderWords = ({ decideBy: name, trustScore }, say) =>
  !name || name.toLowerCase() === "thumbs"
    ? say("byThumbs")
    : say(trustScore ? "byTrustedScore" : "byScore", { name });

/** They no longer matter once the run can give nobody the candidate. @param {Api["Rollout"]} rollout */
export const appWarnings = ({ warnings, isCurrent, state, overruledBy }) =>
  isCurrent && state !== "rolledBack" && state !== "undecided"
    ? warnings.filter((sentence) => sentence !== overruledBy)
    : [];

/** @param {number | null} share @param {Say} say */
export const shareWords = (share, say) =>
  share === null ? say("notOurs") : `${Number((share * 100).toFixed(4))}%`;

/** @param {number} usd @param {Say} say */
export const savedWords = (usd, say) =>
  say(usd < 0 ? "lostSoFar" : "savedSoFar", { usd: dollarsAndCents(Math.abs(usd)) });
