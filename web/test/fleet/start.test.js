// Starting a rollout, and the admin who may only read.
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
  LOOKS,
  requestsOf,
  signIn,
} from "../support/browser.js";
import { daysAgo, demoReply, fleetPage } from "../support/fleet.js";
import { api } from "../support/server.js";

const ROUTE = "/admin/feedback/rollouts";
// With the cookie, so that a change needs its CSRF token.
const PAGE = "/api/admin/feedback/console#/rollouts";
const [OF_TERMS, OF_A_NAME] = [/\/new\/plan\?(?!rolloutName)/, "**/new/plan?rolloutName=*"];
const NONE = { rollouts: [], savedUsd: null, savedN: 0, warnings: [] };
/** @type {Api["Plan"]} */
const TOO_SLOW = await demoReply("rollouts/new/plan?maxDays=3");
/** @type {Api["Plan"]} */
const IN_TIME = { ...TOO_SLOW, objections: [], warnings: [] };

const newName = () => `start-${randomUUID().slice(0, 8)}`;

/**
 * The list, and the plan that follows the typing, are made up, because both are slow to work out.
 * @param {TestContext} t @param {{ user?: string, look?: object, plan?: Api["Plan"] }} [options]
 */
async function opened(t, { user = "admin", look, plan = IN_TIME } = {}) {
  const page = await fleetPage(t, look);
  await page.route(`**${ROUTE}`, (route) => route.fulfill({ json: NONE }));
  await page.route(OF_TERMS, (route) => route.fulfill({ json: plan }));
  await signIn(page, user);
  await page.goto(PAGE);
  await page.getByText("None has been started yet.").waitFor();
  return page;
}

/** @param {Page} page @param {string} name */
const fieldOf = (page, name) => page.locator(`feedback-rollouts #${name}`);

/** @param {Page} page @param {Record<string, string>} typed */
async function type(page, typed) {
  for (const [name, value] of Object.entries(typed)) {
    await fieldOf(page, name).evaluate((one) => one.closest("details")?.setAttribute("open", ""));
    await fieldOf(page, name).fill(value);
  }
}

/** Returns the dialog. @param {Page} page @param {Record<string, string>} typed */
async function pressStart(page, typed) {
  await type(page, typed);
  await button(card(page, "Start a rollout"), "Start").click();
  return page.getByRole("dialog");
}

/** The queries of the starts that it sends from now on. @param {Page} page */
function startsOf(page) {
  const requests = requestsOf(page);
  return () =>
    requests.filter((one) => one.startsWith("POST")).map((one) => one.split("?")[1] ?? "");
}

/** @param {Page} page @param {string} name */
const arrivesAt = (page, name) => page.waitForURL(new RegExp(`#/rollouts\\?name=${name}$`));

test("an admin who may only read gets no form, and one line that says why", async (t) => {
  const page = await opened(t, { user: "reader" });
  const rollouts = page.locator("feedback-rollouts");
  await rollouts.getByText("You may only read.").waitFor();
  assert.equal(await rollouts.locator("button, input, select").count(), 0);

  await signIn(page, "admin");
  await page.reload();
  await button(page, "Start").waitFor();
  assert.equal(await page.getByText("You may only read.").count(), 0);
});

test("Start waits for a late plan, shows the terms as understood and every warning, and goes to the rollout", async (t) => {
  const [page, name] = [await opened(t), newName()];
  const [late, starts] = [await hold(page, OF_A_NAME, "reply"), startsOf(page)];
  const answered = page.waitForResponse(OF_A_NAME);
  const dialog = await pressStart(page, {
    rolloutName: ` ${name.toUpperCase()} `,
    stages: "20 %, 50 %",
    margin: "40 points",
    maxDays: "30 days",
    hold: "1 week",
    holdout: "5 %",
    maxDuration: "2.5 x",
    maxCost: "Off",
    slowAfterMs: "2,000",
    appVersion: "no-such-version",
  });
  await dialog.getByText("Waiting for the plan").waitFor();
  assert.deepEqual(await dialog.getByRole("button").allInnerTexts(), ["Cancel"]);
  await late.release();

  /** @type {Api["Plan"]} */
  const { summary, warnings } = await (await answered).json();
  await dialog.getByRole("heading", { name: `Start ${name}?`, exact: true }).waitFor();
  await dialog.getByText(`20% of users get the candidate within 30 seconds. ${summary}`).waitFor();
  assert.ok(warnings.length > 1);
  assert.deepEqual(
    await dialog.getByRole("listitem").allInnerTexts(),
    warnings.map(({ sentence }) => sentence),
  );
  const terms = Object.values(await facts(dialog)).join("\n");
  const understood = [/^20%, 50%$/m, /^40 more/m, /30 days/, /^(7 days|1 week)$/m, /^5% stay/m];
  for (const one of [...understood, /^2.5x/m, /^2,000 ms/m, /no-such-version/, /the thumbs/])
    assert.match(terms, one);
  assert.deepEqual(starts(), []);

  await button(dialog, "Start").dblclick();
  await arrivesAt(page, name);
  assert.deepEqual(starts(), [""]);
  assert.deepEqual((await api("GET", `${ROUTE}/${name}`)).terms.stages, [0.2, 0.5]);
});

test("a followed split shows its sides, first day and planned share, and leaves out our stages", async (t) => {
  const [page, name] = [await opened(t), newName()];
  const from = daysAgo(3);
  const sides = {
    dimension: "Model",
    control: "old",
    candidate: "new",
    share: "30 %",
    from: `${from} 9:30`,
  };
  await type(page, { rolloutName: name, stages: "20%", margin: "40", ...sides });
  await page.getByLabel("If answers cannot be read").selectOption("Let thumbs decide");
  const dialog = await pressStart(page, {});
  await dialog.getByText("It changes nothing for users.").waitFor();
  const terms = await facts(dialog);
  assert.deepEqual(
    [terms.Follows, terms["Planned share"], terms["If answers cannot be read"], terms.Stages],
    ["Model: new against old", "30%", "Let thumbs decide", undefined],
  );
  assert.match(
    terms["First day"],
    new RegExp(` ${Number(from.slice(8))}, ${from.slice(0, 4)}, 09:30`),
  );
  await button(dialog, "Start").click();
  await arrivesAt(page, name);
});

test("a kept name shows the model and the dollars that would be lost, and the safe way leads", async (t) => {
  /** @type {Api["Rollout"]} */
  const { decision, tested } = await api("GET", `${ROUTE}/cheaper-model`);
  const usd = decision?.saving?.perMonthIfAllUsd ?? NaN;
  const page = await opened(t);
  const starts = startsOf(page);
  const dialog = await pressStart(page, { rolloutName: " Cheaper-Model ", margin: "40" });
  const loss = await dialog.locator("[part=warning]").innerText();
  assert.match(loss, new RegExp(`90% of users would lose ${tested?.candidate.models[0]}, `));
  const [, said = ""] = /\$([\d,.]+) a month if it took all the traffic/.exec(loss) ?? [];
  assert.ok(Math.abs(Number(said.replaceAll(",", "")) - usd) <= 0.5, loss);
  await button(dialog, "Start anyway").waitFor();
  await dialog.locator(".primary", { hasText: "Cancel" }).click();
  assert.deepEqual(starts(), []);
});

test("an objection that arises while the dialog is open is shown before it is overruled", async (t) => {
  const [page, name] = [await opened(t), newName()];
  const starts = startsOf(page);
  const dialog = await pressStart(page, { rolloutName: name, maxDays: "3" });
  await dialog.getByText("cannot be kept within its 3 days").waitFor();
  assert.doesNotMatch(await dialog.innerText(), /--|force/);
  await api("POST", `${ROUTE}/${name}`, { force: true });
  await api("POST", `${ROUTE}/${name}/keep`);
  await button(dialog, "Start anyway").click();
  await dialog.getByText(`${name} is kept.`).waitFor();
  assert.equal((await api("GET", `${ROUTE}/${name}`)).state, "kept");
  await button(dialog, "Start anyway").click();
  await arrivesAt(page, name);
  assert.deepEqual(starts(), ["despite=tooSlow", "despite=kept%2CtooSlow"]);

  await page.goBack();
  await pressStart(page, { rolloutName: name.toUpperCase() });
  await page.locator("#rolloutName-fault").getByText("is already running").waitFor();
  assert.equal(await page.locator("dialog").count(), 0);
});

test("with no plan it says that nothing was checked, and starting anyway overrules nothing", async (t) => {
  const page = await opened(t);
  const starts = startsOf(page);
  await page.route(OF_A_NAME, (route) => route.fulfill({ status: 503, json: {} }), { times: 2 });
  const dialog = await pressStart(page, { rolloutName: "cheaper-model", margin: "40" });
  await dialog.getByText("the warnings could not be checked").waitFor();
  assert.deepEqual(Object.values(await facts(dialog)), ["40"]);
  await button(dialog, "Start anyway").click();
  await dialog.getByText("cheaper-model was not started.").waitFor();
  assert.deepEqual(await dialog.getByRole("button").allInnerTexts(), ["Cancel", "Try again"]);
  await button(dialog, "Try again").click();
  await dialog.getByText("Its terms, which cannot be changed later").waitFor();
  assert.deepEqual(starts(), [""]);
});

test("what cannot be understood is marked at its field in plain words, and nothing is started", async (t) => {
  const page = await opened(t);
  const starts = startsOf(page);
  /** @type {[string, string, RegExp][]} */
  const faults = [
    ["rolloutName", " ", /^Must be given/],
    ["rolloutName", "cheaper-model/keep", /no slash/],
    ["rolloutName", "My rollout", /^Must be 1 to 64 letters/],
    ["rolloutName", "..", /not dots alone/],
    ["rolloutName", "50%", /^Must be 1 to 64 letters/],
    ["stages", "2,5", /Write 2.5% for one share/],
    ["maxDays", "soon", /^Must be a whole number of days/],
    ["maxDays", "2 years", /^Must be a whole number of days/],
    ["maxDays", "400", /^Must be .*363/],
    ["holdout", "60%", /control's share at the last stage, 50%/],
    ["share", "10%", /needs a dimension/],
  ];
  for (const [name, typed, message] of faults) {
    await pressStart(page, { rolloutName: "a-good.name", [name]: typed });
    await page.locator(`#${name}-fault`).getByText(message).waitFor();
    await eventually(() => page.locator("dialog").count(), 0);
    assert.equal(await page.locator(`#${name}[aria-invalid]:focus`).count(), 1);
    await type(page, { [name]: "" });
  }
  assert.deepEqual(starts(), []);
  await eventually(() => page.locator("[aria-invalid]").count(), 0);
});

test("the plan's line is of what was typed last", async (t) => {
  const page = await opened(t);
  /** @type {() => void} */
  let release = () => {};
  const released = new Promise((resolve) => (release = () => resolve(null)));
  await page.route("**/new/plan?margin=*", async (route) => {
    const summary = route.request().url().split("?")[1];
    if (summary === "margin=2") await released;
    await route.fulfill({ json: { ...IN_TIME, summary } });
  });
  const plan = page.getByRole("status", { name: "Plan" });
  await Promise.all([page.waitForRequest("**/plan?margin=2"), type(page, { margin: "2" })]);
  await type(page, { margin: "3" });
  await plan.getByText("margin=3").waitFor();
  await Promise.all([page.waitForEvent("requestfinished"), release()]);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  assert.equal(await plan.innerText(), "margin=3");
});

const QUICKEST = /** @type {const} */ ({
  ...TOO_SLOW.ways[0],
  decideBy: "quick@v2",
  splitBy: "conversation",
  days: 1,
  slowest: "score",
  label: "by the score quick@v2, split by conversation",
});
const WITH_WAYS = {
  ...TOO_SLOW,
  ...{
    ways: [...TOO_SLOW.ways, QUICKEST],
    quickest: QUICKEST,
    marginToFit: 12.5,
    shareToFit: 0.35,
  },
};

test("one click takes a quicker way: under the plan, in its table, or at an objection", async (t) => {
  const page = await opened(t, { plan: WITH_WAYS });
  /** @param {string} name */
  const valueOf = (name) => fieldOf(page, name).inputValue();
  await button(page, "Accept a margin of 12.5").click();
  await button(page, "Go straight to 35%").click();
  await button(page, `Decide ${QUICKEST.label}: about 1 day`).click();
  const taken = await Promise.all(["margin", "stages", "decideBy", "splitBy"].map(valueOf));
  assert.deepEqual(taken, ["12.5", "35%", "quick@v2", "conversation"]);

  await type(page, { decideBy: "" });
  await page.getByText("How this was worked out").click();
  await page
    .getByRole("row", { name: /quickest about 1 day the score/ })
    .getByRole("button")
    .click();
  assert.equal(await valueOf("decideBy"), "quick@v2");

  await page.route(OF_A_NAME, (route) =>
    route.fulfill({ json: route.request().url().includes("decideBy") ? IN_TIME : WITH_WAYS }),
  );
  await page.route(`**${ROUTE}/quick*`, (route) => route.fulfill({ json: { name: "quick" } }));
  const typed = { rolloutName: "quick", decideBy: "", margin: "", stages: "" };
  const dialog = await pressStart(page, { ...typed, candidateModel: "gpt-5-mini" });
  await dialog.locator(".primary", { hasText: "Use the quicker way" }).click();
  const sent = page.waitForRequest((request) => request.method() === "POST");
  await button(dialog, "Start").click();
  assert.deepEqual((await sent).postDataJSON(), { decideBy: "quick@v2", splitBy: "conversation" });
});

test("leaving while the plan is late opens no dialog over the next page", async (t) => {
  const page = await opened(t);
  const late = await hold(page, OF_A_NAME);
  await pressStart(page, { rolloutName: "not a name" });
  await late.arrived;
  await page.evaluate(() => (location.hash = "#/incidents"));
  await late.release();
  assert.equal(await page.locator("dialog").count(), 0);
});

for (const [name, look] of Object.entries(LOOKS)) {
  test(`the form and its dialog are accessible and fit, ${name}`, async (t) => {
    const page = await opened(t, { look, plan: WITH_WAYS });
    await page.route(OF_A_NAME, (route) => route.fulfill({ json: WITH_WAYS }));
    await page.getByText("How this was worked out").waitFor();
    for (const summary of await page.locator("feedback-rollouts summary").all())
      await summary.click();
    await assertAccessible(page);
    await assertFitsWidth(page);
    const dialog = await pressStart(page, { rolloutName: "a-name" });
    await button(dialog, "Start anyway").waitFor();
    await assertAccessible(page);
  });
}
