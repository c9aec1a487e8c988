// What could not be read is never shown as none, and a sample is called a sample.
/** @import { TestContext } from "node:test" */
/** @import { Api, Report } from "../../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  card,
  facts,
  finding,
  link,
  measure,
  opening,
  show,
  signIn,
} from "../support/browser.js";
import { deploymentWith } from "../support/deployment.js";
import { demoReply, fleetPage, replay, TRIAL, USUAL_REPORT } from "../support/fleet.js";
import { CONSOLE } from "../support/server.js";

const UNRATED_ONLY = "model=synthetic-tiny"; // Nobody rated its answers.
const SIGNED_IN_CONSOLE = "/api/admin/feedback/console";
const A_CLAIM_OF_NONE = /\b0 thumbs|n=0\b|Nobody rated|No thumbs|No down thumbs|too few thumbs/i;

const withNoSnapshot = await deploymentWith({ SNAPSHOT_URL: "" });
/** @type {[Report, Report, Api["Decision"], Api["WatchResult"]]} */
const [REPORT, UNRATED, DECISION, WATCH] = await Promise.all([
  demoReply(USUAL_REPORT),
  demoReply(`fleet?${UNRATED_ONLY}&trends=true`),
  demoReply(`decision?${TRIAL}`),
  demoReply("watch"),
]);
const CUT = "Thumbs before 2026-12-01 14:30 UTC could not be read in time. Ask for fewer days.";

/** @template {{ completeness: Api["Completeness"] | null }} Reply @param {Reply} reply */
const cutShort = (reply) => ({
  ...reply,
  completeness: { ...reply.completeness, thumbs: { since: null, until: null, unread: CUT } },
});

/** @param {TestContext} t @param {string} html @param {Record<string, object>} replies By route. */
async function answered(t, html, replies) {
  const page = await fleetPage(t);
  for (const [route, json] of Object.entries(replies)) {
    await page.route(`**/${route}*`, (request) => request.fulfill({ json }));
  }
  await show(page, html);
  return page;
}

test("answers that nobody rated show their spend and guardrails by model", async (t) => {
  const page = await fleetPage(t, { viewport: { width: 360, height: 740 } });
  await page.goto(`${CONSOLE}#/?${UNRATED_ONLY}`);
  /** @param {string} name */
  const tiny = (name) =>
    page.getByRole("group", { name }).getByRole("row", { name: "synthetic-tiny" }).innerText();
  assert.match(await tiny("Every answer: Model"), /\$\d.* each/s);
  assert.match(await tiny("Guardrails: Model"), /\s[2-5]\d\.\d%\s.*n=\d+/s);
  assert.match(
    await page.locator("[part=large]").innerText(),
    /Spend[^]*\$\d[^]*Down rate\s+no thumbs/,
  );
  const titles = await page.locator("feedback-report h2").allTextContents();
  assert.ok(titles.indexOf("Model") < titles.indexOf("No thumbs in this window"), `${titles}`);
  await assertFitsWidth(page);
  await assertAccessible(page);
});

for (const view of ["", "overview", 'dimension="model"', 'dimension="agent"']) {
  test(`a report that read no thumb does not say that there were none: ${view || "whole"}`, async (t) => {
    const coverage = { ...UNRATED.coverage, completeAfter: UNRATED.window.end };
    const fleet = { ...cutShort(UNRATED), coverage, findings: [] };
    const page = await answered(t, `<feedback-report ${view}></feedback-report>`, { fleet });
    await card(page, "Thumbs could not be read").waitFor();
    assert.equal(await page.locator("[part=warning]").innerText(), CUT);
    assert.doesNotMatch(await page.locator("[part=report]").innerText(), A_CLAIM_OF_NONE);
    for (const rated of await page.locator("td[data-column=Rated]").allInnerTexts()) {
      assert.equal(rated.trim(), "could not be read");
    }
  });
}

test("a report that read some thumbs gives its counts as the least, and no count of 0", async (t) => {
  const totals = { up: 12, down: 0, thumbs: 12 };
  const arms = { ...REPORT.arms, agent: [] };
  const fleet = { ...cutShort(REPORT), totals, arms, findings: [] };
  const page = await answered(t, "<feedback-report></feedback-report>", { fleet });
  await page.getByText("of at least 12 thumbs").waitFor();
  const model = card(page, "Model");
  const tiny = model.getByRole("listitem").filter({ hasText: "synthetic-tiny" });
  assert.match(await tiny.innerText(), /thumbs could not be read/);
  await model.getByText("Table").click();
  const table = model.getByRole("group", { name: "Table: Model" });
  await table.getByRole("row", { name: /^synthetic-tiny could not be read/ }).waitFor();
  assert.equal((await facts(card(page, "Nothing to compare"))).Agent, "could not be read");
  assert.doesNotMatch(await page.locator("[part=report]").innerText(), A_CLAIM_OF_NONE);
});

test("a decision and the watch that read no thumb do not count 0", async (t) => {
  const none = { n: 0, users: 0, downRate: null };
  const unread = {
    decision: "wait",
    summary: CUT,
    sentence: CUT,
    history: [],
    daily: null,
    difference: null,
    saving: null,
  };
  const page = await answered(
    t,
    "<feedback-drops></feedback-drops><feedback-decision></feedback-decision>",
    {
      decision: { ...cutShort(DECISION), ...unread, ofCandidate: none, ofControl: none },
      watch: { ...cutShort(WATCH), incidents: [], series: 0, recentThumbs: 0, earlierThumbs: 0 },
    },
  );
  await card(page, /^Wait/).getByText("small: thumbs could not be read").waitFor();
  await (
    await opening(measure(page, "Down rate"))
  )
    .getByText("Some thumbs could not be read")
    .waitFor();
  await card(page, "Recent quality").getByText("Thumbs could not be read").waitFor();
  assert.doesNotMatch(await page.locator("main").ariaSnapshot(), A_CLAIM_OF_NONE);
});

test("with no snapshot, a host's answers could not be read, and a keep needs thumbs only", async (t) => {
  const page = await fleetPage(t);
  await signIn(page, "admin");
  await withNoSnapshot(page);
  await replay(page, /\/rollouts$/);
  await page.goto(SIGNED_IN_CONSOLE);
  const row = await opening(finding(page, "variant: small"));
  await measure(row, "Failed").getByText("could not be read").waitFor();
  assert.match(
    await page.locator("feedback-report [part=warning]").innerText(),
    /could not be read.*response-feedback snapshot.*of rated answers only/,
  );
  await page.locator("feedback-drops [part=warning]").getByText("could not be read").waitFor();

  await link(row, "Follow it day by day").click();
  await card(page, /^Wait/).getByText("Not all answers could be read").waitFor();
  await page.getByText("Margins and options", { exact: true }).click();
  await page.getByLabel("If answers cannot be read").selectOption("Let thumbs decide");
  await button(page.locator("feedback-decision"), "Apply").click();
  await card(page, "Keep small").waitFor();
  assert.match(page.url(), /thumbsOnly=true/);
  await measure(page, "Failed").getByText("could not be read").waitFor();
});

test("traffic that covers only a part of the window says which", async (t) => {
  const since = REPORT.daily[10].date + "T06:00:00+00:00";
  const answers = {
    ...REPORT.completeness.answers,
    since,
    unread: "Older ones could not be read.",
  };
  const fleet = { ...REPORT, completeness: { ...REPORT.completeness, answers } };
  const page = await answered(t, "<feedback-report overview></feedback-report>", { fleet });
  await page.getByText("More figures").click();
  assert.match(await page.locator("[part=large]").innerText(), /^Answers\s+at least/);
  assert.match(await card(page, "Every answer").innerText(), /but only from .*06:00 UTC to /);
  assert.equal(await page.locator("[part=warning]").innerText(), answers.unread);
});

test("a snapshot that cannot be used is named once", async (t) => {
  const snapshot = { status: "partial", detail: "The snapshot has only 3 of its 96 segments." };
  for (const unread of [null, `Answers could not be read. ${snapshot.detail}`]) {
    const answers = { ...REPORT.completeness.answers, unread };
    const fleet = { ...REPORT, snapshot, completeness: { ...REPORT.completeness, answers } };
    const page = await answered(t, "<feedback-report overview></feedback-report>", { fleet });
    assert.equal(
      await page.locator("[part=warning]").innerText(),
      unread ?? `Snapshot partial. ${snapshot.detail}`,
    );
  }
});

for (const [element, route, reply] of /** @type {const} */ ([
  ["feedback-report", "fleet", REPORT],
  ["feedback-decision", "decision", DECISION],
  ["feedback-drops", "watch", WATCH],
])) {
  test(`<${element}> says when its figures come from a sample, and only then`, async (t) => {
    for (const sampledShare of [null, 0.125]) {
      const json = { ...reply, completeness: { ...reply.completeness, sampledShare } };
      const page = await answered(t, `<${element}></${element}>`, { [route]: json });
      await page.locator("[part=sentence]").first().waitFor({ state: "attached" });
      const note = page.getByText("a random sample of users, who have 13% of the answers");
      assert.equal(await note.count(), sampledShare ? 1 : 0);
    }
  });
}
