/** @import { Report } from "./types.js" */
/** @import { Say } from "./format.js" */
import { h } from "./dom.js";

const WINDOWS = ["7", "30", "90", "365"];
const DEFAULT_DAYS = "30";
const USUAL_FILTERS = ["model", "turnClass", "agent", "appVersion"];

/** The form that writes the report's query string. */
export class Controls {
  form = /** @type {HTMLFormElement} */ (h("form", { part: "controls" }));
  /** Every arm seen so far: a filtered report lists only the chosen one. @type {Record<string, Set<string>>} */
  #arms = {};
  /** A report also names the deployer's own. */
  #filters = USUAL_FILTERS;
  #drawn = "";

  /** @param {(query: string) => void} ask */
  constructor(ask) {
    this.form.onchange = () => this.#showDates();
    this.form.onsubmit = (event) => {
      event.preventDefault();
      const filled = [...new FormData(this.form)].filter(([, value]) => value);
      ask(String(new URLSearchParams(filled.map(([name, value]) => [name, String(value)]))));
    };
  }

  /** @param {string} query @param {Report | undefined} report @param {Say} say */
  update(query, report, say) {
    for (const [dimension, arms] of Object.entries(report?.arms ?? {})) {
      for (const { key } of arms) (this.#arms[dimension] ??= new Set()).add(key);
    }
    if (report) this.#filters = Object.keys(report.filters);
    const fields = this.#fields(say);
    const drawn = query + fields.map((field) => field.textContent).join();
    if (drawn === this.#drawn) return;
    // An answer that arrives while someone types must not undo their typing.
    const typed = this.form.dataset.query === query;
    const values = typed ? new FormData(this.form) : new URLSearchParams(query);
    const focused = this.form.querySelector(":focus")?.id;
    this.#drawn = drawn;
    this.form.dataset.query = query;
    this.form.replaceChildren(...fields);
    this.#set("days", values.has("from") || values.has("to") ? "" : DEFAULT_DAYS);
    for (const [name, value] of values) this.#set(name, String(value));
    this.#showDates();
    if (focused) this.#control(focused)?.focus();
  }

  /** @param {Say} say */
  #fields(say) {
    /** @type {(name: string, control: HTMLElement, label?: string) => HTMLElement} */
    const field = (name, control, label = name) =>
      h(
        "div",
        {},
        h("label", { for: name }, say(label)),
        Object.assign(control, { id: name, name }),
      );
    /** @type {(value: string, text?: string) => HTMLOptionElement} */
    const option = (value, text = value) => new Option(text, value);
    const windows = WINDOWS.map((days) => option(days, say("lastDays", { days })));
    const baselines = Object.entries(this.#arms)
      .filter(([, keys]) => keys.size > 1)
      .map(([name, keys]) =>
        h(
          "optgroup",
          { label: say(name) },
          [...keys].map((key) => option(`${name}:${key}`, key)),
        ),
      );
    return [
      field("days", h("select", {}, windows, option("", say("dates"))), "window"),
      field("from", h("input", { type: "date" })),
      field("to", h("input", { type: "date" })),
      ...this.#filters.map((name) =>
        field(
          name,
          h(
            "select",
            {},
            option("", say("all")),
            [...(this.#arms[name] ?? [])].map((key) => option(key)),
          ),
        ),
      ),
      field("splitAt", h("input", { type: "datetime-local" })),
      field("baseline", h("select", {}, option("", say("largestArm")), baselines)),
      field("margin", h("input", { type: "number", min: 1, max: 50, step: "any", placeholder: 5 })),
      h("button", { id: "apply" }, say("apply")),
    ];
  }

  /** @param {string} name */
  #control(name) {
    return /** @type {HTMLInputElement | HTMLSelectElement | null} */ (
      this.form.elements.namedItem(name)
    );
  }

  /** @param {string} name @param {string} value */
  #set(name, value) {
    const control = this.#control(name);
    if (!control) return;
    control.value = value;
    if (control.value === value) return;
    // A query from a link can hold what the control does not offer. Apply must not drop it.
    if (control instanceof HTMLSelectElement) control.add(new Option(value, value));
    else control.type = "text";
    control.value = value;
  }

  #showDates() {
    const unused = this.#control("days")?.value !== "";
    for (const control of [this.#control("from"), this.#control("to")]) {
      if (control?.parentElement) control.disabled = control.parentElement.hidden = unused;
    }
  }
}
