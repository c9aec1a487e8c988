// What has happened to a rollout: this run's changes, and the name's earlier runs.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { card } from "./admin-element.js";
import { savedView } from "./dollars.js";
import { moment } from "./format.js";
import { runBadge, shareWords, stateBadge } from "./rollout-words.js";
import { scrollingTable } from "./tables.js";

export const CHANGE_LABELS = {
  changes: "History",
  when: "When",
  stateColumn: "State",
  shareColumn: "Share",
  atFirst: "{share} at first",
  "change.started": "Started",
  "change.byHand": "By hand, through the {through}",
  "change.stagePassed": "The stage was passed",
  "change.guardrail": "A guardrail was breached",
  "change.recentGuardrail": "A guardrail was breached in recent hours",
  "change.worse": "Found to be worse",
  "change.swapped": "Another model took the candidate's place",
  "change.noWorse": "No worse than the margin allows",
  "change.timeUp": "Its time was up",
  endedByHand: "By hand",
  earlierRuns: "Earlier runs",
  run: "Run",
  runNumber: "Run {run}",
  tested: "Tested",
  ended: "Ended",
  dollarsColumn: "Dollars",
};

/** @param {Api["Rollout"]} rollout @param {Say} say */
export function changesView({ history, terms, holdout }, say) {
  const rows = history
    .toReversed()
    .map(({ at, state, share, through, reason }) => [
      moment(at, terms.timeZone),
      stateBadge(state, terms, say),
      reason === "noWorse" && holdout
        ? say("atFirst", { share: shareWords(1 - holdout.share, say) })
        : shareWords(share, say),
      say(`change.${reason}`, { through }),
    ]);
  const columns = ["when", "stateColumn", "shareColumn", "why"];
  return card(say("changes"), scrollingTable(say("changes"), columns, rows, say));
}

/** @param {Api["Rollout"]} rollout @param {Links} links @param {Say} say */
export function earlierRunsView({ name, earlierRuns, terms }, links, say) {
  const rows = earlierRuns.map(
    ({ run, testedLabel, state, stateLabel, reason, endedAt, saved }) => [
      links.toView("rollouts", { name, run }, say("runNumber", { run })) ??
        say("runNumber", { run }),
      testedLabel ?? "–",
      runBadge(state, stateLabel),
      moment(endedAt, terms.timeZone),
      say(reason === "byHand" ? "endedByHand" : `change.${reason}`),
      saved ? savedView(saved, say) : state === "kept" ? say("notKnown") : "–",
    ],
  );
  const columns = ["run", "tested", "stateColumn", "ended", "why", "dollarsColumn"];
  return (
    rows.length && card(say("earlierRuns"), scrollingTable(say("earlierRuns"), columns, rows, say))
  );
}
