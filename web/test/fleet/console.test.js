/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Page } from "playwright-core" */
/** @import { Api, Report } from "../../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  card,
  eventually,
  focused,
  link,
  LOOKS,
  newPage,
  requestsOf,
  show,
} from "../support/browser.js";
import { api, CONSOLE } from "../support/server.js";

/** @type {[Report, Api["WatchResult"]]} */
const [REPORT, WATCH] = await Promise.all([
  api("GET", "/admin/feedback/fleet"),
  api("GET", "/admin/feedback/watch"),
]);

/** With the two slow answers already made. @param {TestContext} t @param {BrowserContextOptions} [options] */
async function opened(t, address = "", watch = WATCH, options = undefined) {
  const page = await newPage(t, options);
  await page.route("**/fleet", (route) => route.fulfill({ json: REPORT }));
  await page.route("**/watch", (route) => route.fulfill({ json: watch }));
  await page.goto(CONSOLE + address);
  return page;
}

/** @param {Page} page */
const rows = (page) => page.locator("[part=answer]");
/** @param {Page} page @param {string} text */
const finding = (page, text) => page.locator("[part=finding]", { hasText: text });

test("the drop comes first, then findings with their dollars", async (t) => {
  const page = await opened(t);
  await card(page, "Findings").waitFor();
  const titles = await page.locator("h2").allTextContents();
  assert.deepEqual(titles.slice(0, 3), [
    "Answers got worse for app version 2.6.0",
    "Findings",
    "Look closer",
  ]);
  const text = await finding(page, "Digest only").innerText();
  assert.match(text, /Saves \$\d+\.\d\d\s+a month.*only a short summary/s);
});

test("each verdict is the server's own sentence, and each side's n leads to its thumbs", async (t) => {
  const page = await opened(t);
  await card(page, "Findings").waitFor();
  const [drop] = WATCH.incidents;
  const dropCard = card(page, /^Answers got worse/);
  assert.equal(await dropCard.locator("[part=sentence]").textContent(), drop.sentence);
  const shown = await card(page, "Findings").locator("[part=sentence]").allTextContents();
  assert.deepEqual(shown.sort(), REPORT.findings.map(({ sentence }) => sentence).sort());

  const digest = REPORT.findings.find(({ arm }) => arm === "digestOnly");
  assert.ok(digest);
  const counts = finding(page, "Digest only").getByRole("link", { name: /^[\d,]+$/ });
  assert.deepEqual(
    await counts.evaluateAll((all) =>
      all.map((one) => [
        one.textContent,
        new URLSearchParams(`${one.getAttribute("href")}`).get("key"),
      ]),
    ),
    [
      [(digest.ofArm.outOf ?? digest.ofArm.n).toLocaleString("en-US"), "digestOnly"],
      [(digest.ofReference.outOf ?? digest.ofReference.n).toLocaleString("en-US"), "full"],
    ],
  );
  const text = await finding(page, "Digest only").locator("[part=links]").innerText();
  for (const { n } of [digest.ofArm, digest.ofReference])
    assert.ok(text.includes(`n=${n.toLocaleString("en-US")}`), text);
  await link(dropCard, "See the down-rated answers").click();
  await page.getByText("App version: only 2.6.0").waitFor();
});

test("no drop is told apart from too few thumbs to check", async (t) => {
  const steady = await opened(t, "", { ...WATCH, incidents: [] });
  assert.match(
    await card(steady, "Recent quality").getByText("No drop found").innerText(),
    /n=\d+/,
  );
  const quiet = await opened(t, "", { ...WATCH, incidents: [], series: 0 });
  await card(quiet, "Recent quality").getByText("Too few thumbs to check").waitFor();
});

test("a count leads to just that many answers, a page at a time", async (t) => {
  const page = await opened(t);
  await link(card(page, "Look closer"), "App version").click();
  const count = card(page, "App version")
    .getByRole("listitem")
    .filter({ hasText: "2.5.0" })
    .getByRole("link")
    .first();
  const n = Number(await count.innerText());
  await count.click();
  await eventually(() => rows(page).count(), 25);
  await page.route("**/thumbs?*", (route) => route.abort(), { times: 1 });
  await button(page, "Show more").press("Enter");
  await eventually(() => focused(page), "Try again");
  await page.keyboard.press("Enter");
  await eventually(() => rows(page).count(), 50);
  assert.equal(await focused(page), await rows(page).nth(25).textContent());
  await button(page, "Show more").click();
  await page.getByRole("heading", { name: `${n} in all` }).waitFor();
  assert.equal(await rows(page).filter({ hasText: "App version 2.5.0" }).count(), n);
});

test("a day's count leads to that day's answers", async (t) => {
  const page = await opened(t);
  const trend = card(page, "Daily down rate");
  await trend.getByText("Table").click();
  const { date, down } = REPORT.daily[10];
  await trend.getByRole("row", { name: date }).getByRole("link").last().click();
  await page.getByRole("heading", { name: /newest first/ }).waitFor();
  if (down > 25) await button(page, "Show more").click();
  await page.getByRole("heading", { name: `${down} in all` }).waitFor();
});

test("the list draws a sample of what is not judged, within the figure that led to it", async (t) => {
  const page = await opened(t, "#/answers?value=-1&reason=wrong&turnClass=digestOnly");
  await rows(page).filter({ hasText: "Judge: Correctness" }).first().waitFor();
  await page.getByLabel("Judge", { exact: true }).selectOption("Not judged yet");
  await page.getByLabel("Sample size").fill(" 8 ");
  await button(page, "Apply").click();
  await page.getByRole("heading", { name: /^A sample of 8 from \d+, by 8 people/ }).waitFor();
  assert.equal(await rows(page).filter({ hasText: "Digest only", hasNotText: "Judge" }).count(), 8);
});

test("a row and a tile lead to the host's page, and an id stays one part of its address", async (t) => {
  const page = await newPage(t);
  const json = await api("GET", "/admin/feedback/thumbs?limit=1");
  Object.assign(json.thumbs[0], { sessionId: "a+b@c", messageId: 1234, model: "<img src=x>" });
  await page.route("**/thumbs?*", (route) => route.fulfill({ json }));
  const common = `api-base="/try/api" session-url="/s/{sessionId}#m{messageId}"`;
  await show(
    page,
    `<feedback-answers ${common}></feedback-answers><feedback-tile ${common} session-id="fleet-1" message-index="3"></feedback-tile>`,
  );
  const addresses = () =>
    page.getByRole("link").evaluateAll((all) => all.map((one) => one.getAttribute("href")));
  await eventually(addresses, ["/s/a%2Bb%40c#m1234", "/s/fleet-1#m3"]);
  assert.match(await rows(page).innerText(), /<img src=x>/);
});

test("a rollout shows its decision, and an interval that narrows day by day", async (t) => {
  const page = await opened(t);
  await link(finding(page, "variant: small"), "Follow it day by day").click();
  assert.match(
    await card(page, "Keep it").innerText(),
    /Keep "small"\. It is no worse than "control".*Saves \$/s,
  );
  const bars = card(page, "Day by day").locator(".interval");
  const heights = await bars.evaluateAll((all) =>
    all.map((one) => one.getBoundingClientRect().height),
  );
  assert.ok(heights.length > 20 && heights[0] > 1.5 * heights[heights.length - 1], `${heights}`);
  await page.locator("feedback-decision").getByLabel("Margin (points)", { exact: true }).fill("1");
  await button(page, "Apply").click();
  assert.match(await card(page, "Wait").innerText(), /too early to tell "small" from "control"/);
});

test("Back undoes a question or a lookup, and a reload keeps the view", async (t) => {
  const page = await opened(t);
  const window = page.getByLabel("Window", { exact: true });
  await window.selectOption("7");
  await button(page, "Apply").press("Enter");
  await page.waitForURL(/days=7/);
  assert.equal(await focused(page), "Apply");
  await page.getByLabel("Session id").fill("  fleet-1 ");
  await page.keyboard.press("Enter");
  await page.getByText(/^Session fleet-1 · /).waitFor();
  await page.goBack();
  await page.reload();
  assert.equal(await window.inputValue(), "7");
  await page.goBack();
  await eventually(() => window.inputValue(), "30");
});

test("by keyboard, a view starts at its heading, and Back returns to the link and asks only the watch again", async (t) => {
  const page = await opened(t);
  const count = card(page, "Reasons").getByRole("link").nth(2);
  await count.focus();
  const [text, top] = [await count.innerText(), await page.evaluate(() => scrollY)];
  await page.keyboard.press("Enter");
  await rows(page).first().waitFor();
  assert.equal(await focused(page), "Rated answers");
  const requests = requestsOf(page, "/try/api/");
  await page.goBack();
  await eventually(() => focused(page), text);
  assert.deepEqual(
    [await page.evaluate(() => scrollY), requests],
    [top, ["GET /try/api/admin/feedback/watch"]],
  );
});

test("a bad id, a bad date and an unknown session each get a plain sentence", async (t) => {
  const page = await opened(t);
  for (const [address, sentence] of Object.entries({
    "#/session?id=a+b": /^That is not a session id/,
    "#/session?id=nobody": /No session has this id\.$/,
    "#/?from=2026-02-30": /^From: must be a real date/,
    "#/?splitAt=soon": /^Split at: Write the split like/,
  })) {
    await page.goto(CONSOLE + address);
    await page.getByRole("alert").getByText(sentence).waitFor();
  }
});

for (const [look, options] of Object.entries(LOOKS)) {
  test(`every view fits and passes axe-core: ${look}`, async (t) => {
    const page = await opened(t, "", WATCH, options);
    /** @param {string | RegExp} title */
    const check = async (title) => {
      await page.getByRole("heading", { name: title, level: 2 }).waitFor();
      await page
        .locator("details")
        .evaluateAll((all) => all.forEach((one) => one.setAttribute("open", "")));
      await assertFitsWidth(page);
      await assertAccessible(page);
    };
    await check("Findings");
    await link(page, "Documents").click();
    await check("Documents");
    await link(finding(page, "Digest only"), "Follow it day by day").click();
    await check("Roll it back");
    await link(page, "See the down-rated answers").click();
    await check(/newest first/);
    await page.goto(`${CONSOLE}#/agent?id=research`);
    await page.getByText("This month").waitFor();
    await check(/research/);
  });
}
