// The real page under its real policy, signed in by cookie. This also runs in Firefox.
import assert from "node:assert/strict";
import { test } from "node:test";
import { card, facts, link, newPage } from "../support/browser.js";
import { replay } from "../support/fleet.js";

test("an admin goes from a drop to its down-rated answers, to one session, and back", async (t) => {
  const page = await newPage(t);
  await page.goto("/api/admin/feedback/console");
  await page.getByText("Sign in to the chat app first").waitFor();
  await replay(page, /\/feedback\/(fleet|watch|rollouts)\b/);
  await page.goto("/");
  await page.evaluate(
    async () => void (await fetch("/api/auth/sign-in/admin", { method: "POST" })),
  );
  /** @type {string[]} */
  const complaints = [];
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  await page.goto("/api/admin/feedback/console");

  const drop = card(page, /^Answers got worse .* "2\.6\.0"$/);
  await card(page, "Findings").waitFor();
  assert.equal(await drop.evaluate((one) => getComputedStyle(one).borderLeftWidth), "4px");
  await link(drop, "See the down-rated answers").click();
  const row = page.locator("[part=answer]").first();
  assert.match(await row.innerText(), /^Down.*App version 2\.6\.0/s);
  const [id] = /fleet-\d+/.exec(await row.innerText()) ?? [];
  await row.getByRole("link").click();
  await page.locator("[part=headline]").waitFor();
  assert.match(await page.locator("[part=session]").innerText(), new RegExp(`^Session ${id} `));
  assert.match((await facts(page.locator("feedback-tile"))).Thumbs, /· [1-9] down/);

  await page.evaluate(() => history.back());
  await row.waitFor();
  await page.evaluate(() => history.back());
  await drop.waitFor();
  assert.deepEqual(complaints, []);
});
