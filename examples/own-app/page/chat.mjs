import "/elements/message-feedback.js";

/** @type {(selector: string) => any} */
const one = (selector) => document.querySelector(selector);

const { issuer, feedbackApi, models } = await (await fetch("/settings")).json();
const chatId = location.hash.slice(1) || crypto.randomUUID();
history.replaceState(null, "", `#${chatId}`);

/** The stand-in asks for no password. @param {string} user */
const tokenOf = async (user) => (await fetch(`${issuer}/tokens/${user}`, { method: "POST" })).text();

/** @param {string} url @param {RequestInit} [init] */
async function fetchSignedIn(url, init = {}) {
  const Authorization = `Bearer ${await tokenOf("user-1")}`;
  return fetch(url, { ...init, headers: { ...init.headers, Authorization } });
}

/** @param {{ id: string, role: string, text: string }} message */
function show({ id, role, text }) {
  const article = Object.assign(document.createElement("article"), { className: role });
  article.append(Object.assign(document.createElement("p"), { textContent: text }));
  if (role === "assistant") {
    const thumbs = document.createElement("message-feedback");
    thumbs.apiBase = feedbackApi;
    thumbs.fetch = fetchSignedIn;
    thumbs.sessionId = chatId;
    thumbs.messageId = id;
    thumbs.setAttribute("no-retry", "");
    article.append(thumbs);
  }
  one("#messages").append(article);
}

/** Shows the messages that the server answers with. @param {RequestInit} [init] */
async function exchange(init) {
  one("#send").disabled = true;
  const response = await fetchSignedIn(`/chats/${chatId}/messages`, init).catch(() => null);
  if (response?.ok) (await response.json()).forEach(show);
  one("#problem").textContent = response?.ok ? "" : "That did not work. Try again.";
  one("#send").disabled = false;
  return response?.ok;
}

one("select").append(...models.map((/** @type {string} */ model) => new Option(model)));
one("form").onsubmit = async (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  const body = JSON.stringify({ text: one("input").value, model: one("select").value });
  const headers = { "Content-Type": "application/json" };
  if (await exchange({ method: "POST", headers, body })) one("input").value = "";
};

// The console asks the page that opened it for a token, so that none is ever in a URL.
const consoleOrigin = new URL(feedbackApi).origin;
addEventListener("message", async ({ origin, source, data }) => {
  if (origin === consoleOrigin && data === "response-feedback:token?")
    source?.postMessage({ token: await tokenOf("admin") }, { targetOrigin: consoleOrigin });
});
one("#console").onclick = () => open(`${feedbackApi}/admin/feedback/console`);
one("#console").disabled = false;

await exchange();
