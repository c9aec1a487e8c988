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
  "state.undecided": "undecided",
  stateColumn: "State",
  shareColumn: "Candidate's share",
  notOurs: "set elsewhere",
  savedSoFar: "saved {usd}",
  lostSoFar: "cost an extra {usd}",
  stages: "Stages",
  hold: "Least time at a stage",
  maxDays: "Most days",
};

const TONES = {
  running: "arm",
  paused: "wait",
  kept: "keep",
  rolledBack: "rollBack",
  undecided: "reference",
};

/** @param {Api["Rollout"]["state"]} state @param {Say} say */
export const stateBadge = (state, say) =>
  h("span", { part: "verdict", class: TONES[state] }, say(`state.${state}`));

/** @param {number | null} share @param {Say} say */
export const shareWords = (share, say) =>
  share === null ? say("notOurs") : `${Number((share * 100).toFixed(4))}%`;

/** @param {number} usd @param {Say} say */
export const savedWords = (usd, say) =>
  say(usd < 0 ? "lostSoFar" : "savedSoFar", { usd: dollarsAndCents(Math.abs(usd)) });
