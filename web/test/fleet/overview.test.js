// What a manager sees first: what is open, a few large figures, and findings as rows.
/** @import { TestContext } from "node:test" */
/** @import { Locator } from "playwright-core" */
/** @import { Api, Report } from "../../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertOnFirstScreen,
  BROKEN_WORDS,
  card,
  eventually,
  facts,
  finding,
  FLEET,
  LAPTOP,
  measure,
  opening,
} from "../support/browser.js";
import { demoReply, fleetPage, USUAL_REPORT } from "../support/fleet.js";
import { CONSOLE } from "../support/server.js";

/** @type {[Report, Api["WatchResult"], Api["RolloutList"]]} */
const [REPORT, WATCH, LIST] = await Promise.all(
  /** @type {const} */ ([demoReply(USUAL_REPORT), demoReply("watch"), demoReply("rollouts")]),
);
// Other tests start rollouts of their own.
const ROLLOUTS = { ...LIST, rollouts: LIST.rollouts.filter(({ name }) => name.endsWith("-model")) };

/** @param {TestContext} t @param {Partial<Report>} [changes] @param {Partial<Api["RolloutList"]> | null} [ofRollouts] */
async function opened(t, changes = {}, ofRollouts = {}) {
  const page = await fleetPage(t, LAPTOP);
  await page.route(FLEET, (route) => route.fulfill({ json: { ...REPORT, ...changes } }));
  await page.route("**/rollouts", (route) =>
    ofRollouts ? route.fulfill({ json: { ...ROLLOUTS, ...ofRollouts } }) : route.abort(),
  );
  await page.goto(CONSOLE);
  await card(page, "Findings").waitFor();
  await eventually(() => page.getByText(/…$/).count(), 0);
  /** @param {string} label */
  const figure = async (label) =>
    (await page.locator("[part=large] > div", { hasText: label }).innerText()).replace(/\s+/g, " ");
  return { page, figure };
}

test("the first screen has the incident, the running rollout, the large figures and the trend, in that order", async (t) => {
  const { page } = await opened(t);
  const [{ headline, summary, advice }] = WATCH.incidents;
  assert.deepEqual(await facts(card(page, headline)), { Why: summary, "What to do": advice });
  const parts = [
    card(page, headline),
    card(page, "Running rollouts").getByRole("link", { name: "newer-model" }),
    page.locator("[part=large]"),
    page.locator(".trend .chart"),
  ];
  const tops = await Promise.all(parts.map(async (one) => Number((await one.boundingBox())?.y)));
  assert.deepEqual(
    tops,
    tops.toSorted((one, other) => one - other),
  );
  for (const one of parts) await assertOnFirstScreen(one);
  assert.equal(await page.locator("[part=sentence]:visible").count(), 0);
  assert.doesNotMatch(await page.locator("main").ariaSnapshot(), BROKEN_WORDS);
});

test("each large figure has its change, and a down rate is worse only if that is clear", async (t) => {
  assert.ok(REPORT.change && REPORT.traffic);
  const traffic = { ...REPORT.traffic, answers: 1200, users: 1, totalUsd: 4321.4 };
  traffic.apart = { ...traffic.apart, unpricedAnswers: 0, unpricedSideCalls: 0 };
  for (const isClear of [true, false]) {
    const change = {
      window: REPORT.change.window,
      answers: { before: 1000, n: 1000, value: 0.2, isClear: true },
      spend: { before: 8642.8, n: 1000, value: -0.5, isClear },
      downRate: { before: 0.05, n: 900, value: 0.04, isClear },
    };
    const { page, figure } = await opened(
      t,
      { traffic, change },
      { savedUsd: 2500.2, savedN: 1, savedLatelyUsd: 700 },
    );
    assert.equal(await figure("Answers"), "Answers 1,200 for 1 user ▲ 20% from 1,000");
    assert.equal(
      await figure("Spend"),
      `Spend $4,321 ${isClear ? "▼ 50%" : "No clear change"} from $8,643`,
    );
    assert.ok(
      (await figure("Down rate")).endsWith(
        `thumbs ${isClear ? "▲ Worse than" : "No clear change from"} 5.0% (n=900)`,
      ),
    );
    assert.equal(await page.locator("[part=large] .worse").count(), Number(isClear));
    assert.equal(
      await figure("Saved so far"),
      "Saved so far $2,500 an estimate ▲ $700 in the last 30 days",
    );
  }
});

test("a large figure that is unknown, or only a part, is not passed off as whole", async (t) => {
  assert.ok(REPORT.traffic);
  const unpriced = { ...REPORT.traffic, apart: { ...REPORT.traffic.apart, unpricedAnswers: 1 } };
  const { figure } = await opened(t, { traffic: unpriced, change: null }, null);
  assert.match(await figure("Spend"), /^Spend at least \$[\d,]+ Not compared with earlier days$/);
  assert.equal(await figure("Saved so far"), "Saved so far could not be read");
  const unknown = await opened(
    t,
    { traffic: { ...REPORT.traffic, totalUsd: null } },
    { savedUsd: null },
  );
  assert.equal(await unknown.figure("Spend"), "Spend not tracked");
  assert.equal(await unknown.figure("Saved so far"), "Saved so far not known");
});

test("a finding is one row, and its long sentence opens on demand with the same names", async (t) => {
  const { page } = await opened(t);
  const found = REPORT.findings.find(({ arm }) => arm === "digestOnly");
  assert.ok(found?.saving && found.saving.low > 0);
  const row = finding(page, "Turn class: digestOnly against full");
  const closed = await row.locator("summary").first().innerText();
  assert.ok(
    closed.startsWith("worse") && closed.includes(found.summary) && closed.includes(found.advice),
  );
  assert.doesNotMatch(closed, /\$|points/);
  await opening(row);
  assert.match(
    await row.locator("[part=sentence]").innerText(),
    /^Turn class "digestOnly" is worse than "full"/,
  );
  assert.doesNotMatch(await row.innerText(), /\b[Ss]aves? \$/);

  const safe = await opening(finding(page, "variant: small"));
  assert.deepEqual(
    (await safe.locator("[part=saving]").allInnerTexts()).map((text) =>
      text.replace(/\$[\d,]+\s+/, "$ "),
    ),
    ["Saves $ a month, at today's share", "Would save $ a month, if it took all the traffic"],
  );
});

test("a month's dollars in a window that is over are not said to be at today's share", async (t) => {
  const found = REPORT.findings.find(({ arm }) => arm === "small");
  assert.ok(found?.saving);
  const saving = { ...found.saving, paceUntil: "2031-03-04" };
  const { page } = await opened(t, { findings: [{ ...found, saving }] });
  await page.locator("[part=finding]").getByText("a month, at its share up to Mar 4").waitFor();
});

test("a young app's trend fills a long window's chart, and its table has every day", async (t) => {
  const empty = { n: 0, users: 0, up: 0, down: 0, downRate: null, low: null, high: null };
  const daily = REPORT.daily.map((one, at) => (at < 26 ? { ...one, ...empty } : one));
  const { page } = await opened(t, { daily });
  const first = await page.locator(".trend .curve circle").first().getAttribute("cx");
  assert.ok(parseFloat(`${first}`) < 15, `${first}`);
  assert.equal(await page.locator(".trend tbody tr").count(), daily.length);
});

/** Where its marks are, in margins from zero. @param {Locator} plot */
const drawnAt = (plot) =>
  plot.evaluate((svg) => {
    const at = (/** @type {string} */ mark, /** @type {string} */ name) =>
      parseFloat(`${svg.querySelector(mark)?.getAttribute(name)}`);
    const [zero, margin] = [at(".zero", "x1"), at(".limit", "x1")];
    return [at(".interval", "x1"), at("circle", "cx"), at(".interval", "x2")].map(
      (x) => Math.round((100 * (x - zero)) / (margin - zero)) / 100,
    );
  });

test("a range sits where its numbers say, with worse to the right, and says so in words", async (t) => {
  const found = REPORT.findings.find(({ arm }) => arm === "small");
  assert.ok(found);
  const difference = { value: 0.025, low: -0.05, high: 0.1 };
  const scores = [{ ...found.scores[0], difference }];
  const { page } = await opened(t, { findings: [{ ...found, difference, scores }] });
  const row = await opening(page.locator("[part=finding]"));
  const plot = row.getByRole("img").first();
  assert.deepEqual(await drawnAt(plot), [-1, 0.5, 2]);
  assert.equal(
    await plot.getAttribute("aria-label"),
    "The gap is likely between 5.0 fewer and 10.0 more down thumbs in every 100. The margin allows 5 more.",
  );
  assert.deepEqual(await drawnAt(measure(row, scores[0].label).getByRole("img")), [-2, -0.5, 1]);
});

test("a control in view asks whether a release made things worse, and the answer comes first", async (t) => {
  const page = await fleetPage(t, LAPTOP);
  await page.route("**/rollouts", (route) => route.fulfill({ json: ROLLOUTS }));
  await page.goto(CONSOLE);
  const control = page.getByLabel("Did a release make things worse?");
  const bad = page.locator("#releases option", { hasText: "2.6.0" });
  await control.fill(`${await bad.getAttribute("value")} 0:30`);
  await control.press("Enter");
  await assertOnFirstScreen(
    card(page, /^Yes: answers were worse after \w+ \d+, \d{4}, 00:30 UTC$/),
  );

  await control.fill(REPORT.daily[2].date); // So few thumbs come before it that nothing is sure.
  await control.press("Enter");
  const answer = card(page, /answers were .* after \w+ \d+, \d{4}, 00:00 UTC$/);
  assert.doesNotMatch(`${await answer.textContent()}`, /"before" needs/);
});
