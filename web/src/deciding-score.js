// Where a decision by a score stands: what a keep needs, and the score's range beside the margin.

/** @import { Api } from "./types.js" */
/** @import { Say } from "./format.js" */
import { card, muted } from "./admin-element.js";
import { h, svg } from "./dom.js";
import { across, drawing, figure, scale, tickInPoints, underAxis } from "./plots.js";
import { scoreId } from "./scores.js";
import { inPoints } from "./words.js";

export const DECIDING_LABELS = {
  needs: "What a keep needs",
  needsMet: "{met} of {all} are met.",
  "need.met": "met",
  "need.missing": "missing",
  needsAPerson: "More days are unlikely to help.",
  scoreRange:
    "The score {name} differs by {value} points ({low} to {high}), and below zero is worse. A keep needs all of that likely range to the right of the margin.",
};

export const DECIDING_CSS = `
[part=needs] li { display: grid; grid-template-columns: 84px minmax(0, 1fr); align-items: baseline; gap: 2px 14px;
  padding: 8px 0; border-top: 1px solid var(--border) }
[part=needs] p { grid-column: 2 }
.range { height: 88px; padding: 20px 20px 24px }
.range .beyond { fill: var(--down); opacity: .1 }
@container (width < 480px) { [part=needs] p { grid-column: 1 / -1 } }`;

/** @param {Api["Decision"]} decision @param {Say} say */
export function needsView(decision, say) {
  const { needs } = decision;
  if (!needs.length) return null;
  const items = needs.map(({ label, met, needsAPerson, sentence }) => {
    const tone = met ? "keep" : needsAPerson ? "rollBack" : "wait";
    return h(
      "li",
      {},
      h("span", { part: "verdict", class: tone }, say(met ? "need.met" : "need.missing")),
      h("strong", {}, label),
      muted([sentence, needsAPerson && ` ${say("needsAPerson")}`]),
    );
  });
  return card(
    say("needs"),
    h("p", {}, say("needsMet", { met: needs.filter(({ met }) => met).length, all: needs.length })),
    h("ul", { part: "needs" }, items),
  );
}

/** @param {Api["Decision"]} decision @param {Say} say */
export function rangePlot({ scores, decideBy, marginPoints }, say) {
  const score = scores.find((one) => scoreId(one) === decideBy);
  if (!score?.difference) return null;
  const { value, low, high } = score.difference;
  const margin = marginPoints / 100;
  const gaps = scale([-1.5 * margin, margin / 2, low, high]);
  const x = (/** @type {number} */ gap) => across(gaps.share(gap));
  /** @type {(gap: number, kind: string) => SVGElement} */
  const vertical = (gap, kind) =>
    svg("line", { class: kind, x1: x(gap), x2: x(gap), y1: 0, y2: "100%" });
  const plot = drawing(
    { class: score.verdict },
    svg("rect", { class: "beyond", width: x(-margin), height: "100%" }),
    gaps.ticks.map((tick) => [vertical(tick, "grid"), underAxis(x(tick), tickInPoints(tick))]),
    vertical(0, "zero"),
    vertical(-margin, "baseline"),
    svg("text", { x: x(-margin), y: -6, "text-anchor": "middle" }, say("marginLine")),
    svg("line", { class: "interval", x1: x(low), x2: x(high), y1: "50%", y2: "50%" }),
    svg("circle", { cx: x(value), cy: "50%", r: 4 }),
  );
  const caption = say("scoreRange", { name: decideBy, ...inPoints(score.difference) });
  return figure(caption, h("div", { class: "range" }, plot));
}
