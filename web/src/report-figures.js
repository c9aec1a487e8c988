// The report's few large figures, each with its change since the window before.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
/** @import { Context } from "./report-view.js" */
import { isUnread } from "./completeness.js";
import { h } from "./dom.js";
import { count, percent, roundDollars, sayWith, tenths } from "./format.js";

export const FIGURE_LABELS = {
  savedSoFar: "Saved so far",
  lostSoFar: "Extra cost so far",
  ofThumbs: "of {n} {n:thumb|thumbs}",
  ofAtLeast: "of at least {n} {n:thumb|thumbs}",
  tooFewForARate: "too few thumbs",
  noThumbs: "no thumbs",
  atLeast: "at least",
  "change.more": "▲ {percent} from {before}",
  "change.less": "▼ {percent} from {before}",
  "change.same": "About the same as {before}",
  "change.worse": "▲ Worse than {before}",
  "change.better": "▼ Better than {before}",
  "change.unclear": "No clear change from {before}",
  "change.none": "Not compared with earlier days",
  rateBefore: "{rate} (n={n})",
  changeIsSince: "Changes are since the {n} {n:day|days} before.",
  anEstimate: "an estimate",
  partlyRead: "of those that could be read",
  "lately.more": "▲ {usd} in the last 30 days",
  "lately.less": "▼ {usd} in the last 30 days",
  "lately.same": "No change in the last 30 days",
  noneKept: "nothing yet",
  noneKeptNote: "No rollout has been kept.",
};

export const FIGURE_CSS = `
.large { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: 14px 24px }
.large div { display: block; padding: 0; border: 0 }
.large :is(dt, dd) { max-width: none; text-align: start }
.large strong { font-size: 28px; line-height: 1.15; letter-spacing: -.02em }
.large strong.muted { font-size: 18px; line-height: 32px; font-weight: 500 }
.large .qualifier { font-size: 13px; font-weight: 400; letter-spacing: 0 }
.large small { white-space: normal }
.large dd + dd { font-size: 13px; color: var(--tone) }
@container (width < 720px) {
  .large { grid-template-columns: repeat(2, minmax(0, 1fr)); column-gap: 12px }
  .large strong { font-size: 22px }
  .large small { display: block }
}`;

/** @typedef {{ figure: unknown, note?: unknown, isUnknown?: boolean, change?: [tone: string, text: string] | null }} Figure */

/** @param {Context} context */
export function largeFigures(context) {
  const { say, whenEventsCome } = context;
  const saved = h("div");
  whenEventsCome(({ rollouts }) => {
    const label = say((rollouts?.savedUsd ?? 0) < 0 ? "lostSoFar" : "savedSoFar");
    saved.replaceChildren(...view(label, savedSoFar(rollouts, say)).childNodes);
  });
  return h(
    "dl",
    { class: "large", part: "large" },
    view(say("answers"), answers(context)),
    view(say("spend"), spend(context)),
    view(say("downRate"), downRate(context)),
    context.hasEvents && saved,
  );
}

/** @param {string} label @param {Figure} figure */
const view = (label, { figure, note, isUnknown, change }) =>
  h(
    "div",
    {},
    h("dt", {}, label),
    h(
      "dd",
      {},
      h("strong", { class: isUnknown ? "muted" : null }, figure),
      note && [" ", h("small", {}, note)],
    ),
    change && h("dd", { class: change[0] }, change[1]),
  );

/** @param {string} words @returns {Figure} */
const unknown = (words) => ({ figure: words, isUnknown: true });

/** @param {Context} context @returns {Figure} */
function answers({ report: { traffic, change, completeness }, say }) {
  if (!traffic) return unknown(say("notRead"));
  const n = count(traffic.answers);
  if (completeness.answers.unread) return { figure: atLeast(n, say) };
  return {
    figure: n,
    note: say("byUsers", { users: traffic.users }),
    change: relative(change?.answers, count, say),
  };
}

/** @param {Context} context @returns {Figure} */
function spend({ report: { traffic, change, completeness }, say }) {
  if (!traffic) return unknown(say("notRead"));
  if (traffic.totalUsd === null) return unknown(say("notTracked"));
  const { unpricedAnswers, unpricedSideCalls } = traffic.apart;
  const usd = roundDollars(traffic.totalUsd);
  const isPart = unpricedAnswers || unpricedSideCalls || completeness.answers.unread;
  return {
    figure: isPart ? atLeast(usd, say) : usd,
    change: completeness.answers.unread ? null : relative(change?.spend, roundDollars, say),
  };
}

/** @param {string} figure @param {Say} say */
const atLeast = (figure, say) => [h("span", { class: "qualifier" }, say("atLeast")), " ", figure];

/** @param {Context} context @returns {Figure} */
function downRate({ report: { overall, totals, change, completeness }, links, say }) {
  if (isUnread(totals.thumbs, completeness)) return unknown(say("notRead"));
  if (!totals.thumbs) return unknown(say("noThumbs"));
  const n = links.count(totals.thumbs);
  const note = sayWith(say, completeness.thumbs.unread ? "ofAtLeast" : "ofThumbs", { n });
  if (overall?.downRate == null) return { ...unknown(say("tooFewForARate")), note };
  const figure = `${tenths(overall.downRate)}%`;
  if (completeness.thumbs.unread) return { figure, note };
  if (!change?.downRate) return { figure, note, change: ["reference", say("change.none")] };
  const { before, value, isClear, n: earlier } = change.downRate;
  const tone = isClear ? (value > 0 ? "worse" : "better") : "unclear";
  const text = say(`change.${tone}`, {
    before: say("rateBefore", { rate: `${tenths(before)}%`, n: earlier }),
  });
  return { figure, note, change: [isClear ? tone : "reference", text] };
}

/** @param {Api["RolloutList"] | null | undefined} list @param {Say} say @returns {Figure} */
function savedSoFar(list, say) {
  if (!list) return unknown(say(list === null ? "notRead" : "loading"));
  const { savedUsd, savedLatelyUsd: lately, rollouts, warnings } = list;
  if (savedUsd !== null) {
    const growth = (lately ?? 0) * Math.sign(savedUsd); // An extra cost is shown without its sign.
    const kind = growth > 0 ? "more" : growth < 0 ? "less" : "same";
    const change = say(`lately.${kind}`, { usd: roundDollars(Math.abs(growth)) });
    return {
      figure: roundDollars(Math.abs(savedUsd)),
      note: say(warnings.length ? "partlyRead" : "anEstimate"),
      change: lately === null ? null : ["reference", change],
    };
  }
  if (warnings.length || rollouts.some(({ state }) => state === "kept"))
    return unknown(say("notKnown"));
  return { ...unknown(say("noneKept")), change: ["reference", say("noneKeptNote")] };
}

/**
 * More answers or more spend is neither good nor bad, so it has no colour.
 * @param {Api["FigureChange"] | null | undefined} change @param {(figure: number) => string} format @param {Say} say
 * @returns {[string, string]}
 */
function relative(change, format, say) {
  if (!change) return ["reference", say("change.none")];
  const { before, value, isClear } = change;
  const kind = !isClear
    ? "unclear"
    : Math.abs(value) < 0.005
      ? "same"
      : value > 0
        ? "more"
        : "less";
  return [
    "reference",
    say(`change.${kind}`, { percent: percent(Math.abs(value)), before: format(before) }),
  ];
}
