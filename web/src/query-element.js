/** @import { Labels } from "./types.js" */
import { AdminElement } from "./admin-element.js";
import { FORM_CSS } from "./admin-styles.js";
import { h } from "./dom.js";
import { faultsOf } from "./failures.js";
import { moment } from "./format.js";
import { QueryForm } from "./query-form.js";

const LABELS = {
  apply: "Apply",
  all: "All",
  unapplied: "These changes are not applied yet. The figures below answer the earlier question.",
  undo: "Undo changes",
  readAt: "Read at {moment}",
  refresh: "Refresh",
};

/**
 * An admin element whose route takes a query string, with a form that rewrites it.
 * @template {{ window?: { timezone?: string } }} Answer
 * @extends {AdminElement<Answer>}
 */
export class QueryElement extends AdminElement {
  /** @protected */
  controls = new QueryForm(
    (typed) => {
      const query = (this.query = this.completed(typed));
      this.refresh();
      this.dispatchEvent(
        new CustomEvent("feedback-query", { detail: { query }, bubbles: true, composed: true }),
      );
    },
    (key) => this.say(key),
  );
  #readAt = h("span");
  #again = Object.assign(h("button"), { onclick: () => this.refresh() });
  #age = h("p", { part: "age", hidden: "" }, this.#readAt, this.#again);

  /** @param {string} css @param {Labels} labels @param {string} needs */
  constructor(css, labels, needs) {
    super(FORM_CSS + css, { ...LABELS, ...labels }, needs);
    this.content.before(this.controls.form, this.#age);
  }

  /** Asking again is slow and would lose the reader's place, so its answer says how old it is. */
  catchUp() {
    if (this.request?.failure?.status === 401) super.catchUp();
  }

  /** What Apply asks, given what the form holds. @protected @param {string} query */
  completed(query) {
    return query;
  }

  /** @protected @param {string} name */
  labelOf(name) {
    return this.controls.control(name)?.labels?.[0]?.textContent ?? undefined;
  }

  /** @protected @type {AdminElement<Answer>["show"]} */
  show(answer, view, frame) {
    super.show(answer, view, frame);
    const { answeredAt, answer: asked, failure } = this.request ?? {};
    this.controls.blame(this.query ? faultsOf(failure).map(({ name }) => name) : []);
    this.#age.hidden = !answer || answer !== asked;
    const at = answeredAt && moment(answeredAt.toISOString(), answer?.window?.timezone);
    this.#readAt.textContent = this.say("readAt", { moment: at });
    this.#again.textContent = this.say("refresh");
  }

  /** The route's query string, such as "days=7&model=small". */
  get query() {
    return this.getAttribute("query") ?? "";
  }
  set query(value) {
    this.reflect("query", value);
  }

  /** @protected */
  get parameters() {
    return Object.fromEntries(new URLSearchParams(this.query));
  }

  /** @protected @param {string} route */
  withQuery(route) {
    const query = String(new URLSearchParams(this.query));
    return `${route}${query && "?"}${query}`;
  }
}
