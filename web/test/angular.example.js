import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { button, eventually, facts, focused, newPage, pressed } from "./support/browser.js";

const BUILD = new URL("../../examples/angular/dist/browser/", import.meta.url);

test("the built Angular app rates, retries, restores and shows the tile", async (t) => {
  const page = await newPage(t);
  await page.route("**/angular/*", (route) => {
    const name = route.request().url().split("/").at(-1) ?? "";
    return route.fulfill({ path: fileURLToPath(new URL(name, BUILD)) });
  });
  // What the example's proxy.json does under `ng serve`.
  await page.route("/api/**", (route) =>
    route.continue({ url: route.request().url().replace("/api/", "/try/api/") }),
  );
  await page.goto("/angular/index.html");

  await button(page, "Good answer").first().click();
  await button(page, "Bad answer").nth(1).click();
  await button(page, "Wrong").click();
  await page.route("**/turns", (route) => route.abort(), { times: 1 });
  await button(page, "Retry with that in mind").press("Enter");
  await page.getByText("The retry was not sent.").waitFor();
  await button(page, "Retry with that in mind").waitFor();
  await page.keyboard.press("Enter");
  await page.getByText("Try again. The problem: wrong.").waitFor();
  await eventually(async () => (await facts(page)).Retries, "1");
  assert.equal(await focused(page), "Retried");
  assert.equal((await facts(page))["Turn class digestOnly"], "0 up · 1 down");

  await page.reload();
  await eventually(() => pressed(page), ["Good answer", "Bad answer", "Wrong"]);
});
