/** @import { MessageId, Send } from "./types.js" */
import { onShared } from "./clicks.js";
import { gist, Rating, tick } from "./rating.js";

const PAUSES_MS = [0, 1000, 2000, 4000, 8000];

/** @type {Record<string, Conversation>} */
const conversations = {};
export let switchedOff = false;

/** @param {string} url */
export const conversationAt = (url) => (conversations[url] ??= new Conversation(url));

/** @param {any} error */
export function noticeKillSwitch(error) {
  if (error?.status !== 404 || error.detail !== "Not found") return;
  switchedOff = true;
  for (const conversation of Object.values(conversations)) conversation.notify();
}

// Another device may have rated since, or a write may have landed while we were offline.
function catchUp() {
  if (!document.hidden) for (const one of Object.values(conversations)) one.catchUp();
}
globalThis.document?.addEventListener("visibilitychange", catchUp);
for (const type of ["focus", "online"]) globalThis.window?.addEventListener(type, catchUp);
onShared((key, click) => {
  const [url, id] = key.split(" ");
  conversations[url]?.rating(id).follow(click);
});

/** Reads the server's thumbs, until it is sure of them. */
export class Conversation {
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
    return (this.#ratings[id] ??= new Rating(`${this.#url} ${id}`, () => this.notify()));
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
        Object.assign(rating, { written: false, supplied: undefined });
      }
    };
  }

  notify() {
    for (const watcher of this.#watchers.keys()) watcher();
    const ratings = Object.values(this.#ratings);
    if (ratings.some((one) => one.inDoubt)) this.#readAgain();
    else if (!ratings.some((one) => one.inFlight)) this.#tries = 0;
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

  #readAgain() {
    this.#timer ||= setTimeout(() => this.#read(), PAUSES_MS[this.#tries++] ?? 15_000);
  }

  async #read() {
    this.#timer = clearTimeout(this.#timer);
    const [send] = this.#watchers.values();
    if (!send || switchedOff) return;
    this.#asked = true;
    const askedAt = tick();
    try {
      const { feedback } = await send("GET", "/feedback");
      for (const id in { ...this.#ratings, ...feedback }) {
        const rating = this.rating(id);
        if (rating.inFlight || rating.heardAt > askedAt) continue;
        const before = gist(rating.saved);
        const isNews = this.#known || rating.supplied || rating.last.at;
        rating.heardAt = askedAt;
        rating.hear(Object.hasOwn(feedback, id) ? feedback[id] : null);
        if (isNews && gist(rating.saved) !== before) rating.announce();
        rating.sendLink();
      }
      this.#known = true;
      this.notify();
    } catch (/** @type {any} */ error) {
      const isRefusal = error?.status < 500 && error.status !== 429;
      if (isRefusal) this.#asked = false;
      else this.#readAgain();
    }
  }
}
