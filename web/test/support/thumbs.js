/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { button, eventually, focused, hold, newPage, requestsOf, show, signIn } from "./browser.js";
import { badLink, LINK_URL } from "./link.js";
import { newSession } from "./server.js";

export const UP = "Good answer";
export const DOWN = "Bad answer";
export const RETRY = "Retry with that in mind";
export const WRITES = "**/messages/*/feedback";

/** @param {string} sessionId @param {number} index */
export const tag = (sessionId, index) =>
  `<message-feedback message-id="msg-${sessionId}-${index}"></message-feedback>`;

/** @type {Page[]} */
const tabs = [];

/**
 * A new tab costs more than most tests do, so those of a file take turns in the same ones.
 * An uncaught error in it fails the test. @param {TestContext} t
 */
export async function usedTab(t, number = 0) {
  const untilTheBrowserCloses = /** @type {any} */ ({ after() {} });
  if (tabs[number]?.isClosed() ?? true) tabs[number] = await newPage(untilTheBrowserCloses);
  const page = tabs[number];
  /** @type {Error[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    for (const type of ["pageerror", "request", "console"]) page.removeAllListeners(type);
    if (!page.isClosed()) {
      await page.evaluate("void (fetch = () => new Promise(() => {}))");
      await page.unrouteAll({ behavior: "ignoreErrors" });
    }
    assert.deepEqual(errors, []);
  });
  return page;
}

/** A signed-in tab and a new session, with nothing shown yet. @param {TestContext} t */
export async function start(t) {
  const [page, session] = await Promise.all([usedTab(t), newSession()]);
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

/** Lets `skip` move a page's clock on, and run the timers that are then due. */
const CLOCK = `{
  const [now, later, timers] = [Date.now, setTimeout, new Map()];
  let skipped = 0;
  Date.now = () => now() + skipped;
  setTimeout = (action, ms) => {
    const run = () => timers.delete(id) && action();
    const id = later(run, ms);
    timers.set(id, { run, at: Date.now() + ms });
    return id;
  };
  clearTimeout = (id) => void timers.delete(id);
  skip = (ms) => {
    skipped += ms;
    for (const { run, at } of [...timers.values()]) if (at <= Date.now()) run();
  };
}`;

/** @param {Page} page @param {number} seconds */
export const skip = (page, seconds) => page.evaluate(`skip(${seconds * 1000})`);

/** @param {Page} page */
export const alert = (page) => page.locator("[part=error]").textContent();

/** What it says beside the thumbs while it waits for the server. @param {Page} page */
export const waiting = (page) => page.locator("[part=pending]").textContent();

const [{ text: THUMBS }] = buildSync({
  entryPoints: [fileURLToPath(new URL("../../src/message-feedback.js", import.meta.url))],
  bundle: true,
  write: false,
}).outputFiles;

/** Thumbs on message 1, behind a link that the test can spoil. @param {TestContext} t */
export async function overALink(t, setUp = "") {
  const session = await newSession();
  const link = badLink(
    t,
    session.id,
    `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
    <message-feedback api-base="/try/api" message-id="msg-${session.id}-1"></message-feedback>
    <script>${CLOCK + LISTEN + WAIT_TO_LINK};${setUp}</script>
    <script type="module">${THUMBS}</script>`,
  );
  let opened = 0;
  async function newTab() {
    const tab = await usedTab(t, opened++);
    await Promise.all([
      tab.waitForResponse(`**/${session.id}/feedback`),
      tab.goto(`${LINK_URL}/page.html`),
    ]);
    return tab;
  }
  return { page: await newTab(), session, link, newTab };
}

/**
 * Waits until the page has heard that the click is stored. The server knows it sooner.
 * @param {Page} page @param {() => Promise<void>} click
 */
export async function saved(page, click) {
  await page.evaluate(`window.change = new Promise((heard) =>
    addEventListener("feedback-change", () => heard(), { once: true })); null`);
  await click();
  await page.evaluate("change");
}

/** @param {Page} page @param {string} sendsTo @param {number} articles Once it is answered. */
export async function assertComposerKeepsFocusAndText(page, sendsTo, articles) {
  const [input, send] = [page.getByRole("textbox"), button(page, "Send")];
  await input.fill("First");
  const turn = await hold(page, sendsTo);
  await send.press("Enter");
  await turn.arrived;
  assert.deepEqual([await focused(page), await input.inputValue()], ["Send", ""]);
  await input.fill("Second");
  await turn.release();
  await eventually(() => page.getByRole("article").count(), articles);
  assert.equal(await input.inputValue(), "Second");

  await page.route(sendsTo, (route) => route.abort());
  await send.press("Enter");
  await page.locator("#problem:not(:empty)").waitFor();
  assert.deepEqual([await focused(page), await input.inputValue()], ["Send", "Second"]);
}
