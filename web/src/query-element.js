/** @import { Labels } from "./types.js" */
import { AdminElement } from "./admin-element.js";
import { FORM_CSS } from "./admin-styles.js";
import { isRefusal } from "./failures.js";
import { labelIn, markFaults, QueryForm } from "./query-form.js";
import { WINDOW_LABELS } from "./window-control.js";

const LABELS = {
  ...WINDOW_LABELS,
  apply: "Apply",
  all: "All",
  unapplied: "These changes are not applied yet. The figures below answer the earlier question.",
  undo: "Undo changes",
};

/**
 * An admin element whose route takes a query string, with a form that rewrites it.
 * @template {{ window?: { timezone?: string } }} Answer
 * @extends {AdminElement<Answer>}
 */
export class QueryElement extends AdminElement {
  /** @protected */
  controls = new QueryForm(
    (query) => {
      this.query = query;
      this.refresh();
      this.dispatchEvent(
        new CustomEvent("feedback-query", { detail: { query }, bubbles: true, composed: true }),
      );
    },
    (key) => this.say(key),
  );

  /** @param {string} css @param {Labels} labels @param {string} needs */
  constructor(css, labels, needs) {
    super(FORM_CSS + css, { ...LABELS, ...labels }, needs);
    this.content.before(this.controls.form, this.age);
  }

  /** Asking again is slow and would lose the reader's place, so its answer says how old it is. */
  catchUp() {
    if (isRefusal(this.request?.failure)) super.catchUp();
    else this.checkSignIn();
  }

  /** @protected @param {Answer} answer */
  zoneOf(answer) {
    return answer.window?.timezone;
  }

  /** @protected @param {string} name */
  labelOf(name) {
    return labelIn(this.controls.form, name);
  }

  /** @protected @type {AdminElement<Answer>["show"]} */
  show(answer, view, frame) {
    super.show(answer, view, frame);
    markFaults(this.controls.form, this.query ? this.request?.failure : undefined);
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
