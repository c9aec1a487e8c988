// A guardrail is declared only on the server, so every page must take its name from the reply.
/** @import { TestContext } from "node:test" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { card, finding, link, measure, opening } from "../support/browser.js";
import { demoReply, fleetPage, TRIAL, USUAL_REPORT } from "../support/fleet.js";
import { CONSOLE } from "../support/server.js";

const UNKNOWN = { measure: "offTopic", label: "Off the topic" };

/** The demo's reply, in which every list of guardrails has one more. @param {string} path */
async function withOneMore(path) {
  const reply = await demoReply(path);
  return JSON.parse(JSON.stringify(reply), (name, value) =>
    name === "guardrails" ? [...value, { ...value[0], ...UNKNOWN }] : value,
  );
}
const [REPORT, WATCH] = await Promise.all([USUAL_REPORT, "watch"].map(withOneMore));

/** @param {TestContext} t @param {string} address @param {Record<string, object>} replies */
async function opened(t, address, replies) {
  const page = await fleetPage(t);
  for (const [path, json] of Object.entries(replies)) {
    await page.route(`**/admin/feedback/${path}*`, (route) => route.fulfill({ json }));
  }
  await page.goto(CONSOLE + address);
  return page;
}

test("the overview names it in the watch, a finding and the traffic, and so does each arm", async (t) => {
  const page = await opened(t, "", { fleet: REPORT, watch: { ...WATCH, incidents: [] } });
  assert.match(
    await card(page, "Recent quality").getByText("no open incident").innerText(),
    /Off the topic \(n=[\d,]+\)/,
  );
  await measure(await opening(finding(page, "variant: small")), "Off the topic")
    .getByText("holds")
    .waitFor();
  await page.getByText("More figures").click();
  assert.match(await card(page, "Every answer").innerText(), /Off the topic\s+\d+\.\d%/);
  await link(card(page, "Look closer"), "Model").click();
  const byModel = page.getByRole("group", { name: "Guardrails: Model" });
  await byModel.getByRole("columnheader", { name: "Off the topic" }).waitFor();
});

for (const [view, path] of Object.entries({
  [`#/rollout?${TRIAL}`]: `decision?${TRIAL}`,
  "#/rollouts?name=cheaper-model": "rollouts/cheaper-model",
})) {
  test(`it has a row among the guardrails of ${path.split(/\W/)[0]}`, async (t) => {
    const page = await opened(t, view, { [path.split("?")[0]]: await withOneMore(path) });
    await measure(page, "Off the topic").getByText("holds").waitFor();
  });
}

test("its incident has the server's headline, and no link to down thumbs", async (t) => {
  const words = { counts: UNKNOWN.measure, label: UNKNOWN.label, headline: "More answers strayed" };
  const incidents = [{ ...WATCH.incidents[0], ...words, measure: UNKNOWN.measure }];
  const replies = { fleet: REPORT, watch: { ...WATCH, incidents }, incidents: { incidents } };
  // Only the latest marks are listed, and the demo's rollouts would push this one out.
  const page = await opened(t, "", {
    ...replies,
    rollouts: { rollouts: [], savedUsd: null, warnings: [] },
  });
  const title = words.headline;
  await page.getByRole("list", { name: "What happened when" }).getByText(title).waitFor();
  await card(page, title).waitFor();
  assert.deepEqual(await card(page, title).getByRole("link").allInnerTexts(), [
    "Compare before and after",
    "All incidents",
  ]);
  await link(page, "All incidents").click();
  await page.locator("feedback-incidents").getByText("Off the topic. It began on").waitFor();
});
