/** @import { TestContext } from "node:test" */
/** @import { Api } from "../../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertFitsWidth,
  button,
  card,
  facts,
  finding,
  link,
  measure,
  measureLines,
  opening,
  show,
} from "../support/browser.js";
import { demoReply, fleetPage, TRIAL } from "../support/fleet.js";
import { CONSOLE } from "../support/server.js";

/** @type {Api["Decision"]} */
const KEPT = await demoReply(`decision?${TRIAL}`);
const UNMEASURED = {
  ofCandidate: null,
  ofControl: null,
  difference: null,
  ratio: null,
  sameHours: null,
};
/** @type {Api["Guardrail"][]} */
const BREACHED = [
  {
    measure: "failed",
    label: "Failed",
    status: "breached",
    ofCandidate: { rate: 0.2845, n: 2100 },
    ofControl: { rate: 0, n: 1900 },
    difference: { value: 0.2845, low: 0.0145, high: 0.35 },
    ratio: null,
    sameHours: true,
  },
  { measure: "toolErrors", label: "Tool errors", status: "notTracked", ...UNMEASURED },
];

/** @param {TestContext} t @param {Partial<Api["Decision"]>} changes */
async function decided(t, changes) {
  const page = await fleetPage(t);
  await page.route("**/decision", (route) =>
    route.fulfill({ json: { ...KEPT, scores: [], ...changes } }),
  );
  await show(page, "<feedback-decision></feedback-decision>");
  await card(page, "Measures").waitFor();
  return page;
}

test("a breach comes first with both rates and their n, and no saving stands beside the roll-back", async (t) => {
  const changes = { guardrails: BREACHED, candidate: "wait", leadMeasure: "failed" };
  const page = await decided(t, { decision: "rollBack", doesHarm: true, ...changes });
  const [first, ...rest] = await measureLines(page);
  assert.equal(first, "Failed breached wait: 28.5% n=2,100 control: 0.0% n=1,900");
  assert.deepEqual(
    rest.map((line) => line.slice(0, 9)),
    ["Down rate"],
  );
  assert.match(
    await (await opening(measure(page, "Failed"))).innerText(),
    /between 1\.5 more and 35\.0 more .* surely over 1 more/,
  );
  await page.getByText("Not tracked: 1").click();
  await page.getByText("nothing is known of them: Tool errors.").waitFor();
  assert.equal(await page.locator("[part=saving]").count(), 0);
  await page.setViewportSize({ width: 360, height: 740 });
  await assertFitsWidth(page);
});

test("every status has its words, and a ratio shows its means, its range and its limit", async (t) => {
  const [of, rest] = [
    { value: 3, low: 2.5, high: 3.6 },
    { ...UNMEASURED, sameHours: true },
  ];
  /** @type {(candidate: number, control: number) => Pick<Api["Ratio"], "ofCandidate" | "ofControl">} */
  const means = (candidate, control) => ({
    ofCandidate: { mean: candidate, n: 1200 },
    ofControl: { mean: control, n: 900 },
  });
  /** @type {Api["Guardrail"][]} */
  const guardrails = [
    { ...BREACHED[0], status: "looksWorse" },
    { ...BREACHED[0], status: "unclear" },
    { ...BREACHED[1], status: "oneSided" },
    {
      ...rest,
      measure: "duration",
      label: "Duration",
      status: "breached",
      ratio: { ...of, limit: 1.5, unit: "ms", ...means(12_000, 4000) },
    },
    {
      ...rest,
      measure: "cost",
      label: "Cost",
      status: "off",
      ratio: { ...of, limit: null, unit: "usd", ...means(0.03, 0.01) },
    },
  ];
  const durations = { candidate: { n: 2100, medianMs: 900, p95Ms: 12_000 }, control: null };
  const page = await decided(t, { guardrails, durations });
  assert.deepEqual((await measureLines(page)).slice(1), [
    "Duration breached small: 12.0 s n=1,200 control: 4.0 s n=900",
    "Failed looks worse small: 28.5% n=2,100 control: 0.0% n=1,900",
    "Failed not yet proved small: 28.5% n=2,100 control: 0.0% n=1,900",
    "Tool errors one side only small: – control: –",
    "Cost no limit small: $0.0300 n=1,200 control: $0.0100 n=900",
  ]);
  assert.match(
    await (await opening(measure(page, "Duration"))).innerText(),
    /2\.50 to 3\.60 times .* limit is 1\.5 times\. The median is 900 ms \(n=2,100\) against not tracked/,
  );
});

test("a decision that waits shows the server's advice, and no saving if it seems to do harm", async (t) => {
  const page = await decided(t, { decision: "wait", doesHarm: true, advice: "Look again." });
  assert.equal((await facts(card(page, /^Wait/)))["What to do"], "Look again.");
  assert.equal(await page.locator("[part=saving]").count(), 0);
});

test("a saving whose interval spans zero is not claimed", async (t) => {
  assert.ok(KEPT.saving);
  const page = await decided(t, {
    saving: { ...KEPT.saving, low: -0.001, perMonthUsd: null, perMonthIfAllUsd: null },
  });
  assert.equal(await page.locator("[part=saving]").innerText(), "No clear saving");
});

test("the limits on time and cost go from the report to its rollout", async (t) => {
  const page = await fleetPage(t);
  await page.goto(`${CONSOLE}#/?slowAfterMs=3s&maxCost=2x`);
  await link(await opening(finding(page, "variant: small")), "Follow it day by day").click();
  const decision = page.locator("feedback-decision");
  await measure(decision, "Slow").waitFor();
  await measure(decision, "Cost").getByRole("img", { name: "The limit is 2 times." }).waitFor();
  await decision.getByText("Margins and options").click();
  await decision.getByLabel("Slow after").fill("soon");
  await button(decision, "Apply").click();
  assert.match(await decision.getByRole("alert").innerText(), /^Slow after \(ms\): .*such as 8s/);
});

test("the demo's unrated model is found worse by its empty answers, and claims no saving", async (t) => {
  const page = await fleetPage(t);
  await page.goto(CONSOLE);
  const row = await opening(finding(page, "synthetic-tiny"));
  assert.match(await row.innerText(), /^worse[^]*answers were incomplete/);
  assert.match((await measureLines(row))[0], /^Incomplete breached/);
  assert.equal(await row.locator("[part=saving]").count(), 0);
});
