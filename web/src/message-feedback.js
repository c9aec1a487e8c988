/** @import { Send, Thumb } from "./types.js" */
import { ApiElement, register } from "./api-element.js";
import { Conversation, conversations } from "./conversation.js";
import { asStored } from "./rating.js";
import { CSS, LABELS, thumbsView } from "./thumbs-view.js";

const ID = /^(?!\.+$)[\w.:+@=~-]{1,128}$/;
const HOSTS_ID = /^msg-(.+)-(\d{1,9})$/;

let switchedOff = false;

/** A pair of thumbs on one answer. */
export class MessageFeedback extends ApiElement {
  static observedAttributes = ["message-id", "session-id", "message-index", "api-base", "no-retry"];

  /** @type {Thumb | null | undefined} */
  #feedback;
  #justSupplied = false;
  /** @type {object | undefined} */
  #shown;
  #refused = "";
  /** @type {(() => void) | undefined} */
  #unwatch;
  #draw = thumbsView(/** @type {ShadowRoot} */ (this.shadowRoot), {
    thumb: (value) => this.#rating()?.press(value),
    reason: (code) => {
      const rating = this.#rating();
      rating?.choose({ value: -1, reason: rating.shown?.reason === code ? undefined : code });
    },
    retry: () => this.#retry(),
  });

  constructor() {
    super(CSS, LABELS);
  }

  get messageId() {
    return this.getAttribute("message-id");
  }
  set messageId(value) {
    this.reflect("message-id", value);
  }

  get sessionId() {
    return this.getAttribute("session-id");
  }
  set sessionId(value) {
    this.reflect("session-id", value);
  }

  /** @returns {string | number | null} */
  get messageIndex() {
    return this.getAttribute("message-index");
  }
  set messageIndex(value) {
    this.reflect("message-index", value);
  }

  /** The message's `metadata.feedback`: null for none, undefined to ask the server. */
  get feedback() {
    return this.#feedback;
  }
  set feedback(value) {
    this.#feedback = value;
    this.#justSupplied = true;
    this.requestUpdate();
  }

  /** Resolves to whether the server took it. @param {"copy" | "continue"} kind */
  async signal(kind) {
    const message = this.#message();
    try {
      await message?.send("POST", `/messages/${message.ids.messageId}/signals`, { kind });
      return !!message;
    } catch {
      return false;
    }
  }

  refresh() {
    this.#message()?.conversation.catchUp();
  }

  disconnectedCallback() {
    this.requestUpdate();
  }

  /** @protected */
  update() {
    const message = this.isConnected ? this.#message() : undefined;
    const moved = message?.rating !== this.#shown;
    if (moved) {
      // A thumb supplied for the last message says nothing about this one.
      if (this.#shown && !this.#justSupplied) this.#feedback &&= undefined;
      this.#unwatch?.();
      this.#unwatch = message?.conversation.watch(() => this.requestUpdate(), message.send);
      this.#shown = message && this.#rating();
    }
    if (moved || this.#justSupplied) {
      if (this.#feedback === undefined) message?.conversation.load();
      else message?.rating.supply(this.#feedback);
    }
    this.#justSupplied = false;
    this.#draw(message?.rating, this.labels, !this.hasAttribute("no-retry"));
  }

  #message() {
    let { sessionId, messageId: id, messageIndex: index } = this;
    if (sessionId && index) id = `msg-${sessionId}-${index}`;
    if (!id || switchedOff) return;
    const hosts = HOSTS_ID.exec(id);
    if (hosts && (sessionId || hosts[1]) === hosts[1]) [, sessionId, id] = hosts;
    else if (!sessionId || index) return this.#refuse("Set session-id and message-id.");
    if (!ID.test(sessionId) || !ID.test(id)) return this.#refuse(`An id must match ${ID}.`);
    const path = `/sessions/${sessionId}`;
    const url = this.apiBase + path;
    const conversation = (conversations[url] ??= new Conversation(url));
    const messageId = asStored(id);
    const rating = conversation.rating(messageId);
    const ids = { sessionId, messageId, messageIndex: messageId };
    const client = this.client(path);
    /** @type {Send} */
    const send = (...request) =>
      client(...request).catch((error) => {
        if (error?.status === 404 && error.detail === "Not found") {
          switchedOff = true;
          for (const one of Object.values(conversations)) one.notify();
        }
        if (error?.status === 422) this.#refuse(error.detail);
        throw error;
      });
    return { ids, send, conversation, rating };
  }

  /** The message's rating, which from now on speaks through this element. */
  #rating() {
    const message = this.#message();
    if (!message) return;
    const { rating, ids, send } = message;
    const path = `/messages/${ids.messageId}/feedback`;
    rating.announce = () =>
      switchedOff || this.#emit("feedback-change", { ...ids, feedback: rating.saved });
    rating.write = ({ thumb, at }) =>
      send(thumb ? "PUT" : "DELETE", path, thumb ?? undefined, { "X-Clicked-At": `${at}` });
    return rating;
  }

  #retry() {
    const rating = this.#rating();
    if (!rating || rating.retrying) return;
    // A second retry would pay for a second answer.
    if (rating.retryId != null) return rating.sendLink();
    const link = rating.linkTo.bind(rating);
    this.#emit("feedback-retry", { ...this.#message()?.ids, reason: rating.shown?.reason, link });
  }

  /** @param {string} cause @returns {undefined} */
  #refuse(cause) {
    const messageId = this.messageIndex ?? this.messageId;
    if (this.#refused === messageId + cause) return;
    this.#refused = messageId + cause;
    console.error(cause, this);
    this.#emit("feedback-error", { sessionId: this.sessionId, messageId, cause });
  }

  /** @param {string} type @param {object} detail */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}

register("message-feedback", MessageFeedback);
