/** @import { Labels } from "./types.js" */
/** @import { Failure } from "./failures.js" */
/** @import { Say } from "./format.js" */
import { CARD_CSS } from "./admin-styles.js";
import { ApiElement } from "./api-element.js";
import { fill, h } from "./dom.js";
import { FAILURES, failureView, isRefusal, UNREADABLE } from "./failures.js";
import { moment, sayer } from "./format.js";
import { Links } from "./links.js";
import { REASONS } from "./thumbs-view.js";
import { WORDS } from "./words.js";

export const CONSOLE_ROUTE = "/admin/feedback/console";
/** With this in `Accept`, that route gives a few bytes to an admin, and reads no table. */
export const SETTINGS_TYPE = "application/vnd.response-feedback.settings+json";

const LABELS = {
  ...REASONS,
  ...WORDS,
  ...FAILURES,
  loading: "Loading…",
  readAt: "Read at {moment}",
  refresh: "Refresh",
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

/** @param {string | [title: string, note: unknown]} heading @param {unknown[]} body */
export function card(heading, ...body) {
  const [title, note] = typeof heading === "string" ? [heading] : heading;
  return h(
    "section",
    { part: "card", "aria-label": title },
    h("h2", { part: "title" }, title, note && [" ", h("small", {}, note)]),
    body,
  );
}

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
  #readAt = h("span");
  #again = Object.assign(h("button"), { onclick: () => this.refresh() });
  /** When the answer was read, and Refresh. An element that wants it puts it in. @protected */
  age = h("p", { part: "age", hidden: "" }, this.#readAt, this.#again);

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

  /** Keeps the answer, unless the reader may no longer see it. @protected */
  async checkSignIn() {
    const request = this.#request;
    if (!request?.answer || request.isAsking) return;
    request.isAsking = true;
    try {
      await this.client("")("GET", CONSOLE_ROUTE, undefined, { Accept: SETTINGS_TYPE });
    } catch (failure) {
      if (request === this.#request) this.obey(failure ?? {});
    }
    request.isAsking = false;
  }

  /** A refusal takes this element's answer away, and a sign-out every element's. @protected @param {Failure} failure */
  obey(failure) {
    if (!isRefusal(failure)) return;
    /** @type {Iterable<AdminElement<any>>} */
    const refused = failure.status === 401 ? onThePage : [this];
    for (const one of refused) {
      if (one.apiBase !== this.apiBase || !one.#request?.answer) continue;
      Object.assign(one.#request, { answer: undefined, failure });
      one.requestUpdate();
    }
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

  /** The zone that `age` gives its time in. @protected @param {Answer} _answer @returns {string | null | undefined} */
  zoneOf(_answer) {
    return this.getAttribute("time-zone");
  }

  /** The form's name for a parameter. @protected @param {string} _name @returns {string | undefined} */
  labelOf(_name) {
    return undefined;
  }

  /** Rejects with a `Failure`. An element that gives `answerFor` an id makes the path here. @protected @param {string} path @returns {Promise<Answer>} */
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
    if (isSame) this.#showAge(request.answer);
    else this.requestUpdate();
    if (outcome.failure) this.obey(outcome.failure);
  }

  /** @param {Answer | undefined} shown */
  #showAge(shown) {
    const { answer, answeredAt } = this.#request ?? {};
    // It stays while a refresh is under way, so that its button keeps the focus.
    if (!answer && this.#request?.isAsking && this.age.matches(":focus-within")) return;
    this.age.hidden = !answer || answer !== shown;
    const at = answer && answeredAt && moment(answeredAt.toISOString(), this.zoneOf(answer));
    this.#readAt.textContent = this.say("readAt", { moment: at || null });
    this.#again.textContent = this.say("refresh");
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
    const opened = [...this.content.querySelectorAll("details[id][open]")];
    this.content.replaceChildren();
    fill(this.content, {}, [shown]);
    for (const { id } of opened) this.shadowRoot?.getElementById(id)?.setAttribute("open", "");
    this.#showAge(answer);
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
