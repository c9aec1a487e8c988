/** @import { MessageId, Send, Thumb } from "./types.js" */
import { gist, Rating } from "./rating.js";

const SLOW_MS = 500;
const PAUSES_MS = [0, 1000, 2000, 4000, 8000, 16_000, 32_000];

/** @type {Record<string, Conversation>} */
const conversations = {};
export let switchedOff = false;

/** @param {string} url */
export const conversationAt = (url) => (conversations[url] ??= new Conversation());

/** @param {any} error */
export function noticeKillSwitch(error) {
  if (error?.status !== 404 || error.detail !== "Not found") return;
  switchedOff = true;
  for (const conversation of Object.values(conversations)) conversation.notify();
}

// Another tab may have rated since, or a write may have landed while we were offline.
function catchUp() {
  if (!document.hidden) for (const one of Object.values(conversations)) one.catchUp();
}
globalThis.document?.addEventListener("visibilitychange", catchUp);
for (const type of ["focus", "online"]) globalThis.window?.addEventListener(type, catchUp);

export class Conversation {
  /** @type {Record<MessageId, Rating>} */
  #ratings = Object.create(null);
  /** @type {Map<() => void, Send>} */
  #watchers = new Map();
  #asked = false;
  #known = false;
  #clock = 0;
  #failures = 0;
  /** @type {any} */
  #timer;

  /** @param {MessageId} id */
  rating(id) {
    return (this.#ratings[id] ??= new Rating());
  }

  /** @param {() => void} watcher @param {Send} send */
  watch(watcher, send) {
    this.#watchers.set(watcher, send);
    return async () => {
      this.#watchers.delete(watcher);
      // A page that swaps every element in one render has not left the conversation.
      await Promise.resolve();
      if (this.#watchers.size) return;
      // The next visit starts from the page or the server again.
      this.#asked = this.#known = false;
      for (const rating of Object.values(this.#ratings)) {
        Object.assign(rating, { written: false, problem: "", supplied: undefined });
      }
    };
  }

  notify() {
    for (const watcher of this.#watchers.keys()) watcher();
  }

  load() {
    if (!this.#asked) this.#read();
  }

  catchUp() {
    this.#failures = 0;
    this.#readAfter(50); // One read, though a tab that is shown also gains focus.
  }

  /** @param {number} [pause] */
  #readAfter(pause) {
    clearTimeout(this.#timer);
    this.#timer = pause != null && setTimeout(() => this.#read(), pause);
  }

  async #read() {
    this.#readAfter();
    const [send] = this.#watchers.values();
    if (!send || switchedOff) return;
    this.#asked = true;
    const askedAt = ++this.#clock;
    try {
      const { feedback } = await send("GET", "/feedback");
      for (const id in { ...this.#ratings, ...feedback }) {
        const rating = this.rating(id);
        if (rating.inFlight || rating.heardAt > askedAt) continue;
        const before = gist(rating.saved);
        const isNews = this.#known || rating.supplied || rating.problem;
        rating.heardAt = askedAt;
        rating.restore(Object.hasOwn(feedback, id) ? feedback[id] : null);
        if (isNews && gist(rating.saved) !== before) rating.announce();
        this.sendLink(send, id);
      }
      this.#known = true;
      this.notify();
    } catch (/** @type {any} */ error) {
      noticeKillSwitch(error);
      const isRefusal = error?.status < 500 && error.status !== 429;
      if (isRefusal) this.#asked = false;
      // A catch-up that was asked for meanwhile must not be put off.
      else if (!this.#timer) this.#readAfter(PAUSES_MS[++this.#failures]);
    }
  }

  /** @param {Send} send @param {MessageId} id */
  async sendLink(send, id) {
    const { link, shown } = this.rating(id);
    // A PUT without the reason would remove it.
    if (link != null && shown?.value === -1) {
      await this.choose(send, id, { value: -1, reason: shown.reason });
    }
  }

  /**
   * Sends at once, because the page may be closed before an earlier reply comes.
   * @param {Send} send @param {MessageId} id @param {Thumb | null} thumb
   * @returns {Promise<void>}
   */
  async choose(send, id, thumb) {
    const rating = this.rating(id);
    const path = `/messages/${id}/feedback`;
    thumb &&= { ...thumb, retryMessageId: rating.link };
    rating.shown = thumb;
    rating.problem = "";
    rating.overlapped = rating.inFlight++ > 0;
    this.notify();
    const slowTimer = setTimeout(() => {
      rating.slow = true;
      this.notify();
    }, SLOW_MS);
    let problem = "";
    try {
      rating.restore(await (thumb ? send("PUT", path, thumb) : send("DELETE", path)));
    } catch (/** @type {any} */ error) {
      problem = error?.status === 401 ? "signIn" : "failed";
      noticeKillSwitch(error);
    }
    clearTimeout(slowTimer);
    if (--rating.inFlight) return;
    // Requests that overlapped may have arrived in either order, so say the last one again.
    if (rating.overlapped) return this.choose(send, id, rating.shown);

    rating.attempted = gist(
      thumb && { ...thumb, retryMessageId: rating.link ?? rating.saved?.retryMessageId },
    );
    rating.problem = problem;
    rating.written = !problem;
    rating.heardAt = ++this.#clock;
    rating.slow = false;
    rating.shown = rating.saved;
    this.notify();
    // After a failure, only the server knows whether the write landed.
    if (problem) return this.#readAfter(PAUSES_MS[this.#failures++]);
    this.#failures = 0;
    rating.announce();
  }
}
