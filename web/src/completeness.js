// What a reply could not read, or read only a sample of. "Not read" is never shown as "none".

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { muted, warning } from "./admin-element.js";
import { h } from "./dom.js";
import { count, percent, sayWith } from "./format.js";
import { COMPARED, ofMergedArm } from "./links.js";

/**
 * The server's sentences on what it could not read, each of which says what to do.
 * @param {Api["Completeness"]} completeness
 */
export const unreadSentences = ({ thumbs, answers }) => [
  ...new Set([thumbs.unread, answers.unread].flatMap((sentence) => sentence ?? [])),
];

/** @param {Api["Completeness"]} completeness */
export const unreadWarnings = (completeness) => unreadSentences(completeness).map(warning);

/**
 * While some thumbs could not be read, a count of 0 does not mean that there were none.
 * @param {number} thumbs @param {Api["Completeness"] | null} completeness
 */
export const isUnread = (thumbs, completeness) => !thumbs && Boolean(completeness?.thumbs.unread);

/**
 * A list cannot tell which thumbs had a counterpart, so the link is on the number of all of them,
 * and the list says why it has more.
 * @param {Api["Compared"]} side @param {Links} links @param {Say} say
 */
export function comparedCount({ n, outOf }, links, say) {
  if (!outOf) return links.count(n);
  const all = links.count(outOf, { [COMPARED]: `${n} of ${outOf}` });
  return h("span", {}, sayWith(say, "outOf", { n: count(n), all }));
}

/**
 * The n of each side of a verdict, which leads to its thumbs, and the way to the first side's downs.
 * @param {string} dimension @param {[arm: string, side: Api["Compared"]][]} sides
 * @param {Api["Completeness"] | null} completeness @param {Links} links @param {Say} say
 */
export function sideLinks(dimension, sides, completeness, links, say) {
  const ofArm = (/** @type {string} */ arm) => links.within(ofMergedArm(dimension, arm));
  const counts = sides.map(([name, side]) => {
    const label = isUnread(side.n, completeness) ? "unreadSide" : "side";
    return h("span", {}, sayWith(say, label, { name, n: comparedCount(side, ofArm(name), say) }));
  });
  const [[first, { n }]] = sides;
  return [...counts, n && ofArm(first).toAnswers({ value: -1 }, say("downAnswers"))];
}

/** @param {Api["Completeness"] | null} completeness @param {Say} say */
export const sampleNote = (completeness, say) =>
  completeness?.sampledShare &&
  muted(say("fromASample", { share: percent(completeness.sampledShare) }));
