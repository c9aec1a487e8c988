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
  FLEET,
  link,
} from "../support/browser.js";
import { demoReply, fleetPage } from "../support/fleet.js";
import { api, CONSOLE } from "../support/server.js";

/** @type {[Api["IncidentList"], Api["WatchResult"], object]} */
const [LIST, WATCH, REPORT] = await Promise.all([
  api("GET", "/admin/feedback/incidents"),
  demoReply("watch"),
  demoReply("fleet?days=38"),
]);

/** With a report that reaches back to the old incident. @param {TestContext} t */
async function prepared(t, options = {}) {
  const page = await fleetPage(t, options);
  await page.route(FLEET, (route) => route.fulfill({ json: REPORT }));
  return page;
}

test("the demo's incidents are listed, and the old one has its recovery", async (t) => {
  const page = await prepared(t, { viewport: { width: 360, height: 740 } });
  await page.goto(`${CONSOLE}#/incidents`);
  const old = card(page, /tool had an error/);
  assert.match(
    await old.innerText(),
    /^recovered Incident 1[^]*Usual\s+\d+% \(n=[^]*In the incident[^]*Afterwards/,
  );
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
  await card(page, "Recent quality")
    .getByText(/2\.6\.0"\. An admin closed it\./)
    .waitFor();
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
  // Only the latest marks are listed, and the demo's other rollouts would push these out.
  const rollouts = [await demoReply("rollouts/cheaper-model")];
  const json = { rollouts, savedUsd: null, savedN: 0, warnings: [] };
  await page.route("**/rollouts", (route) => route.fulfill({ json }));
  await page.goto(CONSOLE);
  await marks.getByText("where a tool had an error").waitFor();
  await eventually(
    async () => /cheaper-model was kept.*App version 2\.6\.0/s.test(await marks.innerText()),
    true,
  );
  assert.equal(await page.locator(".incident rect").count(), 2);

  await page.route("**/watch", (route) => route.abort());
  await page.reload();
  await marks.getByText("Incidents could not be read").waitFor();
});

test("a score's incident draws its means, and not one minus them", async (t) => {
  const page = await prepared(t);
  const means = { usual: 0.9, recent: 0.6, fresh: null };
  const incidents = [
    { ...LIST.incidents[0], counts: "score:helpful", label: "Score helpful", means },
  ];
  await page.route("**/incidents", (route) => route.fulfill({ json: { ...LIST, incidents } }));
  await page.goto(`${CONSOLE}#/incidents`);
  assert.match(
    await page.locator("figure").innerText(),
    /^Score helpful[^]*Usual\s+90% \(n=[^]*In the incident\s+60% \(n=/,
  );
});
