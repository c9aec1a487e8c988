/** @import { Counts, Profile, SessionFeedback } from "./types.js" */
/** @import { Say } from "./format.js" */
import { AdminElement, facts } from "./admin-element.js";
import { register } from "./api-element.js";
import { h } from "./dom.js";
import { count, dollars, percent } from "./format.js";

const LABELS = {
  title: "Feedback",
  headline: "down, of n={n}",
  noThumbs: "no thumbs",
  counts: "{up} up · {down} down · {rate} of {n}",
  classNotTracked: "turn class not tracked",
  untracked: "No turn class",
  unjoined: "Unjoined (no cost row)",
  reasons: "Reasons",
  noReasons: "none given",
  retried: "Retries",
  rework: "Rework cost",
  atLeast: "at least {usd}",
  noDetails: "The thumbs behind this total could not be read, so some details are unknown.",
  judged: "Judged answers",
  score: "mean {mean}, of n={n}",
  toolFailures: "Tool failures",
  confirmed: "{confirmed} of {n} confirmed",
  implicit: "Signals",
  signals: "{copied} copied · {continued} continued",
};

const CSS = `
[part=headline] { color: var(--muted) }
[part=headline] strong { color: CanvasText; font-size: 32px; line-height: 1.1; letter-spacing: -.02em }
.groups { display: grid; gap: 12px 40px; grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr)) }
dt { flex-shrink: 0; max-width: 60% }`;

/**
 * One session's thumbs, joined to its cost, for an admin.
 * @extends {AdminElement<Profile>}
 */
export class FeedbackTile extends AdminElement {
  static observedAttributes = ["session-id", "api-base"];

  constructor() {
    super(CSS, LABELS);
  }

  get sessionId() {
    return this.getAttribute("session-id");
  }
  set sessionId(value) {
    this.reflect("session-id", value);
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    if (!this.sessionId) return this.shadowRoot?.replaceChildren();
    const { say } = this;
    const path = `/admin/costs/sessions/${encodeURIComponent(this.sessionId)}/profile`;
    const profile = this.answerFor(path);
    const body = profile ? profileView(profile, say) : this.standIn();
    this.shadowRoot?.replaceChildren(
      h("div", { part: "card" }, h("h2", { part: "title" }, say("title")), body),
    );
  }
}

/** @typedef {[name: string, value: string]} Row */

/** @param {Profile} profile @param {Say} say */
function profileView({ feedback, dataCoverage }, say) {
  /** @type {Row[]} */
  const signals = feedback?.implicit ? [[say("implicit"), say("signals", feedback.implicit)]] : [];
  const n = dataCoverage?.feedback ? feedback.up + feedback.down : null;
  if (!n) {
    const headline = h("p", { part: "headline" }, say(n === 0 ? "noThumbs" : "notTracked"));
    return [headline, signals.length && facts(signals)];
  }
  const rate = h("strong", {}, percent(feedback.down / n));
  const detailed = dataCoverage.feedbackDetails !== false;
  return [
    h("p", { part: "headline" }, rate, " ", say("headline", { n })),
    !detailed && h("p", { class: "muted" }, say("noDetails")),
    h(
      "div",
      { class: "groups" },
      turnClasses(feedback, detailed, say),
      facts([...consequences(feedback, detailed, say), ...judgements(feedback, say), ...signals]),
    ),
  ];
}

/** @param {SessionFeedback} feedback @param {boolean} detailed @param {Say} say */
function turnClasses({ byTurnClass, untracked, unjoined }, detailed, say) {
  /** @param {Counts} counts */
  const line = ({ up, down }) =>
    up + down
      ? say("counts", { up, down, rate: percent(down / (up + down)), n: up + down })
      : say("noThumbs");
  const classes = Object.entries(byTurnClass ?? {});
  const known = detailed ? classes.length : classes.some(([, { up, down }]) => up + down);
  /** @type {Row[]} */
  const rows = known ? classes.map(([name, counts]) => [name, line(counts)]) : [];
  if (known && untracked) rows.push([say("untracked"), count(untracked)]);
  if ((known || detailed) && unjoined) rows.push([say("unjoined"), count(unjoined)]);
  return h(
    "div",
    { part: "classes" },
    !known && h("p", { class: "muted" }, say("classNotTracked")),
    facts(rows),
  );
}

/**
 * Without details a zero means unknown, and anything else is the host's own figure.
 * @param {SessionFeedback} feedback @param {boolean} detailed @param {Say} say @returns {Row[]}
 */
function consequences({ reasons, retried, reworkUsd, reworkIncomplete }, detailed, say) {
  const given = Object.entries(reasons).map(([code, times]) => `${say(code)} ${count(times)}`);
  /** @type {Row[]} */
  const rows = [
    [say("reasons"), given.join(" · ") || say(detailed ? "noReasons" : "notTracked")],
    [say("retried"), detailed || retried ? count(retried) : say("notTracked")],
  ];
  if (!retried) return rows;
  if (reworkUsd === null) return [...rows, [say("rework"), say("notTracked")]];
  const usd = dollars(reworkUsd);
  return [...rows, [say("rework"), reworkIncomplete ? say("atLeast", { usd }) : usd]];
}

/** @param {SessionFeedback} feedback @param {Say} say @returns {Row[]} */
function judgements({ evaluations }, say) {
  if (!evaluations) return [];
  const { judged, byEvaluator = {}, toolFailuresReported, toolFailuresCorroborated } = evaluations;
  /** @type {Row[]} */
  const rows = [[say("judged"), count(judged)]];
  for (const [evaluator, { mean, n }] of Object.entries(byEvaluator)) {
    rows.push([evaluator, say("score", { mean: mean.toFixed(2), n })]);
  }
  if (toolFailuresReported) {
    const counts = { confirmed: toolFailuresCorroborated ?? 0, n: toolFailuresReported };
    rows.push([say("toolFailures"), say("confirmed", counts)]);
  }
  return rows;
}

register("feedback-tile", FeedbackTile);
