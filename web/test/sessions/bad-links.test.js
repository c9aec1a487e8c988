// Slow links, lost replies and second tabs: the last click is stored, and the page shows it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, eventually, newPage, pressed } from "../support/browser.js";
import { badLink, cut, gate } from "../support/link.js";
import { newSession } from "../support/server.js";
import {
  alert,
  DOWN,
  LISTEN,
  oneAnswer,
  overALink,
  RETRY,
  saved,
  UP,
  WRITES,
} from "../support/thumbs.js";

/** @type {[name: string, stored: object][]} */
const SECOND_CLICKS = [
  ["Wrong", { 1: { value: -1, reason: "wrong" } }],
  [UP, { 1: { value: 1 } }],
  [DOWN, {}],
];
for (const [name, stored] of SECOND_CLICKS) {
  test(`down, then "${name}", is stored though the page closes before any reply`, async (t) => {
    const { page, session, link } = await overALink(t);
    link.replies = () => gate().opened;
    await button(page, DOWN).click();
    await eventually(session.thumbs, { 1: { value: -1 } });
    await button(page, name).click();
    await page.getByText("Saving…").waitFor();
    await page.close();
    await eventually(session.thumbs, stored);
  });

  test(`down, then "${name}", ends right though the down arrives last`, async (t) => {
    const { page, session, link } = await overALink(t);
    const [held, arrived, overtaken] = [gate(), gate(), gate()];
    link.requests = () => ((link.requests = () => {}), arrived.open(), held.opened);
    link.replies = overtaken.open;
    await button(page, DOWN).click();
    await arrived.opened;
    await button(page, name).click();
    const shown = await pressed(page);
    await overtaken.opened;
    held.open();
    await eventually(() => page.evaluate("heard.length"), 1);
    assert.deepEqual([await session.thumbs(), await pressed(page)], [stored, shown]);
    assert.equal(await page.getByText("Saving…").count(), 0);
  });
}

for (const told of [true, false]) {
  const how = told ? "when the browser is online again" : "by itself";
  test(`a write whose reply was cut is found and announced ${how}`, async (t) => {
    const { page, session, link } = await overALink(t);
    // Pauses of a second or more never end, so only the event can help.
    if (told)
      await page.evaluate(
        `{ const real = setTimeout; setTimeout = (f, ms) => ms < 1000 && real(f, ms) }`,
      );
    const readFailed = gate();
    link.replies = (method) => (method === "GET" && readFailed.open(), cut());
    await button(page, UP).click();
    await readFailed.opened;
    link.replies = told ? cut : () => {};
    if (told) {
      await eventually(() => alert(page), "Not saved. Try again.");
      link.replies = () => {};
      await page.evaluate(() => dispatchEvent(new Event("online")));
    }
    await eventually(() => page.evaluate("heard"), ["1,"]);
    assert.deepEqual([await pressed(page), await alert(page)], [[UP], ""]);
    assert.deepEqual(await session.thumbs(), { 1: { value: 1 } });
  });
}

test("a read that fails just after the browser is online again does not put off the catch-up", async (t) => {
  const { page, session } = await overALink(t);
  await session.put(1, { value: 1 });
  await page.evaluate(`{
    const [realTimeout, realFetch] = [setTimeout, fetch];
    setTimeout = (f, ms) => ms < 1000 && realTimeout(f, ms);
    fetch = async () => {
      fetch = realFetch;
      dispatchEvent(new Event("online"));
      throw new TypeError("The link was down.");
    };
    dispatchEvent(new Event("focus"));
  }`);
  await eventually(() => page.evaluate("heard"), ["1,"]);
});

for (const event of [
  `document.dispatchEvent(new Event("visibilitychange"))`,
  `dispatchEvent(new Event("focus"))`,
]) {
  test(`a tab catches up with another on ${event.split('"')[1]}`, async (t) => {
    const { page, session, set } = await oneAnswer(t, LISTEN);
    await set({ feedback: null });
    await session.put(1, { value: -1, reason: "wrong" });
    await page.evaluate(event);
    await eventually(() => pressed(page), [DOWN, "Wrong"]);
    await set({ feedback: null });
    assert.deepEqual(await pressed(page), [DOWN, "Wrong"]);
    assert.deepEqual(await page.evaluate("heard"), ["-1,wrong"]);
  });
}

test("a retry's link that fails to save is sent again, and no second retry is raised", async (t) => {
  const { page, session, link } = await overALink(t);
  await button(page, DOWN).click();
  await eventually(() => page.evaluate("heard.length"), 1);
  await button(page, RETRY).click();
  link.requests = cut;
  await page.evaluate("retries[0].resolve(2)");
  await eventually(() => alert(page), "Not saved. Try again.");
  await button(page, "Retried").click();
  await eventually(() => alert(page), "Not saved. Try again.");
  link.requests = () => {};
  await eventually(session.thumbs, { 1: { value: -1, retryMessageId: 2 } });
  await eventually(() => alert(page), "");
  assert.equal(await page.evaluate("retries.length"), 1);
});

test('"Retried" stays while a new reason is being saved, and is no reason itself', async (t) => {
  const { page, session, link } = await overALink(t);
  await button(page, DOWN).click();
  await button(page, RETRY).click();
  await page.evaluate("retries[0].resolve(2)");
  await eventually(session.thumbs, { 1: { value: -1, retryMessageId: 2 } });
  link.replies = () => gate().opened;
  await button(page, "Other").click();
  assert.equal(await button(page, "Retried").isDisabled(), true);
  const border = await button(page, "Retried").evaluate(
    (one) => getComputedStyle(one).borderTopWidth,
  );
  assert.equal(border, "0px");
});

test("focus moves to the down thumb when a rollback hides the reasons", async (t) => {
  const { page, link } = await overALink(t);
  const held = gate();
  link.requests = () => held.opened.then(cut);
  await button(page, DOWN).click();
  await button(page, "Wrong").focus();
  held.open();
  await page.getByText("Not saved").waitFor();
  assert.equal(await page.locator("button:focus").getAttribute("aria-label"), DOWN);
});

test("a 401 asks the user to sign in", async (t) => {
  const { page } = await oneAnswer(t);
  await page.route(WRITES, (route) => route.fulfill({ status: 401, json: { detail: "" } }));
  await button(page, UP).click();
  await eventually(() => alert(page), "Not saved. Sign in again to rate.");
});

test("up, down and leave stores the down, though the up arrives last", async (t) => {
  const { page, session, link } = await overALink(t);
  const [held, arrived, landed] = [gate(), gate(), gate()];
  link.requests = () => ((link.requests = () => {}), arrived.open(), held.opened);
  await button(page, UP).click();
  await arrived.opened;
  await button(page, DOWN).click();
  await eventually(session.thumbs, { 1: { value: -1 } });
  link.requests = cut; // Whatever the closing page may send is lost.
  await page.close();
  link.replies = landed.open;
  held.open();
  await landed.opened;
  assert.deepEqual(await session.thumbs(), { 1: { value: -1 } });
});

test("a reload during a save shows the click, and saves it and its retry", async (t) => {
  const { page, session, link } = await overALink(t);
  link.requests = (method) => method !== "GET" && gate().opened;
  await button(page, DOWN).click();
  await button(page, RETRY).click();
  await page.evaluate("retries[0].resolve(2)");
  await button(page, "Retried").waitFor();
  const held = gate();
  link.requests = (method) => method !== "GET" && held.opened;
  await page.reload();
  await eventually(() => pressed(page), [DOWN]);
  held.open();
  await eventually(session.thumbs, { 1: { value: -1, retryMessageId: 2 } });
  await eventually(() => page.evaluate("localStorage.length"), 0);
});

test("a second tab shows each click at once, and a click there keeps the reason", async (t) => {
  const { page, session, link, newTab } = await overALink(t);
  const other = await newTab();
  const held = gate();
  link.requests = () => held.opened;
  await button(page, DOWN).click();
  await button(page, "Wrong").click();
  await eventually(() => pressed(other), [DOWN, "Wrong"]);
  await button(other, RETRY).click();
  await other.evaluate("retries[0].resolve(2)");
  held.open();
  await eventually(session.thumbs, { 1: { value: -1, reason: "wrong", retryMessageId: 2 } });
  await button(page, "Retried").waitFor();
});

test("a double-click on a pressed down thumb keeps its reason and retry", async (t) => {
  const { page, session } = await overALink(t);
  const thumb = { value: -1, reason: "wrong", retryMessageId: 2 };
  await session.put(1, thumb);
  await page.reload();
  await eventually(() => pressed(page), [DOWN, "Wrong"]);
  await page.evaluate("heard.length = 0");
  await button(page, DOWN).dblclick();
  await eventually(() => page.evaluate("heard.at(-1)"), "-1,wrong");
  assert.deepEqual(await session.thumbs(), { 1: thumb });
});

test("a reason that was not saved stays an error until it is saved", async (t) => {
  const { page, session, link } = await overALink(t);
  await saved(page, () => button(page, DOWN).click());
  link.requests = (method) => method !== "GET" && cut();
  await button(page, "Wrong").click();
  await page.getByText("Not saved").waitFor();
  await page.waitForResponse(`**/${session.id}/feedback`);
  await page.locator("message-feedback").evaluate(async (one) => {
    const parent = one.parentElement;
    one.remove();
    await new Promise((next) => setTimeout(next));
    parent?.append(one);
  });
  await button(page, RETRY).click();
  await page.evaluate("retries[0].resolve(2)");
  await eventually(() => alert(page), "Not saved. Try again.");
  link.requests = () => {};
  await eventually(() => alert(page), "");
  assert.deepEqual(await session.thumbs(), {
    1: { value: -1, reason: "wrong", retryMessageId: 2 },
  });
});

test("a first load that keeps failing is asked for until it comes", async (t) => {
  const { page, session, link } = await overALink(t);
  await session.put(1, { value: 1 });
  let failures = 0;
  link.requests = () => failures++ < 12 && cut();
  await page.addInitScript(
    `{ const real = setTimeout; setTimeout = (f, ms) => real(f, ms / 500) }`,
  );
  await page.reload();
  await eventually(() => pressed(page), [UP]);
});

test("the thumbs work where storage is forbidden", async (t) => {
  const { page, session } = await overALink(t);
  await page.addInitScript(
    `Object.defineProperty(window, "localStorage", { get() { throw new Error("Forbidden") } })`,
  );
  await page.reload();
  await button(page, UP).click();
  await eventually(session.thumbs, { 1: { value: 1 } });
});

test("down, retry and reload before any reply links the retry", async (t) => {
  const [link, session] = await Promise.all([badLink(t), newSession(1)]);
  const page = await newPage(t, { baseURL: link.url });
  await page.goto(`/?session=${session.id}`);
  link.replies = (method) => method !== "GET" && gate().opened;
  await button(page, DOWN).click();
  await button(page, RETRY).click();
  await button(page, "Retrying…").waitFor();
  await page.reload();
  await eventually(session.thumbs, { 1: { value: -1, retryMessageId: 2 } });
  await button(page, "Retried").waitFor();
});

test("a click that loses to another device's, by a slow clock, says that it was not saved", async (t) => {
  const { page, session } = await overALink(t);
  await page.evaluate(`{ const now = Date.now; Date.now = () => now() - 600_000 }`);
  await session.put(1, { value: 1 });
  await button(page, DOWN).click();
  await eventually(() => alert(page), "Not saved. Try again.");
  assert.deepEqual(await pressed(page), [UP]);
});
