/** @import { MessageId, Thumb } from "./types.js" */
import { ApiElement, register } from "./api-element.js";
import { conversationAt, noticeKillSwitch, switchedOff } from "./conversation.js";
import { asStored, idsOf } from "./message-ids.js";
import { CSS, LABELS, thumbsView } from "./thumbs-view.js";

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

  /** Asks the server again, as after an answer was regenerated under the same id. */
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
    const index = this.sessionId && this.messageIndex;
    const id = index || this.messageId;
    if (!id || switchedOff) return;
    const found = idsOf(this.sessionId || null, `${id}`, !index);
    if (typeof found === "string") return this.#refuseId(found);
    const path = `/sessions/${found.sessionId}`;
    const conversation = conversationAt(this.apiBase + path);
    const rating = conversation.rating(found.messageId);
    const ids = { ...found, messageIndex: found.messageId };
    return {
      key: `${this.apiBase}${path} ${found.messageId}`,
      ids,
      send: this.client(path),
      conversation,
      rating,
      announce: () => this.#emit("feedback-change", { ...ids, feedback: rating.saved }),
    };
  }

  /** @param {(shown: Thumb | null) => Thumb | null} next */
  #choose(next) {
    const message = this.#message();
    if (!message) return;
    const { conversation, send, ids, rating, announce } = message;
    rating.announce = announce;
    rating.refuseId = (cause) => this.#refuseId(cause);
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
        const id = await coming;
        // Regenerated in place. Saving the thumb again would move it to the new answer.
        if (id != null && asStored(id) === ids.messageId) return this.refresh();
        rating.link = id == null ? id : asStored(id);
        await sendLink();
      } finally {
        rating.retrying = false;
        conversation.notify();
      }
    };
    this.#emit("feedback-retry", { ...ids, reason: rating.shown?.reason, link });
  }

  /** Once for each id and cause. @param {string} cause @returns {undefined} */
  #refuseId(cause) {
    const detail = {
      sessionId: this.sessionId,
      messageId: this.messageIndex ?? this.messageId,
      cause,
    };
    const told = JSON.stringify(detail);
    if (this.#refused === told) return;
    this.#refused = told;
    console.error(`<message-feedback> cannot use this id: ${told}`);
    this.#emit("feedback-error", detail);
  }

  /** @param {string} type @param {object} detail */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}

register("message-feedback", MessageFeedback);
