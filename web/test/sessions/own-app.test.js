// examples/own-app, started as its README line says: token sign-in, UUIDs and a provider's SDK.
/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertAccessible, button, card, eventually, pressed } from "../support/browser.js";
import { startServer } from "../support/demo.js";
import { DEMO_COMMAND } from "../support/server.js";
import {
  assertComposerKeepsFocusAndText,
  DOWN,
  RETRY,
  saved,
  UP,
  usedTab,
} from "../support/thumbs.js";

const { printed, stop } = await startServer(
  join(dirname(DEMO_COMMAND), "python"),
  fileURLToPath(new URL("../../../examples/own-app/run_locally.py", import.meta.url)),
  /The chat is at (\S+)\/ /,
  {},
);
after(stop);
const [SITE] = printed;
const { issuer, feedbackApi } = await (await fetch(`${SITE}/settings`)).json();
const CONSOLE = `${feedbackApi}/admin/feedback/console`;

/** @param {string} user */
const tokenOf = async (user) =>
  (await fetch(`${issuer}/tokens/${user}`, { method: "POST" })).text();

/** @param {string} path @param {string} [user] */
async function get(path, user = "user-1") {
  const headers = { Authorization: `Bearer ${await tokenOf(user)}` };
  return (await fetch(feedbackApi + path, { headers })).json();
}

/** A new chat with one answer. @param {Page} page */
async function ask(page, model = "claude-sonnet-4-6") {
  // Only a new query, and not a new hash, loads the page again.
  await page.goto(`${SITE}/?${randomUUID()}`);
  await page.getByLabel("Message").fill("PRIVATE question");
  await page.getByLabel("Model").selectOption(model);
  await button(page, "Send").click();
  const thumbs = page.locator("message-feedback");
  const [sessionId, messageId] = await thumbs.evaluate((one) =>
    ["session-id", "message-id"].map((name) => `${one.getAttribute(name)}`),
  );
  return { thumbs, sessionId, messageId };
}

/** @param {TestContext} t */
async function tab(t) {
  const page = await usedTab(t);
  /** @type {string[]} */
  const urls = [];
  page.context().on("request", (request) => urls.push(request.url()));
  t.after(() => page.context().removeAllListeners("request"));
  return { page, urls };
}

test("an answer is rated in the chat, and found in the console with its dollars", async (t) => {
  const { page, urls } = await tab(t);
  const { sessionId, messageId } = await ask(page, "claude-haiku-4-5");
  await saved(page, () => button(page, DOWN).click());
  await page.reload();
  await eventually(() => pressed(page), [DOWN]);
  await assertAccessible(page);

  const [admin] = await Promise.all([
    page.waitForEvent("popup"),
    button(page, "Feedback console").click(),
  ]);
  await admin.locator("[part=large]").getByRole("link").click();
  const row = admin.locator("[part=answer]", { hasText: "claude-haiku-4-5" });
  // 200 tokens at $1 a million, 3,000 from the cache at $0.10, and 500 written at $5.
  assert.match(await row.innerText(), /^Down.*\$0\.003.*list prices/s);
  assert.ok((await row.innerText()).includes(messageId));
  assert.equal(await row.locator(`a[href="${SITE}/#${sessionId}"]`).count(), 1);
  assert.equal(await admin.getByText("PRIVATE").count(), 0);
  await admin.close();
  assert.deepEqual(
    urls.filter((url) => url.includes("eyJ")),
    [],
  );
});

test("a pasted token opens the console only once it is checked, and lasts a reload", async (t) => {
  const { page, urls } = await tab(t);
  await page.goto(CONSOLE);
  await assertAccessible(page);
  /** @param {string} typed */
  const paste = async (typed) => {
    await page.getByLabel("Access token").fill(typed);
    await button(page, "Open the console").click();
  };
  const problem = () => page.locator("feedback-sign-in [role=alert]").textContent();
  await paste("forged");
  await eventually(problem, "That token is not valid, or has expired.");
  await paste(await tokenOf("user-1"));
  await eventually(problem, "Only admins can see this page.");
  assert.deepEqual(new Set(urls), new Set([CONSOLE]));

  await paste(` Authorization: bearer ${await tokenOf("admin")} `);
  await page.locator("feedback-report").waitFor();
  await page.reload();
  await page.locator("feedback-report").waitFor();
  assert.deepEqual(
    urls.filter((url) => url.includes("eyJ")),
    [],
  );

  await page.route("**/fleet*", (route) => route.fulfill({ status: 401, json: { detail: "" } }));
  await page.reload();
  await card(page, "Sign in").waitFor();
  await eventually(problem, "That token is not valid, or has expired.");
  assert.equal(await page.locator("feedback-console").count(), 0);
});

test("a fork's page rates an inherited answer under its parent, and its own under itself", async (t) => {
  const { page } = await tab(t);
  const parent = await ask(page);
  await saved(page, () => button(page, UP).click());
  const fork = await ask(page);
  await fork.thumbs.evaluate(
    (/** @type {any} */ own, { sessionId, messageId }) => {
      const given = { apiBase: own.apiBase, fetch: own.fetch, sessionId, messageId };
      own.before(Object.assign(document.createElement("message-feedback"), given));
    },
    { sessionId: parent.sessionId, messageId: parent.messageId },
  );
  await eventually(() => pressed(fork.thumbs.first()), [UP]);
  await saved(page, () => button(fork.thumbs.first(), DOWN).click());
  await saved(page, () => button(fork.thumbs.last(), UP).click());

  const { thumbs } = await get("/admin/feedback/thumbs?model=claude-sonnet-4-6", "admin");
  assert.deepEqual(
    thumbs
      .filter((/** @type {any} */ one) =>
        [fork.sessionId, parent.sessionId].includes(one.sessionId),
      )
      .map((/** @type {any} */ one) => [one.sessionId, one.messageId, one.value, one.costUsd]),
    [
      [fork.sessionId, fork.messageId, 1, 0.009],
      [parent.sessionId, parent.messageId, -1, 0.009],
    ],
  );
});

test("up, down and leave stores the down, with no wait for a token or an earlier reply", async (t) => {
  const { page } = await tab(t);
  const { sessionId, messageId } = await ask(page);
  await page.evaluate(`{
    const [real, never] = [fetch, new Promise(() => {})];
    fetch = (url, init) => (url.includes("/tokens/") || real(url, init), never);
  }`);
  await button(page, UP).click();
  await button(page, DOWN).click();
  await page.goto("about:blank");
  const stored = async () => (await get(`/sessions/${sessionId}/feedback`)).feedback[messageId];
  await eventually(async () => (await stored())?.value, -1);
});

test("a token that has expired is renewed, and Send keeps the focus and the text", async (t) => {
  const { page } = await tab(t);
  await ask(page);
  await page.route("**/chats/*/messages", (route) => route.fulfill({ status: 401 }), { times: 1 });
  await page.getByLabel("Message").fill("Again");
  await Promise.all([page.waitForRequest("**/tokens/user-1"), button(page, "Send").click()]);
  await eventually(() => page.getByRole("article").count(), 4);
  await assertComposerKeepsFocusAndText(page, "**/chats/*/messages", 6);
});

for (const id of ["1876543210987654321", "msg-other-3", "constructor"]) {
  test(`the id ${id} is stored and announced whole, and so is its retry's`, async (t) => {
    const { page } = await tab(t);
    const { thumbs, sessionId } = await ask(page);
    const retryId = randomUUID();
    await thumbs.evaluate(
      (/** @type {any} */ one, [messageId, retryId]) => {
        one.messageId = messageId;
        one.removeAttribute("no-retry");
        one.addEventListener("feedback-retry", (/** @type {any} */ { detail }) => {
          one.title = detail.messageId;
          detail.link(retryId);
        });
      },
      [id, retryId],
    );
    await saved(page, () => button(page, DOWN).click());
    await saved(page, () => button(page, RETRY).click());
    const { feedback } = await get(`/sessions/${sessionId}/feedback`);
    assert.deepEqual([Object.keys(feedback), feedback[id].retryMessageId], [[id], retryId]);
    assert.equal(await thumbs.getAttribute("title"), id);
  });
}
