// The form that starts a rollout, and shows its plan as it is filled in.

/** @import { Api, Send } from "./types.js" */
/** @import { Failure } from "./failures.js" */
/** @import { Say } from "./format.js" */
/** @import { Values } from "./query-form.js" */
import { card, muted, warning } from "./admin-element.js";
import { fill, h } from "./dom.js";
import { queryOf } from "./links.js";
import { quickerWays, WAY_CSS, WAY_LABELS, waysTable } from "./plan-ways.js";
import { labelIn, markFaults, typedIn } from "./query-form.js";
import { FIELD_CSS, FIELD_LABELS, switchOffClashes, termFields } from "./rollout-fields.js";
import { decideByOptions } from "./scores.js";

const PAUSE_MS = 600; // The route takes two requests a second.

export const FORM_LABELS = {
  ...FIELD_LABELS,
  ...WAY_LABELS,
  startOne: "Start a rollout",
  startHelp:
    "It tries a candidate, such as a cheaper model, against control, which is what users get today. Then it keeps the candidate or rolls it back.",
  start: "Start",
  plan: "Plan",
  planning: "Working out the plan…",
  noPlan: "The plan could not be worked out.",
  seeFaults: "There is no plan until what is marked above is put right.",
  planWarnings: "{n} {n:warning|warnings}",
  planBasis: "How this was worked out",
};

export const START_FORM_CSS = `${FIELD_CSS}${WAY_CSS}
.plan { gap: 8px; padding-top: 14px; border-top: 1px solid var(--border) }
.plan > header { display: flex; align-items: start; justify-content: space-between; gap: 16px }
.plan > header > button { flex: none; min-width: 88px }
.plan [role=status] { display: grid; justify-items: start; gap: 6px; padding-top: 5px }
.plan .stack { gap: 8px }
.too-slow { color: var(--down) }
.plan [inert] { opacity: .4 }`;

/** @typedef {{ plan?: Api["Plan"], failure?: Failure }} Planned */

export class RolloutForm {
  #form = /** @type {HTMLFormElement} */ (h("form", { id: "terms", novalidate: "" }));
  #status;
  #more = h("div", { class: "stack" });
  #button;
  #say;
  #send;
  /** The terms that the plan on show, or on its way, is for. @type {string | undefined} */
  #planned;
  #asks = 0;
  #timer = 0;

  /** @param {Say} say @param {Send} send @param {() => void} start */
  constructor(say, send, start) {
    this.#say = say;
    this.#send = send;
    this.#form.append(...termFields(say));
    this.#form.oninput = () => this.#planSoon();
    this.#form.onsubmit = (event) => (event.preventDefault(), start());
    this.#status = h("div", { role: "status", "aria-label": say("plan") });
    this.#button = h("button", { form: "terms", class: "primary" }, say("start"));
    const line = h("header", {}, this.#status, this.#button);
    const plan = h("div", { class: "plan stack" }, line, this.#more);
    this.view = card(say("startOne"), muted(say("startHelp")), this.#form, plan);
    this.#planSoon();
  }

  /** Leaves out what is empty. @returns {Values} */
  get typed() {
    return Object.fromEntries(Object.entries(typedIn(this.#form)).filter(([, value]) => value));
  }

  /** @param {string} name */
  labelOf(name) {
    return labelIn(this.#form, name);
  }

  reset() {
    this.#form.reset();
    this.#planSoon();
  }

  /** @param {Values} values */
  take(values) {
    for (const [name, value] of Object.entries(values)) {
      const control = this.#form[name];
      if (control.value !== value) control.closest("details")?.setAttribute("open", "");
      control.value = value;
    }
    this.#button.focus({ preventScroll: true }); // The button that had it goes with the old plan.
    this.#planSoon();
  }

  /** Asks for that plan, and shows it unless a later one was asked for. @param {Values} asked */
  async planNow(asked) {
    clearTimeout(this.#timer);
    const ask = ++this.#asks;
    /** @type {Planned} */
    const planned = await this.#send("GET", `/new/plan?${queryOf(asked)}`).then(
      (plan) => ({ plan }),
      (failure) => ({ failure }),
    );
    if (ask === this.#asks) this.#show(planned);
    return planned;
  }

  /** Marks the fields that a 422 names, and goes to the first. @param {Failure} failure */
  refuse(failure) {
    clearTimeout(this.#timer);
    this.#asks++; // A plan that is on its way would take the marks off.
    this.#show({ failure });
    /** @type {HTMLElement?} */ (this.#form.querySelector("[aria-invalid]"))?.focus();
  }

  #planSoon() {
    switchOffClashes(this.#form);
    const { rolloutName: _onlyForTheStart, ...terms } = this.typed;
    if (queryOf(terms) === this.#planned) return;
    this.#planned = queryOf(terms);
    this.#asks++;
    this.#status.replaceChildren(muted(this.#say("planning")));
    this.#more.inert = true;
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.planNow(terms), PAUSE_MS);
  }

  /** @param {Planned} planned */
  #show({ plan, failure }) {
    const unplaced = markFaults(this.#form, failure);
    const wereOpen = [...this.#more.querySelectorAll("details[open]")].map(({ id }) => id);
    this.#more.replaceChildren();
    this.#more.inert = false;
    if (!plan) {
      this.#planned = undefined; // So that any change asks again, even one of the name.
      const faults = unplaced.map(({ sentence }) => warning(sentence));
      this.#status.replaceChildren(...(faults.length ? faults : this.#noPlan(failure)));
      return;
    }
    this.#status.replaceChildren(...planLines(plan));
    fill(this.#more, {}, this.#moreOf(plan));
    for (const one of this.#more.querySelectorAll("details")) one.open = wereOpen.includes(one.id);
    const known = plan.ways.flatMap(({ decideBy, hasHistory }) => (hasHistory && decideBy) || []);
    this.#form.querySelector("datalist")?.replaceChildren(...decideByOptions(known));
  }

  /** @param {Api["Plan"]} plan */
  #moreOf(plan) {
    const [say, take] = [this.#say, this.take.bind(this)];
    const others = plan.warnings.filter(({ code }) => code !== "tooSlow");
    /** @type {(id: string, ...body: unknown[]) => HTMLElement} */
    const folded = (id, ...body) => {
      const summary = h("summary", {}, say(id, { n: others.length }));
      return h("details", { id }, summary, h("div", { class: "stack" }, body));
    };
    const warnings = others.map(({ sentence }) => warning(sentence));
    const table = plan.ways.length > 1 && waysTable(plan, take, say);
    return [
      quickerWays(plan, take, say),
      others.length > 0 && folded("planWarnings", warnings),
      folded("planBasis", h("p", {}, plan.sentence), table),
    ];
  }

  /** @param {Failure | undefined} failure */
  #noPlan(failure) {
    if (failure?.status === 422) return [muted(this.#say("seeFaults"))];
    const again = h("button", {}, this.#say("tryAgain"));
    again.onclick = () => this.take({});
    return [muted(this.#say(failure?.status === 401 ? "signedOut" : "noPlan")), again];
  }
}

/** @param {Api["Plan"]} plan */
function planLines({ summary, warnings, candidateCost }) {
  const tooSlow = warnings.find(({ code }) => code === "tooSlow");
  return [
    h(
      "p",
      {},
      h("strong", {}, summary),
      " ",
      tooSlow && h("span", { class: "too-slow" }, tooSlow.sentence),
    ),
    ...(candidateCost ? [h("p", {}, candidateCost.sentence)] : []),
  ];
}
