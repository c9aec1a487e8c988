// The demo has two judges: thumbs vouch for helpful, and not for polite.
/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @import { Api } from "../../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  assertFitsWidth,
  assertOnFirstScreen,
  button,
  card,
  eventually,
  facts,
  LAPTOP,
  link,
  LOOKS,
  measureLines,
  opening,
} from "../support/browser.js";
import { demoReply, fleetPage, USUAL_REPORT } from "../support/fleet.js";
import { CONSOLE } from "../support/server.js";

/** @type {Api["FleetReport"]} */
const REPORT = await demoReply(USUAL_REPORT);

/** @param {TestContext} t @param {string} address @param {Record<string, object>} replies @param {object} [look] */
async function opened(t, address, replies = {}, look) {
  const page = await fleetPage(t, look);
  for (const [path, json] of Object.entries(replies)) {
    await page.route(`**/admin/feedback/${path}`, (route) => route.fulfill({ json }));
  }
  await page.goto(CONSOLE + address);
  return page;
}

/** @param {Page} page */
const missing = (page) => page.locator("[part=needs] li:not(.keep)").allInnerTexts();

test("a run that a score kept has that score first", async (t) => {
  const page = await opened(t, "#/rollouts?name=judged-model");
  await card(page, "synthetic-small was kept").getByText("on helpful").waitFor();
  const [first, second] = await measureLines(page);
  assert.match(`${first}\n${second}`, /^Score helpful no worse .*\nDown rate /);
  assert.equal(
    (await facts(card(page, "Terms")))["Decided by"],
    "the score helpful, if thumbs vouch for its judge",
  );
});

test("a useless judge's run says what it lacked, and fits a phone", async (t) => {
  const page = await opened(t, "#/rollouts?name=judged-prompt", {}, LOOKS["dark, on a phone"]);
  await card(page, /ended undecided$/).waitFor();
  assert.match((await missing(page)).join(), /judge/i);
  await assertAccessible(page);
  await assertFitsWidth(page);
});

test("the decision's form offers the scores that it has seen, and can trust one", async (t) => {
  const sides = `dimension=variant&control=control&candidate=small&from=${REPORT.daily[1].date}`;
  const page = await opened(t, `#/rollout?${sides}&decideBy=polite`);
  await card(page, "What a keep needs").waitFor();
  assert.match((await missing(page)).join("|"), /^[^|]*The judge agrees with users[^|]*$/);
  assert.deepEqual(await page.locator("#scores option").allTextContents(), [
    "thumbs",
    "polite",
    "helpful",
  ]);
  await page.getByText("Margins and options").click();
  await page.getByLabel("Trust the score").selectOption("Yes, as the goal");
  await button(page, "Apply").click();
  await card(page, "Keep small").waitFor();
});

test("a score's page shows how it moves and how well it agrees with thumbs, on its first screen", async (t) => {
  const page = await opened(t, "", { "fleet*": REPORT }, LAPTOP);
  await link(card(page, "Scores"), "helpful").click();
  const score = card(page, "helpful agrees with your users' thumbs");
  const helpful = REPORT.scores.find(({ name }) => name === "helpful");
  assert.ok(helpful);
  await eventually(
    () => score.locator(".curve circle").count(),
    helpful.daily.filter(({ mean }) => mean).length,
  );
  const [low, high] = await score
    .locator(".bars rect")
    .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().width));
  const { failed, passed } = helpful.agreement;
  assert.ok(Math.abs(high / low - Number(passed.downRate) / Number(failed.downRate)) < 0.01);
  assert.match(
    await score.innerText(),
    /You can let it decide a rollout[^]*mean of [\d,]+ answers/,
  );
  await assertOnFirstScreen(score.locator(".chart"));
  await link(page, "Scores").click();
  await card(page, /^polite has not been shown/)
    .getByText("Do not let it decide")
    .waitFor();
});

test("a score that fell says so, in the server's words", async (t) => {
  const [first] = REPORT.scores;
  const movement = { verdict: "worse", sentence: "Below its mean on Mar 4: 60.0% (n=80)." };
  const lines = { headline: "About it@v1.2", advice: "Find out why it fell.", movement };
  const scores = [{ ...first, version: "v1.2", ...lines }];
  const page = await opened(t, "", { "fleet*": { ...REPORT, scores } });
  await link(card(page, "Scores"), `${first.name}@v1.2`).click();
  assert.match(
    await card(page, /@v1\.2/).innerText(),
    /why it fell[^]*▼ Below its mean on Mar 4: 60\.0% \(n=80\)/,
  );
  await page.goto(`${CONSOLE}#/scores/gone%`);
  await page.getByText("No answer in this window has that score.").waitFor();
});

test("each side of a dimension has its mean scores", async (t) => {
  const page = await opened(t, "#/dimension/model", { "fleet*": REPORT });
  await page
    .getByRole("group", { name: "Scores: Model" })
    .getByRole("row", { name: /^synthetic-small \d\d\.\d% .*n=[\d,]+ \d\d\.\d% / })
    .waitFor();
});

test("a finding that a score made worse leads with it, advises no saving, and is followed by it", async (t) => {
  const found = REPORT.findings.find(({ arm }) => arm === "synthetic-small");
  assert.ok(found?.saving);
  const score = { ...found.scores[1], label: "Score <b>", version: "<b>", verdict: "worse" };
  const worse = {
    verdict: "worse",
    worseByScore: true,
    doesHarm: true,
    leadMeasure: score.measure,
  };
  const findings = [{ ...found, ...worse, scores: [found.scores[0], score] }];
  const page = await opened(t, "", { "fleet*": { ...REPORT, findings } });
  const row = await opening(page.locator("[part=finding]"));
  assert.match((await measureLines(row))[0], /^Score <b> worse/);
  assert.equal(await row.locator("[part=saving]").count(), 0);
  const follow = await link(row, "Follow it day by day").getAttribute("href");
  assert.ok(follow?.includes(`decideBy=${score.name}%40`));
});

test("a rated answer is listed with its scores, and unknown ones do not pass for none", async (t) => {
  const listed = await demoReply("thumbs?joined=true&limit=2");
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
