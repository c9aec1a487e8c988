/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
/** @import { Api, Report } from "../../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, card, link, newPage } from "../support/browser.js";
import { api, CONSOLE } from "../support/server.js";

const BOISE = "America/Boise";
const IN_BOISE = "timeZone=America%2FBoise";
const A_WEEK_AGO = new Date(Date.now() - 7 * 86_400_000).toISOString().slice(0, 10);

/** A browser in a third zone, which must make no difference. @param {TestContext} t */
const inTokyo = (t) => newPage(t, { timezoneId: "Asia/Tokyo" });
/** @param {Page} page */
const zoneField = (page) => page.getByRole("combobox", { name: "Time zone", exact: true });
/** @param {Page} page */
const addresses = (page) =>
  page.locator("a:visible").evaluateAll((all) => all.map((one) => `${one.getAttribute("href")}`));

/** Every page of the list in view. @param {Page} page */
async function thumbsListed(page) {
  await page.getByRole("heading", { name: /newest first/ }).waitFor();
  const query = page.url().split(/\?|&_report/)[1];
  /** @type {Api["ThumbPage"]} */
  const { thumbs } = await api("GET", `/admin/feedback/thumbs?${query}&limit=1000`);
  return thumbs;
}

test("a zone is kept in every link, and a day's count leads to just that day's thumbs", async (t) => {
  const page = await inTokyo(t);
  await page.goto(`${CONSOLE}#/?days=7`);
  await zoneField(page).fill("america/boise");
  const [reply] = await Promise.all([
    page.waitForResponse(/fleet.*timeZone/),
    page.waitForResponse(/watch.*timeZone/),
    button(page, "Apply").click(),
  ]);
  /** @type {Report} */
  const report = await reply.json();
  await card(page, /^Answers got worse/)
    .getByText(BOISE)
    .waitFor();
  assert.match(await page.locator("[part=summary]").innerText(), /\d\d M[SD]T to .* M[SD]T/);
  const trend = card(page, "Daily down rate");
  await trend.getByText("Table").click();
  const withNoZone = (await addresses(page)).filter(
    (one) => !/timeZone=america%2Fboise/i.test(one),
  );
  assert.deepEqual(withNoZone, ["#/rollouts"]); // Each rollout has the zone of its terms.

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
  const rollout = `dimension=variant&control=control&candidate=small&from=${A_WEEK_AGO}`;
  await page.goto(`${CONSOLE}#/rollout?${rollout}&${IN_BOISE}`);
  await page.getByText(`${BOISE}, both included`).waitFor();
  assert.equal(await zoneField(page).inputValue(), BOISE);
  await card(page, "Day by day").getByText("Table").click();
  const count = card(page, "Day by day").locator("tbody tr").nth(2).getByRole("link").first();
  const n = Number(await count.innerText());
  await count.click();
  assert.equal((await thumbsListed(page)).length, n);
  assert.equal(await link(page, "Overview").getAttribute("href"), `#/?${IN_BOISE}`);
  await page.locator("[part=answer] a").first().click();
  await page.getByText(/last active .* M[SD]T/).waitFor();
});

test("a count also leads to just that many thumbs when one of them had no counterpart", async (t) => {
  // The bad release is two days old, so control's earlier thumbs have no counterpart.
  const page = await newPage(t);
  const sides = "dimension=appVersion&control=2.4.0&candidate=2.6.0";
  await page.goto(`${CONSOLE}#/rollout?${sides}&from=${A_WEEK_AGO}`);
  await card(page, "Day by day").getByText("Table").click();
  const cell = card(page, "Day by day").locator("tbody tr").first().getByRole("cell").last();
  const [compared, all] = (await cell.innerText()).split(" compared, of ").map(Number);
  assert.ok(compared < all, `${compared} of ${all}`);
  await page.getByText(`2.4.0: n=${compared} compared, of ${all}`).waitFor();
  await link(cell, `${all}`).click();
  assert.equal((await thumbsListed(page)).length, all);
});

test("a zone that does not exist gets a plain sentence, and can be corrected", async (t) => {
  const page = await newPage(t);
  await page.goto(`${CONSOLE}#/answers?days=1&timeZone=Mars`);
  await page.getByRole("alert").getByText("Write the time zone like").waitFor();
  await zoneField(page).fill("UTC");
  await button(page, "Apply").click();
  await page.getByText(/\d\d UTC to .* UTC$/).waitFor();
});
