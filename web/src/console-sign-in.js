// The console's first page, where admins hold a bearer token and no cookie.
// The token is pasted, or handed over by the page that opened this one. It stays in this tab.

import { card, muted, SETTINGS_TYPE } from "./admin-element.js";
import { CARD_CSS, FORM_CSS } from "./admin-styles.js";
import { ApiElement, register } from "./api-element.js";
import { FeedbackConsole } from "./console-page.js";
import { h } from "./dom.js";

const STORED_AS = `response-feedback token for ${location.pathname}`;
const ASKING = "response-feedback:token?";
/** @type {Record<number, string>} */
const REFUSALS = {
  401: "That token is not valid, or has expired.",
  403: "Only admins can see this page.",
};
const OUTAGE = "The token could not be checked. Try again in a moment.";
const CSS = `${CARD_CSS}${FORM_CSS}
main { max-width: 560px; margin: 8vh auto 0 }
h1 { font-size: 24px; margin-bottom: 16px }
form { margin: 12px 0 0 }
.field { max-width: none }
[role=alert]:not(:empty) { margin-top: 12px; color: var(--down) }`;

/** @typedef {{ sessionUrl: string | null, readOnly: boolean }} Settings */

class FeedbackSignIn extends ApiElement {
  #input = /** @type {HTMLInputElement} */ (
    h("input", { id: "token", type: "password", autocomplete: "off", required: "" })
  );
  #button = h("button", {}, "Open the console");
  #problem = h("p", { role: "alert" });
  #page;
  /** @type {HTMLElement | undefined} */
  #console;
  #checks = 0;

  constructor() {
    super(CSS, {});
    const label = h("label", { for: "token" }, "Access token");
    const form = h("form", {}, h("div", { class: "field" }, label, this.#input), this.#button);
    const how =
      "Open this page from your chat app, or paste an admin's token. It stays in this tab.";
    const signIn = card("Sign in", muted(how), form, this.#problem);
    this.#page = h("main", {}, h("h1", {}, "Feedback console"), signIn);
    this.shadowRoot?.append(this.#page);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#check(this.#input.value);
    };
    addEventListener("message", ({ source, data }) => {
      if (source && source === opener && typeof data?.token === "string") this.#check(data.token);
    });
    const stored = sessionStorage.getItem(STORED_AS);
    if (stored) this.#check(stored);
    else askOpener();
  }

  /** @param {string} typed */
  async #check(typed) {
    // As it is copied from a header or from JSON, perhaps over several lines.
    const token = typed.replace(/^[\s"']*(authorization:\s*)?(bearer\s)?|[\s"',]/gi, "");
    const check = ++this.#checks;
    this.#problem.textContent = "";
    this.#button.textContent = "Checking…";
    const reply = await settingsFor(token);
    if (check !== this.#checks) return;
    this.#button.textContent = "Open the console";
    if (reply.settings) this.#open(token, reply.settings);
    else this.#refuse(reply.status);
  }

  /** @param {string} token @param {Settings} settings */
  #open(token, { sessionUrl, readOnly }) {
    sessionStorage.setItem(STORED_AS, token);
    this.#input.value = "";
    const shown = new FeedbackConsole();
    if (sessionUrl) shown.setAttribute("session-url", sessionUrl);
    shown.toggleAttribute("read-only", readOnly);
    shown.fetch = async (url, init) => {
      const response = await fetch(url, withToken(token, init));
      if (response.status === 401 && this.#console === shown) this.#refuse(401);
      return response;
    };
    this.#console?.remove();
    this.#console = shown;
    this.#page.hidden = true;
    this.after(shown);
  }

  /** @param {number} status */
  #refuse(status) {
    // Only a token that once worked is worth replacing, so that asking cannot go round and round.
    if (status === 401 && sessionStorage.getItem(STORED_AS)) askOpener();
    if (status in REFUSALS) sessionStorage.removeItem(STORED_AS);
    this.#console?.remove();
    this.#console = undefined;
    this.#page.hidden = false;
    this.#problem.textContent = REFUSALS[status] ?? OUTAGE;
  }
}

/** The question holds nothing secret, so any opener may hear it. */
const askOpener = () => opener?.postMessage(ASKING, "*");

/** Without cookies, because an old one would win over the token. @type {(token: string, init: RequestInit) => RequestInit} */
const withToken = (token, init) => ({
  ...init,
  credentials: "omit",
  headers: { ...init.headers, Authorization: `Bearer ${token}` },
});

/** @param {string} token @returns {Promise<{ status: number, settings?: Settings }>} */
async function settingsFor(token) {
  if (!/^[!-~]+$/.test(token)) return { status: 401 }; // No header could carry it.
  try {
    const init = { headers: { Accept: SETTINGS_TYPE }, signal: AbortSignal.timeout(35_000) };
    const response = await fetch(location.pathname, withToken(token, init));
    return { status: response.status, settings: response.ok ? await response.json() : undefined };
  } catch {
    return { status: 0 };
  }
}

register("feedback-sign-in", FeedbackSignIn);
