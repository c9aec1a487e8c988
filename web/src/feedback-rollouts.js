/** @import { Api } from "./types.js" */
import { AdminElement } from "./admin-element.js";
import { FORM_CSS } from "./admin-styles.js";
import { register } from "./api-element.js";
import { CONFIRMATION_CSS, readOnlyNote } from "./confirmation.js";
import { FORM_LABELS, RolloutForm, START_FORM_CSS } from "./rollout-form.js";
import { LIST_CSS, LIST_LABELS, rolloutsView } from "./rollout-list.js";
import { ROLLOUTS_ROUTE } from "./rollout-words.js";
import { START_DIALOG_CSS, START_LABELS, StartDialog } from "./start-dialog.js";

const LABELS = { ...FORM_LABELS, ...START_LABELS, ...LIST_LABELS };

const CSS = `${FORM_CSS}${CONFIRMATION_CSS}${LIST_CSS}${START_FORM_CSS}${START_DIALOG_CSS}
:host { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px }`;

/**
 * The console's list of rollouts, and the form that starts one.
 * @extends {AdminElement<Api["RolloutList"]>}
 */
export class FeedbackRollouts extends AdminElement {
  static observedAttributes = ["api-base", "console-url", "read-only"];

  /** @type {RolloutForm | undefined} */
  #form;
  #isStarting = false;

  constructor() {
    super(CSS, LABELS, "rollouts");
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say } = this;
    const answer = this.answerFor(ROLLOUTS_ROUTE);
    const isReadOnly = this.hasAttribute("read-only");
    this.show(answer, (list) => [
      rolloutsView(list, this.links, say),
      isReadOnly && readOnlyNote(say),
    ]);
    this.#form?.view.toggleAttribute("hidden", isReadOnly);
    if (!answer || isReadOnly || this.#form) return;
    this.#form = new RolloutForm(say, this.client(ROLLOUTS_ROUTE), () => this.#start());
    this.content.after(this.#form.view);
  }

  async #start() {
    if (!this.#form || this.#isStarting) return;
    this.#isStarting = true;
    const send = this.client(ROLLOUTS_ROUTE);
    const dialog = new StartDialog(this.shadowRoot, this.say, send, this.#form);
    const { wasTried, started } = await dialog.run();
    this.#isStarting = false;
    if (wasTried) this.refresh();
    if (!started) return;
    this.#form.reset();
    if (this.checkVisibility()) this.links.toView("rollouts", { name: started }, "")?.click();
  }
}

register("feedback-rollouts", FeedbackRollouts);
