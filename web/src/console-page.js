// The admin console: the elements, and which of them the address asks for.
// The view is in the address's fragment, so Back, reload and bookmarks work, and no id is sent.

import { AdminElement, CONSOLE_ROUTE } from "./admin-element.js";
import { CARD_CSS, FORM_CSS } from "./admin-styles.js";
import { AgentFeedback } from "./agent-feedback.js";
import { ApiElement, register } from "./api-element.js";
import { fill, h } from "./dom.js";
import { FeedbackAnswers } from "./feedback-answers.js";
import { FeedbackDecision } from "./feedback-decision.js";
import { FeedbackDrops } from "./feedback-drops.js";
import { FeedbackIncidents } from "./feedback-incidents.js";
import { FeedbackReport } from "./feedback-report.js";
import { FeedbackRollout } from "./feedback-rollout.js";
import { FeedbackRollouts } from "./feedback-rollouts.js";
import { FeedbackRunning } from "./feedback-running.js";
import { FeedbackTile } from "./feedback-tile.js";
import { sayer } from "./format.js";
import { addressOf, queryOf } from "./links.js";
import { zoneParameter } from "./time-zones.js";
import { dimensionName, WORDS } from "./words.js";

// Away from the report, this parameter holds its question, for the way back.
const OF_REPORT = "_report";
const NAME = "Feedback console";

const CSS = `${CARD_CSS}${FORM_CSS}
header { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 8px 24px;
  padding-bottom: 8px; border-bottom: 1px solid var(--border) }
nav { display: flex; flex-wrap: wrap; gap: 0 20px }
nav a { padding-block: 6px; font-weight: 600; text-decoration: none }
nav [aria-current] { color: inherit; border-bottom: 2px solid var(--accent) }
form { flex: 0 1 340px; flex-wrap: nowrap; margin: 0 }
form button { flex: none }
main.stack { gap: 12px }
[empty] { display: none }
h1 { margin-top: 10px; font-size: 18px }
h1:focus { outline: none }`;

/** @typedef {{ title: string, shown: [ApiElement, Record<string, string | null>][] }} View */

export class FeedbackConsole extends ApiElement {
  // They stay in the page while hidden, so that Back finds them as they were left.
  #drops = new FeedbackDrops();
  #running = new FeedbackRunning();
  #report = new FeedbackReport();
  #decision = new FeedbackDecision();
  #answers = new FeedbackAnswers();
  #tile = new FeedbackTile();
  #agent = new AgentFeedback();
  #incidents = new FeedbackIncidents();
  #rollouts = new FeedbackRollouts();
  #rollout = new FeedbackRollout();

  #heading = h("h1", { tabindex: -1 });
  #main = h("main", { class: "stack" }, this.#heading);
  #toOverview = h("a", {}, "Overview");
  #toAnswers = h("a", {}, "Rated answers");
  #toRollouts = h("a", { href: addressOf("rollouts", "") }, "Rollouts");
  #toScores = h("a", {}, "Scores");
  #toIncidents = h("a", {}, "Incidents");
  #reportQuery = partsOf(location.hash).report ?? "";
  #address = location.hash;
  /** How far each view was scrolled, and where the admin went from it. @type {Map<string, { top: number, to: string }>} */
  #left = new Map();

  constructor() {
    super(CSS, {});
    const places = [
      this.#toOverview,
      this.#toRollouts,
      this.#toIncidents,
      this.#toScores,
      this.#toAnswers,
    ];
    const nav = h("nav", {}, places);
    const lookup = sessionLookup(
      () => parametersOf(location.hash).timeZone ?? this.#report.timeZone,
    );
    this.shadowRoot?.append(h("header", {}, nav, lookup), this.#main);
    this.#incidents.addEventListener("feedback-incident-closed", () => this.#drops.refresh());
    for (const source of [this.#drops, this.#running]) {
      source.addEventListener("feedback-shown", () => {
        this.#report.events = {
          incidents: this.#drops.incidents,
          rollouts: this.#running.rollouts,
        };
      });
    }
    this.#main.addEventListener("feedback-query", ({ detail }) => {
      location.hash = this.#keepingReport(addressOf(partsOf(location.hash).path, detail.query));
    });
    history.scrollRestoration = "manual";
    history.replaceState("seen", "");
    addEventListener("hashchange", () => this.isConnected && this.#arrive());
  }

  /** @protected */
  update() {
    const { path, query } = partsOf(location.hash);
    const { title, shown } = this.#view(path, query);
    const common = {
      "api-base": location.pathname.slice(0, -CONSOLE_ROUTE.length),
      "console-url": "",
      "session-url": this.getAttribute("session-url"),
      "csrf-cookie": this.getAttribute("csrf-cookie"),
      "read-only": this.getAttribute("read-only"),
    };
    for (const element of this.#main.children) {
      const isShown = element === this.#heading || shown.some(([one]) => one === element);
      element.toggleAttribute("hidden", !isShown);
    }
    for (const [element, attributes] of shown) {
      const all = Object.entries({ ...common, ...attributes });
      fill(
        element,
        Object.fromEntries(all.filter(([name, to]) => element.getAttribute(name) !== to)),
      );
      if (element.isConnected) continue;
      element.fetch = this.fetch;
      if (element === this.#drops) this.#heading.after(element);
      else if (element === this.#running) this.#drops.after(element);
      else this.#main.append(element);
    }
    this.#heading.textContent = title;
    document.title = `${title} · ${NAME}`;
    this.#updateNav(path);
  }

  /** @param {string} path @param {string} query @returns {View} */
  #view(path, query) {
    const [name, part = ""] = path.split("/");
    const asked = Object.fromEntries(new URLSearchParams(query));
    const { id = null, message = null, timeZone = null } = asked;
    switch (name) {
      case "answers":
        return { title: "Rated answers", shown: [[this.#answers, { query }]] };
      case "rollout":
        return { title: "Keep it, or roll it back?", shown: [[this.#decision, { query }]] };
      case "rollouts":
        if (!asked.name) return { title: "Rollouts", shown: [[this.#rollouts, {}]] };
        return {
          title: `Rollout: ${asked.name}${asked.run ? `, run ${asked.run}` : ""}`,
          shown: [[this.#rollout, { name: asked.name, run: asked.run || null }]],
        };
      case "incidents":
        return { title: "Incidents", shown: [[this.#incidents, { "time-zone": timeZone }]] };
      case "session":
        return {
          title: "One session",
          shown: [
            [this.#tile, { "session-id": id, "message-index": message, "time-zone": timeZone }],
          ],
        };
      case "agent":
        return {
          title: "What this agent's authors see",
          shown: [[this.#agent, { "agent-id": id }]],
        };
    }
    this.#reportQuery = query;
    if (name === "dimension" && part) {
      const title = `A closer look: ${dimensionName(part, sayer(WORDS))}`;
      return { title, shown: [[this.#report, { query, dimension: part, score: null }]] };
    }
    /** @type {View["shown"][number]} */
    const drops = [this.#drops, { "time-zone": zoneParameter(asked) || null }];
    if (name === "scores") {
      const score = new URLSearchParams(`id=${part}`).get("id"); // This decodes it, and never throws.
      const title = score ? `Score: ${score}` : "Scores";
      return {
        title,
        shown: [
          drops,
          [this.#running, { hidden: "" }], // It gives the trend its marks.
          [this.#report, { query, dimension: null, score }],
        ],
      };
    }
    return {
      title: "Overview",
      shown: [
        drops,
        [this.#running, {}],
        [this.#report, { query, dimension: null, score: null, overview: "" }],
      ],
    };
  }

  /** Both links keep the report's window and filters, and the zone in view. @param {string} path */
  #updateNav(path) {
    const report = Object.fromEntries(new URLSearchParams(this.#reportQuery));
    // A session's zone is only for show: it is there whether or not anyone asked for it.
    const { timeZone } = path === "session" ? report : parametersOf(location.hash);
    if (timeZone) report.timeZone = timeZone;
    const { baseline, margin, guardMargin, maxDuration, maxCost, slowAfterMs, ...scope } = report;
    const [overview, answers] = ["", "answers"].map((view) => (path === view ? "page" : null));
    const downs = addressOf("answers", queryOf({ ...scope, value: -1 }));
    fill(this.#toOverview, { href: addressOf("", queryOf(report)), "aria-current": overview });
    fill(this.#toAnswers, { href: downs, "aria-current": answers });
    fill(this.#toScores, {
      href: addressOf("scores", queryOf(report)),
      "aria-current": path.startsWith("scores") ? "page" : null,
    });
    fill(this.#toRollouts, { "aria-current": path === "rollouts" ? "page" : null });
    fill(this.#toIncidents, {
      href: addressOf("incidents", queryOf({ timeZone })),
      "aria-current": path === "incidents" ? "page" : null,
    });
  }

  /** @param {string} address */
  #keepingReport(address) {
    const { path, query, report } = partsOf(address);
    if (report !== null || !this.#reportQuery || /^(dimension\/|scores|$)/.test(path))
      return address;
    return addressOf(
      path,
      [query, queryOf({ [OF_REPORT]: this.#reportQuery })].filter(Boolean).join("&"),
    );
  }

  /** A new view starts at its heading, and Back returns to the link that was followed. */
  #arrive() {
    const from = this.#address;
    const returned = history.state ? this.#left.get(location.hash) : undefined;
    this.#left.set(from, { top: scrollY, to: location.hash });
    history.replaceState("seen", "", history.state ? null : this.#keepingReport(location.hash));
    this.#address = location.hash;
    this.#reportQuery = partsOf(location.hash).report ?? "";
    this.update();
    // After the elements have asked for what is new to them.
    queueMicrotask(() => {
      for (const one of this.#main.children) {
        if (one instanceof AdminElement && !one.hidden) one.catchUp();
      }
    });
    const { path } = partsOf(location.hash);
    const isSameView = partsOf(from).path === path && path !== "rollouts";
    if (isSameView && this.#main.matches(":focus-within")) return;
    // After the elements have drawn themselves.
    queueMicrotask(() => {
      const links = [...this.#main.querySelectorAll(":scope > :not([hidden])")].flatMap(
        (element) => [...(element.shadowRoot?.querySelectorAll("a") ?? [])],
      );
      const followed = links.find((link) => link.hash === returned?.to && link.checkVisibility());
      (followed ?? this.#heading).focus({ preventScroll: true });
      scrollTo(0, returned?.top ?? 0);
    });
  }
}

/** @param {string} hash */
function partsOf(hash) {
  const [path, ...rest] = hash.replace(/^#\/?/, "").split("?");
  const parameters = new URLSearchParams(rest.join("?"));
  const report = parameters.get(OF_REPORT);
  parameters.delete(OF_REPORT);
  return { path, query: report === null ? rest.join("?") : `${parameters}`, report };
}

/** @param {string} hash */
const parametersOf = (hash) => Object.fromEntries(new URLSearchParams(partsOf(hash).query));

/** @param {() => string | undefined} zoneInView */
function sessionLookup(zoneInView) {
  const input = /** @type {HTMLInputElement} */ (
    h("input", {
      "aria-label": "Session id",
      placeholder: "Session id",
      required: "",
      pattern: ".*\\S.*",
    })
  );
  const form = h("form", { role: "search" }, input, h("button", {}, "Open"));
  form.onsubmit = (event) => {
    event.preventDefault();
    location.hash = addressOf(
      "session",
      queryOf({ id: input.value.trim(), timeZone: zoneInView() }),
    );
  };
  return form;
}

register("feedback-console", FeedbackConsole);
