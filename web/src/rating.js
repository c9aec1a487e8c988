/** @import { Click, MessageId, Thumb } from "./types.js" */
/** @import { Conversation } from "./conversation.js" */
import { TIMEOUT_MS } from "./api-element.js";

const SLOW_MS = 500;
const DOUBLE_CLICK_MS = 1000;
const IN_DOUBT_MS = 60_000;
const LONGEST_RETRY_MS = 600_000;

/** @param {MessageId} id */
export const asStored = (id) => (/^\d{1,9}$/.test(`${id}`) ? +id : id);

/** @param {Thumb | null} [thumb] */
const gist = (thumb, link = thumb?.retryMessageId) => [thumb?.value, thumb?.reason, link].join();

/** One message's thumb. It outlives elements. */
export class Rating {
  /** Undefined while unknown. @type {Thumb | null | undefined} */
  saved;
  /** Until it is saved. @type {MessageId | undefined} */
  link;
  /** For a double-click. @type {Thumb | undefined} */
  withdrawn;
  /** @type {string | undefined} */
  supplied;
  written = false;
  inFlight = 0;
  announce = () => {};
  /** @type {(click: Click) => Promise<Thumb | null>} */
  write = async () => null;
  /** @type {Click} */
  #click = { thumb: null, at: 0, until: 0, state: "saved" };
  #retry = { until: 0 };
  #heardAt = -1;
  #newestReply = 0;
  #overlapped = false;
  #id;
  #conversation;

  /** @param {MessageId} id @param {Conversation} conversation */
  constructor(id, conversation) {
    this.#id = asStored(id);
    this.#conversation = conversation;
  }

  get state() {
    return this.#click.landed ? "saved" : this.#click.state;
  }

  get shown() {
    return this.state === "saving" ? this.#click.thumb : this.saved;
  }

  get waitLabel() {
    const { failure } = this.#conversation;
    if (this.state === "saving") return this.#click.slow && "pending";
    return this.state === "saved" && this.saved === undefined && failure && `${failure}ToLoad`;
  }

  get retryId() {
    return this.link ?? this.saved?.retryMessageId;
  }

  get retrying() {
    return this.#retry.until > Date.now();
  }

  get inDoubt() {
    return !this.inFlight && this.#click.until > Date.now();
  }

  listen() {
    this.#conversation.listen(this.#id, (click) => {
      if (click.at < this.#click.at) return;
      this.link = click.thumb?.retryMessageId ?? this.link;
      this.#become(click);
    });
    this.#conversation.listen(`${this.#id}/retry`, (retry) => {
      this.#retry = retry;
      this.#after(retry.until - Date.now(), () => this.#conversation.catchUp());
      this.#conversation.notify();
    });
  }

  /** @param {1 | -1} value */
  press(value) {
    const { shown, withdrawn } = this;
    if (!shown && withdrawn?.value === value) {
      this.link = withdrawn.retryMessageId;
      this.choose(withdrawn);
    } else if (shown?.value !== value) {
      this.choose({ value });
    } else if (!this.#click.held) {
      const thumb = (this.withdrawn = { ...shown, retryMessageId: this.retryId });
      this.#after(DOUBLE_CLICK_MS, () => this.withdrawn === thumb && (this.withdrawn = undefined));
      this.choose(null);
    }
  }

  /** @param {Thumb | null} thumb */
  async choose(thumb) {
    thumb &&= { value: thumb.value, reason: thumb.reason, retryMessageId: this.link };
    const at = Math.max(Date.now(), this.#click.at + 1);
    // A PUT without its reason would remove that.
    const held = this.saved === undefined && !this.inFlight && gist(thumb) === gist({ value: -1 });
    this.#share({ thumb, at, until: at + IN_DOUBT_MS, state: "saving" }, held);
    if (!held) return this.#send();
    for (const type of ["beforeunload", "pagehide"]) {
      addEventListener(type, () => this.#click.held && this.#send());
    }
    this.#conversation.catchUp();
  }

  async sendLink() {
    if (this.link != null && this.shown?.value === -1) await this.choose(this.shown);
  }

  /** @param {MessageId | Promise<MessageId>} coming */
  async linkTo(coming) {
    const share = (until = 0) => {
      this.#conversation.share(`${this.#id}/retry`, (this.#retry = { until }));
      this.#conversation.notify();
    };
    addEventListener("pagehide", () => this.#retry === mine && share());
    share(Date.now() + LONGEST_RETRY_MS);
    const mine = this.#retry;
    try {
      const id = asStored(await coming);
      // Saving again would move the thumb to the regenerated answer.
      if (id === this.#id) return this.#conversation.catchUp();
      this.link = id;
      await this.sendLink();
    } finally {
      share();
    }
  }

  /** @param {Thumb | null} thumb @param {number} askedAt */
  hear(thumb, askedAt) {
    if (this.inFlight || this.#heardAt >= askedAt) return;
    const click = this.#click;
    const { failure } = this.#conversation;
    if (failure) return click.held && this.#end(failure);
    const isNews = (this.saved !== undefined || click.at) && gist(thumb) !== gist(this.saved);
    this.#take(thumb, askedAt);
    if (click.held) return thumb?.value === -1 ? this.#end("saved", thumb) : this.#send();
    if (isNews) this.announce();
    if (click.landed && !this.inDoubt) click.state = "saved";
    click.landed = this.#has(click);
    // Only the link is missing.
    if (click.mine && this.inDoubt && !click.landed && this.#has(click, this.link)) this.#send();
  }

  /** A page that renders the same data again must not undo a click. @param {Thumb | null} thumb */
  supply(thumb) {
    const json = JSON.stringify(thumb);
    if (this.supplied ? this.supplied !== json : !this.written) this.saved = thumb;
    this.supplied = json;
  }

  /** At once, because the page may close before an earlier reply comes. @returns {Promise<void>} */
  async #send() {
    const click = this.#click;
    click.held = false;
    this.#overlapped = this.inFlight++ > 0;
    /** @type {Click["state"]} */
    let state = "failed";
    try {
      const thumb = await this.write(click);
      if (click.at >= this.#newestReply) this.#take(thumb);
      this.#newestReply = Math.max(this.#newestReply, click.at);
      if (this.#has(click)) state = "saved";
    } catch (/** @type {any} */ error) {
      if (error?.status === 401) state = "signIn";
      // A closing page sees a false failure, but runs no timer.
      await new Promise((next) => setTimeout(next, 0));
    }
    if (--this.inFlight) return;
    if (!this.#click.mine) return this.#conversation.catchUp();
    // If our clock is far off, the server orders clicks as they arrive.
    if (this.#overlapped || click.at !== this.#click.at) return this.#send();
    this.#end(state, state === "saved" ? this.saved : click.thumb);
  }

  /** @param {Click} click */
  #has({ thumb }, link = this.saved?.retryMessageId) {
    return gist(this.saved, link) === gist(thumb, thumb?.retryMessageId ?? link);
  }

  /** @param {Click["state"]} state */
  #end(state, thumb = this.#click.thumb) {
    const { at, until } = this.#click;
    this.#share({ thumb, at, until: state === "saved" ? 0 : until, state });
  }

  /** @param {Click} click */
  #share(click, held = false) {
    this.#conversation.share(this.#id, click);
    this.#become({ ...click, held, mine: true });
  }

  /** @param {Click} click */
  #become(click) {
    this.#click = click;
    if (click.state === "saving") {
      this.#after(click.at + SLOW_MS - Date.now(), () => (click.slow = true));
      this.#after(click.at + TIMEOUT_MS - Date.now(), () => (click.state = "failed"));
    } else this.#heardAt = performance.now();
    if (click.state === "saved") {
      this.#take(click.thumb);
      this.written = true;
      this.announce();
    }
    this.#conversation.notify();
  }

  /** @param {Thumb | null} thumb */
  #take(thumb, at = performance.now()) {
    this.saved = thumb;
    this.#heardAt = at;
    if (thumb?.retryMessageId === this.link) this.link = undefined;
  }

  /** @param {number} ms @param {() => unknown} change */
  #after(ms, change) {
    setTimeout(() => (change(), this.#conversation.notify()), ms);
  }
}
