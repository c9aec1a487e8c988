/** @import { Api } from "./types.js" */
/** @import { Row } from "./admin-element.js" */
/** @import { Say } from "./format.js" */
/** @import { Setting } from "./answer-row.js" */
import { AdminElement, card, facts, muted } from "./admin-element.js";
import { FORM_CSS } from "./admin-styles.js";
import { answerCard, answerRow, ROW_CSS, ROW_LABELS, THUMBS_ROUTE } from "./answer-row.js";
import { register } from "./api-element.js";
import { h } from "./dom.js";
import { pathStep } from "./failures.js";
import { count, dollars, moment } from "./format.js";
import { actions, linkToHost, queryOf } from "./links.js";
import { addingUpTo, armMeaning, dimensionName } from "./words.js";

const DAYS_THUMBS_LAST = 365;

const LABELS = {
  ...ROW_LABELS,
  title: "Feedback",
  wholeSession: "The whole session",
  otherAnswers: "Other rated answers in this session",
  ratedAnswers: "Rated answers in this session",
  allAnswers: "See all of them",
  answersNotRead: "This session's rated answers could not be read. Refresh to try again.",
  notRated: "Message {index} has no thumb now.",
  notAmongNewest: "Message {index} is not among the {n} that were rated last.",
  session: "Session {id}",
  deleted: "deleted by its user",
  lastActive: "last active {moment}",
  notFound: "No session has this id.",
  downOf: "{down} of {n}",
  headline: "{n:thumb|thumbs} {down:was|were} down",
  nobodyRated: "Nobody rated an answer in this session.",
  thumbsUnknown: "Its thumbs could not be read.",
  totals: "Thumbs",
  upAndDown: "{up} up · {down} down",
  cost: "Session cost",
  classNotTracked: "Turn classes are not tracked.",
  untracked: "Turn class not tracked",
  unjoined: "No cost record",
  reasons: "Reasons",
  noReasons: "none given",
  unknownReason: "Not known",
  retried: "Retries",
  rework: "Rework cost",
  atLeast: "at least {usd}",
  partlyEstimated: "{usd}, estimated for {calls} of {n} model {n:call|calls}",
  noDetails: "The thumbs behind this total could not be read, so some details are unknown.",
  judged: "Judged answers",
  toolFailures: "Tool failures",
  confirmed: "{confirmed} of {n} confirmed",
  implicit: "Signals",
  signals: "{copied} copied · {continued} continued",
};

const CSS = `${FORM_CSS}${ROW_CSS}
[part=age] { margin-top: 0 }
.beside { display: grid; gap: 16px; grid-template-columns: repeat(auto-fit, minmax(min(340px, 100%), 1fr)) }
.groups { display: grid; gap: 12px 40px; grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr)) }`;

/** @typedef {Api["Profile"] & { rated?: Api["ThumbPage"] | null }} Session `rated` is null if it could not be read. */

/**
 * One session's thumbs, joined to its cost, for an admin. The answer that was opened comes first.
 * @extends {AdminElement<Session>}
 */
export class FeedbackTile extends AdminElement {
  static observedAttributes = [
    "session-id",
    "api-base",
    "console-url",
    "session-url",
    "message-index",
    "time-zone",
  ];

  constructor() {
    super(CSS, LABELS, "feedback");
    this.content.before(this.age);
  }

  get sessionId() {
    return this.getAttribute("session-id");
  }
  set sessionId(value) {
    this.reflect("session-id", value);
  }

  /** Otherwise it is a small tile in someone else's page, and makes one request. */
  get #showsAnswers() {
    return this.hasAttribute("message-index") || this.hasAttribute("console-url");
  }

  /** @protected @param {string} id @returns {Promise<Session>} */
  async ask(id) {
    const reading = super.ask(`/admin/costs/sessions/${pathStep("sessionId", id)}/profile`);
    if (!this.#showsAnswers) return reading;
    // The window moves with each reading, which would make the same answers look new.
    const listing = this.client(THUMBS_ROUTE)("GET", `?${queryOf(ofSession(id))}`).then(
      (page) => (page?.thumbs ? { ...page, window: { timezone: page.window.timezone } } : null),
      () => null,
    );
    return { ...(await reading), rated: await listing };
  }

  /** @protected @param {Session} session */
  zoneOf(session) {
    return this.getAttribute("time-zone") ?? session.rated?.window.timezone;
  }

  /** @protected */
  update() {
    if (!this.isConnected) return;
    const id = this.sessionId?.trim();
    if (!id) {
      this.age.hidden = true;
      return this.content.replaceChildren();
    }
    const { say } = this;
    const session = this.answerFor(id);
    if (session && session.rated === undefined && this.#showsAnswers) return this.refresh();
    this.show(
      session,
      (session) => this.#view(id, session),
      (standIn) => card(say("title"), sessionLine(id, null, undefined, say), standIn),
    );
  }

  /** @param {string} id @param {Session} session */
  #view(id, session) {
    const [{ say, links }, { rated }] = [this, session];
    const [sessionUrl, index] = ["session-url", "message-index"].map((one) =>
      this.getAttribute(one),
    );
    const timeZone = this.zoneOf(session);
    const setting = { ownDimensions: rated?.ownDimensions ?? [], timeZone, links, sessionUrl, say };
    // A message has a thumb for each attempt at it that was rated.
    const opened = rated?.thumbs.filter(({ messageId }) => `${messageId}` === index) ?? [];
    const whole = card(
      say(opened.length ? "wholeSession" : "title"),
      profileView(session, sessionLine(id, session, timeZone, say), say),
      !opened.length && actions(linkToHost(sessionUrl, id, index, say("openInHost"))),
    );
    if (!rated) return [rated === null && muted(say("answersNotRead")), whole];
    const missing = rated.nextToken ? "notAmongNewest" : "notRated";
    return [
      index && !opened.length && muted(say(missing, { index, n: rated.thumbs.length })),
      h(
        "div",
        { class: "beside" },
        opened.map((thumb) => answerCard(thumb, setting)),
        whole,
      ),
      otherAnswers(id, rated, opened, setting),
    ];
  }
}

/** @param {string} sessionId */
const ofSession = (sessionId) => ({ sessionId, days: DAYS_THUMBS_LAST });

/** @param {string} id @param {Api["ThumbPage"]} rated @param {Api["ListedThumb"][]} opened @param {Setting} setting */
function otherAnswers(id, { thumbs, nextToken }, opened, setting) {
  const { links, say } = setting;
  const rows = thumbs.filter((one) => !opened.includes(one)).map((one) => answerRow(one, setting));
  const all = nextToken && actions(links.toAnswers(ofSession(id), say("allAnswers")));
  return (
    rows.length &&
    card(say(opened.length ? "otherAnswers" : "ratedAnswers"), h("ol", {}, rows), all)
  );
}

/** @param {string} id @param {Api["Profile"] | null} profile @param {string | undefined} timeZone @param {Say} say */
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

/** @param {Api["Profile"]} profile @param {Node} whichSession @param {Say} say */
function profileView(profile, whichSession, say) {
  const { feedback, dataCoverage } = profile;
  /** @type {Row} */
  const cost = [say("cost"), sessionCost(profile, say)];
  /** @type {Row[]} */
  const signals = feedback.implicit ? [[say("implicit"), say("signals", feedback.implicit)]] : [];
  const { up, down } = feedback;
  const n = dataCoverage?.feedback ? up + down : null;
  if (!n) {
    const headline = h("p", { part: "headline" }, say(whyNoThumbs(dataCoverage)));
    return [headline, whichSession, facts([cost, ...signals])];
  }
  const counts = h("strong", {}, say("downOf", { down, n }));
  const detailed = dataCoverage.feedbackDetails !== false;
  return [
    h("p", { part: "headline" }, counts, " ", say("headline", { down, n })),
    whichSession,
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

/** A profile that is only the host's does not say whether thumbs were read. @param {Api["DataCoverage"] | undefined} coverage */
function whyNoThumbs(coverage) {
  if (coverage?.thumbsRead === false) return "thumbsUnknown";
  return coverage?.thumbsRead || coverage?.feedback ? "nobodyRated" : "notTracked";
}

/**
 * The host's own total outlasts the cost rows, but it counts an unknown cost as 0.
 * @param {Api["Profile"]} profile @param {Say} say
 */
function sessionCost({ session, feedback }, say) {
  const { sessionCostUsd, sessionCostIncomplete, sessionCostEstimated } = feedback;
  const known = (typeof session?.totalCost === "number" && session.totalCost) || sessionCostUsd;
  if (known == null || (!known && sessionCostIncomplete)) return say("notTracked");
  const usd = sessionCostIncomplete ? say("atLeast", { usd: dollars(known) }) : dollars(known);
  return sessionCostEstimated ? say("partlyEstimated", { usd, ...sessionCostEstimated }) : usd;
}

/** @param {Api["SessionFeedback"]} feedback @param {boolean} detailed @param {Say} say */
function turnClasses(feedback, detailed, say) {
  /** @param {Api["UpDown"]} counts */
  const line = (counts) => say("upAndDown", counts);
  /** @param {number} n @param {number | undefined} down */
  const lineOf = (n, down) => (down === undefined ? count(n) : line({ up: n - down, down }));
  const { byTurnClass, untracked, untrackedDown, unjoined, unjoinedDown } = feedback;
  const classes = Object.entries(byTurnClass ?? {});
  const known = detailed ? classes.length : classes.some(([, { up, down }]) => up + down);
  /** @type {Row[]} */
  const rows = classes
    .filter(([, { up, down }]) => up + down)
    .map(([name, counts]) => [
      [
        `${dimensionName("turnClass", say)} ${name}`,
        h("small", {}, armMeaning("turnClass", name, say)),
      ],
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
