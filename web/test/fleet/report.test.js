/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @import { Api, Report } from "../../src/types.js" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  assertFitsWidth,
  button,
  card,
  eventually,
  facts,
  finding,
  FLEET,
  requestsOf,
  show,
  signIn,
} from "../support/browser.js";
import { demoReply, fleetPage, USUAL_REPORT } from "../support/fleet.js";
import { gate } from "../support/link.js";

/** @type {Report} */
const DEMO = await demoReply(USUAL_REPORT);

/** @param {Page} page @param {string} name */
async function sentences(page, name) {
  await card(page, name).waitFor();
  return card(page, name).locator("[part=sentence]").allTextContents();
}
/** @param {Page} page @param {string} name */
const control = (page, name) => page.locator("form").getByLabel(name, { exact: true });

/** @param {Page} page @param {string} period */
const trend = (page, period) =>
  page.getByRole("group", { name: `${period} down rate`, exact: true });

/** @param {TestContext} t */
async function live(t, query = "", user = "admin") {
  const page = await fleetPage(t);
  await signIn(page, user);
  const requests = requestsOf(page);
  // The demo takes seconds over each report, and this one is at hand.
  if (user === "admin")
    await page.route(/fleet\?trends=true$/, (route) => route.fulfill({ json: DEMO }));
  await show(page, `<feedback-report query="${query}"></feedback-report>`);
  await page.locator("form details").evaluate((one) => one.setAttribute("open", ""));
  return { page, requests };
}

/** @param {TestContext} t @param {Partial<Report>} changes */
async function supplied(t, changes) {
  const page = await fleetPage(t);
  const requests = requestsOf(page);
  const report = JSON.stringify({ ...DEMO, ...changes });
  await show(
    page,
    "<feedback-report></feedback-report>",
    `document.querySelector("feedback-report").report = ${report}`,
  );
  return { page, requests };
}

/** @param {object} changes @returns {Api["Arm"]} */
const arm = (changes) => ({
  ...DEMO.arms.model[0],
  n: 412,
  downRate: 0.31,
  low: 0.26,
  high: 0.36,
  ...changes,
});
const NO_RATE = { n: 5, downRate: null, low: null, high: null };

/** @param {Api["Arm"][]} model */
const ofModels = (...model) => ({ arms: { model }, references: { model: "full" } });

test("the demo's planted effects lead the findings, and its noise is folded away", async (t) => {
  const { page } = await live(t);
  await card(page, "Findings").waitFor();
  const rows = await page.locator("[part=finding]:visible > summary").allInnerTexts();
  const found = rows.map((text) => text.replace(/\s+/g, " ")).join("\n");
  assert.match(found, /^worse App version: 2\.6\.0/m);
  assert.match(found, /^worse Turn class: digestOnly against full/m);
  assert.match(found, /^no worse variant: small against control/m);
  const noise = finding(page, "App version: 2.5.0");
  assert.equal(await noise.isVisible(), false);
  await page.getByText("No verdict yet").click();
  assert.equal(await noise.isVisible(), true);
  assert.match(`${await page.locator("[part=caveat]").innerText()}`, /association, not proof/);
});

test("the raw comparison shows figures, and no verdict that could point the wrong way", async (t) => {
  const { page } = await supplied(
    t,
    ofModels(
      arm({ key: "full" }),
      arm({ key: "b", difference: { value: -0.2, low: -0.3, high: -0.1 }, meanCostUsd: 1 }),
      arm({ key: "d", ...NO_RATE, difference: null, meanCostUsd: null }),
    ),
  );
  await card(page, "Model").getByText("Table").click();
  assert.match(
    await card(page, "Model").getByRole("row").last().innerText(),
    /n below 20\s+–\s+not tracked/,
  );
  assert.equal(await card(page, "Model").locator(".chart circle").count(), 2);
  assert.doesNotMatch(await card(page, "Model").innerHTML(), /better/);
  assert.match(await card(page, "Model").locator(".name.reference").innerText(), /^1\s+full/);
});

test("with nothing decided the unclear findings are open", async (t) => {
  const unclear = DEMO.findings.filter(({ verdict }) => verdict === "unclear");
  const { page } = await supplied(t, { findings: unclear });
  assert.ok(await page.locator("[part=finding]").first().isVisible());
});

test("marks sit where their numbers say", async (t) => {
  const { page } = await supplied(
    t,
    ofModels(
      arm({ key: "full", downRate: 0.1, low: 0.05, high: 0.2, meanCostUsd: 0.04 }),
      arm({ key: "a", downRate: 0.3, low: 0.2, high: 0.4, meanCostUsd: 0.01 }),
    ),
  );
  /** @param {string} selector @param {string[]} names */
  const positions = (selector, names) =>
    card(page, "Model")
      .locator(selector)
      .evaluateAll(
        (marks, names) =>
          marks.map((mark) =>
            names.map((name) => Math.round(parseFloat(`${mark.getAttribute(name)}`) * 10) / 10),
          ),
        names,
      );
  assert.deepEqual(await positions(".track .interval", ["x1", "x2"]), [
    [12.5, 50],
    [50, 100],
  ]);
  assert.deepEqual(await positions(".chart circle", ["cx", "cy"]), [
    [100, 75],
    [25, 25],
  ]);
});

test("every plot has a table, and a dimension with one arm or none has no plot", async (t) => {
  const { page } = await supplied(t, { arms: { ...DEMO.arms, agent: [] }, scores: [] });
  const plotted = page.getByRole("region").filter({ has: page.locator("figure") });
  assert.deepEqual(await plotted.locator("h2").allTextContents(), [
    "In this window",
    "Model",
    "Turn class",
    "App version",
    "variant",
    "Reasons",
  ]);
  assert.equal(await plotted.locator("details table").count(), 6);
  assert.equal(await trend(page, "Daily").locator("tbody tr").count(), DEMO.daily.length);
  const rest = await facts(card(page, "Nothing to compare"));
  assert.equal(rest.Agent, "not tracked");
  assert.match(
    `${rest["Agent switch"]}`,
    /^only “same agent” \d+% down \(.*n=[\d,]+\) · \$0\.\d{4} an answer$/,
  );
});

test("a supplied report needs no network and has no controls", async (t) => {
  const { page, requests } = await supplied(t, {});
  assert.equal(
    (await facts(card(page, "Coverage")))["With no cost record, so in no comparison"],
    `${DEMO.coverage.unjoined}`,
  );
  assert.equal(await page.getByRole("combobox").count(), 0);
  assert.equal(await page.locator("[part=warning]").count(), 0);
  assert.deepEqual(requests, []);
});

test("every arm shows its traffic, and what is unknown or only part says so", async (t) => {
  const { traffic } = DEMO.arms.model[0];
  const copyRate = { value: 0.0834, low: 0.0751, high: 0.0922, n: 1200 };
  const figures = { answers: 1250, users: 40, costUsd: 1234.5, costN: 1249, meanCostUsd: 0.99 };
  const rest = { copyRate, continueRate: null, retries: 3, reworkUsd: 2, reworkIncomplete: false };
  const full = arm({ key: "full", traffic: { ...traffic, ...figures, ...rest } });
  const { page } = await supplied(t, ofModels(full, arm({ key: "other" })));
  const row = card(page, "Model").locator("[part=traffic] tbody tr").first();
  const [answers, cost, , copied, continued, , rework] = await row.locator("td").allTextContents();
  assert.deepEqual(
    [answers, cost, copied, continued.trim(), rework],
    [
      "1,250 for 40 users",
      "at least $1,234.50 $0.9900 each",
      "8.3% 7.5–9.2%, n=1,200",
      "not tracked",
      "$2.00 3 retries",
    ],
  );
  assert.match(
    `${(await facts(card(page, "Every answer")))["All known spend"]}`,
    /^\$[\d,]+\.\d\d$/,
  );
});

test("the host's second name for releases gets no card and no row", async (t) => {
  assert.ok(DEMO.arms.version.length > 1);
  const { page } = await supplied(t, {});
  await card(page, "App version").waitFor();
  assert.equal(await page.getByText("version", { exact: true }).count(), 0);
  await page.locator("feedback-report").evaluate((one) => one.setAttribute("overview", ""));
  await card(page, "Look closer").waitFor();
  assert.equal(await page.getByText("version", { exact: true }).count(), 0);
});

test("the controls ask a new question, and keep their choices", async (t) => {
  const { page, requests } = await live(t);
  const splitAt = DEMO.daily[26].date;
  await card(page, "Model").waitFor();
  await control(page, "Window").selectOption("7");
  await control(page, "Agent").selectOption("research");
  await control(page, "Did a release make things worse? Its date").fill(splitAt);
  await control(page, "Baseline").selectOption("turnClass:digestOnly");
  await control(page, "Margin (points)").fill("20");
  await button(page, "Apply").click();
  await card(page, "Before and after").waitFor();
  const found = (await sentences(page, "Findings")).join("\n");
  await card(page, /answers were .* after/).waitFor();
  assert.match(found, /^Turn class "full" .* "digestOnly"/m);
  assert.match(found, /no worse, within 20 points/);
  assert.match(await page.locator("[part=summary]").innerText(), /before and after .*, 00:00 UTC/);
  const query = new URLSearchParams({
    days: "7",
    splitAt,
    agent: "research",
    baseline: "turnClass:digestOnly",
    margin: "20",
    trends: "true",
  });
  assert.deepEqual(requests.slice(1), [`GET /api/admin/feedback/fleet?${query}`]);
  assert.deepEqual(await control(page, "Agent").locator("option").allTextContents(), [
    "All",
    "research",
    "writing",
  ]);
  assert.equal(await control(page, "Baseline").inputValue(), "turnClass:digestOnly");
  assert.equal(await page.locator("button:focus").textContent(), "Apply");
});

test("it says it is loading, and the answer does not undo what was typed meanwhile", async (t) => {
  const page = await fleetPage(t);
  const report = gate();
  await page.route(FLEET, (route) => report.opened.then(() => route.fulfill({ json: DEMO })));
  await show(page, "<feedback-report></feedback-report>");
  assert.equal(await page.getByRole("status").textContent(), "Loading…");
  await page.getByText("Filters and options").click();
  await control(page, "Margin (points)").fill("7");
  report.open();
  await card(page, "Model").waitFor();
  assert.equal(await control(page, "Margin (points)").inputValue(), "7");
});

test("an empty window says what to try, and a refused one says why", async (t) => {
  const { page } = await live(t, "from=2020-01-01&to=2020-01-31");
  assert.match(await card(page, "No thumbs in this window").innerText(), /longer window/);
  await control(page, "To").fill("2019-01-01");
  await button(page, "Apply").click();
  assert.match(await page.getByRole("alert").innerText(), /^From: must not be after the last day/);
});

test("a filter that matches nothing is named as the cause", async (t) => {
  const { page } = await live(t, "model=retired");
  assert.match(
    await card(page, "No thumbs in this window").innerText(),
    /The filters leave out all [\d,]+ thumbs in this window\.$/,
  );
  assert.equal(await control(page, "Model").inputValue(), "retired");
  assert.match(
    await page.locator("[part=warning]").innerText(),
    /synthetic-large, synthetic-medium/,
  );
});

test("the deployer's own dimension has a filter", async (t) => {
  const { page, requests } = await live(t);
  await control(page, "variant").selectOption("small");
  await button(page, "Apply").click();
  await page.getByText("variant: only small").waitFor();
  assert.deepEqual(requests.slice(1), [
    "GET /api/admin/feedback/fleet?days=30&variant=small&trends=true",
  ]);
});

test("a user who is not an admin is told so", async (t) => {
  const { page } = await live(t, "", "user-1");
  await eventually(() => page.getByRole("status").textContent(), "Only admins can see this.");
});

test("the heading gives times unless the window is whole days", async (t) => {
  /** @param {string} start @param {string} end */
  const heading = async (start, end) => {
    const { page } = await supplied(t, { window: { ...DEMO.window, start, end, days: 7 } });
    return page.locator("[part=summary] span").innerText();
  };
  assert.match(
    await heading("2026-12-18T21:05:00+00:00", "2026-12-25T21:05:00+00:00"),
    /^Dec 18, 2026.*21:05 UTC to Dec 25, 2026.*21:05 UTC$/,
  );
  assert.equal(
    await heading("2026-12-18T00:00:00+00:00", "2026-12-24T23:59:59.999999+00:00"),
    "Dec 18, 2026 to Dec 24, 2026, UTC, both included",
  );
});

test("one model keeps its rate and cost, and every model is on offer after a reload", async (t) => {
  const { page } = await live(t, "model=synthetic-small");
  await card(page, "Nothing to compare").waitFor();
  assert.match(
    (await facts(card(page, "Nothing to compare"))).Model,
    /\d+% down .* \$0\.\d{4} an answer/,
  );
  const offered = await control(page, "Model").locator("option").allTextContents();
  assert.deepEqual(offered, [
    "All",
    "synthetic-large",
    "synthetic-medium",
    "synthetic-small",
    "synthetic-tiny",
  ]);
});

test("a window in the future is named as the cause", async (t) => {
  const { page } = await live(t, "from=2199-01-01&to=2199-01-31");
  assert.match(await card(page, "No thumbs in this window").innerText(), /in the future/);
});

test("weeks stand in for thin days, and with no rate at all there is no empty grid", async (t) => {
  const week = { ...DEMO.daily[10], firstDay: "2026-12-07", lastDay: "2026-12-13" };
  const { page } = await supplied(t, { weekly: [week] });
  await eventually(() => trend(page, "Weekly").locator("circle").count(), 1);
  const thin = await supplied(t, { weekly: [{ ...week, downRate: null }] });
  await thin.page.getByText("No week has the 20 thumbs that a rate needs.").waitFor();
  assert.equal(await trend(thin.page, "Weekly").locator("svg").count(), 0);
});

test("costs and their difference add up, and so do the parts of the bill", async (t) => {
  const cheaper = DEMO.findings.find(({ arm }) => arm === "small");
  assert.ok(cheaper);
  /** @type {Api["Saving"]} */
  const saving = {
    n: 412,
    referenceN: 412,
    perAnswerUsd: 0.0398,
    low: 0.03,
    high: 0.05,
    perMonthUsd: null,
    perMonthIfAllUsd: null,
    paceUntil: null,
    basis: "allAnswers",
  };
  assert.ok(DEMO.traffic);
  const apart = {
    ...DEMO.traffic.apart,
    unpricedAnswers: 1,
    unpricedAnswersUsd: 0.014,
    sideCalls: 1,
    sideCallsUsd: 0.014,
  };
  const { page } = await supplied(t, {
    ...ofModels(arm({ key: "full", meanCostUsd: 0.1449 }), arm({ key: "b", meanCostUsd: 0.1051 })),
    findings: [{ ...cheaper, saving }],
    traffic: { ...DEMO.traffic, costUsd: 10.004, totalUsd: 10.032, apart },
  });
  assert.match(await card(page, "Model").innerText(), /\$0\.1449 an answer.*\$0\.1051 an answer/s);
  assert.match(
    await page.locator("[part=saving]:visible").innerText(),
    /^Saves \$0\.0398\s+an answer/,
  );
  const bill = Object.values(await facts(card(page, "Every answer")));
  assert.deepEqual(bill, ["$10.01", "at least $0.01", "$0.01", "$10.03"]);
});

test("judged scores stand beside an arm, with their n", async (t) => {
  const evaluations = { judged: 4, byEvaluator: { Correctness: { mean: 0.25, n: 4 } } };
  const { page } = await supplied(
    t,
    ofModels(arm({ key: "full", evaluations }), arm({ key: "b", evaluations: null })),
  );
  await eventually(
    () => card(page, "Model").locator("[part=scores]").allTextContents(),
    ["Judge: Correctness mean 0.25, of n=4"],
  );
});

test("on a phone, 30 Bedrock ids each show with their figures and an unhidden mark", async (t) => {
  /** @type {string[]} */
  const ids = JSON.parse(
    readFileSync(new URL("../support/bedrock-ids.json", import.meta.url), "utf8"),
  );
  const [first] = DEMO.findings;
  const { page } = await supplied(t, {
    ...ofModels(...ids.map((key) => arm({ key }))),
    findings: ids
      .slice(1)
      .map((key) => ({ ...first, dimension: "model", arm: key, reference: ids[0] })),
  });
  await page.setViewportSize({ width: 360, height: 740 });
  const model = card(page, "Model");
  await model
    .locator("details")
    .last()
    .evaluate((one) => one.setAttribute("open", ""));
  await assertFitsWidth(page);
  assert.equal(await page.locator("[part=finding]:visible").count(), 3);
  const tops = await model
    .locator("circle")
    .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().top));
  assert.equal(tops.filter((top, at) => at === 0 || top - tops[at - 1] > 10).length, 30);
  const table = model.getByRole("group", { name: "Table: Model" });
  assert.equal(await table.evaluate((one) => one.scrollWidth - one.clientWidth), 0);
});

for (const body of ["null", "{}", "<html>", '{"totals": {}, "knownArms": {"model": null}}']) {
  test(`a 200 that is not a report is an error: ${body}`, async (t) => {
    const page = await fleetPage(t);
    await page.route(FLEET, (route) => route.fulfill({ body }));
    await show(page, "<feedback-report></feedback-report>");
    assert.match(await page.getByRole("alert").innerText(), /not what this page expects/);
  });
}
