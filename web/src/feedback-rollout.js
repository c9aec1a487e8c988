/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { AdminElement, card, facts, muted, warning } from "./admin-element.js";
import { register } from "./api-element.js";
import { CONFIRMATION_CSS, confirmed } from "./confirmation.js";
import {
  DECISION_CSS,
  DECISION_LABELS,
  guardrailsView,
  historyView,
  verdictView,
  warningsView,
} from "./decision-view.js";
import { h } from "./dom.js";
import { count, moment } from "./format.js";
import { Links } from "./links.js";
import {
  ROLLOUT_LABELS,
  ROLLOUTS_ROUTE,
  savedWords,
  shareWords,
  stateBadge,
} from "./rollout-words.js";
import { scrollingTable } from "./tables.js";
import { filterPhrases } from "./words.js";

const OVERDUE_MS = 3_600_000;

const LABELS = {
  ...DECISION_LABELS,
  ...ROLLOUT_LABELS,
  notFound:
    "No rollout has that name, or the site does not send this address to the feedback service.",
  now: "Now",
  figuresSay: "The figures say: {verdict}",
  stageOf: "{share} of users get the candidate. This is stage {stage} of {stages}.",
  allCandidate: "Everyone gets the candidate.",
  allControl: "Everyone gets control.",
  follows:
    "It follows {candidate} against {control} in {dimension}. Something else splits users between them, so it tells and cannot act.",
  advises: "It only advises. Nothing changes until a person acts.",
  inStage: "In this stage, the candidate has given {ours} answers, and control {theirs}.",
  unreadStage: "Some answers could not be read, so this stage's are not counted.",
  saved: "So far it has {saved}, on n={n} answers up to {asOf}. That is an estimate.",
  checked: "The figures below are from the step of {at}.",
  overdue: "No step has looked at it for over an hour, so nothing is guarding it.",
  unsent: "Messages that wait for the next step: {n}.",
  terms: "Terms",
  endsBy: "Ends at the latest",
  hours: "{n} hours",
  filters: "Judged on",
  recent: "Guardrails in the last {hours} hours",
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
  "why.worse": "Rated worse",
  "why.noWorse": "Rated no worse than the margin allows",
  "why.timeUp": "Its time was up",
  "do.pause": "Pause",
  "do.resume": "Resume",
  "do.advance": "Next stage",
  "do.keep": "Keep",
  "do.roll-back": "Roll back",
  "ask.pause": "Pause {name}?",
  "ask.resume": "Resume {name}?",
  "ask.advance": "Move {name} to its next stage?",
  "ask.keep": "Keep {name}?",
  "ask.roll-back": "Roll back {name}?",
  "effect.pause": "Everyone gets control until it is resumed.",
  "effect.resume": "{share} of users get the candidate again.",
  "effect.advance": "{next} of users get the candidate. A stage cannot be lowered again.",
  "effect.keep": "Everyone gets the candidate, and no step watches it any more.",
  "effect.roll-back": "Everyone gets control, and this run ends.",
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
  static observedAttributes = ["api-base", "name"];

  constructor() {
    super(CSS, LABELS, "state");
  }

  get #path() {
    return `${ROLLOUTS_ROUTE}/${encodeURIComponent(this.getAttribute("name") ?? "")}`;
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say } = this;
    this.show(this.answerFor(this.#path), (rollout) => {
      const buttons = rollout.actions.map((action) => {
        const button = h("button", { id: action }, say(`do.${action}`));
        button.onclick = () => this.#change(rollout, action);
        return button;
      });
      return [
        nowView(rollout, buttons, say),
        figuresView(rollout, say),
        termsView(rollout.terms, rollout.endsBy, say),
        changesView(rollout, say),
      ];
    });
  }

  /** @param {Api["Rollout"]} rollout @param {Action} action */
  async #change({ name, version, stage, terms }, action) {
    const { say } = this;
    const [share, next] = [stage - 1, stage].map((at) => shareWords(terms.stages[at] ?? null, say));
    const effect = say(`effect.${terms.follows ? "followed" : action}`, { share, next });
    const words = { question: say(`ask.${action}`, { name }), effect, verb: say(`do.${action}`) };
    // From an old page, going back to control is still safe. Anything else could undo a roll-back.
    const asSeen = action === "roll-back" || action === "pause" ? "" : `?version=${version}`;
    const path = `${this.#path}/${action}${asSeen}`;
    const { wasTried } = await confirmed(this.shadowRoot, say, words, () =>
      this.client("")("POST", path),
    );
    if (wasTried) this.refresh();
  }
}

/** @param {Api["Rollout"]} rollout @param {HTMLElement[]} buttons @param {Say} say */
function nowView(rollout, buttons, say) {
  const { state, terms, outlook, stageTraffic: traffic, saved, checkedAt, history } = rollout;
  const seenAt = Math.max(
    Date.parse(checkedAt ?? "") || 0,
    Date.parse(history[history.length - 1].at),
  );
  const inStage = rollout.decision?.completeness?.answers.unread ? "unreadStage" : "inStage";
  const sentences = [
    terms.advise && outlook && say("advises"),
    outlook?.sentence,
    outlook &&
      traffic &&
      say(inStage, { ours: traffic.candidate.answers, theirs: traffic.control.answers }),
    saved &&
      say("saved", {
        saved: savedWords(saved.usd, say),
        n: saved.answers,
        asOf: moment(saved.asOf, terms.timeZone),
      }),
  ].filter(Boolean);
  return card(
    say("now"),
    h("p", { part: "sentence" }, stateBadge(state, say), " ", whoGetsWhat(rollout, say)),
    !terms.follows && stagesView(rollout, say),
    sentences.length && h("p", {}, sentences.join(" ")),
    outlook && traffic?.wrongSplit && warning(traffic.wrongSplit),
    state === "running" && Date.now() - seenAt > OVERDUE_MS && warning(say("overdue")),
    h("div", { class: "buttons" }, buttons),
    checkedAt && muted(say("checked", { at: moment(checkedAt, terms.timeZone) })),
    rollout.unsentMessages && muted(say("unsent", { n: rollout.unsentMessages })),
  );
}

/** @param {Api["Rollout"]} rollout @param {Say} say */
function whoGetsWhat({ state, share, stage, terms }, say) {
  if (terms.follows) return say("follows", terms.follows);
  if (state !== "running") return say(state === "kept" ? "allCandidate" : "allControl");
  return say("stageOf", { share: shareWords(share, say), stage, stages: terms.stages.length });
}

/** @param {Api["Rollout"]} rollout @param {Say} say */
function stagesView({ state, stage, terms, outlook }, say) {
  const reached = state === "kept" ? terms.stages.length + 1 : stage;
  const items = [...terms.stages, 1].map((share, at) => {
    const isCurrent = at + 1 === reached && (outlook || state === "kept");
    const attributes = {
      class: at < reached ? "reached" : null,
      "aria-current": isCurrent ? "step" : null,
    };
    return h("li", attributes, shareWords(share, say));
  });
  return h("ol", { class: "stages", "aria-label": say("stages") }, items);
}

/** @param {Api["Rollout"]} rollout @param {Say} say */
function figuresView({ decision, recent }, say) {
  if (!decision) return null;
  const links = new Links(null); // The list of rated answers cannot be filtered by a run's arm.
  // The longest stretch, and a shorter one only if it has something to add.
  const stretches = recent.filter(
    ({ guardrails }, at) => !at || guardrails.some(({ status }) => status === "breached"),
  );
  return [
    verdictView(decision, links, say, say("figuresSay", { verdict: say(decision.decision) })),
    warningsView(decision),
    guardrailsView(decision, say),
    stretches.map(({ hours, guardrails }) =>
      guardrailsView({ ...decision, guardrails, durations: null }, say, say("recent", { hours })),
    ),
    historyView(decision, links, say),
  ];
}

/** @param {Api["Terms"]} terms @param {string} endsBy @param {Say} say */
function termsView(terms, endsBy, say) {
  const filters = filterPhrases(terms.filters, say).join(" · ");
  /** @type {[string, unknown][]} */
  const rows = [
    ["margin", count(terms.marginPoints)],
    ["guardMargin", count(terms.guardMarginPoints)],
    ["slowAfterMs", terms.slowAfterMs && count(terms.slowAfterMs)],
    ["thumbsOnly", terms.thumbsOnly && say("letThumbsDecide")],
    ["hold", !terms.follows && say("hours", { n: terms.holdHours })],
    ["filters", filters],
    ["endsBy", moment(endsBy, terms.timeZone)],
  ];
  const given = rows.filter(([, value]) => value);
  return card(
    say("terms"),
    facts(given.map(([label, value]) => [say(label), value])),
    muted(`${say("marginMeans")} ${say("guardMarginMeans")}`),
  );
}

/** @param {Api["Rollout"]} rollout @param {Say} say */
function changesView({ history, terms }, say) {
  const rows = [...history]
    .reverse()
    .map(({ at, state, share, through, reason }) => [
      moment(at, terms.timeZone),
      stateBadge(state, say),
      shareWords(share, say),
      say(`through.${through}`),
      say(`why.${reason}`),
    ]);
  const columns = ["when", "stateColumn", "shareColumn", "through", "why"];
  return card(say("changes"), scrollingTable(say("changes"), columns, rows, say));
}

register("feedback-rollout", FeedbackRollout);
