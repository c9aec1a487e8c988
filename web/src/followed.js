// The terms on which this browser last followed two sides, so that a finding leads back to them.

import { queryOf } from "./links.js";

/** @typedef {{ dimension: string, control: string, candidate: string }} Sides */

/** @param {Sides} sides @param {object} filters */
const keyOf = ({ dimension, control, candidate }, filters) =>
  `response-feedback-followed ${queryOf({ dimension, control, candidate, ...filters })}`;

/** @param {Sides} sides @param {object} filters @param {Record<string, string>} terms */
export function noteFollowed(sides, filters, terms) {
  try {
    localStorage[keyOf(sides, filters)] = JSON.stringify(terms);
  } catch {} // Storage can be forbidden. The address still holds the terms.
}

/** @param {Sides} sides @param {object} filters @returns {Record<string, string> | undefined} */
export function followedTerms(sides, filters) {
  try {
    return JSON.parse(localStorage[keyOf(sides, filters)]);
  } catch {}
}
