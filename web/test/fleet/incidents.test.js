/** @import { TestContext } from "node:test" */
/** @import { Api } from "../../src/types.js" */
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  card,
  eventually,
  link,
  newPage,
} from "../support/browser.js";
import { api, CONSOLE } from "../support/server.js";

/** @type {[Api["IncidentList"], Api["WatchResult"], object]} */
const [LIST, WATCH, REPORT] = await Promise.all([
  api("GET", "/admin/feedback/incidents"),
  api("GET", "/admin/feedback/watch"),
  api("GET", "/admin/feedback/fleet?days=90"),
]);

/** With the two slow answers already made. @param {TestContext} t */
async function prepared(t, options = {}) {
  const page = await newPage(t, options);
  await page.route("**/fleet", (route) => route.fulfill({ json: REPORT }));
  await page.route("**/watch", (route) => route.fulfill({ json: WATCH }));
  return page;
}

test("the demo's incidents are listed, and the old one has its recovery", async (t) => {
  const page = await prepared(t, { viewport: { width: 360, height: 740 } });
  await page.goto(`${CONSOLE}#/incidents`);
  const old = card(page, "Answers got worse");
  assert.match(await old.innerText(), /recovered Incident 1.*cause is tool errors.*Recovered by/is);
  assert.equal(await page.getByRole("button", { name: "Close incident" }).count(), 1);
  await assertAccessible(page);
  await assertFitsWidth(page);
});

test("closing asks first, and the overview then stops showing it", async (t) => {
  const page = await prepared(t);
  await page.goto(CONSOLE);
  await link(card(page, /^Answers got worse for/), "All incidents").click();
  /** @type {string[]} */
  const posted = [];
  const closed = { state: "closed", endedAt: WATCH.checkedAt, endSentence: "An admin closed it." };
  // Other tests share the demo, so it is not really closed.
  await page.route("**/close", async (route) => {
    posted.push(new URL(route.request().url()).pathname);
    const incidents = LIST.incidents.map((one) => ({ ...one, ...closed }));
    await page.route("**/incidents", (again) => again.fulfill({ json: { incidents } }));
    const watch = { ...WATCH, incidents };
    await page.route("**/watch", (again) => again.fulfill({ json: watch }));
    await route.fulfill({ json: incidents[0] });
  });
  await button(page, "Close incident").click();
  assert.deepEqual(posted, []);
  await page.getByRole("dialog").getByRole("button", { name: "Close incident" }).click();
  await eventually(() => page.getByRole("button", { name: "Close incident" }).count(), 0);
  assert.match(posted.join(), /^[^,]*\/admin\/feedback\/incidents\/2\/close$/);
  await link(page, "Overview").click();
  await page.getByText("No drop found").waitFor();
  await card(page, "Recent quality").getByText("2.6.0. An admin closed it.").waitFor();
});

test("one that raises no alarm says so, and closing it promises none to clear", async (t) => {
  const page = await prepared(t);
  const incidents = LIST.incidents.map((one) => ({ ...one, raisesAlarm: false }));
  await page.route("**/incidents", (route) => route.fulfill({ json: { incidents } }));
  await page.goto(`${CONSOLE}#/incidents`);
  await page.getByText(/Incident 2.*raises no alarm/).waitFor();
  await button(page, "Close incident").click();
  assert.doesNotMatch(await page.getByRole("dialog").innerText(), /alarm/);
});

test("the trend marks incidents, releases and rollouts, and says what it could not read", async (t) => {
  const page = await prepared(t);
  const marks = page.getByRole("list", { name: "What happened when" });
  await page.goto(CONSOLE);
  await marks.getByText("Incident 1: Answers got worse").waitFor();
  assert.match(await marks.innerText(), /Rollout cheaper-model was kept.*Release 2\.6\.0/s);
  assert.equal(await page.locator("rect.incident").count(), 2);

  await page.route("**/incidents", (route) => route.abort());
  await page.reload();
  await marks.getByText("Incidents could not be read").waitFor();
});
