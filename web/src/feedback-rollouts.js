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
import { FORM_LABELS, RolloutForm } from "./rollout-form.js";
import {
  ROLLOUT_LABELS,
  ROLLOUTS_ROUTE,
  appWarnings,
  currentBadge,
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
  startEffect: "Within 30 seconds, the first stage's share of users get the candidate.",
  startAnyway: "Start anyway",
  isKept: "{name} is kept, and a new run would put most users back on control.",
  isKeptFollowed: "{name} should be kept, and a new run would replace that verdict.",
  aboutOne: "{name}: {sentence}",
  followEffect: "It judges the two and tells you. It changes nothing for users.",
};

const CSS = `${FORM_CSS}${TABLE_CSS}${CONFIRMATION_CSS}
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

  /** @type {import("./rollout-form.js").Start} */
  #start = async (name, terms, doubt) => {
    const { say } = this;
    const effect = `${say(terms.dimension ? "followEffect" : "startEffect")} ${doubt}`;
    const last = this.request?.answer?.rollouts.find((one) => one.name === name.toLowerCase());
    const objection =
      last?.state === "kept"
        ? say(last.terms.follows ? "isKeptFollowed" : "isKept", { name: last.name })
        : null;
    const verb = say(objection ? "startAnyway" : "start");
    const words = { question: say("startQuestion", { name }), objection, effect, verb };
    const body = objection ? { ...terms, force: true } : terms;
    const { wasTried, result } = await confirmed(this.shadowRoot, say, words, () =>
      this.client(ROLLOUTS_ROUTE)("POST", `/${encodeURIComponent(name)}`, body),
    );
    if (result) this.#form?.reset();
    if (wasTried) this.refresh();
  };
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
