/** @import { Api } from "./types.js" */
import { AdminElement, card, muted } from "./admin-element.js";
import { FORM_CSS } from "./admin-styles.js";
import { register } from "./api-element.js";
import { CONFIRMATION_CSS, CONFIRMATION_LABELS, confirmed, readOnlyNote } from "./confirmation.js";
import { h } from "./dom.js";
import { moment } from "./format.js";
import {
  INCIDENT_CSS,
  INCIDENT_LABELS,
  INCIDENT_TONES,
  incidentCard,
  INCIDENTS_ROUTE,
} from "./incident-view.js";
import { queryOf } from "./links.js";
import { badge } from "./outcome.js";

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
  since: "since {start}",
  lasted: "{start} to {end}",
  noAlarm: "raises no alarm",
  closeIncident: "Close incident",
  askToClose: "Close incident {id}?",
  effectOfClosing: "Its alarm clears at the next check, and the watch takes this level for normal.",
  effectWithNoAlarm: "The watch takes this level for normal.",
  effectOnSilence: "You are not told of this silence again.",
};

/**
 * The console's list of incidents.
 * @extends {AdminElement<Api["IncidentList"]>}
 */
export class FeedbackIncidents extends AdminElement {
  static observedAttributes = ["api-base", "console-url", "time-zone", "read-only"];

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
    this.show(
      this.answerFor(`${INCIDENTS_ROUTE}${query && "?"}${query}`),
      ({ incidents, timezone }) =>
        incidents.length
          ? incidents.map((one) => this.#card(one, timezone))
          : card(say("noIncidents"), muted(say("noneRecorded"))),
    );
  }

  /** @param {Api["Incident"]} incident @param {string} zone */
  #card(incident, zone) {
    const { say } = this;
    const { id, state, start, endedAt } = incident;
    const button = h("button", { id: `close-${id}` }, say("closeIncident"));
    button.onclick = () => this.#close(incident);
    return incidentCard(incident, this.links.within(this.#zone), say, {
      above: h(
        "p",
        {},
        badge(INCIDENT_TONES[state], say(`state.${state}`)),
        " ",
        say("numbered", { id: `${id}` }),
        ` · ${say(endedAt ? "lasted" : "since", { start: moment(start, zone), end: endedAt && moment(endedAt, zone) })}`,
        state === "open" && !incident.raisesAlarm && ` · ${say("noAlarm")}`,
      ),
      below:
        state === "open" &&
        (this.hasAttribute("read-only")
          ? readOnlyNote(say)
          : h("div", { class: "buttons" }, button)),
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
