// A real server between the browser and the demo. Unlike a Playwright route, it goes on
// working for a request whose page has closed.
/** @import { TestContext } from "node:test" */
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { DEMO_URL } from "./server.js";

const PASSED_ON = ["content-type", "authorization", "x-clicked-at"];

/** @typedef {(method: string) => unknown} Hook */
/** @type {{ sessionId: string, page: string, requests: Hook, replies: Hook }} */
let link;

const server = createServer(async (request, response) => {
  const { method = "", url = "" } = request;
  const { sessionId, page } = link;
  if (url === "/page.html") return response.setHeader("Content-Type", "text/html").end(page);
  const spoilt = url.includes(`/sessions/${sessionId}/`) ? link : undefined;
  try {
    const body = await buffer(request);
    const ownHook = await spoilt?.requests(method);
    const answer = await fetch(DEMO_URL + url, {
      method,
      headers: Object.entries(request.headers).flatMap(([name, value]) =>
        PASSED_ON.includes(name) ? [/** @type {[string, string]} */ ([name, `${value}`])] : [],
      ),
      body: body.length ? new Uint8Array(body) : null,
    });
    await (typeof ownHook === "function" ? ownHook : spoilt?.replies)?.(method);
    response.writeHead(answer.status, { "Content-Type": answer.headers.get("content-type") ?? "" });
    response.end(Buffer.from(await answer.arrayBuffer()));
  } catch (/** @type {any} */ error) {
    if (error?.status) return response.writeHead(error.status).end(JSON.stringify(error));
    // With no bytes at all, a browser would send the request again by itself.
    response.writeHead(200, { "Content-Length": 100 }).write("{", () => response.destroy());
  }
}).unref();
await once(server.listen(0, "127.0.0.1"), "listening");

export const LINK_URL = `http://127.0.0.1:${/** @type {any} */ (server.address()).port}`;

/**
 * Each of `requests` and `replies` is awaited before that part of the session's traffic is passed
 * on. It can `cut` or `refuse`. `requests` may give a function to use as that one's `replies`.
 * @param {TestContext} t @param {string} sessionId @param {string} [page] Served as /page.html.
 */
export function badLink(t, sessionId, page = "") {
  t.after(() => server.closeAllConnections());
  link = { sessionId, page, requests() {}, replies() {} };
  return link;
}

/** A promise that stays pending until `open`. */
export function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => (open = () => resolve(null)));
  return { opened, open };
}

/**
 * Holds the next write back, so that the one after it gets there first. Reads pass, because a page
 * may make one at any time, as when it gains the focus. @param {typeof link} link
 */
export function delayNextWrite(link) {
  const [arrived, overtaken, released, landed] = [gate(), gate(), gate(), gate()];
  link.requests = (method) => {
    if (method === "GET") return;
    link.requests = (later) => later !== "GET" && overtaken.open;
    arrived.open();
    return released.opened.then(() => landed.open);
  };
  return {
    arrived: arrived.opened,
    overtaken: overtaken.opened,
    /** Resolves when the server has answered it. */
    release: async () => void (released.open(), await landed.opened),
  };
}

/** @param {number} status */
export function refuse(status, detail = "") {
  throw { status, detail };
}

export function cut() {
  throw new Error("The link is down.");
}
