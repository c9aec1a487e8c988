import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  button,
  eventually,
  focused,
  hold,
  pressed,
  show,
} from "../support/browser.js";
import { newSession } from "../support/server.js";
import {
  DOWN,
  oneAnswer,
  RETRY,
  saved,
  start,
  tag,
  UP,
  WAIT_TO_LINK,
  WRITES,
} from "../support/thumbs.js";

test("a click shows at once, and is stored with the cookie and CSRF token", async (t) => {
  const { page, session } = await oneAnswer(t);
  const write = await hold(page, WRITES);
  await button(page, UP).click();
  assert.deepEqual(await pressed(page), [UP]);
  assert.deepEqual(await session.thumbs(), {});
  await write.release();
  assert.deepEqual(await session.thumbs(), { 1: { value: 1 } });
});

test("down reveals six reasons and no text input, and a pick is stored", async (t) => {
  const { page, session } = await oneAnswer(t);
  assert.equal(await page.getByRole("button").count(), 2);
  await button(page, DOWN).click();
  assert.equal(await page.locator("[part=reason]:visible").count(), 6);
  assert.equal(await page.getByRole("textbox").count(), 0);
  const codes = ["wrong", "instructions", "length", "tool_failed", "outdated", "other"];
  for (const [at, reason] of codes.entries()) {
    await page.locator("[part=reason]").nth(at).dispatchEvent("click");
    await eventually(session.thumbs, { 1: { value: -1, reason } });
  }
  await button(page, "Other").click();
  await eventually(session.thumbs, { 1: { value: -1 } });
});

test("a click on the pressed thumb withdraws it, and the page hears of each change", async (t) => {
  const listen = `heard = []; addEventListener("feedback-change", (e) => heard.push(e.detail.feedback?.value))`;
  const { page, session } = await oneAnswer(t, listen);
  await button(page, UP).click();
  await eventually(() => page.evaluate("heard"), [1]);
  await button(page, UP).click();
  await eventually(() => page.evaluate("heard"), [1, undefined]);
  assert.deepEqual(await session.thumbs(), {});
  assert.deepEqual(await pressed(page), []);
});

test("a failure rolls back and says so, until a click works", async (t) => {
  const { page, session } = await oneAnswer(t);
  await saved(page, () => button(page, UP).click());
  await page.route(WRITES, (route) => route.fulfill({ status: 503, body: "<html>" }), { times: 1 });
  await button(page, DOWN).click();
  await eventually(() => page.getByRole("alert").textContent(), "Not saved. Try again.");
  assert.deepEqual(await pressed(page), [UP]);
  await button(page, DOWN).click();
  await eventually(session.thumbs, { 1: { value: -1 } });
  assert.equal(await page.getByRole("alert").textContent(), "");
});

test("it shows nothing until a streamed message gets its server id", async (t) => {
  const { page, session, set, requests } = await start(t);
  await show(page, "<message-feedback></message-feedback>");
  for (const messageId of [
    null,
    "streaming-7",
    "msg-7",
    "msg-a-",
    "msg-a-1.5",
    "msg-../a-1",
    "msg-..-1",
  ]) {
    await set({ messageId });
    assert.equal(await page.getByRole("button").count(), 0, `${messageId}`);
  }
  assert.deepEqual(requests, []);
  await set({ messageId: `msg-${session.id}-3` });
  await button(page, UP).click();
  await eventually(session.thumbs, { 3: { value: 1 } });
});

test("a session id can hold punctuation", async (t) => {
  const { page } = await start(t);
  const session = await newSession(0, "tui.2026:+@=~");
  await show(page, tag(session.id, 1));
  await button(page, UP).click();
  await eventually(session.thumbs, { 1: { value: 1 } });
});

test("session-id and message-index stand in for a server id", async (t) => {
  const { page, session, set } = await start(t);
  await show(
    page,
    `<message-feedback session-id="${session.id}" message-index="-1"></message-feedback>`,
  );
  assert.equal(await page.getByRole("button").count(), 0);
  await set({ messageIndex: 4 });
  await button(page, UP).click();
  await eventually(session.thumbs, { 4: { value: 1 } });
});

test("fifty elements restore their thumbs with one request", async (t) => {
  const { page, session, element, requests } = await start(t);
  await session.put(7, { value: -1, reason: "outdated" });
  await show(page, Array.from({ length: 50 }, (_, index) => tag(session.id, index)).join(""));
  await eventually(() => pressed(element.nth(7)), [DOWN, "Out of date"]);
  assert.equal((await pressed(page)).length, 2);
  assert.deepEqual(requests, [`GET /api/sessions/${session.id}/feedback`]);
});

test("a slow restore does not undo a click", async (t) => {
  const { page, session } = await start(t);
  const restore = await hold(page, `**/${session.id}/feedback`, "reply");
  await show(page, tag(session.id, 1));
  await restore.arrived;
  await Promise.all([page.waitForResponse(WRITES), button(page, UP).click()]);
  await restore.release();
  assert.deepEqual(await pressed(page), [UP]);
});

test("properties set before the upgrade apply, and supplied state needs no request", async (t) => {
  const { page, session, set, requests } = await start(t);
  const early = {
    messageId: `msg-${session.id}-1`,
    feedback: { value: 1 },
    labels: { up: "Utile" },
  };
  await show(
    page,
    "<message-feedback></message-feedback>",
    `Object.assign(document.querySelector("message-feedback"), ${JSON.stringify(early)})`,
  );
  assert.deepEqual(await pressed(page), ["Utile"]);
  assert.equal(await button(page, "Utile").getAttribute("title"), "Utile");
  await set({ feedback: { value: -1, reason: "wrong" } });
  assert.deepEqual(await pressed(page), [DOWN, "Wrong"]);
  assert.deepEqual(requests, []);
});

test("a page that renders its old data again does not undo a click", async (t) => {
  const { page, session, set } = await oneAnswer(t);
  await set({ feedback: { value: 1 } });
  await button(page, DOWN).click();
  await eventually(session.thumbs, { 1: { value: -1 } });
  await set({ feedback: { value: 1 } });
  assert.deepEqual(await pressed(page), [DOWN]);
});

test("a page that rebuilds every element from old data does not undo a click", async (t) => {
  const { page, session, element } = await oneAnswer(t);
  await Promise.all([page.waitForResponse(WRITES), button(page, UP).click()]);
  await eventually(session.thumbs, { 1: { value: 1 } });
  await element.evaluate((one) => {
    const parent = one.parentElement;
    one.remove();
    parent?.append(Object.assign(one.cloneNode(), { feedback: null }));
  });
  assert.deepEqual(await pressed(page), [UP]);
});

test("two elements for one message agree", async (t) => {
  const { page, session } = await start(t);
  await show(page, tag(session.id, 1).repeat(2));
  await button(page, UP).first().click();
  assert.deepEqual(await pressed(page), [UP, UP]);
});

test("a 404 that is not the kill switch's hides nothing", async (t) => {
  const { page } = await start(t);
  await show(page, tag("lab-safety", 1));
  const [refusal] = await Promise.all([page.waitForResponse(WRITES), button(page, UP).click()]);
  assert.equal(refusal.status(), 404);
  await page.getByText("Not saved").waitFor();
  assert.equal(await page.getByRole("button").count(), 2);
});

test("the page can supply its own fetch, API base and CSRF cookie", async (t) => {
  const { page, session } = await start(t);
  await show(
    page,
    `<message-feedback message-id="msg-${session.id}-1" api-base="/mine/" csrf-cookie="xsrf"></message-feedback>`,
    `document.cookie = "xsrf=a=b";
     document.querySelector("message-feedback").fetch = (url, init) => fetch(url.replace("/mine/", "/try/api/"), init);`,
  );
  const [write] = await Promise.all([page.waitForRequest(WRITES), button(page, UP).click()]);
  assert.equal(write.headers()["x-csrf-token"], "a=b");
  await eventually(session.thumbs, { 1: { value: 1 } });
});

test("CSS properties and parts theme it", async (t) => {
  const { page, element } = await oneAnswer(t);
  await page.addStyleTag({
    content: "main { --feedback-up: rgb(1, 2, 3) } ::part(thumb) { width: 50px }",
  });
  await button(element, UP).click();
  const style = await button(element, UP).evaluate((up) => [
    getComputedStyle(up).color,
    getComputedStyle(up).width,
  ]);
  assert.deepEqual(style, ["rgb(1, 2, 3)", "50px"]);
});

test("signals are stored, and are not thumbs", async (t) => {
  const { page, session } = await oneAnswer(t);
  const signal = (kind = "") =>
    page.evaluate(`document.querySelector("message-feedback").signal("${kind}")`);
  assert.deepEqual(
    [await signal("copy"), await signal("continue"), await signal("share")],
    [true, true, false],
  );
  const { implicit, up, down } = await session.profile();
  assert.deepEqual([implicit, up, down], [{ copied: 1, continued: 1 }, 0, 0]);
});

test("a retry is raised once, and its link keeps the reason", async (t) => {
  const { page, session } = await oneAnswer(t, WAIT_TO_LINK);
  await button(page, DOWN).click();
  await button(page, "Wrong").click();
  await button(page, RETRY).dblclick();
  assert.deepEqual(
    await page.evaluate("retries.map((r) => [r.sessionId, r.messageIndex, r.reason])"),
    [[session.id, 1, "wrong"]],
  );
  await page.evaluate("retries[0].resolve(2)");
  await eventually(session.thumbs, { 1: { value: -1, reason: "wrong", retryMessageId: 2 } });
  await button(page, "Other").click();
  assert.equal(await button(page, "Retried").isDisabled(), true);
});

test("a retry that the chat failed to send can be tried again", async (t) => {
  const { page } = await oneAnswer(t, WAIT_TO_LINK);
  await button(page, DOWN).click();
  await button(page, RETRY).click();
  await page.evaluate("retries[0].reject(new Error())");
  await button(page, RETRY).click();
  assert.equal(await page.evaluate("retries.length"), 2);
});

test("a late link does not bring back a thumb that has changed", async (t) => {
  const { page, session } = await oneAnswer(t, WAIT_TO_LINK);
  await saved(page, () => button(page, DOWN).click());
  await button(page, RETRY).click();
  await saved(page, () => button(page, UP).click());
  await page.evaluate("retries[0].resolve(2)");
  assert.deepEqual(await pressed(page), [UP]);
  await eventually(session.thumbs, { 1: { value: 1 } });
});

test("no-retry leaves the offer out", async (t) => {
  const { page, element } = await oneAnswer(t);
  await button(page, DOWN).click();
  assert.equal(await button(page, RETRY).count(), 1);
  await element.evaluate((one) => one.toggleAttribute("no-retry"));
  assert.equal(await button(page, RETRY).count(), 0);
});

// Faults that users of other chat apps have reported.

test("down with a reason, then up, leaves no reason", async (t) => {
  const { page, session } = await oneAnswer(t);
  await button(page, DOWN).click();
  await button(page, "Wrong").click();
  await eventually(session.thumbs, { 1: { value: -1, reason: "wrong" } });
  await button(page, UP).click();
  await eventually(session.thumbs, { 1: { value: 1 } });
  await button(page, DOWN).click();
  assert.deepEqual(await pressed(page), [DOWN]);
});

test("an element reused while a request is pending shows the new conversation", async (t) => {
  const { page, session, set } = await oneAnswer(t);
  const other = await newSession();
  await set({ feedback: { value: -1 } });
  const write = await hold(page, WRITES);
  await button(page, UP).click();
  await set({ messageId: `msg-${other.id}-1` });
  assert.deepEqual(await pressed(page), []);
  await write.release();
  assert.deepEqual(await pressed(page), []);
  assert.deepEqual([await session.thumbs(), await other.thumbs()], [{ 1: { value: 1 } }, {}]);
  await set({ messageId: `msg-${session.id}-1` });
  await eventually(() => pressed(page), [UP]);
});

test("message index 0 is a message", async (t) => {
  const { page, session, set } = await start(t);
  await show(page, tag(session.id, 0));
  await button(page, UP).click();
  await eventually(session.thumbs, { 0: { value: 1 } });
  await page.reload();
  await set({ messageId: null, sessionId: session.id, messageIndex: 0 });
  await eventually(() => pressed(page), [UP]);
});

test("a reply can be rated again after its row was erased", async (t) => {
  const { page, session } = await oneAnswer(t);
  await page.route(`**/${session.id}/feedback`, () => {}); // The page must not hear of an erasure.
  await saved(page, () => button(page, UP).click());
  await session.erase(1);
  await saved(page, () => button(page, DOWN).click());
  assert.deepEqual(await session.thumbs(), { 1: { value: -1 } });
  await session.erase(1);
  await Promise.all([page.waitForResponse(WRITES), button(page, DOWN).click()]);
  await button(page, DOWN).click();
  await eventually(session.thumbs, { 1: { value: -1 } });
  assert.equal(await page.getByRole("alert").textContent(), "");
});

test("the keyboard does everything, and a screen reader hears what is pressed", async (t) => {
  const { page, session } = await oneAnswer(
    t,
    `addEventListener("feedback-retry", (e) => e.detail.link(2))`,
  );
  /** @param {string[]} keys */
  const type = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await type("Tab", "Enter");
  assert.deepEqual(await pressed(page), [UP]);
  await type("Tab", "Space", "Tab", "Enter");
  assert.deepEqual(await pressed(page), [DOWN, "Wrong"]);
  await type(...Array(6).fill("Tab"), "Enter");
  await eventually(session.thumbs, { 1: { value: -1, reason: "wrong", retryMessageId: 2 } });
  assert.equal(await focused(page), "Retried");
  await assertAccessible(page);
  await type(...Array(7).fill("Shift+Tab"), "Enter");
  await eventually(session.thumbs, {});
});

test("the question is visible, and a redraw rewrites nothing that is unchanged", async (t) => {
  const { page, session, element, set } = await oneAnswer(t);
  await button(page, DOWN).click();
  await page.getByText("What went wrong?").waitFor();
  await eventually(session.thumbs, { 1: { value: -1 } });
  await element.evaluate(({ shadowRoot }) => {
    const rewritten = /** @type {string[]} */ ([]);
    Object.assign(window, { rewritten });
    new MutationObserver((changes) =>
      rewritten.push(...changes.map(({ target }) => `${target.textContent}`)),
    ).observe(/** @type {Node} */ (shadowRoot), { subtree: true, childList: true });
  });
  await set({ labels: { other: "Autre" } });
  assert.deepEqual(await page.evaluate("rewritten"), ["Autre"]);
});

test("an id that cannot be used is reported once, in the console and with an event", async (t) => {
  const { page, session, set } = await start(t);
  /** @type {string[]} */
  const logged = [];
  page.on("console", (message) => message.args().length && logged.push(message.text()));
  const listen = `causes = []; addEventListener("feedback-error", (e) => causes.push(e.detail.cause))`;
  await show(page, `<message-feedback message-id="0b9f6c1e-7d2a"></message-feedback>`, listen);
  await set({ labels: {} });
  await set({ sessionId: session.id, messageId: "two words" });
  assert.equal(await page.getByRole("button").count(), 0);
  // Only the server knows that it stands beside the host.
  await set({ messageId: "0b9f6c1e-7d2a" });
  await button(page, UP).click();

  await eventually(() => logged.length, 3);
  assert.match(
    await page.evaluate("causes.join()"),
    /^Set session-id.*An id must match.*the host's own code reads these rows/,
  );
});

test("a retry that regenerates in place does not save the thumb again, and asks the server", async (t) => {
  const { page, session, requests } = await oneAnswer(t, WAIT_TO_LINK);
  await saved(page, () => button(page, DOWN).click());
  await button(page, RETRY).click();
  await session.erase(1); // The server shows no thumb on a regenerated answer.
  await page.evaluate("retries[0].resolve(retries[0].messageId)");
  await eventually(() => pressed(page), []);
  assert.equal(requests.filter((request) => request.startsWith("PUT")).length, 1);
});
