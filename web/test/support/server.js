// What the server holds, read and written without the browser.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";

export const { DEMO_URL = "", DEMO_TABLE = "", DEMO_COMMAND = "" } = process.env;
assert.ok(DEMO_URL, "Run this through make, which starts the demo.");

/** Only these reach a command, so that the caller's AWS profile cannot come into it. */
export const DEMO_SETTINGS = Object.fromEntries(
  DEMO_TABLE.split(" ").map((setting) => setting.split(/=(.*)/)),
);

/** As user-1, or as the admin on admin routes. @param {string} method @param {string} path @param {object} [body] */
export async function api(method, path, body) {
  const response = await fetch(`${DEMO_URL}/try/api${path}`, {
    method,
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  assert.ok(response.ok, `${method} ${path} answered ${response.status}`);
  return response.status === 204 ? null : response.json();
}

/** A conversation of user-1's that no other test touches. Its answers are 1, 3, 5… */
export async function newSession(turns = 0, prefix = "") {
  const id = prefix + randomUUID();
  const path = `/sessions/${id}`;
  await api("GET", `${path}/feedback`);
  for (let turn = 0; turn < turns; turn++) await api("POST", `${path}/turns`, { text: "Why?" });
  return {
    id,
    /** @param {number} index @param {object} thumb */
    put: (index, thumb) => api("PUT", `${path}/messages/${index}/feedback`, thumb),
    /** @param {number} index */
    erase: (index) => api("DELETE", `${path}/messages/${index}/feedback`),
    async thumbs() {
      const { feedback } = await api("GET", `${path}/feedback`);
      for (const thumb of Object.values(feedback)) delete thumb.updatedAt;
      return feedback;
    },
    profile: async () => (await api("GET", `/admin/costs${path}/profile`)).feedback,
  };
}

/** Always signed in as the admin. */
export const CONSOLE = "/try/api/admin/feedback/console";
