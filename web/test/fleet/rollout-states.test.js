// The page of a rollout in every state. The real step and the real wording make each reply.
/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @import { Api } from "../../src/types.js" */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import {
  assertFitsWidth,
  assertOnFirstScreen,
  BROKEN_WORDS,
  button,
  card,
  eventually,
  facts,
  LAPTOP,
  link,
  measure,
  measureLines,
  newPage,
} from "../support/browser.js";
import { CONSOLE, DEMO_COMMAND } from "../support/server.js";

const program = `import json
from tests.support.rollouts import day
from tests.support.standings import STATES, shown
print(json.dumps({name: [shown(name).model_dump(mode="json"), str(day(make()[1]))] for name, make in STATES.items()}))`;
const { stdout } = await promisify(execFile)(
  join(dirname(DEMO_COMMAND), "python"),
  ["-c", program],
  {
    cwd: new URL("../../..", import.meta.url),
    maxBuffer: 64 << 20,
  },
);
/** @type {Record<string, [rollout: Api["Rollout"], now: string]>} */
const STATES = JSON.parse(stdout);

/** In a window of its own, because a clock is set for a whole window. @param {TestContext} t */
async function prepared(t) {
  const page = await newPage(t, LAPTOP);
  await page.route("**/admin/feedback/rollouts/*", (route) => {
    const name = decodeURIComponent(`${route.request().url().split("/").at(-1)}`);
    return route.fulfill({ json: (STATES[name] ?? [{}])[0] });
  });
  return page;
}

/** @param {Page} page @param {string} state */
async function showing(page, state) {
  const [rollout, now] = STATES[state];
  await page.clock.setFixedTime(now);
  await page.goto(`${CONSOLE}#/rollouts?name=${encodeURIComponent(state)}`);
  await page.locator(`h1:text-is("Rollout: ${state}")`).waitFor();
  await card(page, rollout.headline).waitFor();
  return { rollout, top: page.locator("[part~=outcome]:visible") };
}

/** @param {TestContext} t @param {string} state */
async function opened(t, state) {
  const page = await prepared(t);
  return { page, ...(await showing(page, state)) };
}

/** With whatever is folded away. @param {Page} page */
const allText = async (page) =>
  (await page.locator("feedback-rollout > *, feedback-rollout .stack").allTextContents()).join(" ");

test("in every state, the first screen says what happened, why and what to do, in plain English", async (t) => {
  const page = await prepared(t);
  assert.ok(Object.keys(STATES).length > 50);
  for (const state of Object.keys(STATES)) {
    const { rollout, top } = await showing(page, state);
    assert.deepEqual(
      await facts(top),
      { Why: rollout.reason, "What to do": rollout.advice },
      state,
    );
    await assertOnFirstScreen(top);
    const text = await allText(page);
    assert.doesNotMatch(text, BROKEN_WORDS, state);
    assert.doesNotMatch(text, /figures say|Keep "|Wait\./, state);
    if (rollout.state !== "rolledBack" && !rollout.objection) continue;
    assert.doesNotMatch(text, /\b(Saves|Saved|Would save) \$|Keep it/, state);
    assert.equal(await page.locator("[part~=outcome].keep").count(), 0, state);
  }
});

test("a roll-back for the last six hours leads with those hours, and the good days are folded away", async (t) => {
  const { page, top } = await opened(t, "breached in 6 hours");
  assert.match(
    await top.innerText(),
    /small against large[^]*small was rolled back[^]*last 6 hours[^]*failed/,
  );
  const [first] = await measureLines(card(page, "Measures in the last 6 hours"));
  assert.match(first, /^Failed breached small: 100\.0% n=\d+ large: 0\.0% n=\d+$/);
  await assertOnFirstScreen(measure(page, "Failed"));
  assert.equal(await measure(page, "Down rate").count(), 0);
  await page.getByText("Measures in the trial").click();
  await page.getByText("hidden here by the good days").waitFor();
});

const HARMS = {
  "breached in 6 hours": /last 6 hours.* failed/,
  "rated worse": /thumbs/,
  "harm in its holdout": /failed/,
  swapped: /tiny/,
};

test("Keep shows the harm before it is confirmed, and is forced only then", async (t) => {
  const page = await prepared(t);
  for (const [state, harm] of Object.entries(HARMS)) {
    await showing(page, state);
    /** @type {unknown[]} */
    const bodies = [];
    await page.route("**/keep?*", (route) => {
      bodies.push(route.request().postDataJSON());
      return route.fulfill({ json: {} });
    });
    await button(page, "Keep anyway").click();
    const dialog = page.getByRole("dialog");
    assert.match(await dialog.locator("[part=warning]").innerText(), harm);
    assert.deepEqual(bodies, []);
    await button(dialog, "Keep anyway").click();
    await eventually(() => bodies, [{ force: true }]);
    await dialog.waitFor({ state: "detached" });
  }
});

test("Keep on a run that has not been proved says what it lacks", async (t) => {
  const { page, rollout } = await opened(t, "too few answers");
  await button(page, "Keep").click();
  const said = await page.getByRole("dialog").locator("[part=warning]").innerText();
  for (const { label, met } of rollout.checklist) assert.equal(said.includes(label), !met, label);
});

test("a new rollout waits for answers, with no warning and no empty figures", async (t) => {
  const page = await prepared(t);
  for (const state of ["just started", "no answers yet", "no scores yet"]) {
    const { rollout } = await showing(page, state);
    assert.match(rollout.headline, /^Waiting for answers/);
    assert.equal(await page.locator("[part=warning], [part~=measure]").count(), 0);
    assert.doesNotMatch(await allText(page), /matches nothing|no thumbs/, state);
  }
});

test("the checklist has what is missing first, with its days to go", async (t) => {
  const { page, rollout } = await opened(t, "in its hold");
  const needs = card(page, "What a keep needs");
  const marks = await needs.getByRole("img").evaluateAll((all) => all.map((one) => one.ariaLabel));
  const met = rollout.checklist.filter((one) => one.met).length;
  assert.deepEqual(marks, [
    ...Array(marks.length - met).fill("Not yet"),
    ...Array(met).fill("Met"),
  ]);
  assert.match(
    await needs.getByRole("heading").innerText(),
    new RegExp(`${met} of ${marks.length} met · about ${rollout.daysToGo} days to go`),
  );
  await assertOnFirstScreen(needs);
});

test("a judge that thumbs do not vouch for needs a person", async (t) => {
  const { page } = await opened(t, "useless judge");
  const stuck = page
    .getByRole("listitem")
    .filter({ has: page.getByRole("img", { name: "Needs a person" }) });
  assert.match(await stuck.innerText(), /judge[^]*More days are unlikely to help/i);
});

test("a followed rollout shows its sides, its first day and its planned share", async (t) => {
  const { page, rollout } = await opened(t, "followed, to keep");
  const terms = await facts(card(page, "Terms"));
  assert.equal(terms.Follows, "variant: B against a");
  assert.match(
    terms["First day"],
    new RegExp(` ${Number(rollout.terms.follows?.since.slice(8, 10))}, \\d{4}`),
  );
  assert.equal(terms["Planned share"], "not given, so the split is not checked");
  await card(page, "History").getByText("should be kept").waitFor();
});

test("in a holdout, the page never says that everyone has moved", async (t) => {
  const { page, top } = await opened(t, "in its holdout");
  assert.match(await top.innerText(), /90% of users get small/);
  assert.doesNotMatch(await allText(page), /Everyone gets/);
  assert.equal(await top.locator("[aria-current]").innerText(), "90%");
  await button(page, "End the holdout").waitFor();
});

test("on a phone, the page fits with Bedrock's long ids, and with every row open", async (t) => {
  const page = await newPage(t, { viewport: { width: 360, height: 740 } });
  const candidate = "us.anthropic.claude-haiku-4-5-20251001-v1:0";
  const control = `arn:aws:bedrock:us-east-1:123456789012:${"a".repeat(60)}`;
  const json = { ...STATES["first week"][0], sides: { candidate, control } };
  await page.route("**/admin/feedback/rollouts/*", (route) => route.fulfill({ json }));
  await showing(page, "first week");
  await page
    .locator("details")
    .evaluateAll((all) => all.forEach((one) => one.setAttribute("open", "")));
  await assertFitsWidth(page);
});

test("the list and the overview say what each one's page does", async (t) => {
  const page = await prepared(t);
  const names = ["lapsed", "untested", "breached in 6 hours", "after its holdout"];
  const rollouts = names.map((name) => ({ ...STATES[name][0], name }));
  const json = { rollouts, savedUsd: null, savedN: 0, warnings: [] };
  await page.route("**/admin/feedback/rollouts", (route) => route.fulfill({ json }));
  await page.route(/\/(fleet|watch)\b/, (route) => route.abort());
  await page.clock.setFixedTime(STATES["after its holdout"][1]);
  await page.goto(`${CONSOLE}#/rollouts`);
  for (const { name, headline, reason } of rollouts) {
    const text = await page.locator("[part=rollout]", { has: link(page, name) }).innerText();
    assert.ok(text.includes(headline) && text.includes(reason), text);
  }
  await page.getByText(/^untested: The app has offered tiny/).waitFor();
  await link(page, "Overview").click();
  await eventually(
    () => card(page, "Running rollouts").getByRole("link").allInnerTexts(),
    ["lapsed", "untested"],
  );
});
