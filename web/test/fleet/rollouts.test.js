/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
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
  measure,
  measureLines,
  opening,
  requestsOf,
  signIn,
} from "../support/browser.js";
import { demoReply, fleetPage, replay } from "../support/fleet.js";
import { api } from "../support/server.js";

const ROUTE = "/admin/feedback/rollouts";
// With the cookie, so that a change needs its CSRF token.
const PAGE = "/api/admin/feedback/console#/rollouts";

/** @param {TestContext} t @param {string} [name] @param {object} [look] */
async function opened(t, name, look, user = "admin") {
  const page = await fleetPage(t, look);
  await signIn(page, user);
  await replay(page, /\/rollouts\/(cheaper-model$|new\/plan)/); // No test here changes these.
  await page.goto(name ? `${PAGE}?name=${name}` : PAGE);
  await card(page, name ? "Terms" : "All rollouts").waitFor();
  return page;
}

/** @param {Page} page */
const top = (page) => page.locator("[part~=outcome]:visible");
/** @param {Page} page @param {string} name */
const row = (page, name) => page.locator("[part=rollout]", { has: link(page, name) });

async function running(terms = {}) {
  const name = `trial-${randomUUID().slice(0, 8)}`;
  await api("POST", `${ROUTE}/${name}`, { ...terms, force: true });
  return { name, state: async () => (await api("GET", `${ROUTE}/${name}`)).state };
}

test("the demo's rollouts were decided at the default margin, and their dollars say which they are", async (t) => {
  const page = await opened(t);
  assert.match(await row(page, "cheaper-model").innerText(), /^kept[^]*Saved \$\d,\d{3}\s+so far/);
  assert.match(
    await row(page, "judged-prompt").innerText(),
    /^undecided[^]*Would save \$[\d,]+\s+a month, if it took all the traffic/,
  );
  assert.doesNotMatch(await row(page, "cheapest-model").innerText(), /\$/);
  await link(page, "cheaper-model").click();
  assert.match(
    await top(page).innerText(),
    /synthetic-small against synthetic-large[^]*synthetic-small was kept/,
  );
  assert.equal((await facts(card(page, "Terms"))).Margin, "5 more down thumbs in every 100");
  assert.match(
    (await measureLines(page))[0],
    /^Down rate no worse synthetic-small: [\d.]+% n=[\d,]+ synthetic-large: /,
  );
  const newest = card(page, "History").getByRole("row").nth(1);
  assert.match(await newest.innerText(), /kept\s+90% at first\s+No worse than/);
});

test("a measure opens to its history, which stays open when the tab is looked at again", async (t) => {
  const page = await opened(t, "cheaper-model");
  const cost = await opening(measure(page, "Cost"));
  assert.ok((await cost.locator(".chart circle").count()) > 10);
  await cost.getByText("Table").click();
  assert.match(
    await cost.getByRole("row").last().innerText(),
    /^\d{4}-\d\d-\d\d\s.*\(n=\d+\)\s.*\(n=\d+\)$/,
  );
  await page.route(`**${ROUTE}/cheaper-model`, async (route) =>
    route.fulfill({
      json: { ...(await demoReply("rollouts/cheaper-model")), reason: "It is newer." },
    }),
  );
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await top(page).getByText("It is newer.").waitFor();
  assert.ok(await cost.locator(".chart").isVisible());
});

test("an admin who may only read has no button on a rollout or an incident", async (t) => {
  const page = await opened(t, "newer-model", undefined, "reader");
  assert.equal(await page.locator("main").getByRole("button").count(), 0);
  await link(page, "Incidents").click();
  await page.getByText("Incident 2").waitFor();
  assert.equal(await page.locator("main").getByRole("button").count(), 0);
});

test("a short hold is in plain English", async (t) => {
  for (const [hold, words] of [
    ["10m", "10 minutes"],
    ["1h", "1 hour"],
  ]) {
    const page = await opened(t, (await running({ hold })).name);
    assert.equal((await facts(card(page, "Terms")))["Least time at a stage"], words);
  }
});

test("a button changes nothing until confirmed, and a double click changes it once", async (t) => {
  const { name, state } = await running();
  const page = await opened(t, name);
  const requests = requestsOf(page);
  await button(page, "Roll back").click();
  await button(page, "Cancel").click();
  assert.deepEqual([requests, await state()], [[], "running"]);

  const slow = await hold(page, "**/advance*");
  await button(page, "Next stage").click();
  await page.getByRole("dialog").getByText("25% of users get the candidate").waitFor();
  await button(page.getByRole("dialog"), "Next stage").dblclick();
  await slow.release();
  await top(page).getByText("This is stage 2 of 3").waitFor();
  assert.equal(requests.filter((one) => one.startsWith("POST")).length, 1);
});

test("a page that was left open cannot undo a roll-back that it has not seen", async (t) => {
  const { name, state } = await running();
  const page = await opened(t, name);
  await api("POST", `${ROUTE}/${name}/roll-back`);
  await button(page, "Keep").click();
  await button(page.getByRole("dialog"), "Keep").click();
  await page.getByRole("alert").getByText("changed it meanwhile").waitFor();
  await button(page, "Close").click();
  await top(page).getByText("Everyone gets control.", { exact: true }).waitFor();
  assert.equal(await state(), "rolledBack");
});

test("a lost reply is not called a failure, and Back shows the list afresh", async (t) => {
  const { name } = await running();
  const page = await opened(t);
  await link(page, name).click();
  await page.route("**/pause", async (route) => {
    await api("POST", `${ROUTE}/${name}/pause`);
    await route.abort();
  });
  await button(page, "Pause").click();
  await button(page.getByRole("dialog"), "Pause").click();
  await page.getByText("may or may not have happened").waitFor();
  await page.goBack();
  await row(page, name).getByText("paused", { exact: true }).waitFor();
  await eventually(() => page.locator("dialog").count(), 0);
});

test("a followed rollout shows its planned share, and only should be rolled back", async (t) => {
  const { name } = await running({
    dimension: "model",
    control: "old",
    candidate: "new",
    share: "30%",
  });
  await api("POST", `${ROUTE}/${name}/rollback`);
  const page = await opened(t);
  await row(page, name).getByText("should be rolled back", { exact: true }).waitFor();
  await link(page, name).click();
  await card(page, "History").getByText("should be rolled back").waitFor();
  assert.equal((await facts(card(page, "Terms")))["Planned share"], "30%");
});

test("a name's earlier run has a page of its own, with no button", async (t) => {
  const { name } = await running();
  await api("POST", `${ROUTE}/${name}/keep`);
  await api("POST", `${ROUTE}/${name}`, { holdout: "5%", maxCost: "off", force: true });
  const page = await opened(t, name);
  const terms = await facts(card(page, "Terms"));
  assert.deepEqual(
    [terms["Holdout after a keep"], terms["Cost limit"]],
    ["5% stay on control for 14 days", "none"],
  );
  await link(card(page, "Earlier runs"), "Run 1").click();
  await link(page, "See the current run").waitFor();
  assert.equal(await top(page).getByRole("button").count(), 0);
  await link(page, "See the current run").click();
  await top(page).getByText("This is stage 1 of 3").waitFor();
});

for (const [look, options] of Object.entries(LOOKS)) {
  test(`both pages are accessible and fit, ${look}`, async (t) => {
    const page = await opened(t, undefined, options);
    for (const next of [
      () => link(page, "cheaper-model").click(),
      () => button(page, "Roll back").click(),
      () => {},
    ]) {
      await page.getByText("Loading…").first().waitFor({ state: "hidden" });
      await page
        .locator("details")
        .evaluateAll((all) => all.forEach((one) => one.setAttribute("open", "")));
      await assertAccessible(page);
      await assertFitsWidth(page);
      await next();
    }
  });
}
