// Posts to one route, so that the app waits only so long, whatever the API does.
import { Problem } from "./problems.js";
import { CircuitBreaker } from "./waiting.js";

/** @import { Problems } from "./problems.js" */
/** @import { SignedApi } from "./signed-api.js" */
/** @typedef {Record<string, unknown>} Body */

const WAIT_MS = 1300;
const RETRY_AFTER_MS = [200, 1000, 4000, 10_000];
const MOST_WAITING = 512;
/** The app gives these, and one that is refused does not cost the rest of the answer. */
const OPTIONAL = ["modelId", "agentId", "appVersion", "turnClass", "codes", "marks"];

export const ANSWERS = { path: "/answers", lost: "An answer is not recorded" };
export const SCORES = { path: "/scores", lost: "A score is not recorded" };

export class Writer {
  #api;
  #problems;
  #route;
  #breaker = new CircuitBreaker(WAIT_MS);
  /** @type {Set<Promise<void>>} */
  #waiting = new Set();

  /**
   * @param {SignedApi} api
   * @param {Problems} problems
   * @param {typeof ANSWERS} route
   */
  constructor(api, problems, route) {
    this.#route = route;
    this.#api = api;
    this.#problems = problems;
  }

  /**
   * Tries once, because the closing write makes up for it.
   * @param {Body} body
   */
  async open(body) {
    try {
      if (!this.#breaker.hasRoom) throw new Problem("Earlier writes are still waiting.");
      await this.#post(body);
    } catch (error) {
      this.#problems.report("An answer's start is not recorded", error);
    }
  }

  /**
   * Returns the write, which never rejects.
   * @param {() => Body} latest Each try sends what is known by then.
   * @param {Promise<void>} [after] An earlier write of the same thing, which must not land later.
   * @returns {Promise<void>}
   */
  write(latest, after = Promise.resolve()) {
    if (this.#waiting.size >= MOST_WAITING) {
      const cause = new Problem(`${MOST_WAITING} earlier writes are still waiting.`);
      this.#problems.report(this.#route.lost, cause);
      return after;
    }
    const write = after
      .then(() => this.#postUntilStored(latest))
      .catch((error) => this.#problems.report(this.#route.lost, error))
      .finally(() => this.#waiting.delete(write));
    this.#waiting.add(write);
    return write;
  }

  /**
   * Lambda freezes once the reply has ended, so an answer waits a little for its write.
   * @param {Promise<void>} write
   */
  async waitFor(write) {
    await this.#breaker.waitFor(write);
  }

  async flush() {
    while (this.#waiting.size) await Promise.all(this.#waiting);
  }

  /** @param {() => Body} latest */
  async #postUntilStored(latest) {
    for (const pauseMs of RETRY_AFTER_MS) {
      try {
        return await this.#post(latest());
      } catch (error) {
        const status = (error instanceof Problem && error.status) || 500;
        if (status < 500 && status !== 429) throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, pauseMs * (0.5 + Math.random())));
    }
    return this.#post(latest());
  }

  /**
   * @param {Body} body
   * @returns {Promise<void>}
   */
  async #post(body) {
    try {
      await this.#breaker.watch(this.#api.send(this.#route.path, JSON.stringify(body)));
    } catch (error) {
      const faults = error instanceof Problem && error.status === 422 ? error.message : "";
      const name = OPTIONAL.find((one) => body[one] !== undefined && faults.includes(` ${one}: `));
      if (!name) throw error;
      if (!body.open) this.#problems.report(`An answer's ${name} is not recorded`, error);
      await this.#post({ ...body, [name]: undefined });
    }
  }
}
