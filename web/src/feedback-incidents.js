/** @import { Api } from "./types.js" */
import { AdminElement, card, muted } from "./admin-element.js";
import { FORM_CSS } from "./admin-styles.js";
import { register } from "./api-element.js";
import { CONFIRMATION_CSS, CONFIRMATION_LABELS, confirmed } from "./confirmation.js";
import { h } from "./dom.js";
import { INCIDENT_CSS, INCIDENT_LABELS, incidentCard, INCIDENTS_ROUTE } from "./incident-view.js";
import { queryOf } from "./links.js";

const LABELS = {
  ...CONFIRMATION_LABELS,
  ...INCIDENT_LABELS,
  notFound: "The site does not send this address to the feedback service.",
  noIncidents: "No incidents",
  noneRecorded: "The hourly watch has recorded none. It may also be switched off.",
  numbered: "Incident {id}",
  "state.open": "open",
  "state.recovered": "recovered",
  "state.closed": "closed",
  "state.noData": "no data",
  noAlarm: "raises no alarm",
  closeIncident: "Close incident",
  askToClose: "Close incident {id}?",
  effectOfClosing: "Its alarm clears at the next check, and the watch takes this level for normal.",
  effectWithNoAlarm: "The watch takes this level for normal.",
  effectOnSilence: "You are not told of this silence again.",
};

const TONES = { open: "rollBack", recovered: "keep", closed: "reference", noData: "wait" };

/**
 * The console's list of incidents.
 * @extends {AdminElement<Api["IncidentList"]>}
 */
export class FeedbackIncidents extends AdminElement {
  static observedAttributes = ["api-base", "console-url", "time-zone"];

  constructor() {
    super(FORM_CSS + INCIDENT_CSS + CONFIRMATION_CSS, LABELS, "incidents");
  }

  get #zone() {
    return { timeZone: this.getAttribute("time-zone") };
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const { say } = this;
    const query = queryOf(this.#zone);
    this.show(this.answerFor(`${INCIDENTS_ROUTE}${query && "?"}${query}`), ({ incidents }) =>
      incidents.length
        ? incidents.map((one) => this.#card(one))
        : card(say("noIncidents"), muted(say("noneRecorded"))),
    );
  }

  /** @param {Api["Incident"]} incident */
  #card(incident) {
    const { say } = this;
    const { id, state, kind, label } = incident;
    const badge = h("span", { part: "verdict", class: TONES[state] }, say(`state.${state}`));
    const button = h("button", { id: `close-${id}` }, say("closeIncident"));
    button.onclick = () => this.#close(incident);
    return incidentCard(incident, this.links.within(this.#zone), say, {
      above: h(
        "p",
        {},
        badge,
        " ",
        say("numbered", { id: `${id}` }),
        kind !== "silence" && ` · ${label}`,
        state === "open" && !incident.raisesAlarm && ` · ${say("noAlarm")}`,
      ),
      below: state === "open" && h("div", { class: "buttons" }, button),
    });
  }

  /** @param {Api["Incident"]} incident */
  async #close({ id, kind, raisesAlarm }) {
    const { say } = this;
    const effect = raisesAlarm ? "effectOfClosing" : "effectWithNoAlarm";
    const words = {
      question: say("askToClose", { id: `${id}` }),
      effect: say(kind === "silence" ? "effectOnSilence" : effect),
      verb: say("closeIncident"),
    };
    const { wasTried } = await confirmed(this.shadowRoot, say, words, () =>
      this.client("")("POST", `${INCIDENTS_ROUTE}/${id}/close`),
    );
    if (!wasTried) return;
    this.refresh();
    this.dispatchEvent(new CustomEvent("feedback-incident-closed"));
  }
}

register("feedback-incidents", FeedbackIncidents);
