/** @import { TestContext } from "node:test" */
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
  requestsOf,
  signIn,
} from "../support/browser.js";
import { api } from "../support/server.js";

const ROUTE = "/admin/feedback/rollouts";
// With the cookie, so that a change needs its CSRF token.
const PAGE = "/api/admin/feedback/console#/rollouts";

/** @param {TestContext} t @param {string} [name] @param {object} [look] */
async function opened(t, name, look) {
  const page = await newPage(t, look);
  await signIn(page, "admin");
  await page.goto(name ? `${PAGE}?name=${name}` : PAGE);
  await card(page, name ? "Now" : "All rollouts").waitFor();
  return page;
}

async function running() {
  const name = `trial-${randomUUID().slice(0, 8)}`;
  await api("POST", `${ROUTE}/${name}`, {});
  return { name, state: async () => (await api("GET", `${ROUTE}/${name}`)).state };
}

test("in the demo one rollout was kept and another rolled back, by the step", async (t) => {
  const page = await opened(t);
  await page.getByRole("row", { name: /^cheapest-model .*rolled back .*0%/ }).waitFor();
  await page.getByRole("row", { name: /^cheaper-model .*kept .*100% .*saved \$\d/ }).waitFor();
  await link(page, "cheaper-model").click();
  assert.match(await card(page, "The figures say: Keep it").innerText(), /Saves \$\d/);
  assert.match(await card(page, "Now").innerText(), /So far it has saved .* an estimate/);
  await card(page, "Day by day").locator("circle").first().waitFor();
  const newest = card(page, "History").getByRole("row").nth(1);
  assert.match(await newest.innerText(), /kept\s+100%\s+the step\s+Rated no worse/);
  await page.goto(`${PAGE}?name=cheapest-model`);
  await page.getByRole("row", { name: /^Failed .* breached$/ }).waitFor();
});

test("the form shows the plan for what is typed last, and starts it once confirmed", async (t) => {
  const page = await opened(t);
  const plan = page.getByRole("status", { name: "Plan" });
  await plan.getByText("At 10%, 25% and 50%, with a margin of 5 points").waitFor();
  const late = await hold(page, "**/plan?stages=50*", "reply");
  await page.getByLabel("Stages").fill("50%, 20%");
  await late.arrived;
  await page.getByLabel("Stages").fill("20 %; 50 %");
  await plan.getByText("At 20% and 50%").waitFor();
  await late.release();
  assert.match(await plan.innerText(), /At 20% and 50%[^]*Nobody would be told/);

  await page.getByLabel("Name").fill("My rollout");
  await button(page, "Start").click();
  await button(page.getByRole("dialog"), "Start").click();
  await page.getByRole("dialog").getByText("must be 1 to 64 letters").waitFor();
  await button(page, "Close").click();
  await page.getByLabel("Name").fill(" From-The-Form ");
  await button(page, "Start").click();
  await button(page.getByRole("dialog"), "Start").click();
  await page.getByRole("row", { name: /^from-the-form .*running .*20%/ }).waitFor();
});

test("a rollout that follows a split can be left to the thumbs, and its terms say so", async (t) => {
  const page = await opened(t);
  await page.getByText("Follow a split that something else makes").click();
  const typed = { Name: "left-to-thumbs", Dimension: "model", Control: "old", Candidate: "new" };
  for (const [label, value] of Object.entries(typed)) {
    await page.getByLabel(label, { exact: true }).fill(value);
  }
  await page.getByLabel("If answers cannot be read").selectOption("Let thumbs decide");
  await button(page, "Start").click();
  await button(page.getByRole("dialog"), "Start").click();
  await link(page, "left-to-thumbs").click();
  await card(page, "Terms").waitFor();
  assert.equal(
    (await facts(card(page, "Terms")))["If answers cannot be read"],
    "Let thumbs decide",
  );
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
  await card(page, "Now").getByText("This is stage 2 of 3").waitFor();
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
  await card(page, "Now").getByText("Everyone gets control").waitFor();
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
  await page.getByRole("row", { name: new RegExp(`^${name} .*paused`) }).waitFor();
  await eventually(() => page.locator("dialog").count(), 0);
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
      await assertAccessible(page);
      await assertFitsWidth(page);
      await next();
    }
  });
}
