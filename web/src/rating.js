/** @import { Click, MessageId, Thumb } from "./types.js" */
import { isFresh, recall, share } from "./clicks.js";

const SLOW_MS = 500;
const DOUBLE_CLICK_MS = 2000;

let clock = 0;
export const tick = () => ++clock;

/** @param {Thumb | null} thumb */
export const gist = (thumb) => [thumb?.value, thumb?.reason, thumb?.retryMessageId].join();

/** One message's thumb. It outlives elements. `Click` in types.js draws its states. */
export class Rating {
  /** @type {Thumb | null} */
  saved = null;
  /** @type {Click} */
  last = { thumb: null, at: 0, state: "saved" };
  /** @type {string | undefined} */
  supplied;
  /** Until the server has it. @type {MessageId | undefined} */
  link;
  heardAt = 0;
  written = false;
  inFlight = 0;
  slow = false;
  retrying = false;
  announce = () => {};
  /** @type {(click: Click) => Promise<Thumb | null>} */
  write = async () => null;
  #overlapped = false;
  #key;
  #changed;

  /** @param {string} key @param {() => void} changed */
  constructor(key, changed) {
    this.#key = key;
    this.#changed = changed;
  }

  get shown() {
    return this.last.state === "saving" ? this.last.thumb : this.saved;
  }

  get retryId() {
    return this.link ?? this.saved?.retryMessageId;
  }

  /** Only the server knows whether the last click landed. */
  get inDoubt() {
    const { state } = this.last;
    return !this.inFlight && (state === "saving" || (state !== "saved" && isFresh(this.last)));
  }

  /** @param {1 | -1} value */
  press(value) {
    const { shown, last } = this;
    if (shown?.value === value) {
      return this.choose(null, { ...shown, retryMessageId: this.retryId });
    }
    const undoes = last.withdrawn?.value === value && Date.now() - last.at < DOUBLE_CLICK_MS;
    if (undoes) this.link = last.withdrawn?.retryMessageId;
    return this.choose({ value, reason: undoes ? last.withdrawn?.reason : undefined });
  }

  /** @param {Thumb | null} thumb @param {Thumb} [withdrawn] */
  choose(thumb, withdrawn) {
    thumb &&= { value: thumb.value, reason: thumb.reason, retryMessageId: this.link };
    const at = Math.max(Date.now(), this.last.at + 1);
    share(this.#key, (this.last = { thumb, at, withdrawn, state: "saving" }));
    return this.#send();
  }

  /** With the last click, because a PUT without its reason would remove that. */
  async sendLink() {
    const thumb = this.last.state === "saved" ? this.saved : this.last.thumb;
    if (this.link == null || thumb?.value !== -1) return;
    const isRepeat = thumb.retryMessageId === this.link;
    await (isRepeat ? this.#send() : this.choose(thumb));
  }

  /** Finishes a click that an earlier page left unsaved. */
  resume() {
    const click = recall(this.#key);
    if (!click || click.at <= this.last.at) return;
    this.follow({ ...click, state: "saving" });
    this.#send();
  }

  /** @param {Click} click From another page. */
  follow(click) {
    if (click.at < this.last.at) return;
    if (click.at === this.last.at && this.last.state === "saved") return;
    this.last = click;
    this.heardAt = tick();
    this.link = click.thumb?.retryMessageId;
    if (click.state === "saved") this.#take(click.thumb);
    this.#changed();
  }

  /** @param {Thumb | null} thumb What the server holds. */
  hear(thumb) {
    this.saved = thumb;
    if (thumb?.retryMessageId === this.link) this.link = undefined;
    const { thumb: wanted, state } = this.last;
    if (this.inFlight || state === "saved") return;
    const landed = gist(thumb) === gist(wanted && { ...wanted, retryMessageId: this.retryId });
    if (landed || (state === "saving" && !isFresh(this.last))) this.#end("saved");
  }

  /** A page that renders the same data again must not undo a click. @param {Thumb | null} thumb */
  supply(thumb) {
    const json = JSON.stringify(thumb);
    if (this.supplied ? this.supplied !== json : !this.written) this.saved = thumb;
    this.supplied = json;
  }

  /** At once, because the page may close before an earlier reply comes. @returns {Promise<void>} */
  async #send() {
    const click = this.last;
    this.#overlapped = this.inFlight++ > 0;
    this.#changed();
    const timer = setTimeout(() => ((this.slow = true), this.#changed()), SLOW_MS);
    /** @type {Click["state"]} */
    let state = "saved";
    try {
      const stored = await this.write(click);
      this.hear(stored);
      const { value, reason } = click.thumb ?? {};
      if (stored?.value !== value || stored?.reason !== reason) state = "failed";
    } catch (/** @type {any} */ error) {
      state = error?.status === 401 ? "signIn" : "failed";
    }
    clearTimeout(timer);
    if (--this.inFlight) return;
    // A withdrawal leaves no row to keep out a put that arrives late, so say it again.
    if (this.#overlapped || click.at !== this.last.at) return this.#send();
    this.slow = false;
    this.heardAt = tick();
    this.#end(state);
    if (state === "saved") this.#take(this.saved);
    this.#changed();
  }

  /** @param {Click["state"]} state */
  #end(state) {
    const thumb = state === "saved" ? this.saved : this.last.thumb;
    share(this.#key, (this.last = { ...this.last, thumb, state }));
  }

  /** @param {Thumb | null} thumb */
  #take(thumb) {
    this.hear(thumb);
    this.written = true;
    this.announce();
  }
}
