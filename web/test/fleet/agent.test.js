/** @import { TestContext } from "node:test" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { show, signIn } from "../support/browser.js";
import { fleetPage } from "../support/fleet.js";
import { api } from "../support/server.js";

/** @param {TestContext} t @param {string} user @param {object} [json] */
async function shown(t, user, json) {
  const page = await fleetPage(t);
  await signIn(page, user);
  if (json) await page.route("**/agents/*", (route) => route.fulfill({ json }));
  await show(page, `<agent-feedback agent-id=" research "></agent-feedback>`);
  return page;
}

test("an author sees the rate with its interval and n, and the reasons", async (t) => {
  const page = await shown(t, "user-1");
  const thisMonth = await page.locator("[part=month]").first().innerText();
  assert.match(thisMonth, /\d+% of [\d,]+ thumbs were down.*likely \d+–\d+%.*Wrong\s+\d+/s);
  assert.equal(await page.getByRole("link").count(), 0);
});

test("it says what happened, the commonest reason, and what to do", async (t) => {
  const json = await api("GET", "/feedback/agents/research");
  Object.assign(json, { change: "worse", difference: { value: 0.1, low: 0.05, high: 0.15 } });
  Object.assign(json.thisMonth, { n: 90, down: 40, reasons: { other: 20, wrong: 6, length: 9 } });
  const page = await shown(t, "user-1", json);
  await page.getByText("It is rated worse than last month.").waitFor();
  assert.match(
    await page.locator("[part=advice]").innerText(),
    /^Check what has changed.*“Too long or short”: 9 of the 40 downs since/,
  );
});

test("someone else is refused", async (t) => {
  const page = await shown(t, "user-2");
  await page.getByText("Only this agent's authors and admins can see this.").waitFor();
});

test("too few people or thumbs are named, and no rate is claimed", async (t) => {
  const json = await api("GET", "/feedback/agents/research");
  Object.assign(json.thisMonth, { n: 6, down: 2, downRate: null, reasons: {} });
  json.lastMonth.n = json.difference = null;
  const page = await shown(t, "user-1", json);
  await page.getByText("too few thumbs to compare").waitFor();
  const months = (await page.locator("[part=month]").allInnerTexts()).join();
  assert.match(months, /2 of 6 thumbs were down\. A rate needs 20.*Fewer than 5 people/s);
  assert.doesNotMatch(months, /%/);
});
