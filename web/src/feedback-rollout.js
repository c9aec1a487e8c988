/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { AdminElement, card, muted, warning } from "./admin-element.js";
import { register } from "./api-element.js";
import { checklist } from "./checklist.js";
import { CONFIRMATION_CSS, confirmed, readOnlyNote } from "./confirmation.js";
import { DECISION_CSS, DECISION_LABELS } from "./decision-view.js";
import { ifAllView } from "./dollars.js";
import { h } from "./dom.js";
import { actions, queryOf } from "./links.js";
import { outcome } from "./outcome.js";
import { dollarsView, FIGURE_LABELS, figuresView } from "./rollout-figures.js";
import { CHANGE_LABELS, changesView, earlierRunsView } from "./rollout-history.js";
import { TERMS_LABELS, termsList } from "./rollout-terms.js";
import {
  appWarnings,
  currentBadge,
  drawnWords,
  ROLLOUTS_ROUTE,
  shareWords,
  toneOf,
} from "./rollout-words.js";

const LABELS = {
  ...DECISION_LABELS,
  ...TERMS_LABELS,
  ...FIGURE_LABELS,
  ...CHANGE_LABELS,
  notFound:
    "No rollout has that name and run, or the site does not send this address to the feedback service.",
  against: "{candidate} against {control}",
  stageOf: "{share} of {drawn} get {candidate}. This is stage {stage} of {stages}.",
  allCandidate: "Everyone gets {candidate}.",
  mostCandidate: "{share} of {drawn} get {candidate}.",
  allControl: "Everyone gets {control}.",
  wasReplaced: "The name has since been started again, so this run gives nobody anything.",
  toCurrent: "See the current run",
  follows: "Something else splits the users, so it tells and cannot act.",
  unsent: "{n} {n:message about it has|messages about it have} not been sent yet.",
  terms: "Terms",
  "do.pause": "Pause",
  "do.resume": "Resume",
  "do.advance": "Next stage",
  "do.keep": "Keep",
  "do.roll-back": "Roll back",
  endHoldout: "End the holdout",
  keepAnyway: "Keep anyway",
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
  notProved: "It has not been proved safe. These are not met: {labels}.",
};

const CSS = `${DECISION_CSS}${CONFIRMATION_CSS}
.stages { display: flex; gap: 4px; margin-top: 4px; font-size: 12px }
.stages li { flex: 1; padding-top: 2px; text-align: center; color: var(--muted); border-top: 6px solid var(--border) }
.stages .reached { border-color: var(--tone) }
.stages [aria-current] { font-weight: 600; color: inherit }
[part~=outcome] .buttons { margin-top: 4px }
.pair { align-items: start }`;

/** @typedef {Api["Rollout"]["actions"][number]} Action */

/**
 * The console's page for one rollout.
 * @extends {AdminElement<Api["Rollout"]>}
 */
export class FeedbackRollout extends AdminElement {
  static observedAttributes = ["api-base", "console-url", "name", "run", "read-only"];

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
    this.show(this.answerFor(`${this.#path}${query && "?"}${query}`), (rollout) => [
      standingView(rollout, this.#buttons(rollout), links, say),
      appWarnings(rollout).map(warning),
      checklist(rollout.checklist, rollout.daysToGo, say),
      figuresView(rollout, say),
      h(
        "div",
        { class: "pair" },
        card(say("terms"), termsList(rollout.terms, say, rollout)),
        changesView(rollout, say),
      ),
      earlierRunsView(rollout, links, say),
    ]);
  }

  /** @param {Api["Rollout"]} rollout */
  #buttons(rollout) {
    if (!rollout.actions.length) return null;
    if (this.hasAttribute("read-only")) return readOnlyNote(this.say);
    const buttons = rollout.actions.map((action) =>
      Object.assign(h("button", { id: action }, verbOf(action, rollout, this.say)), {
        onclick: () => this.#change(rollout, action),
      }),
    );
    return h("div", { class: "buttons" }, buttons);
  }

  /** @param {Api["Rollout"]} rollout @param {Action} action */
  async #change(rollout, action) {
    const { name, version, stage, terms, sides } = rollout;
    const { say } = this;
    const [share, next] = [stage - 1, stage].map((at) => shareWords(terms.stages[at] ?? null, say));
    const effect = say(`effect.${terms.follows ? "followed" : action}`, {
      share,
      next,
      drawn: drawnWords(terms, say),
      ...sides,
    });
    const isKeep = action === "keep";
    const words = {
      question: say(`ask.${action}`, { name }),
      objection: isKeep ? (rollout.objection ?? unmet(rollout, say)) : null,
      effect,
      verb: verbOf(action, rollout, say),
    };
    // From an old page, going back to control is still safe. Anything else could undo a roll-back.
    const asSeen = action === "roll-back" || action === "pause" ? "" : `?version=${version}`;
    const body = isKeep && rollout.objection ? { force: true } : undefined;
    const { wasTried } = await confirmed(this.shadowRoot, say, words, () =>
      this.client("")("POST", `${this.#path}/${action}${asSeen}`, body),
    );
    if (wasTried) this.refresh();
  }
}

/** @param {Action} action @param {Api["Rollout"]} rollout @param {Say} say */
function verbOf(action, { objection, state }, say) {
  if (action !== "keep") return say(`do.${action}`);
  return say(state === "kept" ? "endHoldout" : objection ? "keepAnyway" : "do.keep");
}

/** @param {Api["Rollout"]} rollout @param {Say} say */
function unmet({ checklist }, say) {
  const labels = checklist.filter(({ met }) => !met).map(({ label }) => label);
  return labels.length ? say("notProved", { labels: labels.join("; ") }) : null;
}

/** @param {Api["Rollout"]} rollout @param {unknown} buttons @param {Links} links @param {Say} say */
function standingView(rollout, buttons, links, say) {
  const { name, headline, reason, advice, sides, terms, isCurrent, saved, decision } = rollout;
  const hasNames = rollout.testedLabel || terms.follows;
  return outcome({ tone: toneOf(rollout), headline, why: reason, advice }, say, {
    above: h("p", {}, currentBadge(rollout, say), hasNames && ` ${say("against", sides)}`),
    below: [
      buttons,
      !isCurrent && actions(links.toView("rollouts", { name }, say("toCurrent"))),
      rollout.unsentMessages && muted(say("unsent", { n: rollout.unsentMessages })),
    ],
    beside: [
      dollarsView(rollout, say),
      saved && rollout.outlook && decision && ifAllView(decision, say),
      isCurrent && !terms.follows && stagesView(rollout, say),
      muted(whoGetsWhat(rollout, say)),
    ],
  });
}

/** @param {Api["Rollout"]} rollout @param {Say} say */
function whoGetsWhat({ isCurrent, state, share, stage, terms, sides }, say) {
  if (!isCurrent) return say("wasReplaced");
  if (terms.follows) return say("follows");
  const values = { ...sides, share: shareWords(share, say), drawn: drawnWords(terms, say) };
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
  return h("ol", { class: "stages", "aria-label": say("term.stages") }, items);
}

register("feedback-rollout", FeedbackRollout);
