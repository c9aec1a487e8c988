// The demo takes seconds over a report or a list, so it is asked each such question only once.
/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { newPage, popUp } from "./browser.js";
import { DEMO_URL } from "./server.js";

const ROUTES = `${DEMO_URL}/try/api/admin/feedback/`;
// A test that changes thumbs lists its own session. One that changes a rollout signs in by cookie.
const SLOW = /\/try\/api\/admin\/feedback\/(fleet|watch|decision|rollouts|thumbs(?!.*sessionId=))/;

/** @type {Record<string, ReturnType<typeof ask>>} */
const replies = {};
/** @type {Promise<unknown>} */
let lastAsked = Promise.resolve();

/** One at a time, or on a busy machine they would use up each other's deadlines. @param {string} path */
function ask(path) {
  const reply = lastAsked.then(async () => {
    const response = await fetch(ROUTES + path);
    const contentType = `${response.headers.get("content-type")}`;
    return {
      status: response.status,
      contentType,
      body: Buffer.from(await response.arrayBuffer()),
    };
  });
  lastAsked = reply.catch(() => {});
  return reply;
}

/** @param {string} path */
const remembered = (path) => (replies[path] ??= ask(path));

/** The demo's first reply to an admin, in a copy that is free to change. @param {string} path */
export async function demoReply(path) {
  const { status, body } = await remembered(path);
  assert.equal(status, 200, path);
  return JSON.parse(`${body}`);
}

/** The overview's own question. */
export const USUAL_REPORT = "fleet?trends=true";

/** @param {number} days */
export const daysAgo = (days) =>
  new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

/** The question of a decision that keeps its candidate. */
export const TRIAL = `dimension=variant&control=control&candidate=small&from=${daysAgo(29)}`;

/**
 * A tab whose slow questions under /try/api get the demo's first reply. A later route prevails.
 * @param {TestContext} t @param {BrowserContextOptions} [options]
 */
export async function fleetPage(t, options = {}) {
  t.after(() => lastAsked); // A closing page would send its held request too.
  const { viewport, ...ofAWindow } = options;
  const hasOwnWindow = Object.keys(ofAWindow).length > 0;
  const page = await (hasOwnWindow ? newPage(t, options) : popUp(t));
  if (viewport && !hasOwnWindow) await page.setViewportSize(viewport);
  await replay(page, SLOW);
  return page;
}

/**
 * Gives those GETs the demo's first reply under any path, and so checks no sign-in.
 * @param {Page} page @param {RegExp} routes
 */
export const replay = (page, routes) =>
  page.route(routes, async (route) => {
    const request = route.request();
    // A download names its type.
    if (request.method() !== "GET" || request.headers().accept !== "*/*") return route.fallback();
    await route.fulfill(await remembered(request.url().split("/admin/feedback/")[1]));
  });
