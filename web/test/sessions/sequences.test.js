// Seeded clicks, reloads, delays and failures in two tabs, against the server's row.
import { test } from "node:test";
import { eventually, pressed } from "../support/browser.js";
import { cut, gate } from "../support/link.js";
import { alert, DOWN, overALink, skip, UP } from "../support/thumbs.js";

const SEEDS = Number(process.env.SEEDS ?? 2);
const STEPS = 14;
const MOST_HELD = 3; // A browser opens six connections to a site.
/** @type {Record<string, string>} */
const REASONS = { Wrong: "wrong", Other: "other" };

/** @param {string[]} shown */
const rowFor = ([thumb, reason]) =>
  thumb ? { 1: { value: thumb === UP ? 1 : -1, ...(reason && { reason: REASONS[reason] }) } } : {};

/** Park and Miller's generator. @param {number} seed */
function picker(seed) {
  let state = seed * 7919;
  /** @template T @param {T[]} choices */
  return (choices) => choices[(state = (state * 48271) % 2147483647) % choices.length];
}

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`the last click is stored and shown in both tabs, or said to have failed: seed ${seed}`, async (t) => {
    const { page, session, link, newTab } = await overALink(t);
    const tabs = [page, await newTab()];
    const pick = picker(seed);
    /** @type {{ end: (fate: string) => Promise<unknown> }[]} */
    const held = [];
    /** @type {string[]} */
    let wanted = [];
    link.requests = (method) => {
      if (method === "GET") return;
      const landed = gate();
      return new Promise((pass, lose) =>
        held.push({
          end(fate) {
            if (fate === "lost") return Promise.resolve(lose());
            pass(() => (landed.open(), fate === "unanswered" && cut()));
            return landed.opened;
          },
        }),
      );
    };
    /** @param {typeof held} some @param {string[]} fates */
    const endOne = (some, fates) => held.splice(held.indexOf(pick(some)), 1)[0].end(pick(fates));
    const endAny = () => endOne(held, ["answered", "answered", "lost", "unanswered"]);

    for (let step = 0; step < STEPS; step++) {
      const tab = pick(tabs);
      const action = pick([UP, DOWN, DOWN, "Wrong", "Other", "reload", "deliver", "deliver"]);
      while (held.length > MOST_HELD) await endAny();
      if (action === "deliver") {
        if (held.length) await endAny();
      } else if (action === "reload") {
        await Promise.all([tab.waitForResponse(`**/${session.id}/feedback`), tab.reload()]);
      } else {
        const before = held.length;
        // In one task, so that no reply can come between the click and what it shows.
        const shown = await tab.locator("message-feedback").evaluate(async (element, name) => {
          const buttons = [...(element.shadowRoot?.querySelectorAll("button") ?? [])];
          const nameOf = (/** @type {Element} */ one) => `${one.ariaLabel ?? one.textContent}`;
          const isSeen = (/** @type {Element} */ one) => !one.closest("[inert]");
          const target = buttons.find((one) => nameOf(one) === name && isSeen(one));
          target?.click();
          await null;
          return (
            target && buttons.filter((one) => one.ariaPressed === "true" && isSeen(one)).map(nameOf)
          );
        }, action);
        if (!shown) continue;
        wanted = shown;
        await eventually(() => held.length > before, true);
      }
    }
    link.requests = () => {};
    while (held.length) await endOne(held, ["answered"]);

    await eventually(async () => {
      for (const tab of tabs) await skip(tab, 10);
      const [stored, shown] = [await session.thumbs(), await Promise.all(tabs.map(pressed))];
      const alerts = await Promise.all(tabs.map(alert));
      const isSame = (/** @type {string[]} */ one) =>
        JSON.stringify(rowFor(one)) === JSON.stringify(stored);
      const isRight = shown.every(isSame) && alerts.every((one) => !one === isSame(wanted));
      return isRight || { wanted, stored, shown, alerts };
    }, true);
  });
}
