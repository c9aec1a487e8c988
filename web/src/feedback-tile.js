/** @import { Api } from "./types.js" */
/** @import { Row } from "./admin-element.js" */
/** @import { Say } from "./format.js" */
import { AdminElement, card, facts, muted } from "./admin-element.js";
import { register } from "./api-element.js";
import { h } from "./dom.js";
import { count, dollars, moment, percent } from "./format.js";
import { actions, linkToHost } from "./links.js";
import { addingUpTo, armMeaning, armName } from "./words.js";

const LABELS = {
  title: "Feedback",
  session: "Session {id}",
  deleted: "deleted by its user",
  lastActive: "last active {moment}",
  notFound: "No session has this id.",
  headline: "down, of n={n}",
  totals: "Thumbs",
  upAndDown: "{up} up · {down} down",
  cost: "Session cost",
  noThumbs: "no thumbs",
  counts: "{up} up · {down} down · {rate} of {n}",
  classNotTracked: "Use of documents is not tracked.",
  untracked: "Documents not tracked",
  unjoined: "No cost record",
  reasons: "Reasons",
  noReasons: "none given",
  unknownReason: "Not known",
  retried: "Retries",
  rework: "Rework cost",
  atLeast: "at least {usd}",
  noDetails: "The thumbs behind this total could not be read, so some details are unknown.",
  judged: "Judged answers",
  toolFailures: "Tool failures",
  confirmed: "{confirmed} of {n} confirmed",
  implicit: "Signals",
  signals: "{copied} copied · {continued} continued",
};

const CSS = `
.groups { display: grid; gap: 12px 40px; grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr)) }`;

/**
 * One session's thumbs, joined to its cost, for an admin.
 * @extends {AdminElement<Api["Profile"]>}
 */
export class FeedbackTile extends AdminElement {
  static observedAttributes = [
    "session-id",
    "api-base",
    "session-url",
    "message-index",
    "time-zone",
  ];

  constructor() {
    super(CSS, LABELS, "feedback");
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
    const id = this.sessionId?.trim();
    if (!id) return this.content.replaceChildren();
    const { say } = this;
    const [template, index] = ["session-url", "message-index"].map((one) => this.getAttribute(one));
    const timeZone = this.getAttribute("time-zone");
    this.show(
      this.answerFor(`/admin/costs/sessions/${encodeURIComponent(id)}/profile`),
      (profile) =>
        card(
          say("title"),
          sessionLine(id, profile, timeZone, say),
          profileView(profile, say),
          actions(linkToHost(template, id, index, say("openInHost"))),
        ),
      (standIn) => card(say("title"), sessionLine(id, null, timeZone, say), standIn),
    );
  }
}

/** @param {string} id @param {Api["Profile"] | null} profile @param {string | null} timeZone @param {Say} say */
function sessionLine(id, profile, timeZone, say) {
  const { deleted, status, lastMessageAt } = profile?.session ?? {};
  return h(
    "p",
    { part: "session", class: "muted" },
    say("session", { id }),
    lastMessageAt && ` · ${say("lastActive", { moment: moment(lastMessageAt, timeZone) })}`,
    (deleted || status === "deleted") && [" · ", h("strong", {}, say("deleted"))],
  );
}

/** @param {Api["Profile"]} profile @param {Say} say */
function profileView(profile, say) {
  const { feedback, dataCoverage } = profile;
  /** @type {Row} */
  const cost = [say("cost"), sessionCost(profile, say)];
  /** @type {Row[]} */
  const signals = feedback.implicit ? [[say("implicit"), say("signals", feedback.implicit)]] : [];
  const { up, down } = feedback;
  const n = dataCoverage?.feedback ? up + down : null;
  if (!n) {
    const headline = h("p", { part: "headline" }, say(n === 0 ? "noThumbs" : "notTracked"));
    return [headline, facts([cost, ...signals])];
  }
  const rate = h("strong", {}, percent(down / n));
  const detailed = dataCoverage.feedbackDetails !== false;
  return [
    h("p", { part: "headline" }, rate, " ", say("headline", { n })),
    !detailed && muted(say("noDetails")),
    h(
      "div",
      { class: "groups" },
      facts([
        [say("totals"), say("upAndDown", { up, down })],
        cost,
        ...consequences(feedback, detailed, say),
        ...judgements(feedback, say),
        ...signals,
      ]),
      turnClasses(feedback, detailed, say),
    ),
  ];
}

/**
 * The host's own total outlasts the cost rows, but it counts an unknown cost as 0.
 * @param {Api["Profile"]} profile @param {Say} say
 */
function sessionCost({ session, feedback }, say) {
  const { sessionCostUsd, sessionCostIncomplete } = feedback;
  const known = (typeof session?.totalCost === "number" && session.totalCost) || sessionCostUsd;
  if (known == null || (!known && sessionCostIncomplete)) return say("notTracked");
  return sessionCostIncomplete ? say("atLeast", { usd: dollars(known) }) : dollars(known);
}

/** @param {Api["SessionFeedback"]} feedback @param {boolean} detailed @param {Say} say */
function turnClasses(feedback, detailed, say) {
  /** @param {Api["UpDown"]} counts */
  const line = ({ up, down }) =>
    up + down
      ? say("counts", { up, down, rate: percent(down / (up + down)), n: up + down })
      : say("noThumbs");
  /** @param {number} n @param {number | undefined} down */
  const lineOf = (n, down) => (down === undefined ? count(n) : line({ up: n - down, down }));
  const { byTurnClass, untracked, untrackedDown, unjoined, unjoinedDown } = feedback;
  const classes = Object.entries(byTurnClass ?? {});
  const known = detailed ? classes.length : classes.some(([, { up, down }]) => up + down);
  /** @type {Row[]} */
  const rows = (known ? classes : []).map(([name, counts]) => [
    [armName("turnClass", name, say), h("small", {}, armMeaning("turnClass", name, say))],
    line(counts),
  ]);
  if (known && untracked) rows.push([say("untracked"), lineOf(untracked, untrackedDown)]);
  if ((known || detailed) && unjoined) rows.push([say("unjoined"), lineOf(unjoined, unjoinedDown)]);
  return h("div", { part: "classes" }, facts(rows), !known && muted(say("classNotTracked")));
}

/**
 * Without details a zero means unknown, and anything else is the host's own figure.
 * @param {Api["SessionFeedback"]} feedback @param {boolean} detailed @param {Say} say @returns {Row[]}
 */
function consequences({ down, reasons, retried, reworkUsd, reworkIncomplete }, detailed, say) {
  const rest = detailed ? "unspecified" : "unknownReason";
  const all = detailed || Object.keys(reasons).length ? addingUpTo(down, reasons, rest) : {};
  const given = Object.entries(all).map(([code, times]) => `${say(code)} ${count(times)}`);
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

/** @param {Api["SessionFeedback"]} feedback @param {Say} say @returns {Row[]} */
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
