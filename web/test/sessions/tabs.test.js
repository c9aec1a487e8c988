// Two tabs of one browser. Only the tab that was clicked sends anything.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, eventually, pressed } from "../support/browser.js";
import { gate } from "../support/link.js";
import { alert, DOWN, overALink, RETRY, saved, skip, UP, waiting } from "../support/thumbs.js";

test("a second tab shows each click at once, and a click there keeps the reason", async (t) => {
  const { page, session, link, newTab } = await overALink(t);
  const other = await newTab();
  const held = gate();
  link.requests = (method) => method !== "GET" && held.opened;
  await button(page, DOWN).click();
  await button(page, "Wrong").click();
  await eventually(() => pressed(other), [DOWN, "Wrong"]);
  await button(other, RETRY).click();
  await other.evaluate("retries[0].resolve(2)");
  held.open();
  await eventually(session.thumbs, { 1: { value: -1, reason: "wrong", retryMessageId: 2 } });
  await button(page, "Retried").waitFor();
});

test("a retry shows as under way in the other tab, until it fails, is linked or is left", async (t) => {
  const { page, session, newTab } = await overALink(t);
  const other = await newTab();
  await saved(page, () => button(page, DOWN).click());
  for (const end of [() => page.evaluate("retries[0].reject(new Error())"), () => page.reload()]) {
    await button(page, RETRY).click();
    await button(other, "Retrying…").click({ force: true });
    await end();
    await button(other, RETRY).waitFor();
  }
  assert.deepEqual(await session.thumbs(), { 1: { value: -1 } });
  await button(page, RETRY).click();
  await other.reload();
  await button(other, "Retrying…").click({ force: true });
  await page.evaluate("retries[0].resolve(2)");
  await button(other, "Retried").click({ force: true });
  assert.equal(await other.evaluate("retries.length"), 0);
});

test("a save that hangs in a tab that is closed shows as saving, and then as not saved", async (t) => {
  const { page, link, newTab } = await overALink(t);
  const other = await newTab();
  link.requests = (method) => method !== "GET" && gate().opened;
  await button(other, UP).click();
  await other.close();
  const shown = async () => [await pressed(page), await waiting(page), await alert(page)];
  await eventually(shown, [[UP], "Saving…", ""]);
  await skip(page, 35);
  assert.deepEqual(await shown(), [[], "", "Not saved. Try again."]);
});

test("a tab that lacks the answer leaves a click and its retry alone", async (t) => {
  const { page, session, link, newTab } = await overALink(t);
  const other = await newTab();
  await other.locator("message-feedback").evaluate((one, id) => {
    one.outerHTML = one.outerHTML.replace(`${id}-1`, `${id}-3`);
  }, session.id);
  await saved(page, () => button(page, DOWN).click());
  const held = gate();
  let writes = 0;
  link.requests = (method) => method !== "GET" && (writes++, held.opened);
  await button(page, RETRY).click();
  await page.evaluate("retries[0].resolve(2)");
  await other.waitForResponse(`**/${session.id}/feedback`);
  await skip(other, 40);
  assert.deepEqual([await alert(page), await alert(other), await pressed(other)], ["", "", []]);
  await saved(page, async () => held.open());
  assert.deepEqual([await session.thumbs(), writes], [{ 1: { value: -1, retryMessageId: 2 } }, 1]);
  assert.deepEqual(await other.evaluate("heard"), []);
});
