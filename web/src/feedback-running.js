/** @import { Api } from "./types.js" */
import { AdminElement } from "./admin-element.js";
import { register } from "./api-element.js";
import { h } from "./dom.js";
import { LIST_CSS, LIST_LABELS, runningView } from "./rollout-list.js";
import { ROLLOUTS_ROUTE } from "./rollout-words.js";

const LABELS = {
  ...LIST_LABELS,
  loading: "Looking for running rollouts…",
  error: "The rollouts could not be loaded.",
};

const CSS = `${LIST_CSS}
.running { padding-block: 12px }`;

/**
 * The rollouts that are running, for the console's overview.
 * @extends {AdminElement<Api["RolloutList"]>}
 */
export class FeedbackRunning extends AdminElement {
  static observedAttributes = ["api-base", "console-url"];

  constructor() {
    super(CSS, LABELS, "rollouts");
  }

  /** Undefined until they have come, and null if they could not be read. */
  get rollouts() {
    return this.request?.failure ? null : this.request?.answer;
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    this.show(
      this.answerFor(ROLLOUTS_ROUTE),
      (list) => runningView(list, this.links, this.say),
      (standIn) => h("div", { part: "card", class: "running" }, standIn),
    );
    this.toggleAttribute("empty", !this.content.hasChildNodes());
    this.dispatchEvent(new CustomEvent("feedback-shown"));
  }
}

register("feedback-running", FeedbackRunning);
