/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, eventually, facts, focused, hold, show, signIn } from "../support/browser.js";
import { api, newSession } from "../support/server.js";
import { usedTab } from "../support/thumbs.js";

const PROFILE = "**/profile";
const NOBODY = "Nobody rated an answer in this session.";

/** @param {string} sessionId */
const tag = (sessionId) => `<feedback-tile session-id="${sessionId}"></feedback-tile>`;

/** @param {TestContext} t */
async function start(t, user = "admin") {
  const page = await usedTab(t);
  await signIn(page, user);
  return { page, headline: () => page.locator("[part=headline]").textContent() };
}

test("it shows the thumbs, their classes, reasons and rework, and a cost that lacks one answer as a floor", async (t) => {
  const [{ page, headline }, session] = await Promise.all([start(t), newSession(3)]);
  await session.put(1, { value: -1, reason: "wrong", retryMessageId: 4 });
  await session.put(3, { value: 1 });
  await session.put(5, { value: 1 });
  await session.put(99, { value: -1 });
  await show(page, tag(session.id));
  assert.equal(await headline(), "2 of 4 thumbs were down");
  assert.deepEqual(await facts(page), {
    Thumbs: "2 up · 2 down",
    "Session cost": "at least $0.0180",
    "Turn class none": "2 up · 1 down",
    "No cost record": "0 up · 1 down",
    Reasons: "Wrong 1 · No reason given 1",
    Retries: "1",
    "Rework cost": "$0.0120",
  });
});

test("with no thumb it says that nobody rated, and gives no rate", async (t) => {
  const [{ page, headline }, session] = await Promise.all([start(t), newSession(1)]);
  await api("POST", `/sessions/${session.id}/messages/1/signals`, { kind: "copy" });
  await show(page, tag(session.id));
  assert.equal(await headline(), NOBODY);
  assert.deepEqual(await facts(page), {
    "Session cost": "$0.0060",
    Signals: "1 copied · 0 continued",
  });
});

test("a withdrawn thumb leaves no thumbs, which is not 0% down", async (t) => {
  const [{ page, headline }, session] = await Promise.all([start(t), newSession(1)]);
  await session.put(1, { value: 1 });
  await session.erase(1);
  await show(page, tag(session.id));
  assert.equal(await headline(), NOBODY);
});

test("thumbs that could not be read do not pass for none", async (t) => {
  const { page, headline } = await start(t);
  const json = await api("GET", "/admin/costs/sessions/older-chat/profile");
  json.dataCoverage = { feedback: false, feedbackDetails: false, thumbsRead: false };
  await page.route(PROFILE, (route) => route.fulfill({ json }));
  await show(page, tag("older-chat"));
  assert.equal(await headline(), "Its thumbs could not be read.");
});

test("unknown turn classes and rework cost are not tracked", async (t) => {
  const [{ page }, session] = await Promise.all([start(t), newSession()]);
  await session.put(1, { value: -1, retryMessageId: 2 });
  await show(page, tag(session.id));
  await page.getByText("Turn classes are not tracked.").waitFor();
  assert.equal((await facts(page))["Rework cost"], "not tracked");
});

test("a retry whose answer has no cost row makes the rework a floor", async (t) => {
  const [{ page }, session] = await Promise.all([start(t), newSession(1)]);
  await session.put(1, { value: -1, retryMessageId: 2 });
  await show(page, tag(session.id));
  await eventually(async () => (await facts(page))["Rework cost"], "at least $0.0060");
});

/** Shows a real profile, changed. @param {Page} page @param {object} feedback */
async function showWith(page, feedback, feedbackDetails = true, session = {}) {
  const json = await api("GET", "/admin/costs/sessions/older-chat/profile");
  Object.assign(json.feedback, { sessionCostUsd: null }, feedback);
  json.session = session;
  json.dataCoverage = { feedback: true, feedbackDetails };
  await page.route(PROFILE, (route) => route.fulfill({ json }));
  await show(page, tag("older-chat"));
  await page.locator("[part=headline]").waitFor();
}

test("with only the counters, it says what is unknown and claims no zero", async (t) => {
  const { page, headline } = await start(t);
  const byTurnClass = { full: { up: 0, down: 0 } };
  await showWith(page, { up: 1, down: 3, unjoined: 4, byTurnClass }, false);
  assert.equal(await headline(), "3 of 4 thumbs were down");
  assert.deepEqual(await facts(page), {
    Thumbs: "1 up · 3 down",
    "Session cost": "not tracked",
    Reasons: "not tracked",
    Retries: "not tracked",
  });
  await page.getByText("some details are unknown").waitFor();
});

test("without our details, the host's own figures still show", async (t) => {
  const { page } = await start(t);
  await showWith(page, { down: 1, reasons: { wrong: 1 }, retried: 1, reworkUsd: 0.5 }, false);
  assert.deepEqual(await facts(page), {
    Thumbs: "0 up · 1 down",
    "Session cost": "not tracked",
    Reasons: "Wrong 1",
    Retries: "1",
    "Rework cost": "$0.5000",
  });
});

test("judged scores come with their n", async (t) => {
  const { page } = await start(t);
  const evaluations = {
    judged: 3,
    byEvaluator: { Correctness: { n: 2, mean: 0.25 } },
    toolFailuresReported: 1,
    toolFailuresCorroborated: 0,
  };
  await showWith(page, { down: 3, evaluations });
  const rows = await facts(page);
  assert.deepEqual(
    [rows["Judged answers"], rows.Correctness, rows["Tool failures"]],
    ["3", "mean 0.25, of n=2", "0 of 1 confirmed"],
  );
});

test("a user who is not an admin is told so", async (t) => {
  const { page } = await start(t, "user-1");
  await show(page, tag("travel-policy"));
  await eventually(() => page.getByRole("status").textContent(), "Only admins can see this.");
});

test("it names its session, says if that was deleted, and prefers the host's total", async (t) => {
  const { page } = await start(t);
  await showWith(page, { sessionCostUsd: 1 }, true, { deleted: true, totalCost: 12.5 });
  assert.equal(
    await page.locator("[part=session]").innerText(),
    "Session older-chat · deleted by its user",
  );
  assert.equal((await facts(page))["Session cost"], "$12.50");
});

test("an error is a plain sentence, and trying again keeps the focus", async (t) => {
  const { page, headline } = await start(t);
  const json = { detail: "The table is unreachable (ReadTimeoutError)." };
  await page.route(PROFILE, (route) => route.fulfill({ status: 503, json }), { times: 2 });
  await show(page, tag("fleet-1"));
  assert.match(
    await page.getByRole("alert").innerText(),
    /^This could not be loaded. The chat app or/,
  );
  assert.equal(await page.getByText("ReadTimeoutError").isVisible(), false);
  await Promise.all([page.waitForResponse(PROFILE), button(page, "Try again").press("Enter")]);
  await eventually(() => focused(page), "Try again");
  await page.keyboard.press("Enter");
  assert.match(`${await headline()}`, /^\d+ of \d+ thumb/);
  assert.ok(await page.locator("feedback-tile").evaluate((tile) => tile.matches(":focus-within")));
});

test("it says it is loading, and a late answer for an earlier session is dropped", async (t) => {
  const [{ page, headline }, session] = await Promise.all([start(t), newSession()]);
  const first = await hold(page, PROFILE);
  await show(page, tag("fleet-1"));
  await first.arrived;
  assert.equal(await page.getByRole("status").textContent(), "Loading…");
  await page
    .locator("feedback-tile")
    .evaluate((tile, sessionId) => void Object.assign(tile, { sessionId }), session.id);
  assert.equal(await headline(), NOBODY);
  await first.release();
  assert.equal(await headline(), NOBODY);
});

test("values from the API stay text", async (t) => {
  const { page, headline } = await start(t);
  const markup = "<img src=x>";
  const json = await api("GET", "/admin/costs/sessions/fleet-1/profile");
  Object.assign(json.feedback, {
    byTurnClass: { [markup]: { up: 1, down: 0 } },
    reasons: { [markup]: 1, constructor: 2 },
  });
  await page.route(PROFILE, (route) => route.fulfill({ json }));
  await show(page, tag("fleet-1"));
  await headline();
  const rows = await facts(page);
  assert.deepEqual(
    [rows[`Turn class ${markup}`], rows.Reasons],
    ["1 up · 0 down", `${markup} 1 · constructor 2`],
  );
});
