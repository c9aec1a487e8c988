/** @import { TestContext } from "node:test" */
/** @import { Api, Report } from "../../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFitsWidth, button, card, link, newPage, show, signIn } from "../support/browser.js";
import { api, CONSOLE } from "../support/server.js";

const from = new Date(Date.now() - 29 * 86_400_000).toISOString().slice(0, 10);
const QUERY = `dimension=variant&control=control&candidate=small&from=${from}`;
/** @type {Api["Decision"]} */
const KEPT = await api("GET", `/admin/feedback/decision?${QUERY}`);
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
  { measure: "toolErrors", label: "With a tool error", status: "notTracked", ...UNMEASURED },
];

/** @param {TestContext} t @param {Partial<Api["Decision"]>} changes */
async function decided(t, changes) {
  const page = await newPage(t);
  await page.route("**/decision", (route) => route.fulfill({ json: { ...KEPT, ...changes } }));
  await show(page, "<feedback-decision></feedback-decision>");
  await card(page, "Guardrails").waitFor();
  return page;
}

test("a breach shows both rates with their n, and no saving stands beside the roll-back", async (t) => {
  const durations = { candidate: { n: 2100, medianMs: 900, p95Ms: 12_000 }, control: null };
  const changes = { guardrails: BREACHED, durations, candidate: "wait" };
  const page = await decided(t, { decision: "rollBack", ...changes });
  const rows = await card(page, "Guardrails").getByRole("row").allInnerTexts();
  assert.deepEqual(
    rows.map((row) => row.trim().split("\t")),
    [
      ["Answers", "wait", "control", "Difference, points or times", "Status"],
      ["Failed", "28.5% (n=2,100)", "0.0% (n=1,900)", "+28.5 (+1.5 to +35.0)", "breached"],
      ["With a tool error", "–", "–", "–", "not tracked"],
      ["Median time", "900 ms (n=2,100)", "not tracked", "–", "–"],
      ["95th percentile", "12,000 ms (n=2,100)", "not tracked", "–", "–"],
    ],
  );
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
  const page = await decided(t, { guardrails, durations: null });
  const texts = await card(page, "Guardrails").locator("tbody tr").allInnerTexts();
  const rows = texts.map((row) => row.trim().split("\t"));
  assert.deepEqual(
    rows.slice(0, 3).map((row) => row.at(-1)),
    ["looks worse", "not yet proved", "on one side only"],
  );
  assert.deepEqual(rows.slice(3), [
    [
      "Duration, up to 1.5x",
      "12,000 ms (n=1,200)",
      "4,000 ms (n=900)",
      "3.00 times (2.50 to 3.60)",
      "breached",
    ],
    ["Cost", "$0.0300 (n=1,200)", "$0.0100 (n=900)", "3.00 times (2.50 to 3.60)", "no limit"],
  ]);
});

test("a saving whose interval spans zero is not claimed", async (t) => {
  assert.ok(KEPT.saving);
  const page = await decided(t, { saving: { ...KEPT.saving, low: -0.001, perMonthUsd: null } });
  assert.equal(await page.locator("[part=saving]").innerText(), "No clear saving");
});

test("a finding with a breach opens its guardrails, and claims no saving", async (t) => {
  /** @type {Report} */
  const report = await api("GET", "/admin/feedback/fleet");
  const cheaper = report.findings.find(({ arm }) => arm === "small");
  const findings = [{ ...cheaper, verdict: "worse", guardrails: BREACHED }];
  const page = await newPage(t);
  await page.route("**/fleet", (route) => route.fulfill({ json: { ...report, findings } }));
  await show(page, "<feedback-report></feedback-report>");
  await page.getByRole("row", { name: /^Failed .* breached$/ }).waitFor();
  assert.equal(await page.locator("[part=saving]").count(), 0);
});

test("the limits on time and cost go from the report to its rollout", async (t) => {
  const page = await newPage(t);
  await signIn(page, "admin");
  await page.goto(`${CONSOLE}#/?slowAfterMs=3s&maxCost=2x`);
  const finding = page.locator("[part=finding]", { hasText: "variant: small" });
  await link(finding, "Follow it day by day").click();
  const decision = page.locator("feedback-decision");
  await decision.getByRole("row", { name: /^Slow \d.* holds$/ }).waitFor();
  await decision.getByRole("row", { name: /^Cost, up to 2x .* holds$/ }).waitFor();
  await decision.getByLabel("Slow after").fill("soon");
  await button(decision, "Apply").click();
  assert.match(await decision.getByRole("alert").innerText(), /^Slow after \(ms\): .*such as 8s/);
});

test("the console shows that the demo's unrated model gives empty answers", async (t) => {
  const page = await newPage(t);
  await signIn(page, "admin");
  await page.goto(CONSOLE);
  const finding = page.locator("[part=finding]", { hasText: "synthetic-tiny" });
  await finding.getByRole("row", { name: /^Incomplete \d.* breached$/ }).waitFor();
  assert.match(
    await finding.innerText(),
    /of its answers were cut off, refused, empty or missing \(n=\d+\)/,
  );
});
