// One rated answer: as a row of a list, or as a card of its own.

/** @import { Api } from "./types.js" */
/** @import { Row } from "./admin-element.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { card, facts, muted } from "./admin-element.js";
import { h } from "./dom.js";
import { dollarsForOne, moment } from "./format.js";
import { actions, linkToHost } from "./links.js";
import { armMeaning, dimensionName, labelIfAny } from "./words.js";

export const THUMBS_ROUTE = "/admin/feedback/thumbs";

export const ROW_LABELS = {
  up: "Up",
  down: "Down",
  answer: "Session {id}, message {index}",
  thisAnswer: "This answer",
  "rated.up": "Rated up",
  "rated.down": "Rated down",
  ratedAt: "Message {index}, rated {moment}",
  readItThere: "No message text is kept here. To read it, look this session up in your chat app.",
  answerCost: "Cost",
  noCostRecord: "No cost record",
  costNotTracked: "Cost not tracked",
  price: "{usd}",
  listPrice: "{usd} at list prices",
  estimatedPrice: "{usd}, estimated",
  wasRetried: "Retried",
  toolErrors: "{n} tool {n:error|errors}",
  failedCalls: "{n} failed model {n:call|calls}",
  "outcome.error": "Failed",
  "outcome.interrupted": "Interrupted",
  "outcome.stopped": "Stopped",
  "ending.truncated": "Cut off",
  "ending.refused": "Refused",
  "ending.malformed": "Malformed",
  "ending.empty": "Empty",
  "ending.noCall": "No model was called",
  wasJudged: "Judged",
  judge: "Judge",
  itsScores: "Scores",
  noScores: "none",
  answerScores: "Scores: {scores}",
  unknownScores: "Scores not known",
};

export const ROW_CSS = `
[part=answer] { display: grid; grid-template-columns: 64px minmax(0, 1fr) auto; align-items: baseline; gap: 0 14px;
  padding: 8px 0; border-top: 1px solid var(--border) }
[part=answer] [part=verdict] { min-width: 0 }
[part=answer] > p:first-of-type { display: flex; flex-wrap: wrap; gap: 2px 16px }
[part=answer] > p.muted { grid-column: 2 / -1; font-size: 13px }
[part=rating] { font-size: 24px; font-weight: 700; line-height: 1.2; color: var(--tone) }
.trouble { color: var(--down) }
@container (width < 640px) {
  [part=answer] { grid-template-columns: 64px minmax(0, 1fr); row-gap: 4px }
  [part=answer] time { grid-area: 1 / 2 }
  [part=answer] > p, [part=answer] > p.muted { grid-column: 1 / -1 }
}`;

/**
 * @typedef {Api["ListedThumb"]} Thumb
 * @typedef {object} Setting What the answers of one page share.
 * @property {string[]} ownDimensions
 * @property {string | undefined} timeZone
 * @property {Links} links
 * @property {string | null} sessionUrl
 * @property {Say} say
 */

/** @param {Thumb} thumb @param {Setting} setting */
export function answerRow(thumb, { ownDimensions, timeZone, links, sessionUrl, say }) {
  const { sessionId: id, messageId: message, ratedAt, judged } = thumb;
  const [way, reason] = [wayOf(thumb), reasonOf(thumb, say)];
  const name = say("answer", { id, index: `${message}` });
  const [scores, answerScores] = [thumb.scores, thumb.answerScores].map(scoresPhrase);
  const details = [
    thumb.model,
    costOf(thumb, say),
    ...armsOf(thumb, ["appVersion", "agent", "turnClass", ...ownDimensions]).map(
      ([dimension, arm]) => `${dimensionName(dimension, say)} ${arm}`,
    ),
    thumb.retryMessageId !== null && say("wasRetried"),
    judged && (scores ? say("judgedScores", { scores }) : say("wasJudged")),
    answerScores && say("answerScores", { scores: answerScores }),
    thumb.joined && thumb.answerScores === null && say("unknownScores"),
  ];
  return h(
    "li",
    { part: "answer", tabindex: -1 },
    h("span", { part: "verdict", class: way }, say(way)),
    h(
      "p",
      {},
      reason && h("strong", {}, reason),
      troublesOf(thumb, say).map((trouble) => h("span", { class: "trouble" }, trouble)),
      links.toView("session", { id, message, timeZone }, name) ?? h("span", {}, name),
      linkToHost(sessionUrl, id, message, say("openInHost")),
    ),
    h("time", { datetime: ratedAt }, h("small", {}, moment(ratedAt, timeZone))),
    muted(details.filter(Boolean).join(" · ")),
  );
}

/** @param {Thumb} thumb @param {Setting} setting */
export function answerCard(thumb, { ownDimensions, timeZone, sessionUrl, say }) {
  const { sessionId, messageId, ratedAt, model, appVersion, judged } = thumb;
  const rating = [say(`rated.${wayOf(thumb)}`), reasonOf(thumb, say)].filter(Boolean).join(": ");
  const retried = thumb.retryMessageId !== null ? [say("wasRetried")] : [];
  const troubles = [...troublesOf(thumb, say), ...retried].join(" · ");
  const noScores = say(thumb.answerScores ? "noScores" : "notKnown");
  /** @type {Row[]} */
  const rows = [
    [dimensionName("model", say), model ?? say("notTracked")],
    [dimensionName("appVersion", say), appVersion ?? say("notTracked")],
    [say("answerCost"), costOf(thumb, say)],
    [say("itsScores"), scoresPhrase(thumb.answerScores) || noScores],
  ];
  if (judged) rows.push([say("judge"), scoresPhrase(thumb.scores) || say("wasJudged")]);
  for (const [dimension, arm] of armsOf(thumb, ["agent", "turnClass", ...ownDimensions])) {
    const meaning = armMeaning(dimension, arm, say);
    rows.push([[dimensionName(dimension, say), meaning && h("small", {}, meaning)], arm]);
  }
  return card(
    say("thisAnswer"),
    h("p", { part: "rating", class: wayOf(thumb) }, rating),
    troubles && h("p", { class: "trouble" }, troubles),
    muted(say("ratedAt", { index: `${messageId}`, moment: moment(ratedAt, timeZone) })),
    facts(rows),
    actions(linkToHost(sessionUrl, sessionId, messageId, say("openInHost"))) ||
      muted(say("readItThere")),
  );
}

/** @param {Thumb} thumb */
const wayOf = ({ value }) => (value === 1 ? "up" : "down");

/** @param {Thumb} thumb @param {Say} say */
const reasonOf = ({ reason, value }, say) =>
  reason || value === -1 ? say(reason ?? "unspecified") : null;

/** @param {Thumb} thumb @param {Say} say */
function costOf({ costUsd, joined, listPriced, usageEstimated }, say) {
  if (costUsd == null) return say(joined ? "costNotTracked" : "noCostRecord");
  const usd = dollarsForOne(costUsd);
  if (usageEstimated === true) return say("estimatedPrice", { usd });
  return say(listPriced === true ? "listPrice" : "price", { usd });
}

/** Those of the dimensions that it has a value for. @param {Thumb} thumb @param {string[]} dimensions */
const armsOf = (thumb, dimensions) =>
  dimensions.filter((name) => thumb[name]).map((name) => [name, `${thumb[name]}`]);

/** What went wrong while it was given. @param {Thumb} thumb @param {Say} say */
function troublesOf({ outcome, ending, emptyAnswer, toolErrors, failedCalls }, say) {
  return [
    labelIfAny(`outcome.${outcome}`, say),
    labelIfAny(`ending.${emptyAnswer ? "empty" : ending}`, say),
    toolErrors && say("toolErrors", { n: toolErrors }),
    failedCalls && say("failedCalls", { n: failedCalls }),
  ].filter(Boolean);
}

/** @param {Record<string, number> | null | undefined} scores */
const scoresPhrase = (scores) =>
  Object.entries(scores ?? {})
    .map(([name, score]) => `${name} ${score.toFixed(2)}`)
    .join(", ");
