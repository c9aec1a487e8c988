/** @import { Labels, Reason } from "./types.js" */
/** @import { Rating } from "./rating.js" */
import { h, svg } from "./dom.js";

export const REASONS = {
  wrong: "Wrong",
  instructions: "Ignored instructions",
  length: "Too long or short",
  tool_failed: "Tool failed",
  outdated: "Out of date",
  other: "Other",
};

export const LABELS = {
  up: "Good answer",
  down: "Bad answer",
  reasons: "What went wrong?",
  retry: "Retry with that in mind",
  retrying: "Retrying…",
  retried: "Retried",
  failed: "Not saved. Try again.",
  signIn: "Not saved. Sign in again to rate.",
  pending: "Saving…",
  failedToLoad: "Your rating did not load. Trying again…",
  signInToLoad: "Sign in to see your rating.",
  ...REASONS,
};

export const CSS = `
:host { display: inline-flex; flex-wrap: wrap; align-items: center; column-gap: 8px; vertical-align: top }
div { display: flex; flex-wrap: wrap }
button { font: inherit; color: var(--muted); background: none; border: 0; cursor: pointer }
button:hover { background: #8882 }
[part~=thumb] { width: 32px; height: 32px; padding: 7px; border-radius: var(--radius) }
svg { display: block; fill: none; stroke: currentColor; stroke-width: 1.7; stroke-linejoin: round }
[part~=down] svg { rotate: 180deg }
[aria-pressed=true] { color: var(--down) }
[part~=up][aria-pressed=true] { color: var(--up) }
[aria-pressed=true] svg { fill: currentColor }
[part=reasons] { align-items: center; gap: 6px; margin: 2px 0; font-size: 13px }
[inert] { visibility: hidden }
[part=reasons] button { padding: 5px 10px; border-radius: 16px }
[part=reason] { border: 1px solid var(--border) }
[part=reason][aria-pressed=true] { border-color: currentColor; font-weight: 600 }
[part=retry] { color: var(--accent); font-weight: 600 }
[part=retry][aria-disabled=true] { color: var(--muted); background: none; font: inherit; cursor: default }
span { color: var(--muted); font-size: 13px }
[part=error] { color: var(--down) }
@media (pointer: coarse) { [part~=thumb] { width: 44px; height: 44px; padding: 12px } }
@media (forced-colors: active) { [aria-pressed=true] { outline: 2px solid } }`;

const ICON = "M3 11h3v10H3zM9.5 11l3.5-8q3 .5 2.5 3.5L15 9.5h4.5q2.5.3 2 3L20 19q-.5 2-2.5 2h-8z";

/**
 * Rewriting a text or a state makes a screen reader say it again.
 * @type {(element: any, properties: Record<string, unknown>) => void}
 */
const change = (element, properties) => {
  for (const [name, value] of Object.entries(properties)) {
    if (element[name] !== value) element[name] = value;
  }
};

/**
 * The buttons are built once, so that focus survives.
 * @param {ShadowRoot} root
 * @param {{ thumb(value: 1 | -1): void, reason(code: Reason): void, retry(): void }} on
 */
export function thumbsView(root, on) {
  /** @type {(part: string, onclick: () => void, icon?: Element) => HTMLElement} */
  const button = (part, onclick, icon) => Object.assign(h("button", { part }, icon), { onclick });
  const icon = () =>
    svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICON }));
  const up = button("thumb up", () => on.thumb(1), icon());
  const down = button("thumb down", () => on.thumb(-1), icon());
  const codes = /** @type {Reason[]} */ (Object.keys(REASONS));
  const chips = codes.map((code) => button("reason", () => on.reason(code)));
  const retry = button("retry", on.retry);
  const pair = h("div", { part: "thumbs", hidden: "" }, up, down);
  const prompt = h("span", { part: "prompt", id: "prompt" });
  const group = { part: "reasons", role: "group", "aria-labelledby": "prompt", hidden: "" };
  const reasons = h("div", group, prompt, chips, retry);
  const pending = h("span", { part: "pending", hidden: "" });
  const error = h("span", { part: "error", role: "alert" });
  root.append(pair, reasons, pending, error);

  /** @type {(rating: Rating | undefined, labels: Labels, offersRetry: boolean) => void} */
  return (rating, labels, offersRetry) => {
    const { value, reason } = rating?.shown ?? {};
    const { state, waitLabel, retryId, retrying, link, withdrawn } = rating ?? {};
    const retried = retryId != null;
    if (value !== -1 && reasons.contains(root.activeElement)) down.focus();
    change(pair, { hidden: !rating, ariaBusy: `${waitLabel === "pending"}` });
    change(up, { ariaLabel: labels.up, title: labels.up, ariaPressed: `${value === 1}` });
    change(down, { ariaLabel: labels.down, title: labels.down, ariaPressed: `${value === -1}` });
    change(pending, { hidden: !waitLabel, textContent: waitLabel ? labels[waitLabel] : "" });
    change(error, { textContent: state === "failed" || state === "signIn" ? labels[state] : "" });
    // If the page shrank during a double-click, the thumb would move.
    change(reasons, { hidden: (value ?? withdrawn?.value) !== -1, inert: value !== -1 });
    if (value !== -1) return;
    change(prompt, { textContent: labels.reasons });
    codes.forEach((code, at) =>
      change(chips[at], { textContent: labels[code], ariaPressed: `${code === reason}` }),
    );
    change(retry, {
      hidden: !offersRetry,
      textContent: retried ? labels.retried : retrying ? labels.retrying : labels.retry,
      // A link that failed to save can be sent again.
      ariaDisabled: `${!!(retrying || (retried && (link == null || state === "saving")))}`,
    });
  };
}
