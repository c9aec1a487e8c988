/** @import { MessageId, Send, Thumb } from "./types.js" */
import { ApiElement, register } from "./api-element.js";
import { conversationAt, noticeKillSwitch, switchedOff } from "./conversation.js";
import { CSS, LABELS, thumbsView } from "./thumbs-view.js";

const ID = /^(?!\.+$)[\w.:+@=~-]{1,128}$/;
const HOSTS_ID = /^msg-(.+)-(\d{1,9})$/;

/** @param {MessageId} id */
const asStored = (id) => (/^\d{1,9}$/.test(`${id}`) ? +id : id);

/** A pair of thumbs on one answer. */
export class MessageFeedback extends ApiElement {
  static observedAttributes = ["message-id", "session-id", "message-index", "api-base", "no-retry"];

  /** @type {Thumb | null | undefined} */
  #feedback;
  #justSupplied = false;
  #key = "";
  #refused = "";
  /** @type {(() => void) | undefined} */
  #unwatch;
  #draw = thumbsView(/** @type {ShadowRoot} */ (this.shadowRoot), {
    thumb: (value) => this.#choose((shown) => (shown?.value === value ? null : { value })),
    reason: (code) =>
      this.#choose((shown) => ({ value: -1, reason: shown?.reason === code ? undefined : code })),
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
    } catch (error) {
      noticeKillSwitch(error);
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
    const key = message?.key ?? "";
    const moved = key !== this.#key;
    if (moved) {
      // A thumb supplied for the last message says nothing about this one.
      if (this.#key && !this.#justSupplied) this.#feedback &&= undefined;
      this.#unwatch?.();
      this.#unwatch = message?.conversation.watch(() => this.requestUpdate(), message.send);
      if (message) message.rating.announce = message.announce;
      this.#key = key;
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
    const conversation = conversationAt(this.apiBase + path);
    const messageId = asStored(id);
    const rating = conversation.rating(messageId);
    const ids = { sessionId, messageId, messageIndex: messageId };
    const client = this.client(path);
    /** @type {Send} */
    const send = (...request) =>
      client(...request).catch((error) => {
        if (error?.status === 422) this.#refuse(error.detail);
        throw error;
      });
    return {
      key: `${this.apiBase}${path} ${id}`,
      ids,
      send,
      conversation,
      rating,
      announce: () => this.#emit("feedback-change", { ...ids, feedback: rating.saved }),
    };
  }

  /** @param {(shown: Thumb | null) => Thumb | null} next */
  #choose(next) {
    const message = this.#message();
    if (!message) return;
    const { conversation, send, rating, ids } = message;
    rating.announce = message.announce;
    conversation.choose(send, ids.messageId, next(rating.shown));
  }

  #retry() {
    const message = this.#message();
    if (!message || message.rating.retrying) return;
    const { conversation, send, rating, ids } = message;
    const sendLink = () => conversation.sendLink(send, ids.messageId);
    // A second retry would pay for a second answer.
    if (rating.retried) return sendLink();
    /** @param {MessageId | Promise<MessageId>} coming */
    const link = async (coming) => {
      rating.retrying = true;
      conversation.notify();
      try {
        const id = asStored(await coming);
        // Saving again would move the thumb to the regenerated answer.
        if (id === ids.messageId) return this.refresh();
        rating.link = id;
        await sendLink();
      } finally {
        rating.retrying = false;
        conversation.notify();
      }
    };
    this.#emit("feedback-retry", { ...ids, reason: rating.shown?.reason, link });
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
