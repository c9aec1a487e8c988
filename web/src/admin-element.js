/** @import { Labels } from "./types.js" */
/** @import { Failure } from "./failures.js" */
/** @import { Say } from "./format.js" */
import { CARD_CSS } from "./admin-styles.js";
import { ApiElement } from "./api-element.js";
import { fill, h } from "./dom.js";
import { FAILURES, failureView, UNREADABLE } from "./failures.js";
import { sayer } from "./format.js";
import { Links } from "./links.js";
import { REASONS } from "./thumbs-view.js";
import { WORDS } from "./words.js";

const LABELS = {
  ...REASONS,
  ...WORDS,
  ...FAILURES,
  loading: "Loading…",
  notTracked: "not tracked",
  notRead: "could not be read",
  thumbsNotRead: "thumbs could not be read",
  fromASample:
    "Guardrails, savings and counts of users come from a random sample of users, who have {share} of the answers. Thumbs, and totals of answers and dollars, are exact.",
};

/** @typedef {[name: unknown, value: unknown]} Row */

/** @param {Row[]} rows */
export const facts = (rows) =>
  h(
    "dl",
    {},
    rows.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/** @type {(title: string, ...body: unknown[]) => HTMLElement} */
export const card = (title, ...body) =>
  h("section", { part: "card", "aria-label": title }, h("h2", { part: "title" }, title), body);

/** @param {unknown} text */
export const muted = (text) => h("p", { class: "muted" }, text);

/** @param {unknown} text */
export const warning = (text) => h("p", { part: "warning" }, text);

/**
 * @template Answer
 * @typedef {{ url: string, path: string, isAsking?: boolean, answer?: Answer, answeredAt?: Date, failure?: Failure }} Request
 */

/** @type {Set<AdminElement<any>>} */
const onThePage = new Set();

function catchUp() {
  if (!document.hidden) for (const one of onThePage) if (one.checkVisibility()) one.catchUp();
}
globalThis.document?.addEventListener("visibilitychange", catchUp);
globalThis.window?.addEventListener("focus", catchUp);

/**
 * An element that shows one route's answer, or why it has none.
 * @template Answer
 */
export class AdminElement extends ApiElement {
  /** @type {Request<Answer> | undefined} */
  #request;
  #needs;
  /** The control that had the focus when the content was last replaced. */
  #focusedId = "";
  /** @protected */
  content = h("div", { class: "stack", tabindex: -1 });

  /** @param {string} css @param {Labels} labels @param {string} needs A key that every answer has. */
  constructor(css, labels, needs) {
    super(CARD_CSS + css, { ...LABELS, ...labels });
    this.#needs = needs;
    this.shadowRoot?.append(this.content);
  }

  connectedCallback() {
    super.connectedCallback();
    onThePage.add(this);
    this.catchUp();
  }

  disconnectedCallback() {
    onThePage.delete(this);
  }

  /** For when the reader comes back to it. The old answer is dimmed until the new one has come. */
  catchUp() {
    if (this.#request && !this.#request.isAsking) this.#send(this.#request);
  }

  /** Asks the server again. */
  refresh() {
    this.#request = undefined;
    this.requestUpdate();
  }

  /** @protected @returns {Say} */
  get say() {
    return sayer(this.labels);
  }

  /** @protected */
  get links() {
    return new Links(this.getAttribute("console-url"));
  }

  /** @protected */
  get request() {
    return this.#request;
  }

  /** The form's name for a parameter. @protected @param {string} _name @returns {string | undefined} */
  labelOf(_name) {
    return undefined;
  }

  /** Rejects with a `Failure`. @protected @param {string} path @returns {Promise<Answer>} */
  async ask(path) {
    const answer = await this.client("")("GET", path);
    if (answer?.[this.#needs] == null) throw UNREADABLE;
    return answer;
  }

  /**
   * The answer for this path if it has come. Asks for it once.
   * @protected @param {string} path
   */
  answerFor(path) {
    const url = this.apiBase + path;
    if (this.#request?.url !== url) this.#send((this.#request = { url, path }));
    return this.#request?.answer;
  }

  /** @param {Request<Answer>} request */
  async #send(request) {
    request.isAsking = true;
    this.content.ariaBusy = request.answer ? "true" : null;
    const outcome = await this.ask(request.path).then(
      (answer) => ({ answer, answeredAt: new Date(), failure: undefined }),
      (failure) => ({ answer: undefined, failure: failure ?? {} }),
    );
    if (request !== this.#request) return; // Nothing shows it by now.
    this.content.ariaBusy = null;
    // Drawing the same again would lose a click that is under way.
    const isSame =
      request.answer && JSON.stringify(request.answer) === JSON.stringify(outcome.answer);
    Object.assign(request, outcome, { isAsking: false });
    if (!isSame) this.requestUpdate();
    if (outcome.failure?.status !== 401) return;
    for (const other of onThePage) {
      if (other.apiBase !== this.apiBase || !other.#request?.answer) continue;
      Object.assign(other.#request, outcome);
      other.requestUpdate();
    }
  }

  /**
   * Shows the answer, or in a card why there is none.
   * @protected
   * @param {Answer | undefined} answer @param {(answer: Answer) => unknown} view
   * @param {(standIn: Node) => Node} [frame]
   */
  show(answer, view, frame = (standIn) => h("div", { part: "card" }, standIn)) {
    let shown;
    try {
      shown = answer ? view(answer) : frame(this.#standIn(this.#request?.failure));
    } catch (error) {
      console.error(error);
      shown = frame(this.#standIn(UNREADABLE));
    }
    const focused = this.shadowRoot?.activeElement;
    const hadFocus = focused && this.content.contains(focused);
    if (focused !== this.content) this.#focusedId = focused?.id ?? "";
    this.content.replaceChildren();
    fill(this.content, {}, [shown]);
    if (hadFocus) {
      const again = this.shadowRoot?.getElementById(this.#focusedId);
      (again ?? this.content).focus({ preventScroll: true });
    }
  }

  /** @param {Failure | undefined} failure */
  #standIn(failure) {
    if (failure)
      return failureView(
        failure,
        this.say,
        () => this.refresh(),
        (name) => this.labelOf(name),
      );
    return h("p", { part: "state", role: "status", class: "muted" }, this.say("loading"));
  }
}
