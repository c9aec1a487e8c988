/// <reference path="./globals.ts" preserve="true" />
/** @import { Fetch, Labels, Send } from "./types.js" */
import { fill } from "./dom.js";

export const TIMEOUT_MS = 35_000;

const THEME = `
:host {
  --up: var(--feedback-up, light-dark(#13734a, #5fd39b));
  --down: var(--feedback-down, light-dark(#b8322a, #ff9188));
  --accent: var(--feedback-accent, light-dark(#3451c6, #9db1ff));
  --muted: var(--feedback-muted, light-dark(#5b6472, #a3acba));
  --border: var(--feedback-border, light-dark(#dcdfe5, #363c48));
  --radius: var(--feedback-radius, 8px);
}
:host([hidden]), [hidden] { display: none !important }
* { box-sizing: border-box }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }`;

/** @type {Record<string, CSSStyleSheet>} */
const sheets = {};

// A server has no HTMLElement, and may import this while rendering.
/** @type {typeof HTMLElement} */
const Base = globalThis.HTMLElement ?? Object;

/** @type {(name: string, element: CustomElementConstructor) => void} */
export const register = (name, element) => {
  if (globalThis.customElements && !customElements.get(name)) customElements.define(name, element);
};

/** What the elements share: the way to the API, labels, and one update per batch of changes. */
export class ApiElement extends Base {
  /** @type {Fetch | undefined} */
  #fetch;
  #defaults;
  #labels;
  #queued = false;

  /** @param {string} css @param {Labels} labels */
  constructor(css, labels) {
    super();
    this.#labels = this.#defaults = labels;
    if (!sheets[css]) (sheets[css] = new CSSStyleSheet()).replaceSync(THEME + css);
    this.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheets[css]];
  }

  get apiBase() {
    return this.getAttribute("api-base") ?? "/api";
  }
  set apiBase(value) {
    this.reflect("api-base", value);
  }

  get fetch() {
    return this.#fetch;
  }
  set fetch(value) {
    this.#fetch = value;
    this.requestUpdate();
  }

  get labels() {
    return this.#labels;
  }
  set labels(value) {
    this.#labels = { ...this.#defaults, ...value };
    this.requestUpdate();
  }

  connectedCallback() {
    // A property that was set before the upgrade hides our setter.
    for (const [name, value] of Object.entries(this)) {
      if (name in this.constructor.prototype && Reflect.deleteProperty(this, name)) {
        Reflect.set(this, name, value);
      }
    }
    this.requestUpdate();
  }

  attributeChangedCallback() {
    this.requestUpdate();
  }

  /** @protected @param {string} name @param {unknown} value */
  reflect(name, value) {
    fill(this, { [name]: value });
  }

  /** @protected */
  requestUpdate() {
    if (this.#queued) return;
    this.#queued = true;
    queueMicrotask(() => {
      this.#queued = false;
      this.update();
    });
  }

  /** @protected */
  update() {}

  /** @protected @param {string} prefix @returns {Send} */
  client(prefix) {
    const base = this.apiBase.replace(/\/$/, "") + prefix;
    return async (method, path, body, headers, readAs = "json") => {
      const cookie = `${this.getAttribute("csrf-cookie") ?? "__Host-bff_csrf"}=`;
      const csrf = document.cookie.split("; ").find((pair) => pair.startsWith(cookie));
      const writes = method !== "GET";
      const response = await (this.#fetch ?? fetch)(base + path, {
        method,
        credentials: "include",
        keepalive: writes,
        signal: AbortSignal.timeout(TIMEOUT_MS),
        headers: {
          ...headers,
          ...(body && { "Content-Type": "application/json" }),
          ...(writes && csrf && { "X-CSRF-Token": csrf.slice(cookie.length) }),
        },
        body: JSON.stringify(body),
      });
      const { ok, status } = response;
      if (ok) return status === 204 ? null : response[readAs]();
      const detail = (await response.json().catch(() => null))?.detail;
      throw Object.assign(new Error(`HTTP ${status}`), { status, detail });
    };
  }
}
