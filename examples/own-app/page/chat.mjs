import "/elements/message-feedback.js";

/** @type {(selector: string) => any} */
const one = (selector) => document.querySelector(selector);

const { issuer, feedbackApi, models } = await (await fetch("/settings")).json();
const chatId = location.hash.slice(1) || crypto.randomUUID();
history.replaceState(null, "", `#${chatId}`);

/** The stand-in asks for no password. @param {string} user */
const tokenOf = async (user) =>
  (await fetch(`${issuer}/tokens/${user}`, { method: "POST" })).text();

let token = await tokenOf("user-1");

/**
 * Sends at once, with the token at hand. A click that waited for one would be lost if the tab closed.
 * @param {string} url @param {RequestInit} [init]
 */
async function fetchSignedIn(url, init = {}) {
  const send = () =>
    fetch(url, { ...init, headers: { ...init.headers, Authorization: `Bearer ${token}` } });
  const response = await send();
  if (response.status !== 401) return response;
  token = await tokenOf("user-1");
  return send();
}

/** @param {{ id: string, role: string, text: string }} message @param {boolean} isNew */
function show({ id, role, text }, isNew) {
  const article = Object.assign(document.createElement("article"), { className: role });
  article.append(Object.assign(document.createElement("p"), { textContent: text }));
  if (role === "assistant") {
    const thumbs = document.createElement("message-feedback");
    thumbs.apiBase = feedbackApi;
    thumbs.fetch = fetchSignedIn;
    thumbs.sessionId = chatId;
    thumbs.messageId = id;
    if (isNew) thumbs.feedback = null; // It has no thumb yet, so there is no need to ask.
    thumbs.setAttribute("no-retry", "");
    article.append(thumbs);
  }
  one("#messages").append(article);
}

/** Shows the messages that the server answers with. @param {RequestInit} [init] */
async function exchange(init) {
  one("#send").ariaDisabled = "true"; // Not `disabled`, which would drop the keyboard's focus.
  const response = await fetchSignedIn(`/chats/${chatId}/messages`, init).catch(() => null);
  const messages = response?.ok && (await response.json().catch(() => null));
  for (const message of messages || []) show(message, !!init);
  one("#problem").textContent = messages ? "" : "That did not work. Try again.";
  one("#send").ariaDisabled = "false";
  return !!messages;
}

one("select").append(...models.map((/** @type {string} */ model) => new Option(model)));
one("form").onsubmit = async (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  if (one("#send").ariaDisabled === "true") return;
  const input = one("input");
  const text = input.value;
  input.value = ""; // The next question can be typed during the wait.
  const body = JSON.stringify({ text, model: one("select").value });
  const headers = { "Content-Type": "application/json" };
  const isSent = await exchange({ method: "POST", headers, body });
  if (!isSent) input.value = `${text} ${input.value}`.trim();
};

// The console asks the page that opened it for a token, so that none is ever in a URL.
const consoleOrigin = new URL(feedbackApi).origin;
addEventListener("message", async ({ origin, source, data }) => {
  if (origin === consoleOrigin && data === "response-feedback:token?")
    source?.postMessage({ token: await tokenOf("admin") }, { targetOrigin: consoleOrigin });
});
one("#console").onclick = () => open(`${feedbackApi}/admin/feedback/console`);
one("#console").disabled = one("#send").disabled = false;

await exchange();
