/** @import { TestContext } from "node:test" */
import { newPage, requestsOf, show, signIn } from "./browser.js";
import { badLink } from "./link.js";
import { newSession } from "./server.js";

export const UP = "Good answer";
export const DOWN = "Bad answer";
export const RETRY = "Retry with that in mind";
export const WRITES = "**/messages/*/feedback";

/** @param {string} sessionId @param {number} index */
export const tag = (sessionId, index) =>
  `<message-feedback message-id="msg-${sessionId}-${index}"></message-feedback>`;

/** A signed-in tab and a new session, with nothing shown yet. @param {TestContext} t */
export async function start(t) {
  const [page, session] = await Promise.all([newPage(t), newSession()]);
  await signIn(page, "user-1");
  const element = page.locator("message-feedback");
  /** @param {object} properties */
  const set = (properties) =>
    element.evaluate((one, given) => void Object.assign(one, given), properties);
  return { page, session, element, set, requests: requestsOf(page) };
}

/** The same, showing thumbs on message 1. @param {TestContext} t */
export async function oneAnswer(t, setUp = "") {
  const started = await start(t);
  const { page, session } = started;
  await Promise.all([
    page.waitForResponse(`**/${session.id}/feedback`),
    show(page, tag(session.id, 1), setUp),
  ]);
  return started;
}

export const WAIT_TO_LINK = `retries = []; addEventListener("feedback-retry", ({ detail }) =>
  detail.link(new Promise((resolve, reject) => retries.push({ ...detail, resolve, reject }))).catch(() => {}))`;

export const LISTEN = `heard = []; addEventListener("feedback-change", ({ detail }) =>
  heard.push([detail.feedback?.value, detail.feedback?.reason].join()));`;

/** @param {import("playwright-core").Page} page */
export const alert = (page) => page.getByRole("alert").textContent();

/** Thumbs on message 1, behind a link that the test can spoil. @param {TestContext} t */
export async function overALink(t) {
  const [link, session] = await Promise.all([badLink(t), newSession()]);
  const page = await newPage(t, { baseURL: link.url });
  const html = `<message-feedback api-base="/try/api" message-id="msg-${session.id}-1"></message-feedback>`;
  const open = async (/** @type {typeof page} */ tab) => {
    await Promise.all([
      tab.waitForResponse(`**/${session.id}/feedback`),
      show(tab, html, LISTEN + WAIT_TO_LINK),
    ]);
    return tab;
  };
  const newTab = async () => open(await page.context().newPage());
  return { page: await open(page), session, link, newTab };
}

/**
 * Waits until the page has heard that the click is stored. The server knows it sooner.
 * @param {import("playwright-core").Page} page @param {() => Promise<void>} click
 */
export async function saved(page, click) {
  await page.evaluate(`window.change = new Promise((heard) =>
    addEventListener("feedback-change", () => heard(), { once: true })); null`);
  await click();
  await page.evaluate("change");
}
