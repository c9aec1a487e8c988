// Ask before a change that users will feel, and stay open until the server has answered.

/** @import { Failure } from "./failures.js" */
/** @import { Say } from "./format.js" */
import { muted, warning } from "./admin-element.js";
import { fill, h } from "./dom.js";

export const CONFIRMATION_LABELS = {
  cancel: "Cancel",
  close: "Close",
  working: "Working…",
  mayOnlyRead: "You may only read. A full admin can make changes here.",
  notAllowed: "Only a full admin can do this. If you are one, reload this page.",
  outcomeUnknown: "No clear answer came, so this may or may not have happened. Close this to see.",
};

export const CONFIRMATION_CSS = `
dialog { width: min(440px, 100vw - 32px); padding: 20px; color: inherit; background: var(--surface);
  border: 1px solid var(--border); border-radius: calc(var(--radius) * 1.5) }
dialog[open] { display: flex; flex-direction: column; gap: 12px }
dialog::backdrop { background: #0008 }
dialog > .stack { gap: 12px; overflow-y: auto }
dialog [role=alert]:empty { display: none }
.buttons { display: flex; flex-wrap: wrap; gap: 10px }
dialog .buttons { justify-content: end }
button.primary { color: var(--surface); background: var(--accent); border-color: transparent }
button.dangerous { color: var(--down); border-color: currentColor }
button[aria-disabled] { opacity: .6; cursor: progress }`;

/** In place of the buttons, for an admin who may only read. @param {Say} say */
export const readOnlyNote = (say) => muted(say("mayOnlyRead"));

/** @typedef {{ label: string, choose: () => void, isDangerous?: boolean }} Choice */

/** The buttons can change between the two halves of a double click. @param {() => void} act */
const unlessRepeated = (act) => (/** @type {MouseEvent} */ click) => click.detail > 1 || act();

/** It opens with its first question, and can then ask others. */
export class Dialog {
  #heading = h("h2", { id: "question" });
  #body = h("div", { class: "stack", tabindex: 0, "aria-live": "polite" });
  #problem = h("p", { role: "alert" });
  #cancel = h("button", { autofocus: "" });
  #buttons = h("div", { class: "buttons" }, this.#cancel);
  #dialog = /** @type {HTMLDialogElement} */ (h("dialog", { "aria-labelledby": "question" }));
  #ended = new AbortController();
  #say;
  /** @type {Promise<unknown>} */
  closed = new Promise((resolve) => (this.#ended.signal.onabort = resolve));

  /** @param {ShadowRoot | null} root @param {Say} say */
  constructor(root, say) {
    this.#say = say;
    this.#dialog.append(this.#heading, this.#body, this.#problem, this.#buttons);
    this.#dialog.onclose = () => this.close();
    this.#cancel.onclick = unlessRepeated(() => this.close());
    root?.append(this.#dialog);
    // Or Back would leave a hidden dialog blocking the page.
    addEventListener("hashchange", () => this.close(), { signal: this.#ended.signal });
  }

  get isOpen() {
    return this.#dialog.open;
  }

  /**
   * The primary button is the last choice that is not dangerous, or else Cancel.
   * @param {string} question @param {unknown[]} body @param {Choice[]} choices
   */
  ask(question, body, choices) {
    if (this.#ended.signal.aborted) return;
    const primary = choices.filter(({ isDangerous }) => !isDangerous).at(-1);
    this.#heading.textContent = question;
    this.#body.replaceChildren();
    fill(this.#body, {}, body);
    this.#cancel.textContent = this.#say("cancel");
    this.#cancel.classList.toggle("primary", choices.length > 0 && !primary);
    this.#offer(
      choices.map((choice) => {
        const look = choice.isDangerous ? "dangerous" : choice === primary ? "primary" : null;
        const button = h("button", { class: look }, choice.label);
        return Object.assign(button, { onclick: unlessRepeated(choice.choose) });
      }),
    );
    if (!this.isOpen) this.#dialog.showModal();
  }

  /** From now on nothing can be chosen, and it is too late to cancel. */
  showWorking() {
    this.#cancel.textContent = this.#say("close");
    const working = h("button", { "aria-disabled": true }, this.#say("working"));
    this.#offer([working], working);
  }

  /** @param {Failure | undefined} failure */
  showRefusal(failure) {
    this.#offer([]);
    this.#problem.textContent = refusal(failure ?? {}, this.#say);
  }

  close() {
    this.#dialog.close();
    this.#dialog.remove();
    this.#ended.abort();
  }

  /** A second Enter must not choose what nobody has read. @param {HTMLElement[]} buttons */
  #offer(buttons, focused = this.#cancel) {
    while (this.#cancel.nextSibling) this.#cancel.nextSibling.remove();
    this.#buttons.append(...buttons);
    if (this.isOpen) focused.focus();
  }
}

/**
 * @template Result
 * @param {ShadowRoot | null} root @param {Say} say
 * @param {{ question: string, effect: string, verb: string, objection?: string | null }} words
 * @param {() => Promise<Result>} act
 * @returns {Promise<{ wasTried: boolean, result?: Result }>} Once it has closed.
 */
export async function confirmed(root, say, { question, effect, verb, objection }, act) {
  const dialog = new Dialog(root, say);
  /** @type {Promise<Result | undefined> | undefined} */
  let attempt;
  const choose = () => {
    dialog.showWorking();
    attempt = act().then(
      (result) => (dialog.close(), result),
      (failure) => void dialog.showRefusal(failure),
    );
  };
  dialog.ask(
    question,
    [objection && warning(objection), h("p", {}, effect)],
    [{ label: verb, choose, isDangerous: Boolean(objection) }],
  );
  await dialog.closed;
  return { wasTried: Boolean(attempt), result: await attempt };
}

/** @param {Failure} failure @param {Say} say */
function refusal({ status, detail }, say) {
  if (status === 401) return say("signedOut");
  if (status === 403) return say("notAllowed");
  if (status === 429) return say("throttled");
  const cause = typeof detail === "string" ? detail : "";
  if (status && status < 500) return cause || say("notFound");
  return `${say("outcomeUnknown")} ${cause}`;
}
