// The list of rated answers, the session behind a row, and what every admin element shares.
/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @import { Api } from "../../src/types.js" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { INCIDENT_LINK_LABELS, incidentAnswersLink } from "../../src/incident-links.js";
import { sayer } from "../../src/format.js";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  card,
  eventually,
  facts,
  focused,
  link,
  LOOKS,
  requestsOf,
  signIn,
} from "../support/browser.js";
import { daysAgo, demoReply, fleetPage } from "../support/fleet.js";
import { api, CONSOLE, newSession } from "../support/server.js";

const BY_COOKIE = "/api/admin/feedback/console";
const LIST = "**/thumbs?*";
/** @type {Api["ThumbPage"]} */
const PAGE = await demoReply("thumbs?joined=true&limit=2");

/** With `reply`, every list is that one, which saves waiting. @param {TestContext} t @param {string} address @param {object} [reply] */
async function opened(t, address, reply) {
  const page = await fleetPage(t);
  if (reply) await page.route(LIST, (route) => route.fulfill({ json: reply }));
  await page.goto(CONSOLE + address);
  return page;
}

/** @param {Page} page @param {string} label */
const field = (page, label) => page.getByLabel(label, { exact: true }).locator("visible=true");
/** @param {Page} page */
const rows = (page) => page.locator("[part=answer]:visible");
/** @param {Page} page */
const asked = (page) => Object.fromEntries(new URLSearchParams(page.url().split("?")[1]));
/** @param {Page} page */
const comeBackToTheTab = (page) => page.evaluate(() => dispatchEvent(new Event("focus")));

/** A session of its own, whose first answer is rated down. */
async function ratedSession(turns = 1) {
  const session = await newSession(turns);
  await session.put(1, { value: -1, reason: "wrong" });
  return session;
}

test("a list's window can be changed, and each filter dropped", async (t) => {
  const window = { since: PAGE.window.start, until: PAGE.window.end };
  const filters = "model=m&dimension=turnClass&key=digestOnly&measure=toolErrors&joined=true";
  const reply = { ...PAGE, measureWords: "had a tool error" };
  const page = await opened(t, `#/answers?${new URLSearchParams(window)}&${filters}`, reply);
  await rows(page).first().waitFor();
  for (const filter of [
    "Turn class: only digestOnly",
    "Only answers that had a tool error",
    "Only with a cost record",
  ]) {
    await button(page, `Drop this filter: ${filter}`).press("Enter");
  }
  await eventually(() => asked(page), { ...window, model: "m" });
  assert.equal(await focused(page), "Apply");

  await field(page, "Window").selectOption("Last 7 days");
  await button(page, "Apply").click();
  await eventually(() => asked(page), { model: "m", days: "7" });
  await field(page, "Window").selectOption("Between dates");
  await field(page, "From").fill("2026-12-01");
  await button(page, "Apply").click();
  await eventually(() => asked(page), { model: "m", from: "2026-12-01" });
});

test("a filter that is refused can still be dropped", async (t) => {
  const page = await opened(t, "#/answers?sessionId=none&modle=x");
  await page.getByRole("alert").waitFor();
  await button(page, "Drop this filter: modle: only x").click();
  await page.getByText("Try a longer window, or fewer filters.").waitFor();
});

test("what people type works, and the rest is said in plain words at its field", async (t) => {
  const session = await ratedSession();
  const page = await opened(t, `#/answers?sessionId=${session.id}&days=2+weeks`);
  const size = field(page, "Sample size (optional)");
  await size.fill("1,5");
  await size.press("Enter");
  await eventually(() => size.getAttribute("aria-invalid"), "true");
  assert.equal(
    await page.locator(`#${await size.getAttribute("aria-describedby")}`).innerText(),
    "Must be a whole number, such as 50 or 1,000.",
  );
  await size.fill(" 1,000 ");
  await size.press("Enter");
  await page.getByRole("heading", { name: "A sample of 1 from 1, by 1 person" }).waitFor();
  assert.equal(await page.locator("[aria-invalid], [part=fault]").count(), 0);
});

test("an id with a slash gets plain words, and is not sent", async (t) => {
  const page = await opened(t, "#/agent?id=team/bot");
  const requests = requestsOf(page, "/try/api/");
  await page.getByText(/^That is not an agent\..*no slash/).waitFor();
  await page.getByLabel("Session id").fill("chat/12");
  await page.keyboard.press("Enter");
  await page.getByText(/^That is not a session id/).waitFor();
  assert.deepEqual(requests, []);
});

test("after a sample's size is cleared, a refresh brings newer thumbs", async (t) => {
  const session = await ratedSession(2);
  const page = await opened(t, `#/answers?days=7&sessionId=${session.id}`);
  await rows(page).waitFor();
  for (const [size, title] of Object.entries({ 1: /^A sample of 1/, "": /1 in all/ })) {
    await field(page, "Sample size (optional)").fill(size);
    await button(page, "Apply").click();
    await page.getByRole("heading", { name: title }).waitFor();
  }
  await session.put(3, { value: 1 });
  await button(page, "Refresh").click();
  await eventually(() => rows(page).count(), 2);
  assert.equal(await focused(page), "Refresh");
});

test("a zone and a sample size that are set at once give that zone's day", async (t) => {
  const day = daysAgo(5);
  const page = await opened(t, `#/answers?from=${day}&to=${day}&sessionId=none`);
  await page.getByText("UTC, both included").waitFor();
  await field(page, "Time zone").fill("Asia/Tokyo");
  await field(page, "Sample size (optional)").fill("3");
  const [reply] = await Promise.all([page.waitForResponse(LIST), button(page, "Apply").click()]);
  assert.equal((await reply.json()).window.start, `${day}T00:00:00+09:00`);
  await page.getByText("Asia/Tokyo, both included").waitFor();
});

test("a sample downloads as both files, and its link does not depend on the day", async (t) => {
  const page = await opened(t, "#/answers?days=1&value=-1&sample=3");
  await page.getByRole("heading", { name: /^A sample of 3/ }).waitFor();
  const ids = (await rows(page).allTextContents()).map((text) => /Session (\S+),/.exec(text)?.[1]);
  const same = await link(page, "Link to this sample").getAttribute("href");
  const names = [...new URLSearchParams(same?.split("?")[1]).keys()];
  assert.deepEqual(names.sort(), ["sample", "since", "until", "value"]);

  /** @param {string} name */
  const linesOf = async (name) => {
    const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
    const text = readFileSync(await file.path(), "utf8");
    return text.trimEnd().split("\n");
  };
  const [heading, ...csv] = await linesOf("Download CSV");
  assert.match(heading, /^\uFEFFratedAt,sessionId,/);
  const jsonl = await linesOf("Download JSON Lines");
  assert.deepEqual(
    [csv.map((line) => line.split(",")[1]), jsonl.map((line) => JSON.parse(line).sessionId)],
    [ids, ids],
  );
});

test("a download that a proxy answers with anything else is an error, and saves nothing", async (t) => {
  const sample = { size: 2, drawnFrom: 9, users: 2 };
  const page = await opened(t, "#/answers?sample=2", { ...PAGE, sample });
  let saved = 0;
  page.on("download", () => saved++);
  await rows(page).first().waitFor();
  for (const reply of [{ contentType: "text/html", body: "<h1>Log in</h1>" }, { json: PAGE }]) {
    await page.route(LIST, (route) => route.fulfill(reply), { times: 1 });
    await Promise.all([page.waitForResponse(LIST), button(page, "Download CSV").click()]);
    await page.getByRole("alert").getByText("was not what this page expects").waitFor();
  }
  assert.equal(saved, 0);
});

test("a list says why it has more than were compared, until its question changes", async (t) => {
  const page = await fleetPage(t);
  const requests = requestsOf(page, "/try/api/admin/feedback/thumbs");
  await page.route(LIST, (route) => route.fulfill({ json: PAGE }));
  await page.goto(`${CONSOLE}#/answers?model=m&_compared=921+of+2103`);
  const line = page.getByText("921 of these 2,103 were compared. The rest had no counterpart");
  await line.waitFor();
  assert.doesNotMatch(requests.join(), /compared/);
  await button(page, "Drop this filter: Model: only m").click();
  await eventually(() => asked(page), { days: "30" });
  await rows(page).first().waitFor();
  assert.equal(await line.count(), 0);
});

test("a tool-error incident's link gives only answers that had one", async (t) => {
  const json = await api("GET", "/admin/feedback/incidents");
  const slice = { dimension: null, arm: null, measure: "toolErrors" };
  const incident = { kind: "drop", counts: "down", series: slice, cause: slice, endedAt: null };
  const words = { measure: "toolErrors", measureWords: "had a tool error" };
  json.incidents = [
    { ...json.incidents[0], ...incident, ...words, start: `${daysAgo(10)}T00:00:00Z` },
  ];
  const page = await fleetPage(t);
  await page.route("**/incidents", (route) => route.fulfill({ json }));
  await page.goto(`${CONSOLE}#/incidents`);
  await link(page, "See the down-rated answers that had a tool error").click();
  await rows(page).first().waitFor();
  for (const row of await rows(page).allInnerTexts()) assert.match(row, /^Down.*\d tool error/s);
});

test("any other incident leads to its own answers, or else nowhere", () => {
  /** @type {any} */
  const links = { toAnswers: (/** @type {object} */ scope) => scope };
  /** @param {object} incident */
  const scopeOf = (incident) => {
    /** @type {any} */
    const whole = { kind: "drop", counts: "down", series: {}, ...incident };
    const scope = incidentAnswersLink(whole, links, sayer(INCIDENT_LINK_LABELS));
    return scope && Object.fromEntries(Object.entries(scope).filter(([, value]) => value));
  };
  const failed = { counts: "failed", measure: "failed", measureWords: "failed" };
  assert.deepEqual(
    [
      { series: { dimension: "kept rollout", arm: "a" } },
      { ...failed, series: { dimension: "model", arm: "m" } },
      { counts: "duration", measure: "duration" },
      { kind: "silence" },
    ].map(scopeOf),
    [{ keptRollout: "a", value: -1 }, { model: "m", measure: "failed" }, null, null],
  );
});

test("a row has the deployer's dimensions, and a built-in fact only if something went wrong", async (t) => {
  const usual = { ...PAGE.thumbs[0], team: "blue", outcome: "completed", emptyAnswer: false };
  const thumbs = ["complete", "truncated"].map((ending) => ({ ...usual, ending }));
  const page = await opened(t, "#/answers", { ...PAGE, thumbs, ownDimensions: ["team"] });
  await rows(page).first().waitFor();
  const [whole, cutOff] = await rows(page).allInnerTexts();
  assert.match(whole, /team blue/);
  assert.doesNotMatch(whole, /ending|complete|Cut off/);
  assert.match(cutOff, /Cut off/);
});

test("a session that is opened from an answer shows that answer first, and can be refreshed", async (t) => {
  const session = await ratedSession(2);
  const [thumb] = (await api("GET", `/admin/feedback/thumbs?sessionId=${session.id}`)).thumbs;
  const page = await opened(t, `#/answers?sessionId=${session.id}`);
  await rows(page).getByRole("link").click();
  const answer = card(page, "This answer");
  await answer.getByText("Rated down: Wrong").waitFor();
  assert.equal(await page.locator("h2:visible").first().innerText(), "This answer");
  const shown = await facts(answer);
  assert.deepEqual(
    [shown.Model, shown["App version"], shown.Cost, shown.Scores],
    [thumb.model, thumb.appVersion ?? "not tracked", `$${thumb.costUsd.toFixed(4)}`, "none"],
  );

  await session.put(3, { value: 1 });
  await button(page, "Refresh").click();
  await card(page, "Other rated answers in this session").getByRole("link").click();
  await answer.getByText("Rated up").waitFor();
  await session.erase(3);
  await button(page, "Refresh").click();
  await page.getByText("Message 3 has no thumb now.").waitFor();
});

test("a session still shows when its answers cannot be listed, and says so", async (t) => {
  const session = await ratedSession();
  const page = await fleetPage(t);
  await page.route(LIST, (route) => route.fulfill({ status: 503, json: {} }));
  await page.goto(`${CONSOLE}#/session?id=${session.id}&message=1`);
  await page.getByText("rated answers could not be read").waitFor();
  assert.equal(await page.locator("[part=headline]").innerText(), "1 of 1 thumb was down");
});

/** A list that an admin with a cookie has left for a session. @param {TestContext} t */
async function leftForASession(t) {
  const [page, session] = await Promise.all([fleetPage(t), ratedSession()]);
  await signIn(page, "admin");
  await page.goto(`${BY_COOKIE}#/answers?sessionId=${session.id}`);
  await rows(page).getByRole("link").click();
  await card(page, "This answer").waitFor();
  return page;
}

test("a reader who is still signed in comes back to the same list, which is not read again", async (t) => {
  const page = await leftForASession(t);
  const requests = requestsOf(page);
  await Promise.all([page.waitForResponse(BY_COOKIE), page.goBack()]);
  assert.deepEqual([await rows(page).count(), requests], [1, [`GET ${BY_COOKIE}`]]);
});

test("after a sign-out, no way back to a list shows its rows", async (t) => {
  const page = await leftForASession(t);
  const listed = page.locator("feedback-answers [part=answer]");
  const message = page.getByText("Sign in to see this.").locator("visible=true");
  for (const comeBack of [
    () => page.goBack(),
    () => comeBackToTheTab(page),
    () => link(page, "Rated answers").click(),
  ]) {
    await signIn(page, "admin");
    if (await message.count()) await comeBackToTheTab(page);
    await listed.waitFor({ state: "attached" });
    await page.context().clearCookies();
    await comeBack();
    await message.waitFor();
    assert.equal(await page.locator("[part=answer], [part=rating]").count(), 0);
  }
});

test("someone who is no admin and signs in after one does not see the rows", async (t) => {
  const page = await leftForASession(t);
  await signIn(page, "user-1");
  await page.goBack();
  await page.getByText("Only admins can see this.").waitFor();
  assert.equal(await rows(page).count(), 0);
});

for (const [look, options] of Object.entries(LOOKS)) {
  test(`a list, its faults and a session fit and pass axe-core: ${look}`, async (t) => {
    const [page, session] = await Promise.all([fleetPage(t, options), ratedSession()]);
    for (const [address, part] of [
      [`#/answers?sessionId=${session.id}`, "answer"],
      ["#/answers?sample=many", "fault"],
      [`#/session?id=${session.id}&message=1`, "rating"],
    ]) {
      await page.goto(CONSOLE + address);
      await page.locator(`[part=${part}]`).waitFor();
      await assertFitsWidth(page);
      await assertAccessible(page);
    }
  });
}
