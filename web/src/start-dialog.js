// What follows a press of Start: the server's plan for that name, and then the start itself.

/** @import { Api, Send } from "./types.js" */
/** @import { Choice } from "./confirmation.js" */
/** @import { Failure } from "./failures.js" */
/** @import { Say } from "./format.js" */
/** @import { Values } from "./query-form.js" */
/** @import { RolloutForm } from "./rollout-form.js" */
import { facts, muted, warning } from "./admin-element.js";
import { Dialog } from "./confirmation.js";
import { h } from "./dom.js";
import { leadsElsewhere } from "./failures.js";
import { queryOf } from "./links.js";
import { quickerWay, valuesOf } from "./plan-ways.js";
import { TERMS_LABELS, termsList } from "./rollout-terms.js";
import { drawnWords, shareWords } from "./rollout-words.js";

// The server refuses a field before it reads anything, so that answer comes before the dialog.
const OPENS_AFTER_MS = 700;

export const START_LABELS = {
  ...TERMS_LABELS,
  startQuestion: "Start {name}?",
  startEffect:
    "Where your app asks for this name, {share} of {drawn} get the candidate within 30 seconds.",
  followEffect: "It judges the two and tells you. It changes nothing for users.",
  fixedTerms: "Its terms, which cannot be changed later",
  typedTerms: "Its terms as you typed them. Any other has its default",
  waitingForPlan: "Waiting for the plan, to check the terms and show any warnings…",
  notChecked: "The plan could not be worked out, so the warnings could not be checked.",
  notStartedYet: "It was not started, because there is something new to check.",
  takeQuicker: "Use the quicker way",
  startAnyway: "Start anyway",
};

export const START_DIALOG_CSS = `
dialog { width: min(820px, 100vw - 32px) }
dialog h3 { margin-top: 4px; font-size: 14px }
dialog dl { columns: 320px; column-gap: 32px; font-size: 13px }
dialog dl div { break-inside: avoid; padding-block: 4px }
dialog ul { display: grid; gap: 6px }
dialog li { padding-inline-start: 12px; border-inline-start: 3px solid var(--tone) }`;

export class StartDialog {
  #dialog;
  #say;
  #send;
  #form;
  /** @type {Promise<string | undefined> | undefined} */
  #attempt;

  /** @param {ShadowRoot | null} root @param {Say} say @param {Send} send @param {RolloutForm} form */
  constructor(root, say, send, form) {
    this.#dialog = new Dialog(root, say);
    this.#say = say;
    this.#send = send;
    this.#form = form;
  }

  /** @returns {Promise<{ wasTried: boolean, started?: string }>} Once it has closed. */
  async run() {
    this.#check();
    await this.#dialog.closed;
    return { wasTried: Boolean(this.#attempt), started: await this.#attempt };
  }

  /** @param {Failure} [conflict] Why the server would not start it just now. */
  async #check(conflict) {
    const { typed } = this.#form;
    const fault = faultOfName(typed.rolloutName);
    if (fault) return this.#backToForm({ status: 422, detail: `rolloutName: ${fault}` });
    const wait = () => this.#ask(typed.rolloutName, [muted(this.#say("waitingForPlan"))], []);
    if (this.#dialog.isOpen) wait();
    const timer = setTimeout(wait, OPENS_AFTER_MS);
    const { plan, failure } = await this.#form.planNow(typed);
    clearTimeout(timer);
    if (plan) this.#askWith(plan, typed, conflict);
    else if (failure?.status === 422) this.#backToForm(failure);
    else this.#askWithoutPlan(typed, failure, conflict);
  }

  /** @param {Api["Plan"]} plan @param {Values} typed @param {Failure} [conflict] */
  #askWith(plan, typed, conflict) {
    const [say, name] = [this.#say, plan.name ?? typed.rolloutName];
    const shown = plan.objections.map(({ code }) => code);
    /** @type {Choice[]} */
    const choices = [
      {
        label: say(shown.length ? "startAnyway" : "start"),
        choose: () => this.#start(name, typed, shown),
        isDangerous: shown.length > 0,
      },
    ];
    const quicker = shown.includes("tooSlow") && quickerWay(plan);
    if (quicker) {
      const choose = () => (this.#form.take(valuesOf(quicker)), this.#check());
      choices.push({ label: say("takeQuicker"), choose });
    }
    this.#ask(name, [conflict && h("p", {}, say("notStartedYet")), planView(plan, say)], choices);
  }

  /** @param {Values} typed @param {Failure} [failure] @param {Failure} [conflict] */
  #askWithoutPlan(typed, failure, conflict) {
    const [say, name] = [this.#say, typed.rolloutName];
    const again = { label: say("tryAgain"), choose: () => this.#check(conflict) };
    if (failure?.status === 401) return this.#ask(name, [warning(say("signedOut"))], [again]);
    if (conflict) return this.#ask(name, [warning(conflict.detail), muted(say("noPlan"))], [again]);
    const rows = Object.entries(termsIn(typed));
    const asTyped = rows.length > 0 && [
      h("h3", {}, say("typedTerms")),
      facts(rows.map(([term, value]) => [this.#form.labelOf(term), value])),
    ];
    const choose = () => this.#start(name, typed, []);
    const anyway = { label: say("startAnyway"), choose, isDangerous: true };
    this.#ask(name, [warning(say("notChecked")), asTyped], [anyway, again]);
  }

  /** @param {string} name @param {unknown[]} body @param {Choice[]} choices */
  #ask(name, body, choices) {
    this.#dialog.ask(this.#say("startQuestion", { name }), body, choices);
  }

  /**
   * The server refuses it over any objection but those that were shown.
   * @param {string} name @param {Values} typed @param {string[]} shown
   */
  #start(name, typed, shown) {
    this.#dialog.showWorking();
    const path = `/${encodeURIComponent(name)}?${queryOf({ despite: shown.join() })}`;
    this.#attempt = this.#send("POST", path, termsIn(typed)).then(
      (started) => (this.#dialog.close(), started.name),
      (failure) => {
        if (failure?.status === 409) this.#check(failure);
        else if (failure?.status === 422) this.#backToForm(failure);
        else this.#dialog.showRefusal(failure);
      },
    );
  }

  /** @param {Failure} failure */
  #backToForm(failure) {
    this.#dialog.close();
    this.#form.refuse(failure);
  }
}

/** The server checks the rest. These would lead to another of its routes. @param {string} [name] */
function faultOfName(name) {
  if (!name) return "must be given";
  return leadsElsewhere(name) && "must be like cheaper-model: no slash, and not dots alone";
}

/** The name goes into the address, and a model's price is only for the plan. @param {Values} typed */
const termsIn = ({ rolloutName: _name, candidateModel: _priced, ...terms }) => terms;

/** @param {Api["Plan"]} plan @param {Say} say */
function planView({ terms, holdLabel, summary, objections, warnings }, say) {
  const effect = terms.follows
    ? say("followEffect")
    : say("startEffect", {
        share: shareWords(terms.stages[0], say),
        drawn: drawnWords(terms, say),
      });
  // An objection begins with the sentence of the warning that has its code.
  const others = warnings.filter(({ code }) => !objections.some((one) => one.code === code));
  const items = others.map(({ sentence }) => h("li", { class: "wait" }, sentence));
  return [
    objections.map(({ sentence }) => warning(sentence)),
    h("p", {}, effect, " ", h("strong", {}, summary)),
    items.length > 0 && [h("h3", {}, say("planWarnings", { n: items.length })), h("ul", {}, items)],
    h("h3", {}, say("fixedTerms")),
    termsList(terms, say, { holdLabel }),
  ];
}
