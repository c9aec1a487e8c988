// The address holds the whole question, and a figure that is old or unknown says so.
/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { button, card, eventually, facts, link, newPage, signIn } from "../support/browser.js";
import { api, CONSOLE, newSession } from "../support/server.js";

const [REPORT, WATCH] = await Promise.all([
  api("GET", "/admin/feedback/fleet"),
  api("GET", "/admin/feedback/watch"),
]);
const FIRST_DAY = REPORT.daily[3].date;
const TRIAL = `#/rollout?dimension=variant&control=control&candidate=small&from=${FIRST_DAY}`;

/** Every report is the given one, which saves waiting. @param {TestContext} t */
async function opened(t, address = "", report = REPORT, console = CONSOLE) {
  const page = await newPage(t, {});
  if (report) await page.route(/\/fleet(\?|$)/, (route) => route.fulfill({ json: report }));
  await page.route("**/watch", (route) => route.fulfill({ json: WATCH }));
  if (console !== CONSOLE) await signIn(page, "admin");
  await page.goto(console + address);
  return page;
}

/** @param {Page} page @param {string} label */
const field = (page, label) => page.getByLabel(label, { exact: true }).locator("visible=true");
/** @param {Page} page */
const rows = (page) => page.locator("[part=answer]").allTextContents();

for (const [totalCost, sessionCostUsd, sessionCostIncomplete, shown] of [
  [0, null, true, "not tracked"],
  [0, null, false, "not tracked"],
  [0, 0, true, "not tracked"],
  [0, 0.5, true, "at least $0.5000"],
  [2, 0.5, true, "at least $2.00"],
  [0, 0, false, "$0.00"],
]) {
  test(`a total of ${totalCost} with rows of ${sessionCostUsd}, some unpriced: ${sessionCostIncomplete}, is ${shown}`, async (t) => {
    const json = await api("GET", "/admin/costs/sessions/fleet-1/profile");
    json.session.totalCost = totalCost;
    Object.assign(json.feedback, { sessionCostUsd, sessionCostIncomplete });
    const page = await newPage(t);
    await page.route("**/profile", (route) => route.fulfill({ json }));
    await page.goto(`${CONSOLE}#/session?id=fleet-1`);
    await eventually(async () => (await facts(page))["Session cost"], shown);
  });
}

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
  await Promise.all([page.waitForRequest("**/fleet"), button(page, "Refresh").click()]);
});

test("a split's finding comes first even with no verdict, and one outside the window is named", async (t) => {
  const page = await opened(
    t,
    `#/?days=14&splitAt=${REPORT.daily.at(-10).date}&model=synthetic-small`,
    null,
  );
  const first = page.locator("[part=finding]").first();
  assert.match(await first.innerText(), /Before and after: After the split/);
  await field(page, "Split at").fill("2021-03-04");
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
  await card(page, "Coverage").waitFor();
  const shown = await facts(card(page, "Coverage"));
  assert.equal(shown["With no cost record, so in no comparison"], "8");
  assert.equal(shown["Cost not read, so in no comparison"], "42");
});

test("a sample downloads as both files, and its address no longer depends on the day", async (t) => {
  const page = await opened(t, "#/answers?days=2&value=-1");
  await page.getByRole("heading", { name: /newest first/ }).waitFor();
  await field(page, "Sample size (optional)").fill("6");
  await button(page, "Apply").click();
  await page.getByRole("heading", { name: /^A sample of 6/ }).waitFor();
  const ids = (await rows(page)).map((text) => /Session (\S+),/.exec(text)?.[1]);
  const same = await link(page, "Link to this sample").getAttribute("href");
  assert.equal(new URL(page.url()).hash, same);
  assert.deepEqual([...new URLSearchParams(same?.split("?")[1]).keys()].sort(), [
    "sample",
    "since",
    "until",
    "value",
  ]);

  /** @param {string} name */
  const linesOf = async (name) => {
    const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
    return readFileSync(await file.path(), "utf8")
      .trimEnd()
      .split("\n");
  };
  const [heading, ...csv] = await linesOf("Download CSV");
  assert.match(heading, /^\uFEFFratedAt,sessionId,/);
  assert.deepEqual(
    csv.map((line) => line.split(",")[1]),
    ids,
  );
  const jsonl = await linesOf("Download JSON Lines");
  assert.deepEqual(
    jsonl.map((line) => JSON.parse(line).sessionId),
    ids,
  );
});

test("a finding leads back to the terms that were followed, though its window has moved", async (t) => {
  const page = await opened(t, TRIAL);
  assert.equal(await field(page, "Candidate: what is on trial").inputValue(), "small");
  await field(page, "Margin (points)").fill("8");
  await field(page, "Planned split: the candidate's share").fill("45%");
  await button(page, "Apply").click();
  await page.getByText("margin of 8 points").waitFor();
  await page.goto(CONSOLE);
  await link(
    page.locator("[part=finding]", { hasText: "variant: small" }),
    "Follow it day by day",
  ).click();
  const labels = [
    "First day of the rollout",
    "Margin (points)",
    "Planned split: the candidate's share",
  ];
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
    /^First day of the rollout: must be a real date.*Margin \(points\): must be 1 to 50 .* not 0\.05\.$/s,
  );
  assert.equal(await page.locator("[aria-invalid=true]").count(), 2);
});

test("a history is newest first, and its last range fills a fair part of the chart", async (t) => {
  const page = await opened(t, TRIAL);
  const history = card(page, "Day by day");
  await history.getByText("Table").click();
  const dates = await history.locator("tbody th").allTextContents();
  assert.deepEqual([dates.at(-1), dates], [FIRST_DAY, [...dates].sort().reverse()]);
  const [chart, last] = await Promise.all(
    [history.locator("svg"), history.locator(".interval").last()].map((one) =>
      one.evaluate((it) => it.getBoundingClientRect().height),
    ),
  );
  assert.ok(last > chart / 4, `${last} of ${chart}`);
});

test("no page uses a word that it does not explain", async (t) => {
  const page = await opened(t);
  for (const [address, title] of Object.entries({
    "": "Findings",
    "#/dimension/model": "Model",
    [TRIAL]: "Day by day",
    "#/rollouts": "Start a rollout",
    "#/rollouts?name=cheaper-model": "Terms",
  })) {
    await page.goto(CONSOLE + address);
    await card(page, title).waitFor();
    const text = (await page.locator("main").ariaSnapshot()).replace(/\/url: .*/g, "");
    assert.doesNotMatch(text, /\barms?\b|interval|like for like/i);
    assert.equal(/margin/i.test(text), text.includes("The margin is how many"), address);
  }
});

test("the demo has a page for an author, and for a user who is no admin", async (t) => {
  const page = await newPage(t);
  await page.goto("/");
  await link(page, "Your agent").click();
  await card(page, "How research is rated").getByText("This month").waitFor();
  await link(page, "writing").click();
  await page.getByText("Only this agent's authors and admins can see this.").waitFor();
  await link(page, "Open the console as this user").click();
  await page.getByText(/Only admins/).waitFor();
});
