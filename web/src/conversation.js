/** @import { MessageId, Send } from "./types.js" */
import { Rating } from "./rating.js";

const PREFIX = "response-feedback ";

/** @type {Record<string, Conversation>} */
export const conversations = {};

/** @param {string} key */
function recall(key) {
  try {
    return [JSON.parse(localStorage[key])].find(({ until }) => until > Date.now());
  } catch {}
}

// Another device may have rated since, or a write may have landed while we were offline.
function catchUp() {
  if (!document.hidden) for (const one of Object.values(conversations)) one.catchUp();
}
globalThis.document?.addEventListener("visibilitychange", catchUp);
for (const type of ["focus", "online"]) globalThis.window?.addEventListener(type, catchUp);

/** Hears of thumbs from the server, and of clicks from other tabs. */
export class Conversation {
  /** @type {"failed" | "signIn" | undefined} */
  failure;
  /** @type {Record<MessageId, Rating>} */
  #ratings = Object.create(null);
  /** @type {Map<() => void, Send>} */
  #watchers = new Map();
  #asked = false;
  #known = false;
  #tries = 0;
  /** @type {any} */
  #timer;
  #url;

  /** @param {string} url */
  constructor(url) {
    this.#url = url;
  }

  /** @param {MessageId} id */
  rating(id) {
    if (!this.#ratings[id]) {
      const rating = (this.#ratings[id] = new Rating(id, this));
      if (this.#known) rating.saved = null;
      rating.listen();
    }
    return this.#ratings[id];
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
        Object.assign(rating, { saved: undefined, supplied: undefined, written: false });
      }
    };
  }

  /** @param {MessageId} id @param {{ until: number }} note */
  share(id, note) {
    try {
      localStorage[`${PREFIX}${this.#url} ${id}`] = JSON.stringify(note);
      for (const key of Object.keys(localStorage)) {
        if (key.startsWith(PREFIX) && !recall(key)) localStorage.removeItem(key);
      }
    } catch {} // Storage can be forbidden, or full.
  }

  /** @param {MessageId} id @param {(note: any) => void} hear */
  listen(id, hear) {
    const key = `${PREFIX}${this.#url} ${id}`;
    addEventListener("storage", (event) => {
      if (event.key === key && event.newValue) hear(JSON.parse(event.newValue));
    });
    const note = recall(key);
    if (note) hear(note);
  }

  notify() {
    for (const watcher of this.#watchers.keys()) watcher();
    const ratings = Object.values(this.#ratings);
    if ((this.failure && !document.hidden) || ratings.some((one) => one.inDoubt)) {
      this.#timer ||= setTimeout(() => this.#read(), Math.min(500 * 2 ** this.#tries++, 15_000));
    } else if (!ratings.some((one) => one.inFlight)) this.#tries = 0;
  }

  load() {
    if (!this.#asked) this.#read();
  }

  catchUp() {
    this.#tries = 0;
    clearTimeout(this.#timer);
    // One read, though a tab that is shown also gains focus.
    this.#timer = setTimeout(() => this.#read(), 50);
  }

  async #read() {
    this.#timer = clearTimeout(this.#timer);
    const [send] = this.#watchers.values();
    if (!send) return;
    this.#asked = true;
    const askedAt = performance.now();
    /** @type {any} */
    let feedback = {};
    try {
      ({ feedback } = await send("GET", "/feedback"));
      this.failure = undefined;
    } catch (/** @type {any} */ { status }) {
      // A new session has no row yet.
      this.failure = status === 404 ? undefined : status === 401 ? "signIn" : "failed";
    }
    for (const id in { ...this.#ratings, ...feedback }) {
      this.rating(id).hear(Object.hasOwn(feedback, id) ? feedback[id] : null, askedAt);
    }
    this.#known ||= !this.failure;
    this.notify();
  }
}
