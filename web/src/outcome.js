// What leads a page: what happened, why, and what to do.

/** @import { Say } from "./format.js" */
import { h } from "./dom.js";

export const OUTCOME_LABELS = { why: "Why", whatToDo: "What to do" };

export const OUTCOME_CSS = `
[part~=outcome] { grid-template-columns: minmax(0, 1fr) auto; gap: 12px 40px; border-inline-start: 4px solid var(--tone) }
[part~=outcome] > * { display: grid; grid-template-columns: minmax(0, 1fr); align-content: start; gap: 8px }
[part~=outcome] > aside { width: 300px }
[part~=outcome] h2 { font-size: 26px; line-height: 1.2; letter-spacing: -.01em; color: var(--tone) }
[part~=outcome].reference h2 { color: inherit }
[part~=outcome].brief { padding-block: 12px }
[part~=outcome].brief h2 { font-size: 17px }
[part~=outcome].brief > * { gap: 2px }
[part~=outcome]:not(.brief) .answers { gap: 4px; font-size: 15px }
.answers { display: grid }
.answers div { justify-content: start; gap: 12px; padding: 0; border: 0 }
.answers dt { flex: 0 0 6.2em }
.answers dd { text-align: start }
@container (width < 760px) {
  [part~=outcome] { grid-template-columns: minmax(0, 1fr) }
  [part~=outcome] > aside { width: auto }
  [part~=outcome] h2 { font-size: 22px }
  .answers { gap: 6px }
  .answers div { display: block }
  .answers dt { max-width: none; font-size: 12px }
}`;

/** @param {string} tone @param {string} text */
export const badge = (tone, text) => h("span", { part: "verdict", class: tone }, text);

/**
 * @param {{ tone: string, headline: string, why: unknown, advice?: unknown }} said @param {Say} say
 * @param {{ above?: unknown, below?: unknown, beside?: unknown, isBrief?: boolean }} [more]
 */
export function outcome(
  { tone, headline, why, advice },
  say,
  { above, below, beside, isBrief } = {},
) {
  const answers = Object.entries({ why, whatToDo: advice }).map(
    ([name, text]) => text && h("div", {}, h("dt", {}, say(name)), h("dd", {}, text)),
  );
  const aside = h("aside", { role: "none" }, beside);
  return h(
    "section",
    { part: "card outcome", class: isBrief ? `${tone} brief` : tone, "aria-label": headline },
    h(
      "div",
      {},
      above,
      h("h2", { part: "title" }, headline),
      h("dl", { class: "answers" }, answers),
      below,
    ),
    aside.hasChildNodes() && aside,
  );
}

/** @param {string} id It stays open when the page is drawn again. @param {string} summary @param {unknown[]} body */
export const folded = (id, summary, ...body) =>
  h("details", { id }, h("summary", {}, summary), h("div", { class: "stack unfolded" }, body));
