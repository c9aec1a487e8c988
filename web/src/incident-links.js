// The way from an incident to the answers that it is about.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { ofMergedArm } from "./links.js";

/** @type {string} */
const KEPT_ROLLOUT = "kept rollout";

export const INCIDENT_LINK_LABELS = {
  downAnswersThat: "See the down-rated answers that {words}",
  ratedAnswersThat: "See the rated answers that {words}",
};

/**
 * There is none where a list of thumbs could not pick the incident's answers, as for a slowdown.
 * @param {Api["Incident"]} incident @param {Links} links @param {Say} say
 */
export function incidentAnswersLink(incident, links, say) {
  const {
    kind,
    counts,
    series,
    measure,
    measureWords: words,
    start: since,
    endedAt: until,
  } = incident;
  if (kind === "silence") return null;
  const isOfThumbs = counts === "down";
  const scope = { ...ofArm(series), since, until, value: isOfThumbs ? -1 : null, measure };
  if (!measure) return links.toAnswers(scope, say("downAnswers"));
  const text = say(isOfThumbs ? "downAnswersThat" : "ratedAnswersThat", { words });
  return words ? links.toAnswers(scope, text) : null;
}

/** @param {Api["Slice"]} series */
function ofArm({ dimension, arm }) {
  if (!(dimension && arm)) return {};
  return dimension === KEPT_ROLLOUT ? { keptRollout: arm } : ofMergedArm(dimension, arm);
}
