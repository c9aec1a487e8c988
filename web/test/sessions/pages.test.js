import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  eventually,
  facts,
  focused,
  hold,
  LOOKS,
  newPage,
  pressed,
  requestsOf,
} from "../support/browser.js";
import { api, newSession } from "../support/server.js";
import { assertComposerKeepsFocusAndText, DOWN, RETRY, saved, usedTab } from "../support/thumbs.js";

test("a user rates, retries and reloads, and an admin sees it all in the tile", async (t) => {
  const session = await newSession(2);
  const page = await usedTab(t);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto(`/?session=${session.id}`);
  const answers = page.getByRole("article");
  await button(answers.nth(0), "Good answer").click();
  await button(answers.nth(0), "Copy").click();
  await button(answers.nth(1), "Bad answer").click();
  await button(page, "Out of date").click();
  await button(page, "Retry with that in mind").click();
  await page.getByText("That was out of date.").waitFor();
  await eventually(session.thumbs, {
    1: { value: 1 },
    3: { value: -1, reason: "outdated", retryMessageId: 4 },
  });
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^Canned answer/);
  await button(answers.nth(2), "Continue").click();
  await eventually(async () => (await session.profile()).implicit, { copied: 1, continued: 1 });

  await page.reload();
  await eventually(() => pressed(page), ["Good answer", "Bad answer", "Out of date"]);

  await page.getByRole("link", { name: "Admin console" }).click();
  const tile = page.locator("feedback-tile");
  assert.equal(await tile.locator("[part=headline]").textContent(), "1 of 2 thumbs was down");
  const rows = await facts(tile);
  assert.deepEqual(
    [rows.Reasons, rows.Retries, rows["Rework cost"]],
    ["Out of date 1", "1", "$0.0120"],
  );
});

test("a turn that used tools has one pair of thumbs, which rates all its calls", async (t) => {
  const page = await usedTab(t);
  await page.goto("/?session=travel-policy");
  await page.getByText("Used the tool read_document").waitFor();
  assert.equal(await button(page, "Bad answer").count(), 4);
  await api("PUT", "/sessions/travel-policy/messages/9/feedback", {
    value: -1,
    retryMessageId: 10,
  });
  await page.getByRole("link", { name: "Admin console" }).click();
  await page.locator("[part=headline]").waitFor();
  const rows = await facts(page.locator("feedback-tile"));
  assert.deepEqual(
    [rows["Turn class retrieved"], rows["Rework cost"]],
    ["0 up · 1 down", "$0.0250"],
  );
});

test("the switcher changes whose conversations show, and a message gets an answer", async (t) => {
  const page = await usedTab(t);
  await page.goto("/");
  await page.getByRole("heading", { name: "Travel policy" }).waitFor();
  await page.getByLabel("Signed in as").selectOption("user-2");
  await page.getByRole("heading", { name: "Lab safety manual" }).waitFor();
  await page.getByRole("textbox").fill("And the fume hood?");
  await button(page, "Send").click();
  assert.match(await page.getByRole("article").nth(2).innerText(), /^Canned answer/);
});

test("thumbs that the overlay left out are asked for", async (t) => {
  const [page, session] = await Promise.all([usedTab(t), newSession(1)]);
  await session.put(1, { value: -1, reason: "wrong" });
  await page.route("**/messages", async (route) => {
    const response = await route.fetch({
      url: route.request().url().replace("/api/", "/host-api/"),
    });
    await route.fulfill({ response, headers: { "X-Response-Feedback-Thumbs": "missing" } });
  });
  await page.goto(`/?session=${session.id}`);
  await eventually(() => pressed(page), ["Bad answer", "Wrong"]);
});

test("a load or a retry that fails says so in sight", async (t) => {
  const [page, session] = await Promise.all([usedTab(t), newSession(6)]);
  const problem = page.locator("#problem");
  await page.route("**/messages", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await page.goto(`/?session=${session.id}`);
  await problem.getByText("did not load").waitFor();

  await page.reload();
  await page.route("**/turns", (route) => route.abort());
  await button(page, "Bad answer").first().click();
  await button(page, "Retry with that in mind").click();
  await problem.getByText("was not sent").waitFor();
  assert.ok(await problem.evaluate((one) => one.getBoundingClientRect().bottom <= innerHeight));
  assert.equal(await button(page, "Retry with that in mind").isEnabled(), true);
});

test("while an answer is on its way, Enter and Continue send nothing more", async (t) => {
  const [page, session] = await Promise.all([usedTab(t), newSession(1)]);
  await page.goto(`/?session=${session.id}`);
  await page.getByRole("textbox").fill("And then?");
  const [requests, turn] = [requestsOf(page), await hold(page, "**/turns")];
  await page.keyboard.press("Enter");
  await page.getByText("Answering…").waitFor();
  await page.keyboard.press("Enter");
  await button(page, "Continue").click({ force: true });
  await turn.release();
  await eventually(() => page.getByRole("article").count(), 2);
  assert.deepEqual(requests, [`POST /api/sessions/${session.id}/turns`]);
});

test("a retry that is reloaded before its message exists links nothing", async (t) => {
  const [page, session] = await Promise.all([usedTab(t), newSession(1)]);
  await page.goto(`/?session=${session.id}`);
  await page.evaluate(`{
    const real = fetch;
    fetch = (url, init) => (url.endsWith("/turns") ? new Promise(() => {}) : real(url, init));
  }`);
  await saved(page, () => button(page, DOWN).click());
  await button(page, RETRY).click();
  await button(page, "Retrying…").waitFor();
  await page.reload();
  await page.getByRole("textbox").fill("Something else");
  await page.keyboard.press("Enter");
  await page.getByText("Something else").waitFor();
  assert.equal(await button(page, RETRY).isEnabled(), true);
  assert.deepEqual(await session.thumbs(), { 1: { value: -1 } });
});

test("a retry in a tab that is one message behind links its own message, and keeps the focus", async (t) => {
  const [page, session] = await Promise.all([usedTab(t), newSession(1)]);
  await page.goto(`/?session=${session.id}`);
  await button(page, DOWN).click();
  await api("POST", `/sessions/${session.id}/turns`, { text: "From another tab" });
  await button(page, RETRY).press("Enter");
  await eventually(session.thumbs, { 1: { value: -1, retryMessageId: 4 } });
  assert.equal(await focused(page), "Retried");
});

test("Send keeps the focus and what is typed meanwhile, and gives back what it could not send", async (t) => {
  const [page, session] = await Promise.all([usedTab(t), newSession(1)]);
  await page.goto(`/?session=${session.id}`);
  await assertComposerKeepsFocusAndText(page, "**/turns", 2);
});

test("a retry waits for the answer that is on its way, and says so", async (t) => {
  const [page, session] = await Promise.all([usedTab(t), newSession(1)]);
  await page.goto(`/?session=${session.id}`);
  const turn = await hold(page, "**/turns");
  await button(page, "Continue").click();
  await button(page, "Bad answer").click();
  await button(page, "Retry with that in mind").click();
  await button(page, "Retrying…").waitFor();
  await turn.release();
  await eventually(session.thumbs, { 1: { value: -1, retryMessageId: 4 } });
});

test("copying leaves the thumbs where they were, and no list is kept for another user", async (t) => {
  const page = await usedTab(t);
  await page.context().grantPermissions(["clipboard-write"]);
  const [list] = await Promise.all([page.waitForResponse("**/api/sessions"), page.goto("/")]);
  assert.equal(list.headers()["cache-control"], "no-store");
  const up = button(page, "Good answer").first();
  await page.evaluate(() => document.fonts.ready);
  const before = await up.boundingBox();
  await button(page, "Copy").first().click();
  await button(page, "Copied").waitFor();
  assert.deepEqual(await up.boundingBox(), before);
});

for (const [look, options] of Object.entries(LOOKS)) {
  test(`the chat and a session's tile fit and pass axe-core: ${look}`, async (t) => {
    const [page, session] = await Promise.all([newPage(t, options), newSession(2)]);
    await session.put(1, { value: 1 });
    await session.put(3, { value: -1, reason: "wrong" });
    await page.goto(`/?session=${session.id}`);
    await button(page, "Wrong").waitFor();
    await assertFitsWidth(page);
    await assertAccessible(page);

    await page.getByRole("link", { name: "Admin console" }).click();
    await page.locator("[part=headline]").waitFor();
    await assertFitsWidth(page);
    await assertAccessible(page);
  });
}
