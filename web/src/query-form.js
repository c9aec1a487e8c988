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

/** A form that writes a query string. */
export class QueryForm {
  form = /** @type {HTMLFormElement} */ (h("form", { part: "controls" }));
  #shown = "";
  #drawn = "";
  /** @type {Values} */
  #kept = {};

  /** @param {(query: string) => void} ask */
  constructor(ask) {
    this.form.onsubmit = (event) => {
      event.preventDefault();
      ask(queryOf({ ...this.#kept, ...this.#typed() }));
    };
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
    const current = shown === this.#shown ? this.#typed() : values;
    const focused = this.form.querySelector(":focus")?.id;
    const wasOpen = this.form.querySelector("details")?.open;
    [this.#shown, this.#drawn] = [shown, drawn];
    this.form.replaceChildren(...fields);
    if (wasOpen) this.form.querySelector("details")?.setAttribute("open", "");
    for (const [name, value] of Object.entries(current)) this.#set(name, value);
    if (!focused) return;
    /** @type {HTMLElement?} */ (this.form.querySelector(`#${CSS.escape(focused)}`))?.focus();
  }

  /** @param {string} name */
  control(name) {
    return /** @type {HTMLInputElement | HTMLSelectElement | null} */ (
      this.form.elements.namedItem(name)
    );
  }

  /** @returns {Values} */
  #typed() {
    const entries = [...new FormData(this.form)];
    return Object.fromEntries(entries.map(([name, value]) => [name, String(value).trim()]));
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
