/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { AdminElement, card, facts, muted, warning } from "./admin-element.js";
import { register } from "./api-element.js";
import { CONFIRMATION_CSS, confirmed } from "./confirmation.js";
import { DECISION_CSS, DECISION_LABELS } from "./decision-view.js";
import { h } from "./dom.js";
import { count, moment } from "./format.js";
import { actions, queryOf } from "./links.js";
import { FIGURE_LABELS, holdoutView, trialView } from "./rollout-figures.js";
import {
  appWarnings,
  badge,
  currentBadge,
  deciderWords,
  drawnWords,
  ROLLOUT_LABELS,
  ROLLOUTS_ROUTE,
  savedWords,
  shareWords,
  sideNames,
  stateBadge,
} from "./rollout-words.js";
import { scrollingTable } from "./tables.js";
import { filterPhrases } from "./words.js";

const OVERDUE_MS = 3_600_000;

const LABELS = {
  ...DECISION_LABELS,
  ...ROLLOUT_LABELS,
  ...FIGURE_LABELS,
  notFound:
    "No rollout has that name and run, or the site does not send this address to the feedback service.",
  now: "Now",
  stageOf: "{share} of {drawn} get {candidate}. This is stage {stage} of {stages}.",
  allCandidate: "Everyone gets {candidate}.",
  mostCandidate: "{share} of {drawn} get {candidate}.",
  allControl: "Everyone gets {control}.",
  wasReplaced: "The name has since been started again, so this run gives nobody anything.",
  toCurrent: "See the current run",
  tests: "What it tested: {testedLabel}.",
  follows:
    "It follows {candidate} against {control} in {dimension}. Something else splits users between them, so it tells and cannot act.",
  advises: "It only advises. Nothing changes until a person acts.",
  inStage: "In this stage, {candidate} has given {ofCandidate} answers, and {control} {ofControl}.",
  unreadStage: "Some answers could not be read, so this stage's are not counted.",
  saved: "So far it has {saved}, on n={n} answers up to {asOf}. That is an estimate.",
  overdue: "No step has looked at it for over an hour, so nothing is guarding it.",
  unsent: "Messages that wait for the next step: {n}.",
  terms: "Terms",
  decidedBy: "Decided by",
  endsBy: "Ends at the latest",
  hours: "{n} hours",
  filters: "Judged on",
  none: "none",
  off: "off",
  times: "{n}x control's",
  forDays: "{share}, for 14 days",
  followedFrom: "Judged from",
  plannedShare: "Planned share",
  advise: "When it decides",
  onlyTells: "It only tells",
  earlierRuns: "Earlier runs",
  run: "Run",
  runNumber: "Run {run}",
  atFirst: "{share} at first",
  changes: "History",
  when: "When",
  through: "Through",
  why: "Why",
  "through.step": "the step",
  "through.console": "the console",
  "through.command": "the command",
  "why.started": "Started",
  "why.byHand": "By hand",
  "why.stagePassed": "The stage was passed",
  "why.guardrail": "A guardrail was breached",
  "why.recentGuardrail": "A guardrail was breached in recent hours",
  "why.worse": "Found to be worse",
  "why.swapped": "Another model took the candidate's place",
  "why.noWorse": "No worse than the margin allows",
  "why.timeUp": "Its time was up",
  "do.pause": "Pause",
  "do.resume": "Resume",
  "do.advance": "Next stage",
  "do.keep": "Keep",
  keepAnyway: "Keep anyway",
  "do.roll-back": "Roll back",
  "ask.pause": "Pause {name}?",
  "ask.resume": "Resume {name}?",
  "ask.advance": "Move {name} to its next stage?",
  "ask.keep": "Keep {name}?",
  "ask.roll-back": "Roll back {name}?",
  "effect.pause": "Everyone gets {control} until it is resumed.",
  "effect.resume": "{share} of {drawn} get {candidate} again.",
  "effect.advance": "{next} of {drawn} get {candidate}. A stage cannot be lowered again.",
  "effect.keep": "Everyone gets {candidate}, with no holdout, and no step judges it any more.",
  "effect.roll-back": "Everyone gets {control}, and this run ends.",
  "effect.followed":
    "Something else splits its users, so this changes only what is recorded and told.",
};

const CSS = `${DECISION_CSS}${CONFIRMATION_CSS}
.decided h2 { font-size: 20px }
.stages { display: flex; flex-wrap: wrap; gap: 6px }
.stages li { flex: 1; padding: 4px 8px; text-align: center; white-space: nowrap; color: var(--muted); border-top: 4px solid var(--border) }
.stages .reached { border-color: var(--accent) }
.stages [aria-current] { font-weight: 600; color: inherit }`;

/** @typedef {Api["Rollout"]["actions"][number]} Action */

/**
 * The console's page for one rollout.
 * @extends {AdminElement<Api["Rollout"]>}
 */
export class FeedbackRollout extends AdminElement {
  static observedAttributes = ["api-base", "console-url", "name", "run"];

  constructor() {
    super(CSS, LABELS, "state");
  }

  get #path() {
    return `${ROLLOUTS_ROUTE}/${encodeURIComponent(this.getAttribute("name") ?? "")}`;
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say, links } = this;
    const query = queryOf({ run: this.getAttribute("run") });
    this.show(this.answerFor(`${this.#path}${query && "?"}${query}`), (rollout) => {
      const buttons = rollout.actions.map((action) => {
        const button = h("button", { id: action }, say(`do.${action}`));
        button.onclick = () => this.#change(rollout, action);
        return button;
      });
      return [
        nowView(rollout, buttons, links, say),
        holdoutView(rollout, say),
        trialView(rollout, say),
        termsView(rollout.terms, rollout.endsBy, say),
        changesView(rollout, say),
        earlierRunsView(rollout, links, say),
      ];
    });
  }

  /** @param {Api["Rollout"]} rollout @param {Action} action */
  async #change(rollout, action) {
    const { name, version, stage, terms } = rollout;
    const { say } = this;
    const [share, next] = [stage - 1, stage].map((at) => shareWords(terms.stages[at] ?? null, say));
    const effect = say(`effect.${terms.follows ? "followed" : action}`, {
      share,
      next,
      drawn: drawnWords(terms, say),
      ...sideNames(rollout, say),
    });
    const objection = action === "keep" ? rollout.objection : null;
    const verb = say(objection ? "keepAnyway" : `do.${action}`);
    const words = { question: say(`ask.${action}`, { name }), objection, effect, verb };
    // From an old page, going back to control is still safe. Anything else could undo a roll-back.
    const asSeen = action === "roll-back" || action === "pause" ? "" : `?version=${version}`;
    const path = `${this.#path}/${action}${asSeen}`;
    const { wasTried } = await confirmed(this.shadowRoot, say, words, () =>
      this.client("")("POST", path, objection ? { force: true } : undefined),
    );
    if (wasTried) this.refresh();
  }
}

/** @param {Api["Rollout"]} rollout @param {HTMLElement[]} buttons @param {Links} links @param {Say} say */
function nowView(rollout, buttons, links, say) {
  const { name, testedLabel, state, terms, outlook, saved, checkedAt, history } = rollout;
  const traffic = outlook && state !== "kept" ? rollout.stageTraffic : null;
  const hasLapsed = outlook?.code === "lapsed";
  const isJudged = outlook && state !== "paused" && !hasLapsed;
  const seenAt = Math.max(
    Date.parse(rollout.holdout?.checkedAt ?? checkedAt ?? "") || 0,
    Date.parse(history[history.length - 1].at),
  );
  const inStage = rollout.decision?.completeness?.answers.unread ? "unreadStage" : "inStage";
  const sentences = [
    terms.advise && outlook && say("advises"),
    !hasLapsed && outlook?.sentence,
    traffic &&
      say(inStage, {
        ...sideNames(rollout, say),
        ofCandidate: traffic.candidate.answers,
        ofControl: traffic.control.answers,
      }),
    saved &&
      say("saved", {
        saved: savedWords(saved.usd, say),
        n: saved.answers,
        asOf: moment(saved.asOf, terms.timeZone),
      }),
  ].filter(Boolean);
  return card(
    say("now"),
    h("p", { part: "sentence" }, currentBadge(rollout, say), " ", whoGetsWhat(rollout, say)),
    testedLabel && h("p", {}, say("tests", { testedLabel })),
    rollout.isCurrent && !terms.follows && stagesView(rollout, say),
    hasLapsed && warning(outlook.sentence),
    rollout.overruledBy && warning(rollout.overruledBy),
    sentences.length && h("p", {}, sentences.join(" ")),
    appWarnings(rollout).map(warning),
    traffic?.wrongSplit && warning(traffic.wrongSplit),
    isJudged && Date.now() - seenAt > OVERDUE_MS && warning(say("overdue")),
    buttons.length && h("div", { class: "buttons" }, buttons),
    !rollout.isCurrent && actions(links.toView("rollouts", { name }, say("toCurrent"))),
    checkedAt && muted(say("checked", { at: moment(checkedAt, terms.timeZone) })),
    rollout.unsentMessages && muted(say("unsent", { n: rollout.unsentMessages })),
  );
}

/** @param {Api["Rollout"]} rollout @param {Say} say */
function whoGetsWhat(rollout, say) {
  const { state, share, stage, terms } = rollout;
  if (!rollout.isCurrent) return say("wasReplaced");
  if (terms.follows) return say("follows", terms.follows);
  const values = {
    ...sideNames(rollout, say),
    share: shareWords(share, say),
    drawn: drawnWords(terms, say),
  };
  if (!share) return say("allControl", values);
  if (state === "kept") return say(share < 1 ? "mostCandidate" : "allCandidate", values);
  return say("stageOf", { ...values, stage, stages: terms.stages.length });
}

/** @param {Api["Rollout"]} rollout @param {Say} say */
function stagesView({ state, share, stage, terms, holdout }, say) {
  const shares = [...terms.stages, ...(holdout ? [1 - holdout.share] : []), 1];
  let reached = holdout ? shares.length - 1 : stage;
  if (state === "kept" && share === 1) reached = shares.length;
  const items = shares.map((one, at) => {
    const isCurrent = at + 1 === reached && (share || state === "paused");
    const attributes = {
      class: at < reached ? "reached" : null,
      "aria-current": isCurrent ? "step" : null,
    };
    return h("li", attributes, shareWords(one, say));
  });
  return h("ol", { class: "stages", "aria-label": say("stages") }, items);
}

/** @param {Api["Terms"]} terms @param {string} endsBy @param {Say} say */
function termsView(terms, endsBy, say) {
  const filters = filterPhrases(terms.filters, say).join(" · ");
  const { follows } = terms;
  const limit = (/** @type {number | null} */ n) => (n ? say("times", { n }) : say("off"));
  const holdout = terms.holdout
    ? say("forDays", { share: shareWords(terms.holdout, say) })
    : say("none");
  /** @type {[string, unknown][]} */
  const rows = [
    ["decidedBy", deciderWords(terms, say)],
    ["splitBy", !follows && say(`splitBy.${terms.splitBy}`)],
    ["margin", count(terms.marginPoints)],
    ["guardMargin", count(terms.guardMarginPoints)],
    ["maxDuration", limit(terms.maxDuration)],
    ["maxCost", limit(terms.maxCost)],
    ["slowAfterMs", terms.slowAfterMs && count(terms.slowAfterMs)],
    ["thumbsOnly", terms.thumbsOnly && say("letThumbsDecide")],
    ["advise", terms.advise && say("onlyTells")],
    ["stages", terms.stages.map((share) => shareWords(share, say)).join(", ")],
    ["hold", !follows && say("hours", { n: terms.holdHours })],
    ["holdout", !follows && holdout],
    ["followedFrom", follows && moment(follows.since, terms.timeZone)],
    ["plannedShare", follows?.plannedShare && shareWords(follows.plannedShare, say)],
    ["filters", filters],
    ["endsBy", moment(endsBy, terms.timeZone)],
  ];
  const given = rows.filter(([, value]) => value);
  return card(
    say("terms"),
    facts(given.map(([label, value]) => [say(label), value])),
    muted(`${say(terms.decideBy ? "scoreMarginMeans" : "marginMeans")} ${say("guardMarginMeans")}`),
  );
}

/** @param {Api["Rollout"]} rollout @param {Say} say */
function changesView({ history, terms, holdout }, say) {
  const rows = [...history]
    .reverse()
    .map(({ at, state, share, through, reason }) => [
      moment(at, terms.timeZone),
      stateBadge(state, terms, say),
      reason === "noWorse" && holdout
        ? say("atFirst", { share: shareWords(1 - holdout.share, say) })
        : shareWords(share, say),
      say(`through.${through}`),
      say(`why.${reason}`),
    ]);
  const columns = ["when", "stateColumn", "shareColumn", "through", "why"];
  return card(say("changes"), scrollingTable(say("changes"), columns, rows, say));
}

/** @param {Api["Rollout"]} rollout @param {Links} links @param {Say} say */
function earlierRunsView({ name, earlierRuns, terms }, links, say) {
  const rows = earlierRuns.map(
    ({ run, testedLabel, state, stateLabel, reason, endedAt, saved }) => [
      links.toView("rollouts", { name, run }, say("runNumber", { run })) ??
        say("runNumber", { run }),
      testedLabel ?? "–",
      badge(state, stateLabel),
      moment(endedAt, terms.timeZone),
      say(`why.${reason}`),
      saved ? savedWords(saved.usd, say) : state === "kept" ? say("notTracked") : "–",
    ],
  );
  const columns = ["run", "tested", "stateColumn", "since", "why", "soFar"];
  return (
    rows.length && card(say("earlierRuns"), scrollingTable(say("earlierRuns"), columns, rows, say))
  );
}

register("feedback-rollout", FeedbackRollout);
