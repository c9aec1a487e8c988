/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Links } from "./links.js" */
import { AdminElement, card, muted, warning } from "./admin-element.js";
import { FORM_CSS, TABLE_CSS } from "./admin-styles.js";
import { register } from "./api-element.js";
import { CONFIRMATION_CSS, confirmed } from "./confirmation.js";
import { h } from "./dom.js";
import { moment } from "./format.js";
import { GUARDRAIL_LABELS } from "./guardrails.js";
import { actions } from "./links.js";
import { quickerWay, WAY_CSS } from "./plan-ways.js";
import { FORM_LABELS, RolloutForm } from "./rollout-form.js";
import {
  ROLLOUT_LABELS,
  ROLLOUTS_ROUTE,
  appWarnings,
  currentBadge,
  deciderWords,
  drawnWords,
  savedWords,
  shareWords,
} from "./rollout-words.js";
import { scrollingTable } from "./tables.js";

const LABELS = {
  ...GUARDRAIL_LABELS,
  ...ROLLOUT_LABELS,
  ...FORM_LABELS,
  all: "All rollouts",
  none: "None has been started yet.",
  byHand: "Compare two sides day by day, with no rollout",
  notKnown: "not known",
  total:
    "In all, the kept runs {saved} (n={n}). That is an estimate, and includes each name's earlier runs.",
  startQuestion: "Start {name}?",
  startEffect: "Within 30 seconds, the first stage's share of {drawn} get the candidate.",
  deciderEffect: "It is decided by {decider}.",
  takeQuicker: "Use the quicker way",
  startAnyway: "Start anyway",
  isKept: "{name} is kept, and a new run would put most users back on control.",
  isKeptFollowed: "{name} should be kept, and a new run would replace that verdict.",
  aboutOne: "{name}: {sentence}",
  followEffect: "It judges the two and tells you. It changes nothing for users.",
};

const CSS = `${FORM_CSS}${TABLE_CSS}${CONFIRMATION_CSS}${WAY_CSS}
:host { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px }
form { margin: 0 }
[role=status].stack { gap: 8px; min-height: 3em; align-content: start }`;

/**
 * The console's list of rollouts, and the form that starts one.
 * @extends {AdminElement<Api["RolloutList"]>}
 */
export class FeedbackRollouts extends AdminElement {
  static observedAttributes = ["api-base", "console-url"];

  /** @type {RolloutForm | undefined} */
  #form;

  constructor() {
    super(CSS, LABELS, "rollouts");
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const answer = this.answerFor(ROLLOUTS_ROUTE);
    this.show(answer, (list) => listView(list, this.links, this.say));
    if (!answer || this.#form) return;
    this.#form = new RolloutForm(this.say, this.client(ROLLOUTS_ROUTE), this.#start);
    this.content.after(this.#form.view);
  }

  /**
   * @param {string} name @param {Record<string, string>} terms
   * @param {Api["Plan"]} [plan] If it has come. @param {Api["RolloutList"]} [list]
   */
  #start = async (name, terms, plan, list = this.request?.answer) => {
    const { say } = this;
    const known = { plan, list };
    const objection = objectionsTo(name, known, say).filter(Boolean).join(" ");
    const quicker = plan?.refusal ? quickerWay(plan) : null;
    const words = {
      question: say("startQuestion", { name }),
      objection,
      effect: effectOf(terms, plan, say),
      verb: say(objection ? "startAnyway" : "start"),
      instead: quicker && say("takeQuicker"),
    };
    const { wasTried, choseInstead, result } = await confirmed(this.shadowRoot, say, words, () =>
      this.#startUnlessNews(name, terms, known, Boolean(objection)),
    );
    if (wasTried) this.refresh();
    if (result === "started") this.#form?.reset();
    else if (!this.checkVisibility()) return;
    else if (result) this.#start(name, terms, result.plan, result.list);
    else if (choseInstead && quicker) {
      this.#form?.take(quicker);
      this.#form?.submit();
    }
  };

  /**
   * Force overrules every objection, so it is sent only once all of them have been shown.
   * @param {string} name @param {Record<string, string>} terms @param {Known} known @param {boolean} force
   * @returns {Promise<"started" | Known>} Or what has an objection that is still to be shown.
   */
  async #startUnlessNews(name, terms, known, force) {
    const send = this.client(ROLLOUTS_ROUTE);
    const before = force && (await this.#news(name, known, known.plan));
    if (before) return before;
    try {
      await send("POST", `/${encodeURIComponent(name)}`, force ? { ...terms, force } : terms);
      return "started";
    } catch (/** @type {any} */ failure) {
      const after = !force && failure?.status === 409 && (await this.#news(name, known));
      if (after) return after;
      throw failure;
    }
  }

  /**
   * The plan and the list as they are now, if they have a new objection.
   * @param {string} name @param {Known} known @param {Api["Plan"]} [freshPlan]
   */
  async #news(name, known, freshPlan) {
    const shown = objectionsTo(name, known, this.say);
    const [isKept] = shown;
    const [plan, list] = await Promise.all([
      freshPlan ?? this.#form?.planNow(),
      isKept ? known.list : this.ask(ROLLOUTS_ROUTE).catch(() => known.list),
    ]);
    const now = { plan, list };
    return objectionsTo(name, now, this.say).some((one, at) => one && !shown[at]) ? now : null;
  }
}

/** @typedef {{ plan?: Api["Plan"], list?: Api["RolloutList"] }} Known */

/** Each has its own place, which is empty if it does not apply. @param {string} name @param {Known} known @param {Say} say */
function objectionsTo(name, { plan, list }, say) {
  const last = list?.rollouts.find((one) => one.name === name.toLowerCase());
  return [
    last?.state === "kept" &&
      say(last.terms.follows ? "isKeptFollowed" : "isKept", { name: last.name }),
    plan?.refusal,
  ];
}

/** @param {Record<string, string>} terms @param {Api["Plan"] | undefined} plan @param {Say} say */
function effectOf(terms, plan, say) {
  const doubt = plan?.warnings.find(({ code }) => !(plan.refusal && code === "tooSlow"));
  return [
    say(terms.dimension ? "followEffect" : "startEffect", { drawn: drawnWords(terms, say) }),
    say("deciderEffect", { decider: deciderWords(terms, say) }),
    doubt?.sentence,
  ].join(" ");
}

/** @param {Api["RolloutList"]} list @param {Links} links @param {Say} say */
function listView({ rollouts, savedUsd, savedN, warnings }, links, say) {
  // A warning says what could not be read, and that may be what a kept rollout has saved.
  const unknown = say(warnings.length ? "notKnown" : "notTracked");
  const rows = rollouts.map((rollout) => {
    const { name, testedLabel, state, share, saved, history, terms } = rollout;
    return [
      links.toView("rollouts", { name }, name) ?? name,
      testedLabel ?? "–",
      currentBadge(rollout, say),
      shareWords(share, say),
      moment(history[history.length - 1].at, terms.timeZone),
      saved ? savedWords(saved.usd, say) : state === "kept" ? unknown : "–",
    ];
  });
  const columns = ["name", "tested", "stateColumn", "shareColumn", "since", "soFar"];
  const ofEach = rollouts.flatMap((rollout) => {
    const { name, outlook } = rollout;
    const lapse = outlook?.code === "lapsed" ? [outlook.sentence] : [];
    return [...lapse, ...appWarnings(rollout)].map((sentence) =>
      say("aboutOne", { name, sentence }),
    );
  });
  return [
    [...warnings, ...ofEach].map(warning),
    card(
      say("all"),
      rows.length ? scrollingTable(say("all"), columns, rows, say) : muted(say("none")),
      savedUsd !== null &&
        h("p", {}, say("total", { saved: savedWords(savedUsd, say), n: savedN })),
      actions(links.toView("rollout", {}, say("byHand"))),
    ),
  ];
}

register("feedback-rollouts", FeedbackRollouts);
