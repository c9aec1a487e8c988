// What a keep needs, and how much of that is met.

/** @import { Say } from "./format.js" */
import { card, muted } from "./admin-element.js";
import { h } from "./dom.js";

export const CHECKLIST_LABELS = {
  needs: "What a keep needs",
  needsMet: "{met} of {all} met",
  daysToGo: "about {n} {n:day|days} to go",
  "need.met": "Met",
  "need.missing": "Not yet",
  "need.stuck": "Needs a person",
  needsAPerson: "More days are unlikely to help.",
};

export const CHECKLIST_CSS = `
[part=needs] { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)); gap: 8px 32px }
[part=needs] li { display: grid; grid-template-columns: 20px minmax(0, 1fr); align-content: start; column-gap: 10px }
[part=needs] p { grid-column: 2; font-size: 13px }
[part=needs] .tick { width: 20px; height: 20px; font-size: 12px; font-weight: 700; line-height: 17px; text-align: center;
  color: var(--surface); background: var(--tone); border: 2px solid var(--tone); border-radius: 50% }
[part=needs] .wait .tick { background: none }
[part=needs] li:not(.keep) > span { font-weight: 600 }
[part=needs] em { font-style: normal; font-weight: 400; color: var(--tone); white-space: nowrap }`;

const LOOKS = { met: ["keep", "✓"], missing: ["wait", ""], stuck: ["rollBack", "!"] };

/** @typedef {{ label: string, met: boolean, needsAPerson: boolean, sentence: string, daysToGo?: number | null }} Need */

/** What is missing comes first, and says why. @param {Need[]} needs @param {number | null} daysToGo @param {Say} say */
export function checklist(needs, daysToGo, say) {
  if (!needs.length) return null;
  const met = needs.filter((one) => one.met);
  const items = [...needs.filter((one) => !one.met), ...met].map((one) => item(one, say));
  const progress = [
    say("needsMet", { met: met.length, all: needs.length }),
    daysToGo && say("daysToGo", { n: daysToGo }),
  ];
  return card(
    [say("needs"), progress.filter(Boolean).join(" · ")],
    h("ul", { part: "needs" }, items),
  );
}

/** @param {Need} need @param {Say} say */
function item({ label, met, needsAPerson, sentence, daysToGo }, say) {
  const state = met ? "met" : needsAPerson ? "stuck" : "missing";
  const [tone, tick] = LOOKS[state];
  return h(
    "li",
    { class: tone },
    h("span", { class: "tick", role: "img", "aria-label": say(`need.${state}`) }, tick),
    h("span", {}, label, !met && daysToGo && [" ", h("em", {}, say("daysToGo", { n: daysToGo }))]),
    !met && muted([sentence, needsAPerson && ` ${say("needsAPerson")}`]),
  );
}
