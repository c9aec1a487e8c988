// The form that starts a rollout, and shows its plan as it is filled in.

/** @import { Api, Send } from "./types.js" */
/** @import { Failure } from "./failures.js" */
/** @import { Say } from "./format.js" */
import { card, muted, warning } from "./admin-element.js";
import { fill, h } from "./dom.js";
import { thumbsOnlyField } from "./guardrails.js";
import { queryOf } from "./links.js";
import { WAY_LABELS, waysTable } from "./plan-ways.js";
import { field, option, typedIn } from "./query-form.js";
import { decideByOptions, decidingFields, SCORE_LABELS } from "./scores.js";

const PAUSE_MS = 600; // The route takes two requests a second.

export const FORM_LABELS = {
  ...SCORE_LABELS,
  ...WAY_LABELS,
  startOne: "Start a rollout",
  startHelp:
    "The name is the one that your app gives to choose. The candidate is what you try, and control is what users get today. The margin is how many more down thumbs in every 100 you would accept, or how many points less of a score that decides. The holdout is the share that stays on control for 14 days after a keep. The terms cannot be changed later.",
  name: "Name",
  candidateModel: "Price a model (optional)",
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

/** @typedef {(name: string, terms: Record<string, string>, plan?: Api["Plan"]) => void} Start */

export class RolloutForm {
  #form;
  #status = h("div", { class: "stack", role: "status", "aria-label": "Plan" });
  #ways = h("div", { class: "ways", hidden: "" });
  #button;
  #say;
  #send;
  /** What the plan on show, or on its way, is for. @type {string | undefined} */
  #planned;
  /** The one on show. @type {Api["Plan"] | undefined} */
  #plan;
  #timer = 0;

  /** @param {Say} say @param {Send} send @param {Start} start */
  constructor(say, send, start) {
    this.#say = say;
    this.#send = send;
    this.#form = /** @type {HTMLFormElement} */ (h("form", {}, fields(say)));
    this.#form.oninput = () => this.#planSoon();
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      const { name, candidateModel: _onlyForThePlan, ...terms } = this.#typed();
      start(name, terms, this.#plan);
    };
    this.#form.id = "terms";
    this.#button = h("button", { form: "terms", class: "primary" }, say("start"));
    const body = [this.#form, this.#status, this.#ways, h("div", {}, this.#button)];
    this.view = card(say("startOne"), muted(say("startHelp")), body);
    this.#planSoon();
  }

  reset() {
    this.#form.reset();
    this.#planSoon();
  }

  submit() {
    this.#form.requestSubmit();
  }

  /** @param {Api["Way"]} way */
  take({ decideBy, trustScore, splitBy }) {
    const values = {
      decideBy: decideBy ?? "",
      trustScore: trustScore ? "true" : "",
      splitBy: splitBy === "conversation" ? splitBy : "",
      ...(decideBy && { thumbsOnly: "" }),
    };
    for (const [name, value] of Object.entries(values)) this.#form[name].value = value;
    this.#button.focus({ preventScroll: true }); // The button that had it goes with the old plan.
    this.#planSoon();
  }

  /** Asks for the plan of what is typed, and shows it. It gives none if that fails. */
  async planNow() {
    clearTimeout(this.#timer);
    const query = this.#planned;
    /** @type {{ plan?: Api["Plan"], failure?: Failure }} */
    const { plan, failure } = await this.#send("GET", `/new/plan?${query}`).then(
      (plan) => ({ plan }),
      (failure) => ({ failure }),
    );
    if (query === this.#planned) this.#show(plan ? planView(plan) : this.#noPlan(failure), plan);
    return plan;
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
    this.#show([muted(this.#say("planning"))]);
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.planNow(), PAUSE_MS);
  }

  /** @param {Node[]} status @param {Api["Plan"]} [plan] */
  #show(status, plan) {
    this.#plan = plan;
    this.#status.replaceChildren(...status);
    const table =
      plan && plan.ways.length > 1 && waysTable(plan, (way) => this.take(way), this.#say);
    this.#ways.replaceChildren();
    fill(this.#ways, { hidden: table ? null : "" }, [table]);
    if (!plan) return;
    const known = plan.ways.flatMap(({ decideBy, hasHistory }) => (hasHistory && decideBy) || []);
    this.#form.querySelector("datalist")?.replaceChildren(...decideByOptions(known));
  }

  /** @param {Failure | undefined} failure */
  #noPlan(failure) {
    if (failure?.status === 422) return [warning(failure.detail)];
    const again = h("button", {}, this.#say("tryAgain"));
    again.onclick = () => ((this.#planned = undefined), this.#planSoon());
    return [muted(this.#say("noPlan")), h("div", {}, again)];
  }
}

/** @param {Api["Plan"]} plan */
const planView = ({ sentence, warnings }) => [
  h("p", {}, sentence),
  ...warnings.map((one) => warning(one.sentence)),
];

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
  const splits = [
    option("", say("splitBy.user")),
    option("conversation", say("splitBy.conversation")),
  ];
  return [
    field(
      "name",
      say("name"),
      h("input", { required: "", pattern: ".*\\S.*", autocomplete: "off" }),
    ),
    decidingFields([], say),
    field("splitBy", say("splitBy"), h("select", {}, splits)),
    inputs({ stages: "10%, 25%, 50%", margin: "5", hold: "2 days", maxDays: "60", holdout: "10%" }),
    field("advise", say("advise"), advise),
    inputs({ candidateModel: "claude-haiku-4-5" }),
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
