/** @import { Reason, Thumb } from "../src/types.js" */
import { h } from "../src/dom.js";
import { MessageFeedback } from "../src/message-feedback.js";
import { byId, parameters, signIn } from "./page.js";

/** @typedef {{ text?: string, toolUse?: { name: string }, toolResult?: object }} Block */
/** @typedef {{ id: string, role: string, content: Block[], metadata?: { feedback?: Thumb } }} Message */

/** The words are the page's own. Only their message's index is stored with the thumb. @type {Record<Reason, string>} */
const CORRECTIONS = {
  wrong: "That was wrong. Check the facts and answer again.",
  instructions: "That ignored my instructions. Follow them and answer again.",
  length: "That was the wrong length. Answer again.",
  tool_failed: "A tool failed. Run it again and answer.",
  outdated: "That was out of date. Use the latest information and answer again.",
  other: "That did not help. Try another way.",
};

const fetchAsUser = signIn();
byId("author").setAttribute("href", `author.html?user=${byId("user").value}`);

/** @type {{ sessionId: string, title: string }} */
let current;
let busy = false;
/** The answer that is on its way. @type {Promise<unknown>} */
let answering = Promise.resolve();

/** @param {string} path @param {object} [body] */
async function host(path, body) {
  const post = {
    method: "POST",
    keepalive: true, // A message that was sent stays sent if the page is reloaded.
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetchAsUser(`/api${path}`, body ? post : {});
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response;
}

/** @param {string} what @param {any} error */
function showProblem(what, error) {
  byId("problem").textContent = `${what} ${error.message}`;
  byId("problem").scrollIntoView({ block: "nearest" });
}

/**
 * @param {Message} message
 * @param {boolean} thumbsIncluded If not, a message without a thumb may still have one.
 */
function messageView({ id, role, content, metadata }, thumbsIncluded) {
  // A turn that uses tools spans several messages. Only the last one gets the thumbs.
  const [{ toolUse, toolResult }] = content;
  if (toolUse) return h("p", { class: "note" }, `Used the tool ${toolUse.name}`);
  if (toolResult) return "";

  const text = content.map((block) => block.text).join("\n");
  if (role === "user") return h("p", { class: "question" }, text);

  const thumbs = new MessageFeedback();
  thumbs.messageId = id;
  thumbs.feedback = thumbsIncluded ? (metadata?.feedback ?? null) : undefined;
  thumbs.fetch = fetchAsUser;

  const copy = h("button", { class: "copy" }, "Copy");
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
    } catch (error) {
      return showProblem("Not copied.", error);
    }
    copy.textContent = "Copied";
    thumbs.signal("copy");
  };
  copy.onblur = () => (copy.textContent = "Copy");
  const more = h("button", { class: "continue" }, "Continue");
  more.onclick = async () => {
    if (await send("Go on.")) thumbs.signal("continue");
  };
  return h("article", {}, h("p", {}, text), h("div", { class: "actions" }, copy, more, thumbs));
}

/** @param {Message[]} messages @param {boolean} thumbsIncluded */
function append(messages, thumbsIncluded) {
  byId("messages").append(...messages.map((message) => messageView(message, thumbsIncluded)));
}

/** @param {boolean} value */
function setBusy(value) {
  busy = value;
  byId("waiting").hidden = !busy;
  // Not `disabled`, which would drop the keyboard's focus.
  for (const one of document.querySelectorAll(".continue, #send")) one.ariaDisabled = `${busy}`;
}

/** Sends a message and resolves to its index, or shows why not and rejects. @param {string} text */
async function say(text) {
  setBusy(true);
  byId("problem").textContent = "";
  try {
    const reply = await host(`/sessions/${current.sessionId}/turns`, { text });
    /** @type {{ messages: Message[] }} */
    const { messages } = await reply.json();
    append(messages, true);
    byId("composer").scrollIntoView({ block: "nearest" });
    return Number(messages[0].id.split("-").at(-1));
  } catch (error) {
    showProblem("Your message was not sent.", error);
    throw error;
  } finally {
    setBusy(false);
  }
}

/** The same, once the answers before it have come. @param {string} text */
function sayInTurn(text) {
  const said = answering.then(() => say(text));
  answering = said.catch(() => {});
  return said;
}

/** Resolves to whether it was sent. @param {string} text */
async function send(text) {
  return (
    !busy &&
    sayInTurn(text).then(
      () => true,
      () => false,
    )
  );
}

/** @param {{ sessionId: string, title: string }} session */
function sessionLink({ sessionId, title }) {
  const query = new URLSearchParams({ user: byId("user").value, session: sessionId });
  return h(
    "a",
    { href: `?${query}`, "aria-current": sessionId === current.sessionId ? "page" : null },
    title,
  );
}

byId("messages").addEventListener("feedback-retry", (event) => {
  const { reason, link } = event.detail;
  // If it fails, `say` shows why, and the retry is offered again.
  link(sayInTurn(CORRECTIONS[reason ?? "other"])).catch(() => {});
});

byId("composer").onsubmit = async (event) => {
  event.preventDefault();
  const question = byId("question");
  const text = question.value;
  if (busy) return;
  // It is emptied now, so that the next question can be typed during the wait.
  question.value = "";
  if (!(await send(text))) question.value = `${text} ${question.value}`.trim();
};

async function load() {
  /** @type {{ sessions: { sessionId: string, title: string }[] }} */
  const { sessions } = await (await host("/sessions")).json();
  current =
    sessions.find(({ sessionId }) => sessionId === parameters.get("session")) ?? sessions[0];
  if (!current) {
    const note = "This user has no conversations. Open the admin console, or switch user.";
    return byId("messages").append(h("p", { class: "note" }, note));
  }
  byId("title").textContent = current.title;
  byId("sessions").append(...sessions.map(sessionLink));
  byId("admin").setAttribute("href", `admin.html?session=${encodeURIComponent(current.sessionId)}`);

  const reply = await host(`/sessions/${current.sessionId}/messages`);
  const thumbsIncluded = reply.headers.get("X-Response-Feedback-Thumbs") === "included";
  /** @type {{ messages: Message[] }} */
  const { messages } = await reply.json();
  append(messages, thumbsIncluded);
  byId("composer").hidden = false;
}

load().catch((error) => showProblem("The conversation did not load. Reload to try again.", error));
