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

const fetchAsUser = signIn("user-1");

/** @param {string} path @param {object} [body] */
async function host(path, body) {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetchAsUser(`/api${path}`, body ? post : {});
  if (!response.ok) throw new Error(`The stand-in host answered ${response.status}.`);
  return response.json();
}

/** @param {Message} message */
function messageView({ id, role, content, metadata }) {
  // A turn that uses tools spans several messages. Only the last one gets the thumbs.
  const [{ toolUse, toolResult }] = content;
  if (toolUse) return h("p", { class: "note" }, `Used the tool ${toolUse.name}`);
  if (toolResult) return "";

  const text = content.map((block) => block.text).join("\n");
  if (role === "user") return h("p", { class: "question" }, text);

  const thumbs = new MessageFeedback();
  thumbs.messageId = id;
  thumbs.feedback = metadata?.feedback ?? null;
  thumbs.fetch = fetchAsUser;

  const copy = h("button", { class: "copy" }, "Copy");
  copy.onclick = async () => {
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
    thumbs.signal("copy");
  };
  copy.onblur = () => (copy.textContent = "Copy");
  const more = h("button", { class: "continue" }, "Continue");
  more.onclick = () => {
    thumbs.signal("continue");
    say("Go on.");
  };
  return h("article", {}, h("p", {}, text), h("div", { class: "actions" }, copy, more, thumbs));
}

/** Sends a message and resolves to its index. @param {string} text */
async function say(text) {
  /** @type {{ messages: Message[] }} */
  const { messages } = await host(`/sessions/${current.sessionId}/turns`, { text });
  byId("problem").textContent = "";
  byId("messages").append(...messages.map(messageView));
  byId("composer").scrollIntoView({ block: "nearest" });
  return Number(messages[0].id.split("-").at(-1));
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

addEventListener(
  "unhandledrejection",
  ({ reason }) => (byId("problem").textContent = reason.message),
);

byId("messages").addEventListener("feedback-retry", (event) => {
  const { reason, link } = event.detail;
  link(say(CORRECTIONS[reason ?? "other"]));
});

byId("composer").onsubmit = async (event) => {
  event.preventDefault();
  await say(byId("question").value);
  byId("question").value = "";
};

/** @type {{ sessions: { sessionId: string, title: string }[] }} */
const { sessions } = await host("/sessions");
const current =
  sessions.find(({ sessionId }) => sessionId === parameters.get("session")) ?? sessions[0];

if (current) {
  byId("title").textContent = current.title;
  byId("sessions").append(...sessions.map(sessionLink));
  byId("admin").setAttribute("href", `admin.html?session=${current.sessionId}`);
  const { messages } = await host(`/sessions/${current.sessionId}/messages`);
  byId("messages").append(...messages.map(messageView));
  byId("composer").hidden = false;
} else {
  byId("messages").append(
    h(
      "p",
      { class: "note" },
      "This user has no conversations. Open the admin page, or switch user.",
    ),
  );
}
