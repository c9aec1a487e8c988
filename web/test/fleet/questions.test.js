// The address holds the whole question, and a figure that is old or unknown says so.
/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, card, eventually, facts, link, signIn } from "../support/browser.js";
import { demoReply, fleetPage, replay, USUAL_REPORT } from "../support/fleet.js";
import { api, CONSOLE, newSession } from "../support/server.js";

const REPORT = await demoReply(USUAL_REPORT);
const FIRST_DAY = REPORT.daily[3].date;
const TRIAL = `#/rollout?dimension=variant&control=control&candidate=small&from=${FIRST_DAY}`;

/** Every report is the given one, which saves waiting. @param {TestContext} t */
async function opened(t, address = "", report = REPORT, console = CONSOLE) {
  const page = await fleetPage(t);
  if (report) await page.route(/\/fleet(\?|$)/, (route) => route.fulfill({ json: report }));
  await replay(page, /\/feedback\/(watch|rollouts)$/);
  if (console !== CONSOLE) await signIn(page, "admin");
  await page.goto(console + address);
  return page;
}

/** @param {Page} page @param {string} label */
const field = (page, label) => page.getByLabel(label, { exact: true }).locator("visible=true");
/** @param {Page} page */
const rows = (page) => page.locator("[part=answer]").allTextContents();

const COSTS = [
  [0, null, true, "not tracked"],
  [0, null, false, "not tracked"],
  [0, 0, true, "not tracked"],
  [0, 0.5, true, "at least $0.5000"],
  [2, 0.5, true, "at least $2.00"],
  [0, 0, false, "$0.00"],
];

test("a session's cost is not tracked, a floor or exact, by its total and its rows", async (t) => {
  const json = await api("GET", "/admin/costs/sessions/fleet-1/profile");
  const page = await fleetPage(t);
  await page.route("**/profile", (route) => route.fulfill({ json }));
  for (const [at, [totalCost, sessionCostUsd, sessionCostIncomplete, shown]] of COSTS.entries()) {
    json.session.sessionId = `case-${at}`;
    json.session.totalCost = totalCost;
    Object.assign(json.feedback, { sessionCostUsd, sessionCostIncomplete });
    await page.goto(`${CONSOLE}#/session?id=case-${at}`);
    await page.getByText(`Session case-${at} · `).waitFor();
    assert.equal((await facts(page))["Session cost"], shown, `${COSTS[at]}`);
  }
});

test("a tile is fresh on return from another view or tab, and its reasons add up", async (t) => {
  const session = await newSession(3);
  await session.put(1, { value: -1, reason: "wrong" });
  const page = await opened(t, `#/session?id=${session.id}`);
  const reasons = async () => (await facts(page.locator("feedback-tile"))).Reasons;
  await eventually(reasons, "Wrong 1");
  await link(page, "Incidents").click();
  await session.put(3, { value: -1 });
  await page.goBack();
  await eventually(reasons, "Wrong 1 · No reason given 1");
  await session.put(5, { value: -1 });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await eventually(reasons, "Wrong 1 · No reason given 2");
});

test("after a sign-out no figure stays, and signing in brings them back", async (t) => {
  const page = await opened(t, "", REPORT, "/api/admin/feedback/console");
  await card(page, "Findings").waitFor();
  await link(page, "Incidents").click();
  await page
    .locator("feedback-incidents")
    .getByText(/Incident \d+/)
    .first()
    .waitFor();
  await page.route("**/watch", (route) => route.fulfill({ status: 401, json: {} }), { times: 1 });
  await page.goBack();
  await eventually(() => page.getByText("Sign in to see this.").locator("visible=true").count(), 2);
  assert.equal(await page.locator("[part=finding], .dropped").count(), 0);
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await card(page, "Findings").waitFor();
  await card(page, /^Answers got worse/).waitFor();
});

test("a report says when it was read, and Refresh reads it again", async (t) => {
  const page = await opened(t);
  await page.getByText(/^Read at \w+ \d+, \d{4}, \d\d:\d\d UTC$/).waitFor();
  await Promise.all([page.waitForRequest(/\/fleet\?/), button(page, "Refresh").click()]);
});

test("a split gets its answer even with no verdict, and one outside the window is named", async (t) => {
  const page = await opened(
    t,
    `#/?days=14&splitAt=${REPORT.daily.at(-10).date}&model=synthetic-small`,
    null,
  );
  await page.getByRole("heading", { name: /answers were (no )?(worse|better) after/ }).waitFor();
  await field(page, "Did a release make things worse? Its date").fill("4 Mar 2021");
  await button(page, "Apply").click();
  await page.getByText("The split, 2021-03-04 00:00, is outside this window").waitFor();
});

test("a reloaded list keeps its own question and the report's", async (t) => {
  const page = await opened(t, "#/?days=7&margin=3");
  await link(page, "Rated answers").click();
  await field(page, "Reason").selectOption("Wrong");
  await button(page, "Apply").click();
  await page.waitForURL(/reason=wrong/);
  await page.getByRole("heading", { name: /newest first/ }).waitFor();
  const before = await rows(page);
  await page.reload();
  await eventually(() => rows(page), before);
  await link(page, "Overview").click();
  assert.match(page.url(), /#\/\?days=7&margin=3$/);
});

test("a form that is edited says that the figures are of the earlier question", async (t) => {
  const page = await opened(t);
  const note = page.getByText("The figures below answer the earlier question.");
  await card(page, "Findings").waitFor();
  assert.equal(await note.count(), 0);
  await field(page, "Window").selectOption("7");
  await note.waitFor();
  await button(page, "Undo changes").click();
  await note.waitFor({ state: "detached" });
  assert.equal(await field(page, "Window").inputValue(), "30");
  await field(page, "Window").selectOption("90");
  await button(page, "Apply").click();
  await note.waitFor({ state: "detached" });
});

test("thumbs whose cost was not read are not said to have no cost record", async (t) => {
  const coverage = { ...REPORT.coverage, unjoined: 50, thumbsOmitted: 42, sessionsOmitted: 9 };
  const page = await opened(t, "", { ...REPORT, coverage });
  await page.getByText(/^More figures/).click();
  const shown = await facts(card(page, "Coverage"));
  assert.equal(shown["With no cost record, so in no comparison"], "8");
  assert.equal(shown["Cost not read, so in no comparison"], "42");
});

test("a finding leads back to the terms that were followed, though its window has moved", async (t) => {
  const page = await opened(t, TRIAL);
  assert.equal(await field(page, "Candidate: what is on trial").inputValue(), "small");
  await page.getByText("Margins and options").click();
  await field(page, "Margin (points)").fill("8");
  await field(page, "Planned split: the candidate's share").fill("45%");
  await button(page, "Apply").click();
  await page.getByText("margin of 8 points").first().waitFor({ state: "attached" });
  await page.goto(CONSOLE);
  const finding = page.locator("[part=finding]", { hasText: "variant: small" });
  await finding.locator("a", { hasText: "Follow it day by day" }).dispatchEvent("click");
  await page.getByText("Margins and options").click();
  const labels = ["First day", "Margin (points)", "Planned split: the candidate's share"];
  await eventually(
    () => Promise.all(labels.map((one) => field(page, one).inputValue())),
    [FIRST_DAY, "8", "45%"],
  );
});

test("an empty decision asks for its terms, and each bad one is named with its cause", async (t) => {
  const page = await opened(t, "#/rollouts");
  await link(page, "Compare two sides day by day, with no rollout").click();
  await page.getByText("Say what differs").waitFor();
  await page.goto(`${CONSOLE}${TRIAL.replace(FIRST_DAY, "3/4/2026")}&margin=0.05`);
  assert.match(
    await page.getByRole("alert").innerText(),
    /^First day: must be a real date.*Margin \(points\): must be 1 to 50 .* not 0\.05\.$/s,
  );
  assert.equal(await page.locator("[aria-invalid=true]").count(), 2);
});

test("a history is newest first", async (t) => {
  const page = await opened(t, TRIAL);
  await card(page, "Measures").waitFor();
  const history = page.locator('[role=group][aria-label="Table: The gap so far"]');
  const dates = await history.locator("tbody th").allTextContents();
  assert.deepEqual([dates.at(-1), dates], [FIRST_DAY, [...dates].sort().reverse()]);
});

test("no page uses a word that it does not explain", async (t) => {
  const page = await opened(t);
  for (const [address, title] of Object.entries({
    "": "Findings",
    "#/dimension/model": "Model",
    [TRIAL]: "Measures",
    "#/rollouts": "Start a rollout",
    "#/rollouts?name=cheaper-model": "Terms",
  })) {
    await page.goto(CONSOLE + address);
    await card(page, title).waitFor();
    const text = (await page.locator("main").ariaSnapshot()).replace(/\/url: .*/g, "");
    assert.doesNotMatch(text, /\barms?\b|interval|like for like/i);
    assert.equal(/margin/i.test(text), /The margin is how|in every 100/.test(text), address);
  }
});

test("the demo has a page for an author, and for a user who is no admin", async (t) => {
  const page = await fleetPage(t);
  await page.goto("/");
  await link(page, "Your agent").click();
  await card(page, "How research is rated").getByText("This month").waitFor();
  await link(page, "writing").click();
  await page.getByText("Only this agent's authors and admins can see this.").waitFor();
  await link(page, "Open the console as this user").click();
  await page.getByText(/Only admins/).waitFor();
});
