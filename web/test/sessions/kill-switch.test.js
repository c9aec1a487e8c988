import assert from "node:assert/strict";
import { test } from "node:test";
import { button, eventually, newPage, show, signIn } from "../support/browser.js";
import { deploymentWith } from "../support/deployment.js";

const switchOff = await deploymentWith({ RESPONSE_FEEDBACK_ENABLED: "false" });

const TWO_CONVERSATIONS = `
  <message-feedback message-id="msg-travel-policy-1"></message-feedback>
  <message-feedback message-id="msg-older-chat-1"></message-feedback>`;

test("the kill switch's answer to a restore hides every pair", async (t) => {
  const page = await newPage(t);
  await switchOff(page);
  await signIn(page, "user-1");
  await show(page, TWO_CONVERSATIONS);
  await eventually(() => page.locator("[part=thumbs][hidden]").count(), 2);
});

test("the kill switch's answer to a click hides every pair, later ones too", async (t) => {
  const page = await newPage(t);
  await switchOff(page);
  await signIn(page, "user-1");
  await show(
    page,
    TWO_CONVERSATIONS,
    `for (const one of document.querySelectorAll("message-feedback")) one.feedback = null`,
  );
  assert.equal(await page.getByRole("button").count(), 4);
  await button(page, "Bad answer").first().click();
  await eventually(() => page.getByRole("button").count(), 0);
  await page.evaluate(
    (html) => document.body.insertAdjacentHTML("beforeend", html),
    TWO_CONVERSATIONS,
  );
  assert.equal(await page.getByRole("button").count(), 0);
  assert.equal(await page.getByText("Not saved").count(), 0);
});
