/** @import { Say } from "./format.js" */
/** @import { Failure } from "./failures.js" */
import { fill, h } from "./dom.js";
import { faultsOf } from "./failures.js";
import { queryOf } from "./links.js";

/** @typedef {Record<string, string>} Values */

/** @type {(name: string, label: string, control: HTMLElement) => HTMLElement} */
export const field = (name, label, control) =>
  h(
    "div",
    { class: "field" },
    h("label", { for: name }, label),
    Object.assign(control, { id: name, name }),
  );

/** @type {(value: string, text?: string) => HTMLOptionElement} */
export const option = (value, text = value) => new Option(text, value);

/** @param {string} text */
export const applyButton = (text) => h("button", { id: "apply" }, text);

/** @param {HTMLFormElement} form @returns {Values} */
export const typedIn = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, `${value}`.trim()]));

/** @param {HTMLFormElement} form @param {string} name */
const controlIn = (form, name) =>
  /** @type {HTMLInputElement | HTMLSelectElement | null} */ (form.elements.namedItem(name));

/** @param {HTMLFormElement} form @param {string} name */
export const labelIn = (form, name) => controlIn(form, name)?.labels?.[0]?.textContent ?? undefined;

/**
 * Puts each message of a 422 under the field that it is about, in place of any earlier ones.
 * @param {HTMLFormElement} form @param {Failure | undefined} failure
 * @returns The faults that have no field in this form.
 */
export function markFaults(form, failure) {
  for (const message of form.querySelectorAll("[part=fault]")) message.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    fill(control, { "aria-invalid": null, "aria-describedby": null });
  }
  const faults = faultsOf(failure, (name) => labelIn(form, name));
  for (const { name, sentence } of faults) {
    const control = controlIn(form, name);
    if (!labelIn(form, name) || !control || control.ariaInvalid) continue;
    const id = `${name}-fault`;
    fill(control, { "aria-invalid": true, "aria-describedby": id });
    control.after(h("p", { id, part: "fault" }, sentence[0].toUpperCase() + sentence.slice(1)));
    control.closest("details")?.setAttribute("open", "");
  }
  return faults.filter(({ name }) => !labelIn(form, name));
}

/** A form that writes a query string, and says when it differs from the one in force. */
export class QueryForm {
  form = /** @type {HTMLFormElement} */ (h("form", { part: "controls" }));
  #shown = "";
  #drawn = "";
  /** @type {Values} */
  #kept = {};
  /** @type {Values} */
  #applied = {};
  #unapplied = h("p", { part: "unapplied", "aria-live": "polite", hidden: "" });
  #ask;
  #say;

  /** @param {(query: string) => void} ask @param {Say} say */
  constructor(ask, say) {
    this.#ask = ask;
    this.#say = say;
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.#apply([]);
    };
    for (const type of ["input", "change"]) this.form.addEventListener(type, () => this.#compare());
    // After the browser has emptied the fields.
    this.form.onreset = () => setTimeout(() => this.#undo());
  }

  /**
   * @param {HTMLElement[]} fields @param {Values} values
   * @param {Values} [kept] Parameters that have no field, and that Apply must not drop.
   */
  update(fields, values, kept = {}) {
    this.#kept = kept;
    const shown = JSON.stringify(values);
    const drawn = shown + fields.map((one) => one.outerHTML).join();
    if (drawn === this.#drawn) return;
    // An answer that arrives while someone types must not undo their typing.
    const current = shown === this.#shown ? typedIn(this.form) : values;
    const focused = this.form.querySelector(":focus")?.id;
    const wasOpen = this.form.querySelector("details")?.open;
    [this.#shown, this.#drawn, this.#applied] = [shown, drawn, values];
    this.form.replaceChildren(...fields, this.#unapplied);
    if (wasOpen) this.form.querySelector("details")?.setAttribute("open", "");
    for (const [name, value] of Object.entries(current)) this.#set(name, value);
    this.form.dispatchEvent(new Event("change"));
    if (!focused) return;
    /** @type {HTMLElement?} */ (this.form.querySelector(`#${CSS.escape(focused)}`))?.focus();
  }

  /** @param {string} name */
  control(name) {
    return controlIn(this.form, name);
  }

  /** Applies what is typed, without some parameters. @param {string[]} names */
  applyWithout(names) {
    this.#focusApply(); // The control that has the focus may go with them.
    this.#apply(names);
  }

  /** @param {string[]} without */
  #apply(without) {
    const asked = Object.entries({ ...this.#kept, ...typedIn(this.form) });
    this.#ask(queryOf(Object.fromEntries(asked.filter(([name]) => !without.includes(name)))));
  }

  #focusApply() {
    /** @type {HTMLElement?} */ (this.form.querySelector("#apply"))?.focus();
  }

  #compare() {
    const typed = Object.entries(typedIn(this.form));
    const isSame = typed.every(([name, value]) => value === (this.#applied[name] ?? "").trim());
    if (isSame === this.#unapplied.hidden) return;
    this.#unapplied.hidden = isSame;
    const undo = h("button", { type: "reset" }, this.#say("undo"));
    this.#unapplied.replaceChildren(...(isSame ? [] : [this.#say("unapplied"), undo]));
  }

  #undo() {
    for (const [name, value] of Object.entries(this.#applied)) this.#set(name, value);
    this.form.dispatchEvent(new Event("change"));
    this.#focusApply();
  }

  /** @param {string} name @param {string} value */
  #set(name, value) {
    const control = this.control(name);
    if (!control) return;
    control.value = value;
    if (control.value === value) return;
    // A query from a link can hold what the control does not offer. Apply must not drop it.
    if (control instanceof HTMLSelectElement) control.add(option(value));
    else control.type = "text";
    control.value = value;
  }
}
