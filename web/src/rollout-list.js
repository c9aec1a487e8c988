// Rollouts, one row each: all of them on their own page, and the open ones on the overview.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
/** @import { Measure } from "./measures.js" */
/** @import { RangeScale } from "./range-plot.js" */
import { card, muted, warning } from "./admin-element.js";
import { PLOT_CSS } from "./admin-styles.js";
import { CHECKLIST_LABELS } from "./checklist.js";
import { DOLLAR_CSS, DOLLAR_LABELS } from "./dollars.js";
import { h } from "./dom.js";
import { roundDollars } from "./format.js";
import { actions } from "./links.js";
import { MEASURE_LABELS } from "./measures.js";
import { RANGE_CSS, RANGE_LABELS, rangeFigure, rangeScale } from "./range-plot.js";
import { dollarsView, leadMeasure } from "./rollout-figures.js";
import { appWarnings, currentBadge, ROLLOUT_LABELS, toneOf } from "./rollout-words.js";

const JUST_ENDED_MS = 72 * 3_600_000; // Longer than a weekend.

export const LIST_LABELS = {
  ...ROLLOUT_LABELS,
  ...MEASURE_LABELS,
  ...RANGE_LABELS,
  ...DOLLAR_LABELS,
  ...CHECKLIST_LABELS,
  allRollouts: "All rollouts",
  runningRollouts: "Running rollouts",
  noRollouts: "None has been started yet.",
  byHand: "Compare two sides day by day, with no rollout",
  savedNotKnown: "Its saving is not known",
  savedInAll: "{n} kept {n:run has|runs have} saved {usd} so far, as an estimate",
  lostInAll: "{n} kept {n:run has|runs have} cost {usd} more so far, as an estimate",
  aboutOne: "{name}: {sentence}",
};

export const LIST_CSS = `${PLOT_CSS}${RANGE_CSS}${DOLLAR_CSS}
[part=rollout] { display: grid; grid-template-columns: minmax(0, 1fr) 250px 236px; align-items: center; gap: 6px 28px; padding-block: 10px }
[part=rollout] + [part=rollout] { border-top: 1px solid var(--border) }
[part=rollout]:last-child { padding-bottom: 0 }
[part=rollout]:first-child { padding-top: 0 }
[part=rollout] h3 { font-size: 15px; font-weight: 600; overflow-wrap: anywhere }
[part=rollout] [part=verdict] { margin-inline-end: 6px }
[part=rollout] figcaption { margin: 0 }
[part=rollout] > :last-child { text-align: end }
@container (width < 860px) {
  [part=rollout] { grid-template-columns: minmax(0, 1fr) }
  [part=rollout] > :last-child { text-align: start }
  [part=rollout] > :empty { display: none }
}`;

/** @param {Api["RolloutList"]} list @param {Links} links @param {Say} say */
export function rolloutsView({ rollouts, savedUsd, savedN, warnings }, links, say) {
  const total =
    savedUsd !== null &&
    say(savedUsd < 0 ? "lostInAll" : "savedInAll", {
      usd: roundDollars(Math.abs(savedUsd)),
      n: savedN,
    });
  return [
    warnings.map(warning),
    appWarningsOf(rollouts, say),
    card(
      [say("allRollouts"), total],
      rollouts.length ? rows(rollouts, links, say) : muted(say("noRollouts")),
      actions(links.toView("rollout", {}, say("byHand"))),
    ),
  ];
}

/** Those that are open, need a person, or have just ended. @param {Api["RolloutList"]} list @param {Links} links @param {Say} say */
export function runningView({ rollouts }, links, say) {
  const running = rollouts.filter(
    ({ state, tone, history }) =>
      state === "running" ||
      state === "paused" ||
      tone === "attention" ||
      Date.now() - Date.parse(history[history.length - 1].at) < JUST_ENDED_MS,
  );
  if (!running.length) return null;
  const attributes = { part: "card", class: "running", "aria-label": say("runningRollouts") };
  const heading = h("h2", { class: "unseen" }, say("runningRollouts"));
  return [
    appWarningsOf(running, say),
    h("section", attributes, heading, rows(running, links, say)),
  ];
}

/** @param {Api["Rollout"][]} rollouts @param {Say} say */
const appWarningsOf = (rollouts, say) =>
  rollouts.flatMap((one) =>
    appWarnings(one).map((sentence) => warning(say("aboutOne", { name: one.name, sentence }))),
  );

/** @param {Api["Rollout"][]} rollouts @param {Links} links @param {Say} say */
function rows(rollouts, links, say) {
  const leads = rollouts.map((one) => leadMeasure(one, say));
  const scale = rangeScale(leads.map((lead) => lead?.range ?? null));
  return h(
    "ul",
    {},
    rollouts.map((one, at) => row(one, leads[at], scale, links, say)),
  );
}

/** @param {Api["Rollout"]} rollout @param {Measure | undefined} lead @param {RangeScale} scale @param {Links} links @param {Say} say */
function row(rollout, lead, scale, links, say) {
  const { name, state, headline, reason, advice, outlook } = rollout;
  const dollars = dollarsView(rollout, say);
  return h(
    "li",
    { part: "rollout", class: toneOf(rollout) },
    h(
      "div",
      {},
      h(
        "h3",
        {},
        currentBadge(rollout, say),
        " ",
        links.toView("rollouts", { name }, name) ?? name,
        `: ${headline}`,
      ),
      h(
        "p",
        {},
        reason,
        (outlook || state !== "kept") && [" ", h("span", { class: "muted" }, advice)],
      ),
    ),
    h("div", {}, lead && rangeFigure(lead, scale, say)),
    h(
      "div",
      {},
      dollars,
      state === "kept" && !rollout.saved && h("small", {}, say("savedNotKnown")),
    ),
  );
}
