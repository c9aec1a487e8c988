// Dollars that rest on estimated costs say how many those are.
import { test } from "node:test";
import { eventually, facts, FLEET } from "../support/browser.js";
import { demoReply, fleetPage, USUAL_REPORT } from "../support/fleet.js";
import { api, CONSOLE } from "../support/server.js";

const sentence = "The cost was estimated, not measured, for 3 of 40 answers.";

test("the report and a session each say how many costs were estimated", async (t) => {
  const [report, profile] = await Promise.all([
    demoReply(USUAL_REPORT),
    api("GET", "/admin/costs/sessions/fleet-1/profile"),
  ]);
  report.estimatedCosts = { answers: 3, n: 40, sideCalls: 0, sentence };
  profile.session.totalCost = 2;
  profile.feedback.sessionCostIncomplete = false;
  profile.feedback.sessionCostEstimated = { calls: 1, n: 5 };
  const page = await fleetPage(t);
  await page.route(FLEET, (route) => route.fulfill({ json: report }));
  await page.route("**/profile", (route) => route.fulfill({ json: profile }));

  await page.goto(CONSOLE);
  await page.getByText(sentence).waitFor();
  await page.goto(`${CONSOLE}#/session?id=fleet-1`);
  await eventually(
    async () => (await facts(page))["Session cost"],
    "$2.00, estimated for 1 of 5 model calls",
  );
});
