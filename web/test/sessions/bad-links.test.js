// Slow links and lost replies: the last click is stored, and the page shows it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, eventually, pressed } from "../support/browser.js";
import { cut, delayNextWrite, gate, refuse } from "../support/link.js";
import {
  alert,
  DOWN,
  LISTEN,
  oneAnswer,
  overALink,
  RETRY,
  saved,
  skip,
  UP,
  waiting,
  WRITES,
} from "../support/thumbs.js";

const NOT_SAVED = "Not saved. Try again.";
const SHORT_TIMERS_ONLY = `{ const real = setTimeout; setTimeout = (f, ms) => ms < 100 && real(f, ms) }`;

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
    await skip(page, 1);
    assert.equal(await waiting(page), "Saving…");
    await page.goto("about:blank");
    await eventually(session.thumbs, stored);
  });

  test(`down, then "${name}", ends right though the down arrives last`, async (t) => {
    const { page, session, link } = await overALink(t);
    const down = delayNextWrite(link);
    await button(page, DOWN).click();
    await down.arrived;
    await button(page, name).click();
    const shown = await pressed(page);
    await down.overtaken;
    await down.release();
    await eventually(() => page.evaluate("heard.length"), 1);
    assert.deepEqual([await session.thumbs(), await pressed(page)], [stored, shown]);
    assert.equal(await page.getByText("Saving…").count(), 0);
  });
}

for (const told of [true, false]) {
  const how = told ? "when the browser is online again" : "by itself";
  test(`a write whose reply was cut is found and announced ${how}`, async (t) => {
    const { page, session, link } = await overALink(t);
    // Long pauses never end, so only the event can help.
    if (told) await page.evaluate(SHORT_TIMERS_ONLY);
    const readFailed = gate();
    link.replies = (method) => (method === "GET" && readFailed.open(), cut());
    await button(page, UP).click();
    await eventually(() => alert(page), NOT_SAVED);
    if (!told) await skip(page, 1).then(() => readFailed.opened);
    link.replies = () => {};
    if (told) await page.evaluate(() => dispatchEvent(new Event("online")));
    await eventually(() => page.evaluate("heard"), ["1,"]);
    assert.deepEqual([await pressed(page), await alert(page)], [[UP], ""]);
    assert.deepEqual(await session.thumbs(), { 1: { value: 1 } });
  });
}

test("a read that fails just after the browser is online again does not put off the catch-up", async (t) => {
  const { page, session } = await overALink(t);
  await session.put(1, { value: 1 });
  await page.evaluate(`{
    ${SHORT_TIMERS_ONLY}
    const realFetch = fetch;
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
  await eventually(() => alert(page), NOT_SAVED);
  await button(page, "Retried").click();
  await eventually(() => alert(page), NOT_SAVED);
  link.requests = () => {};
  await eventually(() => skip(page, 1).then(() => alert(page)), "");
  assert.deepEqual(await session.thumbs(), { 1: { value: -1, retryMessageId: 2 } });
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

test("a late reply to the down does not offer a retry again", async (t) => {
  const { page, session, link } = await overALink(t);
  const late = gate();
  link.replies = (method) => method !== "GET" && ((link.replies = () => {}), late.opened);
  await button(page, DOWN).click();
  await eventually(session.thumbs, { 1: { value: -1 } });
  await button(page, RETRY).click();
  await Promise.all([page.waitForResponse(WRITES), page.evaluate("retries[0].resolve(2)")]);
  link.replies = () => gate().opened;
  await Promise.all([page.waitForRequest(WRITES), late.open()]);
  await button(page, "Other").click();
  assert.equal(await page.locator("[part=retry]").textContent(), "Retried");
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
  const { page, link } = await overALink(t);
  link.requests = () => refuse(401);
  await button(page, UP).click();
  await eventually(() => alert(page), "Not saved. Sign in again to rate.");
});

for (const [name, stored] of SECOND_CLICKS.slice(1)) {
  test(`down, "${name}" and leave stores the last, though the down arrives after it`, async (t) => {
    const { page, session, link } = await overALink(t);
    const down = delayNextWrite(link);
    await button(page, DOWN).click();
    await down.arrived;
    await button(page, name).click();
    await down.overtaken;
    link.requests = cut; // Whatever the closing page may send is lost.
    await page.goto("about:blank");
    await down.release();
    assert.deepEqual(await session.thumbs(), stored);
  });
}

test("a withdrawal holds though the down arrives last and the clock is ten minutes slow", async (t) => {
  const { page, session, link } = await overALink(t);
  await skip(page, -600);
  const down = delayNextWrite(link);
  await button(page, DOWN).click();
  await down.arrived;
  await button(page, DOWN).click();
  await down.overtaken;
  await saved(page, down.release);
  assert.deepEqual([await session.thumbs(), await pressed(page)], [{}, []]);
});

test("a reload during a save shows the click until it lands, and sends nothing", async (t) => {
  const { page, session, link } = await overALink(t);
  const [held, arrived] = [gate(), gate()];
  let writes = 0;
  link.requests = (method) => method !== "GET" && (writes++, arrived.open(), held.opened);
  await button(page, DOWN).click();
  await arrived.opened;
  await page.reload();
  await skip(page, 1);
  assert.deepEqual([await pressed(page), await waiting(page)], [[DOWN], "Saving…"]);
  held.open();
  await eventually(() => skip(page, 1).then(() => waiting(page)), "");
  assert.deepEqual([await pressed(page), await alert(page), writes], [[DOWN], "", 1]);
  assert.deepEqual(await session.thumbs(), { 1: { value: -1 } });
});

test("a click that was not saved is not sent as whoever signs in next", async (t) => {
  const { page, session, link } = await overALink(t);
  link.requests = () => refuse(401);
  await button(page, UP).click();
  await page.getByText("Not saved").waitFor();
  /** @type {string[]} */
  const sent = [];
  link.requests = (method) => void sent.push(method);
  await page.reload();
  await eventually(() => skip(page, 5).then(() => sent.length > 2), true);
  assert.deepEqual([[...new Set(sent)], await pressed(page)], [["GET"], []]);
  assert.deepEqual(await session.thumbs(), {});
});

test("after a flip that failed, a retry is linked to the thumb that is shown", async (t) => {
  const { page, session, link } = await overALink(t);
  await button(page, DOWN).click();
  await button(page, "Wrong").click();
  await eventually(() => page.evaluate("heard.at(-1)"), "-1,wrong");
  link.requests = (method) => method !== "GET" && refuse(503);
  await button(page, UP).click();
  await eventually(() => alert(page), NOT_SAVED);
  link.requests = () => {};
  await button(page, RETRY).click();
  await saved(page, () => page.evaluate("retries[0].resolve(2)"));
  await page.reload();
  await button(page, "Retried").waitFor();
  assert.deepEqual(await session.thumbs(), {
    1: { value: -1, reason: "wrong", retryMessageId: 2 },
  });
  const keys = await page.evaluate(() => Object.keys(localStorage).join());
  assert.deepEqual([await alert(page), keys.includes(session.id)], ["", false]);
});

test("a double-click on a pressed down thumb at a page's end moves nothing and loses nothing", async (t) => {
  const { page, session } = await overALink(t);
  const thumb = { value: -1, reason: "wrong", retryMessageId: 2 };
  await session.put(1, thumb);
  await page.reload();
  await eventually(() => pressed(page), [DOWN, "Wrong"]);
  await page.addStyleTag({ content: "message-feedback { width: 200px; margin-top: 2000px }" });
  await page.evaluate(`scrollTo(0, 9999); ${SHORT_TIMERS_ONLY}`);
  const box = await button(page, DOWN).boundingBox();
  const click = () => page.mouse.click(Number(box?.x) + 16, Number(box?.y) + 16);
  await saved(page, click);
  assert.deepEqual([await button(page, DOWN).boundingBox(), await pressed(page)], [box, []]);
  assert.equal(await page.getByRole("button").count(), 2);
  await saved(page, click);
  assert.deepEqual(await session.thumbs(), { 1: thumb });
});

test("a second after a withdrawal, the reasons give up their room and do not come back", async (t) => {
  const { page, session } = await overALink(t);
  await session.put(1, { value: -1, reason: "wrong" });
  await page.reload();
  await eventually(() => pressed(page), [DOWN, "Wrong"]);
  await saved(page, () => button(page, DOWN).click());
  await skip(page, 1);
  assert.equal(await page.locator("[part=reasons][hidden]").count(), 1);
  await saved(page, () => button(page, DOWN).click());
  assert.deepEqual(await session.thumbs(), { 1: { value: -1 } });
});

test("a reason that was not saved stays an error until it is chosen again", async (t) => {
  const { page, session, link } = await overALink(t);
  await saved(page, () => button(page, DOWN).click());
  link.requests = (method) => method !== "GET" && cut();
  await button(page, "Wrong").click();
  await page.getByText("Not saved").waitFor();
  await Promise.all([page.waitForResponse(`**/${session.id}/feedback`), skip(page, 1)]);
  await page.locator("message-feedback").evaluate(async (one) => {
    const parent = one.parentElement;
    one.remove();
    await new Promise((next) => setTimeout(next));
    parent?.append(one);
  });
  await eventually(() => pressed(page), [DOWN]);
  assert.equal(await alert(page), NOT_SAVED);
  link.requests = () => {};
  await saved(page, () => button(page, "Wrong").click());
  assert.equal(await alert(page), "");
  assert.deepEqual(await session.thumbs(), { 1: { value: -1, reason: "wrong" } });
});

for (const [status, says] of Object.entries({
  401: "Sign in to see your rating.",
  503: "Your rating did not load. Trying again…",
})) {
  test(`a first load that gets ${status} says so, is asked for until it comes, and costs no reason`, async (t) => {
    const { page, session, link } = await overALink(t);
    await session.put(1, { value: -1, reason: "wrong" });
    let failures = 0;
    link.requests = (method) => method === "GET" && (failures++, refuse(+status));
    await page.reload();
    await eventually(() => waiting(page), says);
    await button(page, DOWN).click();
    await page.getByText("Not saved").waitFor();
    await eventually(() => skip(page, 20).then(() => failures > 8), true);
    link.requests = () => {};
    await eventually(() => skip(page, 20).then(() => pressed(page)), [DOWN, "Wrong"]);
    assert.deepEqual(await session.thumbs(), { 1: { value: -1, reason: "wrong" } });
  });
}

/** @type {[when: string, before: object | undefined, leaves: boolean][]} */
const EARLY_DOWNS = [
  ["keeps the stored reason", { value: -1, reason: "wrong" }, false],
  ["is stored when the load ends", undefined, false],
  ["is stored if the page closes first", undefined, true],
];
for (const [outcome, before, leaves] of EARLY_DOWNS) {
  test(`a down during a slow first load ${outcome}`, async (t) => {
    const { page, session, link } = await overALink(t);
    if (before) await session.put(1, before);
    const held = gate();
    link.requests = (method) => method === "GET" && held.opened;
    await page.reload();
    await button(page, DOWN).click();
    assert.deepEqual(await pressed(page), [DOWN]);
    await (leaves ? page.reload() : saved(page, async () => held.open()));
    await eventually(session.thumbs, { 1: before ?? { value: -1 } });
  });
}

test("the thumbs work where storage is forbidden", async (t) => {
  const { page, session } = await overALink(
    t,
    `Object.defineProperty(window, "localStorage", { get() { throw new Error("Forbidden") } })`,
  );
  await button(page, UP).click();
  await eventually(session.thumbs, { 1: { value: 1 } });
});

/** @type {[click: string, name: string][]} */
const LOSERS = [
  ["a click", DOWN],
  ["a withdrawal", UP],
];
for (const [click, name] of LOSERS) {
  test(`${click} that loses to another device's later click says that it was not saved`, async (t) => {
    const { page, session, link } = await overALink(t);
    await saved(page, () => button(page, UP).click());
    const later = async () => void (await session.put(1, { value: 1, reason: "other" }));
    link.requests = (method) => method !== "GET" && later();
    await button(page, name).click();
    await eventually(() => alert(page), NOT_SAVED);
    assert.deepEqual([(await pressed(page))[0], (await session.thumbs())[1].value], [UP, 1]);
  });
}

test("a click that loses to another device's later withdrawal says that it was not saved", async (t) => {
  const { page, session, link } = await overALink(t);
  link.requests = (method) => method !== "GET" && session.erase(1);
  await button(page, UP).click();
  await eventually(() => alert(page), NOT_SAVED);
  assert.deepEqual([await pressed(page), await session.thumbs()], [[], {}]);
});

for (const method of ["GET", "PUT"]) {
  test(`the kill switch's answer to a ${method} hides every pair, later ones too`, async (t) => {
    const { page, link } = await overALink(t);
    await saved(page, () => button(page, UP).click());
    const another = `<message-feedback api-base="/try/api" message-id="msg-older-chat-1"></message-feedback>`;
    const add = () =>
      page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), another);
    await add();
    assert.equal(await page.getByRole("button").count(), 4);
    link.requests = (sent) => sent === method && refuse(404, "Not found");
    if (method === "GET") await page.evaluate(() => dispatchEvent(new Event("focus")));
    else await button(page, DOWN).first().click();
    await eventually(() => page.getByRole("button").count(), 0);
    await add();
    assert.equal(await page.getByRole("button").count(), 0);
    assert.equal(await page.getByText("Not saved").count(), 0);
    assert.deepEqual(await page.evaluate("heard"), ["1,"]);
  });
}
