/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { muted } from "./admin-element.js";
import { h } from "./dom.js";
import { dollarsForOne, moment } from "./format.js";
import { linkToHost } from "./links.js";
import { armName, dimensionName } from "./words.js";

export const ROW_LABELS = {
  up: "Up",
  down: "Down",
  answer: "Session {id}, message {index}",
  noCostRecord: "No cost record",
  costNotTracked: "Cost not tracked",
  price: "{usd}",
  listPrice: "{usd} at list prices",
  retried: "Retried",
  toolErrors: "Tool errors: {n}",
  judged: "Judged",
  answerScores: "Scores: {scores}",
  unknownScores: "Scores not known",
};

export const ROW_CSS = `
li { display: grid; grid-template-columns: 64px minmax(0, 1fr) auto; align-items: baseline; gap: 0 14px;
  padding: 8px 0; border-top: 1px solid var(--border) }
li [part=verdict] { min-width: 0 }
li > p:first-of-type { display: flex; flex-wrap: wrap; gap: 2px 16px }
li > p.muted { grid-column: 2 / -1; font-size: 13px }
@container (width < 640px) {
  li { grid-template-columns: 64px minmax(0, 1fr); row-gap: 4px }
  li time { grid-area: 1 / 2 }
  li > p, li > p.muted { grid-column: 1 / -1 }
}`;

/**
 * @param {Api["ListedThumb"]} thumb @param {string | undefined} timeZone
 * @param {Links} links @param {string | null} sessionUrl @param {Say} say
 */
export function answerRow(thumb, timeZone, links, sessionUrl, say) {
  const { sessionId: id, messageId: message, ratedAt, reason } = thumb;
  const way = thumb.value === 1 ? "up" : "down";
  const name = say("answer", { id, index: `${message}` });
  return h(
    "li",
    { part: "answer", tabindex: -1 },
    h("span", { part: "verdict", class: way }, say(way)),
    h(
      "p",
      {},
      (reason || way === "down") && h("strong", {}, say(reason ?? "unspecified")),
      links.toView("session", { id, message, timeZone }, name) ?? h("span", {}, name),
      linkToHost(sessionUrl, id, message, say("openInHost")),
    ),
    h("time", { datetime: ratedAt }, h("small", {}, moment(ratedAt, timeZone))),
    muted(turnFacts(thumb, say).filter(Boolean).join(" · ")),
  );
}

/** @param {Api["ListedThumb"]} thumb @param {Say} say */
function turnFacts(thumb, say) {
  const { model, turnClass, agent, appVersion, costUsd, toolErrors, judged } = thumb;
  const entries = Object.entries(thumb);
  const afterScores = entries.slice(entries.findIndex(([name]) => name === "scores") + 1);
  const ownDimensions = afterScores.filter(([, value]) => typeof value === "string");
  const named = [...Object.entries({ agent, appVersion }), ...ownDimensions];
  const [scores, answerScores] = [thumb.scores, thumb.answerScores].map(scoresPhrase);
  const noCost = say(thumb.joined ? "costNotTracked" : "noCostRecord");
  return [
    costUsd == null
      ? noCost
      : say(thumb.listPriced === true ? "listPrice" : "price", { usd: dollarsForOne(costUsd) }),
    model,
    turnClass && armName("turnClass", turnClass, say),
    ...named.map(([name, value]) => value && `${dimensionName(name, say)} ${value}`),
    toolErrors && say("toolErrors", { n: toolErrors }),
    thumb.retryMessageId !== null && say("retried"),
    judged && (scores ? say("judgedScores", { scores }) : say("judged")),
    answerScores && say("answerScores", { scores: answerScores }),
    thumb.joined && thumb.answerScores === null && say("unknownScores"),
  ];
}

/** @param {Record<string, number> | null | undefined} scores */
const scoresPhrase = (scores) =>
  Object.entries(scores ?? {})
    .map(([name, score]) => `${name} ${score.toFixed(2)}`)
    .join(", ");
