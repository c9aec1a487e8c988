// Where figures lead: the console's views, and the chat app's own page for a session.

import { h } from "./dom.js";
import { count, dateOf } from "./format.js";

/** @typedef {Record<string, unknown>} Parameters */

/** For the list's reader, and never sent: "921 of 2103" of its thumbs went into a comparison. */
export const COMPARED = "_compared";

/** Leaves out what has no value. @param {Parameters} parameters */
export function queryOf(parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return String(new URLSearchParams(given.map(([name, value]) => [name, `${value}`])));
}

/** @param {string} view @param {string} query */
export const addressOf = (view, query) => `#/${view}${query && "?"}${query}`;

/** With no console to lead to, a count stays text and any other link is left out. */
export class Links {
  #consoleUrl;
  #scope;

  /** @param {string | null} consoleUrl @param {Parameters} [scope] What every list keeps to. */
  constructor(consoleUrl, scope = {}) {
    this.#consoleUrl = consoleUrl;
    this.#scope = scope;
  }

  /** @param {Parameters} scope */
  within(scope) {
    return new Links(this.#consoleUrl, { ...this.#scope, ...scope });
  }

  /** @param {string} view @param {Parameters} parameters @param {string} text */
  toView(view, parameters, text) {
    if (this.#consoleUrl === null) return null;
    return h("a", { href: this.#consoleUrl + addressOf(view, queryOf(parameters)) }, text);
  }

  /** @param {Parameters} parameters @param {string} text */
  toAnswers(parameters, text) {
    return this.toView("answers", { ...this.#scope, ...parameters }, text);
  }

  /** @param {number} thumbs @param {Parameters} [parameters] */
  count(thumbs, parameters = {}) {
    return (thumbs && this.toAnswers(parameters, count(thumbs))) || count(thumbs);
  }
}

/** A finding takes all of a model's ids as one arm, as the filter does. @param {string} dimension @param {string} arm @returns {Parameters} */
export const ofMergedArm = (dimension, arm) =>
  dimension === "model" ? { model: arm } : { dimension, key: arm };

/**
 * Whole days of a reply's zone, except where its window starts or ends part-way through one.
 * @param {string} firstDay @param {string} lastDay @param {{ start: string, end: string }} window
 * @returns {Parameters}
 */
export const ofDays = (firstDay, lastDay, { start, end }) => ({
  since: null,
  until: null,
  from: firstDay > dateOf(start) ? firstDay : start,
  to: lastDay < dateOf(end) ? lastDay : end,
});

/** @param {unknown[]} links */
export const actions = (...links) => links.some(Boolean) && h("p", { part: "links" }, links);

/**
 * @param {string | null} template @param {string} sessionId
 * @param {string | number | null} messageId @param {string} text
 */
export function linkToHost(template, sessionId, messageId, text) {
  if (!template) return null;
  const href = template
    .replaceAll("{sessionId}", encodeURIComponent(sessionId))
    .replaceAll("{messageId}", encodeURIComponent(messageId ?? ""));
  return h("a", { href, target: "_blank", rel: "noreferrer" }, text);
}
