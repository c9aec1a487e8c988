/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @import { Api } from "../../src/types.js" */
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

/** @type {Api["Rollout"]} */
const KEPT = await api("GET", `${ROUTE}/cheaper-model`);

/** The demo's kept rollout, as it would be with those changes. @param {TestContext} t @param {Partial<Api["Rollout"]>} changes */
async function openedAs(t, changes) {
  const page = await newPage(t);
  const rollout = { ...KEPT, saved: null, ...changes };
  const list = { rollouts: [rollout], savedUsd: null, savedN: 0, warnings: [] };
  await page.route(`**${ROUTE}`, (route) => route.fulfill({ json: list }));
  await page.route(`**${ROUTE}/cheaper-model`, (route) => route.fulfill({ json: rollout }));
  await signIn(page, "admin");
  await page.goto(`${PAGE}?name=cheaper-model`);
  await card(page, "Now").waitFor();
  return page;
}

/** The bodies of the changes that it sends from now on. @param {Page} page */
function bodiesOf(page) {
  /** @type {unknown[]} */
  const bodies = [];
  page.on("request", (one) => one.method() === "POST" && bodies.push(one.postDataJSON()));
  return bodies;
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
  assert.match(await newest.innerText(), /kept\s+90% at first\s+the step\s+No worse than/);
  assert.match(
    await card(page, "Now").innerText(),
    /Everyone gets synthetic-small[^]*synthetic-small against synthetic-large/,
  );
  for (const title of ["Guardrails", "Guardrails in the holdout"])
    await card(page, title).getByRole("columnheader", { name: "synthetic-large" }).waitFor();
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

test("during a holdout the page says who still gets control, and never that everyone has moved", async (t) => {
  const sentence = "The rest stay on control until Friday.";
  const page = await openedAs(t, { share: 0.9, outlook: { code: "holdout", sentence } });
  const now = await card(page, "Now").innerText();
  assert.match(now, /90% of users get synthetic-small[^]*until Friday/);
  assert.doesNotMatch(await page.locator("feedback-rollout .stack").innerText(), /Everyone gets/);
  assert.equal(await card(page, "Now").locator("[aria-current]").innerText(), "90%");
  assert.match(await card(page, "Holdout").innerText(), /By the thumbs: .*\d/);
});

test("a run that later harm rolled back shows that harm, and not its trial's verdict", async (t) => {
  const overruledBy = "It had been kept, and harm showed in its holdout.";
  const page = await openedAs(t, { state: "rolledBack", share: 0, overruledBy });
  await card(page, "Now").getByText(overruledBy).waitFor();
  await card(page, "Guardrails in the whole trial").waitFor();
  assert.doesNotMatch(
    await page.locator("feedback-rollout .stack").innerText(),
    /Keep it|Keep "|Saves/,
  );
});

test("a lapse and a warning about the app show on the page and in the list", async (t) => {
  const [sentence, warned] = ["No step has been able to judge it.", "The app has offered another."];
  const outlook = /** @type {const} */ ({ code: "lapsed", sentence });
  const page = await openedAs(t, {
    state: "running",
    share: 0,
    holdout: null,
    outlook,
    warnings: [warned],
  });
  assert.match(await card(page, "Now").innerText(), /lapsed Everyone gets synthetic-large/);
  assert.deepEqual(await card(page, "Now").locator("[part=warning]").allInnerTexts(), [
    sentence,
    warned,
  ]);
  await link(page, "Rollouts").click();
  await page.getByRole("row", { name: /^cheaper-model .*lapsed .*0%/ }).waitFor();
  for (const one of [sentence, warned]) await page.getByText(`cheaper-model: ${one}`).waitFor();
});

test("a followed rollout should be rolled back, in the list, on its page and in its history", async (t) => {
  await api("POST", `${ROUTE}/theirs`, { dimension: "model", control: "old", candidate: "new" });
  await api("POST", `${ROUTE}/theirs/rollback`);
  const page = await opened(t);
  await page.getByRole("row", { name: /^theirs .*should be rolled back/ }).waitFor();
  await link(page, "theirs").click();
  for (const title of ["Now", "History"])
    await card(page, title).getByText("should be rolled back").waitFor();
});

test("Keep over a breach shows the breach, and is forced only once that is confirmed", async (t) => {
  const page = await opened(t, "cheapest-model");
  const bodies = bodiesOf(page);
  await page.route("**/keep?*", (route) => route.fulfill({ json: {} })); // Other tests need it as it is.
  await button(page, "Keep").click();
  await page
    .getByRole("dialog")
    .getByText(/breached a guardrail: .* of its answers failed/)
    .waitFor();
  assert.deepEqual(bodies, []);
  await button(page, "Keep anyway").click();
  await eventually(() => bodies, [{ force: true }]);
});

test("a kept name is started again only once that is confirmed, and its last run stays", async (t) => {
  const { name, state } = await running();
  const page = await opened(t);
  const bodies = bodiesOf(page);
  await api("POST", `${ROUTE}/${name}/keep`); // The list has not seen this.
  await page.getByText("Guardrails and filters").click();
  const typed = {
    Name: name.toUpperCase(),
    Holdout: "5%",
    "Cost limit": "off",
    "Duration limit": "2x",
  };
  for (const [label, value] of Object.entries(typed)) await page.getByLabel(label).fill(value);
  await button(page, "Start").click();
  await button(page.getByRole("dialog"), "Start").click();
  await page.getByRole("dialog").getByText("would put most users back on control").waitFor();
  assert.equal(await state(), "kept");
  await button(page, "Start anyway").click();
  await page.getByRole("row", { name: new RegExp(`^${name} .*running`) }).waitFor();
  const asked = { holdout: "5%", maxDuration: "2x", maxCost: "off" };
  assert.deepEqual(bodies, [asked, { ...asked, force: true }]);

  await link(page, name).click();
  await card(page, "Terms").waitFor();
  const terms = await facts(card(page, "Terms"));
  assert.deepEqual(
    [terms["Holdout after a keep"], terms["Duration limit (times)"], terms["Cost limit (times)"]],
    ["5%, for 14 days", "2x control's", "off"],
  );
  await link(card(page, "Earlier runs"), "Run 1").click();
  await card(page, "Now").getByText("has since been started again").waitFor();
  assert.match(page.url(), /&run=1$/);
  assert.equal(await card(page, "Now").getByRole("button").count(), 0);
  await link(page, "See the current run").click();
  await card(page, "Now").getByText("This is stage 1 of 3").waitFor();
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
