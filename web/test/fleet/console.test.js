/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Page } from "playwright-core" */
/** @import { Api, Report } from "../../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  assertFitsWidth,
  assertOnFirstScreen,
  button,
  card,
  eventually,
  finding,
  FLEET,
  focused,
  LAPTOP,
  link,
  LOOKS,
  measure,
  opening,
  requestsOf,
  show,
} from "../support/browser.js";
import { demoReply, fleetPage, USUAL_REPORT } from "../support/fleet.js";
import { CONSOLE } from "../support/server.js";

/** @type {[Report, Api["WatchResult"]]} */
const [REPORT, WATCH] = await Promise.all([demoReply(USUAL_REPORT), demoReply("watch")]);

/** @param {TestContext} t @param {BrowserContextOptions} [options] */
async function opened(t, address = "", watch = WATCH, options = undefined) {
  const page = await fleetPage(t, options);
  await page.route("**/watch", (route) => route.fulfill({ json: watch }));
  await page.goto(CONSOLE + address);
  return page;
}

/** @param {Page} page */
const rows = (page) => page.locator("[part=answer]");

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
  const counts = (await opening(finding(page, "digestOnly"))).getByRole("link", {
    name: /^[\d,]+$/,
  });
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
  const text = await finding(page, "digestOnly").locator("[part=links]").innerText();
  for (const { n } of [digest.ofArm, digest.ofReference])
    assert.ok(text.includes(`n=${n.toLocaleString("en-US")}`), text);
  await link(dropCard, "See the down-rated answers").click();
  await page.getByText("App version: only 2.6.0").waitFor();
});

test("no drop is told apart from too few thumbs to check", async (t) => {
  const steady = await opened(t, "", { ...WATCH, incidents: [] });
  assert.match(
    await card(steady, "Recent quality").getByText("No drop found").innerText(),
    /from [\d,]+ thumbs/,
  );
  const quiet = await opened(t, "", { ...WATCH, incidents: [], series: 0 });
  await card(quiet, "Recent quality").getByText("Too few thumbs to check").waitFor();
});

test("a count leads to just that many answers, a page at a time", async (t) => {
  const page = await opened(t);
  await link(card(page, "Look closer"), "App version").click();
  const count = card(page, "App version")
    .getByRole("listitem")
    .filter({ hasText: "2.6.0" })
    .getByRole("link")
    .first();
  const n = Number(await count.innerText());
  assert.ok(n > 50);
  await count.click();
  await eventually(() => rows(page).count(), 25);
  await page.route("**/thumbs?*", (route) => route.abort(), { times: 1 });
  await button(page, "Show more").press("Enter");
  await eventually(() => focused(page), "Try again");
  await page.keyboard.press("Enter");
  await eventually(() => rows(page).count(), 50);
  assert.equal(await focused(page), await rows(page).nth(25).textContent());
  for (let shown = 50; shown < n; shown += 25) {
    await eventually(() => rows(page).count(), shown);
    await button(page, "Show more").click();
  }
  await page.getByRole("heading", { name: `${n} in all` }).waitFor();
  assert.equal(await rows(page).filter({ hasText: "App version 2.6.0" }).count(), n);
});

test("a day's count leads to that day's answers", async (t) => {
  const page = await opened(t);
  const trend = page.getByRole("group", { name: "Daily down rate", exact: true });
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
  assert.equal(await rows(page).filter({ hasText: "digestOnly", hasNotText: "Judge" }).count(), 8);
});

test("a row and a tile lead to the host's page, and an id stays one part of its address", async (t) => {
  const page = await fleetPage(t);
  const json = await demoReply("thumbs?joined=true&limit=2");
  json.thumbs.length = 1;
  Object.assign(json.thumbs[0], { sessionId: "a+b@c", messageId: 1234, model: "<img src=x>" });
  await page.route("**/thumbs?*", (route) => route.fulfill({ json }));
  const common = `api-base="/try/api" session-url="/s/{sessionId}#m{messageId}"`;
  await show(
    page,
    `<feedback-answers ${common}></feedback-answers><feedback-tile ${common} session-id="fleet-1" message-index="3"></feedback-tile>`,
  );
  const addresses = () =>
    page
      .getByRole("link")
      .evaluateAll((all) => [...new Set(all.map((one) => one.getAttribute("href")))]);
  await eventually(addresses, ["/s/a%2Bb%40c#m1234", "/s/fleet-1#m3"]);
  assert.match(await rows(page).first().innerText(), /<img src=x>/);
});

test("a finding leads to its decision, and to a range that narrows day by day", async (t) => {
  const page = await opened(t, "", WATCH, LAPTOP);
  await link(await opening(finding(page, "variant: small")), "Follow it day by day").click();
  const verdict = card(page, "Keep small");
  assert.match(
    await verdict.innerText(),
    /within the margin[^]*Give "small" to everyone[^]*Saves \$/,
  );
  await assertOnFirstScreen(verdict);
  const thumbs = await opening(measure(page, "Down rate"));
  await thumbs.getByLabel("Table: The gap so far").first().click();
  const ranges = await thumbs.getByRole("cell", { name: / to / }).allInnerTexts();
  const [last, first] = [ranges[0], `${ranges.at(-1)}`].map((text) => {
    const [, low, high] =
      text
        .replaceAll("−", "-")
        .match(/[-+][\d.]+/g)
        ?.map(Number) ?? [];
    return high - low;
  });
  assert.ok(ranges.length > 20 && first > 1.5 * last, `${ranges}`);
  await page.getByText("Margins and options").click();
  await page.locator("feedback-decision").getByLabel("Margin (points)", { exact: true }).fill("1");
  await button(page, "Apply").click();
  await card(page, "Wait before you decide on small").waitFor();
});

test("Back undoes a question or a lookup, and a reload keeps the view", async (t) => {
  const page = await opened(t);
  await page.route(FLEET, (route) => route.fulfill({ json: REPORT }));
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

test("by keyboard, a view starts at its heading, and Back returns to the link and does not ask for the report again", async (t) => {
  const page = await opened(t);
  const json = await demoReply("thumbs?joined=true&limit=2");
  await page.route("**/thumbs?*", (route) => route.fulfill({ json }));
  const count = card(page, "Reasons").getByRole("link").nth(2);
  await count.focus();
  const [text, top] = [await count.innerText(), await page.evaluate(() => scrollY)];
  await page.keyboard.press("Enter");
  await rows(page).first().waitFor();
  assert.equal(await focused(page), "Rated answers");
  const requests = requestsOf(page, "/try/api/");
  await page.goBack();
  await eventually(() => focused(page), text);
  assert.equal(await page.evaluate(() => scrollY), top);
  assert.doesNotMatch(requests.join(), /fleet/);
});

test("a bad id, a bad date and an unknown session each get a plain sentence", async (t) => {
  const page = await opened(t);
  for (const [address, sentence] of Object.entries({
    "#/session?id=a+b": /^That is not a session id/,
    "#/session?id=nobody": /No session has this id\.$/,
    "#/?from=2026-02-30": /^From: must be a real date/,
    "#/?splitAt=soon": /^Did a release make things worse\? Its date: must be a real date/,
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
    await link(card(page, "Scores"), "helpful").click();
    await check(/^helpful agrees/);
    await link(page, "Overview").click();
    await link(page, "Turn class").click();
    await check("Turn class");
    await link(finding(page, "digestOnly"), "Follow it day by day").click();
    await check("Roll back digestOnly");
    await link(page, "See the down-rated answers").click();
    await check(/newest first/);
    await page.goto(`${CONSOLE}#/agent?id=research`);
    await page.getByText("This month").waitFor();
    await check(/research/);
  });
}
