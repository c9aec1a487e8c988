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

// Only a test that fails waits so long. On a busy machine, a report can take half of it.
const PATIENCE_MS = 60_000;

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
  const page = await context.newPage();
  return watched(t, page, () => (options ? context.close() : context.clearCookies()));
}

/** @type {Promise<Page> | undefined} */
let opener;

/**
 * Like `newPage`, and with empty storage. It is cheaper, because it shares its opener's process.
 * Real tabs do not, so it is not for a test of several. @param {TestContext} t
 */
export async function popUp(t) {
  const from = await (opener ??= usualWindow.newPage().then(async (page) => {
    await serve(page, "");
    return page;
  }));
  const [page] = await Promise.all([
    usualWindow.waitForEvent("page", { timeout: PATIENCE_MS }),
    from.evaluate(() => void open()),
  ]);
  return watched(t, page, async () => {
    await usualWindow.clearCookies();
    await from.evaluate(() => localStorage.clear());
  });
}

/** @param {TestContext} t @param {Page} page @param {() => Promise<void>} cleanUp */
function watched(t, page, cleanUp) {
  page.context().setDefaultTimeout(PATIENCE_MS);
  /** @type {Error[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    await page.close();
    await cleanUp();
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
  await serve(page, body);
}

/** @param {Page} page @param {string} body */
async function serve(page, body) {
  await page.route("**/test.html", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("/test.html");
}

/** Waits until `read` gives `expected`. @param {() => unknown} read @param {unknown} expected */
export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pauseMs = 25; ; await sleep(pauseMs), pauseMs = Math.min(2 * pauseMs, 200)) {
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

/** The report's route, whatever its question. */
export const FLEET = /\/admin\/feedback\/fleet\?/;

/** Opens a row, which is a <details>. @param {Locator} row */
export async function opening(row) {
  await row.locator("summary").first().click();
  return row;
}

/** @param {Page | Locator} within @param {string | RegExp} text Of its title. */
export const finding = (within, text) =>
  within.locator("[part=finding]").filter({ has: headingIn(within, text) });

/** @param {Page | Locator} within @param {string | RegExp} text */
const headingIn = (within, text) =>
  ("page" in within ? within.page() : within).locator("h3", { hasText: text });

/** Each measure's row that can be seen, as one line. @param {Page | Locator} within */
export const measureLines = async (within) =>
  (await within.locator("[part~=measure] > summary:visible").allInnerTexts()).map((text) =>
    text.replace(/[◂▸]/g, "").replace(/\s+/g, " ").trim(),
  );

/** @param {Page | Locator} within @param {string} label */
export const measure = (within, label) =>
  within.locator(`[part~=measure]:has(> summary > strong:text-is("${label}")):visible`);

/** It can be read with no scrolling. @param {Locator} part */
export async function assertOnFirstScreen(part) {
  const [box, screen] = [await part.boundingBox(), part.page().viewportSize()];
  assert.ok(box && screen && box.y + box.height <= screen.height, `${part} is at ${box?.y}.`);
}

export const LAPTOP = { viewport: { width: 1280, height: 800 } };

/** Slips of a program, and of English. */
export const BROKEN_WORDS =
  /undefined|NaN|\bnull\b|\{\w+[:}]|(?<![\d.,$])1 (hours|days|people|users|answers|thumbs|rollouts)\b|\d\.\d{3} hours/;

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

/** Hides each table row that is made just like an earlier one. @param {Element[]} bodies */
function hideRepeatedRows(bodies) {
  for (const body of bodies) {
    const seen = new Set();
    for (const row of body.querySelectorAll(":scope > tr:not([hidden])")) {
      const make = [row, ...row.querySelectorAll("*")]
        .map((one) => [one.tagName, one.getAttribute("class"), !one.textContent?.trim()])
        .join();
      if (seen.has(make)) row.setAttribute("hidden", "repeated");
      seen.add(make);
    }
  }
}

/** @param {Page} page */
export async function assertAccessible(page) {
  await page.locator("tbody").evaluateAll(hideRepeatedRows); // They would take half of the time.
  if (await page.evaluate("!window.axe")) await page.evaluate(axe.source);
  // Describing every node that passes takes longer than checking it.
  /** @type {axe.Result[]} */
  const violations = await page.evaluate(
    `axe.run({ resultTypes: ["violations"] }).then(({ violations }) => violations)`,
  );
  await page
    .locator("tr[hidden=repeated]")
    .evaluateAll((rows) => rows.forEach((row) => row.removeAttribute("hidden")));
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
  "light, on a desktop": {},
  "dark, on a phone": {
    colorScheme: "dark",
    viewport: { width: 340, height: 700 },
    hasTouch: true,
  },
};
