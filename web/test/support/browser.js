/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Locator, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { buildSync } from "esbuild";
import { launchChromium, launchFirefox } from "./launch.js";
import { DEMO_URL } from "./server.js";

const PATIENCE_MS = 20_000;

const browser = await (process.env.TEST_BROWSER === "firefox" ? launchFirefox() : launchChromium());
after(() => browser.close());

// A new window costs twice what a tab does, so the tests of a file share one.
const usualWindow = await browser.newContext({ baseURL: DEMO_URL });
// One script loads much sooner than its modules do. The demo's own pages load those.
const [{ text: ELEMENTS }] = buildSync({
  entryPoints: [fileURLToPath(new URL("../../src/index.js", import.meta.url))],
  bundle: true,
  write: false,
}).outputFiles;

/**
 * A tab with no cookies from another test. An uncaught error in it fails the test.
 * @param {TestContext} t @param {BrowserContextOptions} [options]
 */
export async function newPage(t, options) {
  const context = options
    ? await browser.newContext({ baseURL: DEMO_URL, ...options })
    : usualWindow;
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  /** @type {Error[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    await page.close();
    await (options ? context.close() : context.clearCookies());
    assert.deepEqual(errors, []);
  });
  return page;
}

/** Gets the host's cookies, as a real app's user has them. @param {Page} page @param {string} user */
export async function signIn(page, user) {
  const response = await page.request.post(`/api/auth/sign-in/${user}`);
  assert.ok(response.ok());
}

/**
 * Shows some markup on the demo's origin. `setUp` runs before the elements are defined.
 * @param {Page} page @param {string} html @param {string} [setUp]
 */
export async function show(page, html, setUp = "") {
  const body = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Test</title>
    <main><h1>Test</h1>${html}</main>
    <script>${setUp}</script><script type="module">${ELEMENTS}</script>`;
  await page.route("**/test.html", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("/test.html");
}

/** Waits until `read` gives `expected`. @param {() => unknown} read @param {unknown} expected */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(25)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** @param {Page | Locator} within @param {string} name */
export const button = (within, name) => within.getByRole("button", { name, exact: true });

/** @param {Page | Locator} within @param {string | RegExp} name */
export const link = (within, name) => within.getByRole("link", { name, exact: true });

/** @param {Page} page @param {string | RegExp} name */
export const card = (page, name) => page.getByRole("region", { name, exact: true });

/** The text of what has the focus, in any shadow root. @param {Page} page */
export const focused = (page) =>
  page.evaluate(() => {
    let element = document.activeElement;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element?.textContent ?? "";
  });

/** The buttons that a screen reader calls pressed. @param {Page | Locator} within */
export const pressed = (within) =>
  within
    .getByRole("button", { pressed: true })
    .evaluateAll((buttons) => buttons.map((one) => one.ariaLabel ?? one.textContent));

/** A definition list's rows. @param {Page | Locator} within */
export const facts = async (within) =>
  Object.fromEntries(
    await within
      .locator("dt")
      .evaluateAll((terms) =>
        terms.map((term) => [term.firstChild?.textContent, term.nextSibling?.textContent]),
      ),
  );

/** The API requests that the page makes from now on. @param {Page} page */
export function requestsOf(page, base = "/api/") {
  /** @type {string[]} */
  const seen = [];
  page.on("request", (request) => {
    const { pathname, search } = new URL(request.url());
    if (pathname.startsWith(base)) seen.push(`${request.method()} ${pathname}${search}`);
  });
  return seen;
}

/**
 * Holds the next matching request until `release`: on its way out, or after the server answered.
 * @param {Page} page @param {string} url @param {"request" | "reply"} [what]
 */
export async function hold(page, url, what = "request") {
  let arrive = () => {};
  let release = () => {};
  let finish = () => {};
  const arrived = new Promise((resolve) => (arrive = () => resolve(null)));
  const released = new Promise((resolve) => (release = () => resolve(null)));
  const finished = new Promise((resolve) => (finish = () => resolve(null)));
  await page.route(
    url,
    async (route) => {
      // Playwright's own client keeps Secure cookies off plain HTTP, so pass the browser's on.
      const headers = await route.request().allHeaders();
      const response = what === "reply" ? await route.fetch({ headers }) : null;
      arrive();
      await released;
      // A response's `finished()` never resolves if the browser ends the request as failed.
      const ended = new Promise((resolve) => {
        /** @param {unknown} request */
        const ifHeld = (request) => request === route.request() && resolve(null);
        page.on("requestfinished", ifHeld).on("requestfailed", ifHeld);
      });
      await (response ? route.fulfill({ response }) : route.continue());
      await ended;
      await page.evaluate(() => new Promise(requestAnimationFrame));
      finish();
    },
    { times: 1 },
  );
  return { arrived, release: () => (release(), finished) };
}

/** @param {Page} page */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  /** @type {axe.AxeResults} */
  const { violations } = await page.evaluate("axe.run()");
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    [],
  );
}

/** @param {Page} page */
export async function assertFitsWidth(page) {
  const excess = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.ok(excess <= 0, `The page scrolls ${excess}px sideways.`);
}

/** @type {Record<string, BrowserContextOptions>} */
export const LOOKS = {
  "light, on a desktop": { colorScheme: "light" },
  "dark, on a phone": {
    colorScheme: "dark",
    viewport: { width: 340, height: 700 },
    hasTouch: true,
  },
};
