// A real server between the browser and the demo. Unlike a Playwright route, it goes on
// working for a request whose page has closed.
/** @import { TestContext } from "node:test" */
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { DEMO_URL } from "./server.js";

const PASSED_ON = ["content-type", "authorization", "x-clicked-at"];

/**
 * Each of `requests` and `replies` is awaited before that part is passed on. If it throws, the
 * browser gets a reply that is cut off. `requests` may give a function to use as that one's `replies`.
 * @typedef {(method: string) => unknown} Hook
 * @param {TestContext} t
 */
export async function badLink(t) {
  /** @type {{ url: string, requests: Hook, replies: Hook }} */
  const link = { url: "", requests() {}, replies() {} };
  const server = createServer(async (request, response) => {
    const { method = "", url = "" } = request;
    const isApi = url.includes("/api/");
    try {
      const body = await buffer(request);
      const ownHook = isApi && (await link.requests(method));
      const answer = await fetch(DEMO_URL + url, {
        method,
        headers: Object.entries(request.headers).flatMap(([name, value]) =>
          PASSED_ON.includes(name) ? [/** @type {[string, string]} */ ([name, `${value}`])] : [],
        ),
        body: body.length ? new Uint8Array(body) : null,
      });
      if (isApi) await (typeof ownHook === "function" ? ownHook : link.replies)(method);
      response.writeHead(answer.status, {
        "Content-Type": answer.headers.get("content-type") ?? "",
      });
      response.end(Buffer.from(await answer.arrayBuffer()));
    } catch {
      // With no bytes at all, a browser would send the request again by itself.
      response.writeHead(200, { "Content-Length": 100 }).write("{", () => response.destroy());
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  link.url = `http://127.0.0.1:${/** @type {any} */ (server.address()).port}`;
  return link;
}

/** A promise that stays pending until `open`. */
export function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => (open = () => resolve(null)));
  return { opened, open };
}

export function cut() {
  throw new Error("The link is down.");
}
