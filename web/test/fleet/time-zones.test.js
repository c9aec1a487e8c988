/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @import { Api, Report } from "../../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, card, link } from "../support/browser.js";
import { daysAgo, fleetPage } from "../support/fleet.js";
import { api, CONSOLE } from "../support/server.js";

const BOISE = "America/Boise";
const IN_BOISE = "timeZone=America%2FBoise";
const FIRST_DAY = daysAgo(4);

/** A browser in a third zone, which must make no difference. @param {TestContext} t */
const inTokyo = (t) => fleetPage(t, { timezoneId: "Asia/Tokyo" });
/** @param {Page} page */
const zoneField = (page) => page.getByRole("combobox", { name: "Time zone", exact: true });
/** @param {Page} page */
const addresses = (page) =>
  page.locator("a:visible").evaluateAll((all) => all.map((one) => `${one.getAttribute("href")}`));

/** A decision's table of days, opened. @param {Page} page */
async function history(page) {
  await card(page, "Measures").locator("[id$=-down] > summary").click();
  await page.locator('summary[aria-label="Table: The gap so far"]').click();
  return page.getByRole("group", { name: "Table: The gap so far" }).last();
}

/** Every page of the list in view. @param {Page} page */
async function thumbsListed(page) {
  await page.getByRole("heading", { name: /newest first/ }).waitFor();
  const query = page.url().split(/\?|&_report|&_compared/)[1];
  /** @type {Api["ThumbPage"]} */
  const { thumbs } = await api("GET", `/admin/feedback/thumbs?${query}&limit=1000`);
  return thumbs;
}

test("a zone is kept in every link, and a day's count leads to just that day's thumbs", async (t) => {
  const page = await inTokyo(t);
  await page.goto(CONSOLE);
  await page.getByLabel("Window", { exact: true }).selectOption("7");
  await zoneField(page).fill("america/boise");
  const [reply] = await Promise.all([
    page.waitForResponse(/fleet.*timeZone/),
    page.waitForResponse(/watch.*timeZone/),
    button(page, "Apply").click(),
  ]);
  /** @type {Report} */
  const report = await reply.json();
  assert.match(await page.locator("[part=summary]").innerText(), /\d\d M[SD]T to .* M[SD]T/);
  const trend = page.getByRole("group", { name: "Daily down rate", exact: true });
  await trend.getByText("Table", { exact: true }).click();
  const withNoZone = (await addresses(page)).filter(
    (one) => !/timeZone=america%2Fboise/i.test(one),
  );
  // Each rollout has the zone of its terms.
  assert.deepEqual(
    withNoZone.filter((one) => !one.startsWith("#/rollouts")),
    [],
  );

  // The first day is only part of one.
  const days = report.daily.filter(({ n }) => n);
  for (const { date, n } of [days[0], days[3]]) {
    await trend.getByRole("row", { name: date }).getByRole("link").first().click();
    const dates = (await thumbsListed(page)).map(({ ratedAt }) =>
      new Date(ratedAt).toLocaleDateString("en-CA", { timeZone: BOISE }),
    );
    assert.deepEqual(dates, Array(n).fill(date));
    const shown = await page.locator("time").first().innerText();
    assert.match(shown, new RegExp(`^\\w+ ${Number(date.slice(8))}, .* M[SD]T$`));
    await page.goBack();
  }
});

test("a rollout's days are the zone's, and so are the list and session behind them", async (t) => {
  const page = await inTokyo(t);
  const rollout = `dimension=variant&control=control&candidate=small&from=${FIRST_DAY}`;
  await page.goto(`${CONSOLE}#/rollout?${rollout}&${IN_BOISE}`);
  await page.getByText(`${BOISE}, both included`).waitFor();
  await page.getByText("Margins and options").click();
  assert.equal(await zoneField(page).inputValue(), BOISE);
  const count = (await history(page)).locator("tbody tr").nth(2).getByRole("link").first();
  const n = Number(await count.innerText());
  await count.click();
  assert.equal((await thumbsListed(page)).length, n);
  assert.equal(await link(page, "Overview").getAttribute("href"), `#/?${IN_BOISE}`);
  await page.locator("[part=answer] a").first().click();
  await page.getByText(/last active .* M[SD]T/).waitFor();
});

test("a count also leads to just that many thumbs when one of them had no counterpart", async (t) => {
  // The bad release is two days old, so control's earlier thumbs have no counterpart.
  const page = await fleetPage(t);
  const sides = "dimension=appVersion&control=2.4.0&candidate=2.6.0";
  await page.goto(`${CONSOLE}#/rollout?${sides}&from=${FIRST_DAY}`);
  const cell = (await history(page)).locator("tbody tr").first().getByRole("cell").last();
  const [compared, all] = (await cell.innerText()).split(" compared, of ").map(Number);
  assert.ok(compared < all, `${compared} of ${all}`);
  await page.getByText(`2.4.0: n=${compared} compared, of ${all}`).waitFor();
  await link(cell, `${all}`).click();
  await page.getByText(`${compared} of these ${all} were compared`).waitFor();
  assert.equal((await thumbsListed(page)).length, all);
});

test("a zone that does not exist gets a plain sentence, and can be corrected", async (t) => {
  const page = await fleetPage(t);
  await page.goto(`${CONSOLE}#/answers?days=1&timeZone=Mars`);
  await page.getByRole("alert").getByText("must be an IANA time zone").waitFor();
  await zoneField(page).fill("UTC");
  await button(page, "Apply").click();
  await page.getByText(/\d\d UTC to .* UTC$/).waitFor();
});
