/** @import { Say } from "./format.js" */
import { h } from "./dom.js";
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
  #say;

  /** @param {(query: string) => void} ask @param {Say} say */
  constructor(ask, say) {
    this.#say = say;
    this.form.onsubmit = (event) => {
      event.preventDefault();
      ask(queryOf({ ...this.#kept, ...typedIn(this.form) }));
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
    return /** @type {HTMLInputElement | HTMLSelectElement | null} */ (
      this.form.elements.namedItem(name)
    );
  }

  /** @param {string[]} names The fields that the server refused. */
  blame(names) {
    for (const control of this.form.querySelectorAll("input, select")) {
      control.ariaInvalid = names.includes(control.id) ? "true" : null;
      if (control.ariaInvalid) control.closest("details")?.setAttribute("open", "");
    }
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
    /** @type {HTMLElement?} */ (this.form.querySelector("#apply"))?.focus();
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
