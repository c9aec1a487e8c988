// The form that starts a rollout, and shows its plan as it is filled in.

/** @import { Api, Send } from "./types.js" */
/** @import { Say } from "./format.js" */
import { card, muted, warning } from "./admin-element.js";
import { h } from "./dom.js";
import { thumbsOnlyField } from "./guardrails.js";
import { queryOf } from "./links.js";
import { field, option, typedIn } from "./query-form.js";

const PAUSE_MS = 600; // The route takes two requests a second.

export const FORM_LABELS = {
  startOne: "Start a rollout",
  startHelp:
    "The name is the one that your app gives to choose. The candidate is what you try, and control is what users get today. The margin is how many more down thumbs in every 100 you would accept. The holdout is the share that stays on control for 14 days after a keep. The terms cannot be changed later.",
  name: "Name",
  moreTerms: "Guardrails and filters",
  following: "Follow a split that something else makes",
  dimension: "Dimension",
  control: "Control",
  candidate: "Candidate",
  from: "First day",
  share: "Planned share",
  advise: "When it decides",
  acts: "Act, and tell",
  onlyTells: "Only tell",
  start: "Start",
  planning: "Working out the plan…",
  noPlan: "The plan could not be worked out.",
};

/** @typedef {(name: string, terms: Record<string, string>, plan: string) => void} Start */

export class RolloutForm {
  #form;
  #plan = h("div", { class: "stack", role: "status", "aria-label": "Plan" });
  #say;
  #send;
  /** What the plan on show, or on its way, is for. @type {string | undefined} */
  #planned;
  #timer = 0;

  /** @param {Say} say @param {Send} send @param {Start} start */
  constructor(say, send, start) {
    this.#say = say;
    this.#send = send;
    this.#form = /** @type {HTMLFormElement} */ (h("form", {}, fields(say)));
    this.#form.oninput = () => this.#planSoon();
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      const { name, ...terms } = this.#typed();
      start(name, terms, this.#plan.querySelector("[part=warning]")?.textContent ?? "");
    };
    this.#form.id = "terms";
    const button = h("button", { form: "terms", class: "primary" }, say("start"));
    const help = muted(say("startHelp"));
    this.view = card(say("startOne"), help, this.#form, this.#plan, h("div", {}, button));
    this.#planSoon();
  }

  reset() {
    this.#form.reset();
    this.#planSoon();
  }

  /** Leaves out what is empty. @returns {Record<string, string>} */
  #typed() {
    return Object.fromEntries(Object.entries(typedIn(this.#form)).filter(([, value]) => value));
  }

  #planSoon() {
    const { name, ...terms } = this.#typed();
    const query = queryOf(terms);
    if (query === this.#planned) return;
    this.#planned = query;
    this.#plan.replaceChildren(muted(this.#say("planning")));
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(async () => {
      const shown = await this.#planFor(query);
      if (query === this.#planned) this.#plan.replaceChildren(...shown);
    }, PAUSE_MS);
  }

  /** @param {string} query */
  async #planFor(query) {
    try {
      /** @type {Api["Plan"]} */
      const plan = await this.#send("GET", `/new/plan?${query}`);
      return [h("p", {}, plan.sentence), ...plan.warnings.map((one) => warning(one.sentence))];
    } catch (/** @type {any} */ failure) {
      if (failure?.status === 422) return [warning(failure.detail)];
      const again = h("button", {}, this.#say("tryAgain"));
      again.onclick = () => ((this.#planned = undefined), this.#planSoon());
      return [muted(this.#say("noPlan")), h("div", {}, again)];
    }
  }
}

/** @param {Say} say */
function fields(say) {
  /** @param {Record<string, string>} placeholders */
  const inputs = (placeholders) =>
    Object.entries(placeholders).map(([name, placeholder]) =>
      field(name, say(name), h("input", { placeholder })),
    );
  /** @param {string} label @param {HTMLElement[]} more */
  const folded = (label, more) =>
    h("details", {}, h("summary", {}, say(label)), h("div", { class: "fields" }, more));
  const advise = h("select", {}, option("", say("acts")), option("true", say("onlyTells")));
  return [
    field(
      "name",
      say("name"),
      h("input", { required: "", pattern: ".*\\S.*", autocomplete: "off" }),
    ),
    inputs({ stages: "10%, 25%, 50%", margin: "5", hold: "2 days", maxDays: "60", holdout: "10%" }),
    field("advise", say("advise"), advise),
    folded(
      "moreTerms",
      inputs({
        guardMargin: "1",
        maxDuration: "1.5x",
        maxCost: "1.2x",
        slowAfterMs: "",
        agent: "",
        model: "",
        appVersion: "",
      }),
    ),
    folded("following", [
      ...inputs({ dimension: "", control: "", candidate: "", share: "" }),
      field("from", say("from"), h("input", { type: "date" })),
      thumbsOnlyField(say),
    ]),
  ];
}
