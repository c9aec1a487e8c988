// The demo's small app has two judges: thumbs vouch for helpful, and not for polite.
/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @import { Api } from "../../src/types.js" */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  card,
  eventually,
  facts,
  hold,
  link,
  LOOKS,
  newPage,
} from "../support/browser.js";
import { api, CONSOLE } from "../support/server.js";

const ROUTE = "/admin/feedback/rollouts";
/** @type {Api["Rollout"]} */
const REFUSED = await api("GET", `${ROUTE}/judged-prompt`);
const DAYS = `from=${REFUSED.startedAt.slice(0, 10)}&to=${REFUSED.endsBy.slice(0, 10)}`;
/** @type {Api["FleetReport"]} */
const REPORT = await api("GET", `/admin/feedback/fleet?${DAYS}`);
/** @type {Api["Plan"]} */
const TOO_SLOW = await api("GET", `${ROUTE}/new/plan?maxDays=3`);
const NONE = { rollouts: [], savedUsd: null, savedN: 0, warnings: [] };

/** @param {TestContext} t @param {string} address @param {Record<string, object>} replies @param {object} [look] */
async function opened(t, address, replies = {}, look) {
  const page = await newPage(t, look);
  for (const [path, json] of Object.entries(replies)) {
    await page.route(`**/admin/feedback/${path}`, (route) => route.fulfill({ json }));
  }
  await page.goto(CONSOLE + address);
  return page;
}

/** @param {Page} page */
const missing = (page) =>
  page
    .locator("[part=needs] li", { hasText: /^missing/ })
    .locator("strong")
    .allInnerTexts();

test("a run that a score kept shows that score's range, and gives the thumbs no verdict", async (t) => {
  const page = await opened(t, "#/rollouts?name=judged-model");
  await card(page, "What a keep needs").getByText("6 of 6 are met.").waitFor();
  assert.match(await card(page, "The figures say: Keep it").innerText(), /score helpful decided/);
  const terms = await facts(card(page, "Terms"));
  assert.deepEqual(
    [terms["Decided by"], terms["Split by"]],
    ["the score helpful, if thumbs vouch for its judge", "Conversation"],
  );
  assert.match(await card(page, "Holdout").innerText(), /10% of conversations on control/);

  const plot = card(page, "Scores").locator("svg");
  /** @param {string} mark */
  const leftOf = async (mark) => parseFloat(`${await plot.locator(mark).getAttribute("x1")}`);
  const margin = await leftOf(".baseline");
  assert.ok(margin < (await leftOf(".interval")) && margin < (await leftOf(".zero")));

  const thumbs = card(page, "Thumbs alone, day by day");
  await thumbs.locator(".reference circle").first().waitFor();
  assert.equal(await thumbs.locator(".keep, .wait, .rollBack").count(), 0);
  assert.doesNotMatch(`${await thumbs.textContent()}`, /Keep it|means keep/);
});

test("a useless judge's run says what is missing, and fits a phone", async (t) => {
  const page = await opened(t, "#/rollouts?name=judged-prompt", {}, LOOKS["dark, on a phone"]);
  await eventually(() => missing(page), ["The judge agrees with users"]);
  await page.getByRole("row", { name: /^polite chosen to decide .* not proved/ }).waitFor();
  await assertAccessible(page);
  await assertFitsWidth(page);
});

test("the decision's form offers the scores that it has seen, and can trust one", async (t) => {
  const sides = "dimension=model&control=synthetic-large&candidate=synthetic-small";
  const page = await opened(t, `#/rollout?${sides}&${DAYS}&decideBy=polite`);
  await eventually(() => missing(page), ["The judge agrees with users"]);
  assert.deepEqual(await page.locator("#scores option").allTextContents(), [
    "thumbs",
    "polite",
    "helpful",
  ]);
  await page.getByLabel("Trust the score").selectOption("Yes, as the goal");
  await button(page, "Apply").click();
  await card(page, "Keep it").getByText("The score is trusted").waitFor();
});

test("the report has each score's mean and agreement, and each arm's mean", async (t) => {
  const scores = REPORT.scores.map((one) => ({ ...one, onlyRated: one.name === "polite" }));
  const page = await opened(t, "", { "fleet*": { ...REPORT, scores } });
  /** @param {string} name */
  const summary = (name) =>
    card(page, "Scores").getByRole("listitem").filter({ hasText: name }).innerText();
  assert.match(await summary("helpful"), /8\d\.\d%\s.*n=[\d,]+\s+The judge agrees with users/);
  assert.match(await summary("polite"), /only on rated answers, never decides/);
  await link(card(page, "Look closer"), "Model").click();
  await page
    .getByRole("group", { name: "Scores: Model" })
    .getByRole("row", { name: /^synthetic-small 8\d\.\d% .*n=[\d,]+ 8\d\.\d% / })
    .waitFor();
});

test("a finding that a score made worse shows it, advises no saving, and is followed by it", async (t) => {
  const found = REPORT.findings.find(({ dimension }) => dimension === "model");
  assert.ok(found?.saving);
  const scores = found.scores.map((one) => ({ ...one, version: "<b>", verdict: "worse" }));
  const findings = [{ ...found, verdict: "worse", worseByScore: true, scores }];
  const page = await opened(t, "", { "fleet*": { ...REPORT, findings } });
  const finding = page.locator("[part=finding]");
  await finding.getByRole("row", { name: /^helpful@<b> 8\d\.\d% \(n=.* worse yes/ }).waitFor();
  assert.equal(await finding.locator("[part=saving]").count(), 0);
  const follow = await link(finding, "Follow it day by day").getAttribute("href");
  assert.match(`${follow}`, /decideBy=helpful%40/);
});

test("a rated answer is listed with its scores, and unknown ones do not pass for none", async (t) => {
  const listed = await api("GET", "/admin/feedback/thumbs?joined=true&limit=1");
  const thumbs = [{ "helpful@v2": 0.8, resolved: 0 }, null, {}].map((answerScores, messageId) => ({
    ...listed.thumbs[0],
    ...{ messageId, answerScores },
  }));
  const page = await opened(t, "#/answers", { "thumbs*": { ...listed, thumbs, nextToken: null } });
  const rows = () => page.locator("[part=answer]").allInnerTexts();
  await eventually(
    async () => (await rows()).map((row) => /Scores.*/.exec(row)?.[0]),
    ["Scores: helpful@v2 0.80, resolved 0.00", "Scores not known", undefined],
  );
});

/** The form for a new name, whose run is too short for the thumbs. @param {Page} page */
async function tooShort(page) {
  const name = `short-${randomUUID().slice(0, 8)}`;
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Most days").fill("3");
  return name;
}

test("a start that is refused before its plan has come gives the reason, and can be forced", async (t) => {
  const page = await opened(t, "#/rollouts", { rollouts: NONE, "rollouts/new/plan*": TOO_SLOW });
  const slow = await hold(page, "**/plan?*maxDays=3*");
  await page.getByLabel("Split by", { exact: true }).selectOption("Conversation");
  const name = await tooShort(page);
  await slow.arrived;
  await button(page, "Start").click();
  const dialog = page.getByRole("dialog");
  await button(dialog, "Start").click();
  await dialog.getByText("would not be kept within its 3 days").waitFor();
  assert.equal(await button(dialog, "Use the quicker way").count(), 0);
  await button(dialog, "Start anyway").click();
  await dialog.waitFor({ state: "detached" });
  await page.goto(`${CONSOLE}#/rollouts?name=${name}`);
  await card(page, "Now").getByText("10% of conversations get the candidate").waitFor();
});

test("the quickest way is marked, and one click takes it, in the table or at a refusal", async (t) => {
  const quickest = {
    ...TOO_SLOW.ways[0],
    ...{ decideBy: "helpful@v2", splitBy: "conversation", days: 3, slowest: "score" },
    label: "by the score helpful@v2, split by conversation",
  };
  const ways = [...TOO_SLOW.ways, quickest];
  const page = await opened(t, "#/rollouts", {
    rollouts: NONE,
    "rollouts/new/plan*": { ...TOO_SLOW, ways, quickest },
    "rollouts/new/plan?decideBy=*": { ...TOO_SLOW, ways: [quickest], refusal: null, warnings: [] },
  });
  const chosen = () => page.getByLabel("Decide by").inputValue();
  await tooShort(page);
  const row = page.getByRole("row", { name: /quickest about 3 days the score/ });
  await row.waitFor();
  await assertAccessible(page);
  await row.getByRole("button").click();
  assert.equal(await chosen(), "helpful@v2");

  await page.getByLabel("Decide by").fill("");
  await page.getByLabel("Price a model").fill("gpt-5-mini"); // It is for the plan alone.
  await row.waitFor();
  await button(page, "Start").click();
  await button(page.getByRole("dialog"), "Use the quicker way").click();
  await page.getByText(/share of conversations get .* decided by the score helpful@v2/).waitFor();
  await page.route(`**${ROUTE}/short-*`, (route) => route.fulfill({ json: {} }));
  const sent = page.waitForRequest((request) => request.method() === "POST");
  await button(page.getByRole("dialog"), "Start").click();
  assert.deepEqual((await sent).postDataJSON(), {
    decideBy: "helpful@v2",
    splitBy: "conversation",
    maxDays: "3",
  });
});
