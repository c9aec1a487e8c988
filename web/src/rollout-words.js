// What the list of rollouts and the page of one both say.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { CONFIRMATION_LABELS } from "./confirmation.js";
import { badge } from "./outcome.js";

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
  notOurs: "set elsewhere",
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

const STATE_TONES = {
  running: "arm",
  paused: "wait",
  kept: "keep",
  rolledBack: "rollBack",
  undecided: "reference",
};
const TONES = {
  good: "keep",
  bad: "rollBack",
  waiting: "arm",
  attention: "wait",
  neutral: "reference",
};

/** @param {Api["Rollout"]} rollout */
export const toneOf = ({ tone }) => TONES[tone];

/**
 * We did not keep or roll back a split that something else makes, so its labels say "should".
 * @param {Api["Rollout"]["state"]} state @param {Api["Terms"]} terms
 */
export const stateKey = (state, terms) =>
  terms.follows && (state === "kept" || state === "rolledBack") ? `followed.${state}` : state;

/** @param {Api["Rollout"]["state"]} state @param {string} text */
export const runBadge = (state, text) => badge(STATE_TONES[state], text);

/** @param {Api["Rollout"]["state"]} state @param {Api["Terms"]} terms @param {Say} say */
export const stateBadge = (state, terms, say) =>
  runBadge(state, say(`state.${stateKey(state, terms)}`));

/** @param {Api["Rollout"]} rollout @param {Say} say */
export const currentBadge = ({ state, terms, outlook }, say) =>
  outlook?.code === "lapsed"
    ? runBadge("paused", say("state.lapsed"))
    : stateBadge(state, terms, say);

/** What a share is of. @param {{ splitBy?: string }} terms @param {Say} say */
export const drawnWords = ({ splitBy }, say) => say(`drawn.${splitBy ?? "user"}`);

/** @param {{ decideBy?: string | null, trustScore?: unknown }} terms @param {Say} say */
export const deciderWords = ({ decideBy: name, trustScore }, say) =>
  !name || name.toLowerCase() === "thumbs"
    ? say("byThumbs")
    : say(trustScore ? "byTrustedScore" : "byScore", { name });

/** Those that its reason has not given. @param {Api["Rollout"]} rollout */
export const appWarnings = ({ warnings, reason }) =>
  warnings.filter((sentence) => !reason.includes(sentence));

/** @param {number | null} share @param {Say} say */
export const shareWords = (share, say) =>
  share === null ? say("notOurs") : `${Number((share * 100).toFixed(4))}%`;
