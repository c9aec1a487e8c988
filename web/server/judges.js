// Tells an answer's judges from its own work, so that their calls and their time are left out.
import { AsyncLocalStorage } from "node:async_hooks";

/** A call that begins this soon after a judge has ended was waiting for it. */
const STRAIGHT_AFTER_MS = 100;

/** @type {AsyncLocalStorage<Judges>} */
const judging = new AsyncLocalStorage();

/** Each answer has its own. */
export class Judges {
  #running = 0;
  #countedUntil = 0;
  #endedAt = -Infinity;
  #settledMs = 0;
  /** If more of the answer's own work follows, this time was not spent waiting for them. */
  #sinceOwnWorkMs = 0;

  /**
   * @template T
   * @param {() => T | PromiseLike<T>} judge
   */
  async run(judge) {
    if (!this.#running++) this.#countedUntil = performance.now();
    try {
      return await judging.run(this, async () => await judge());
    } finally {
      this.#running--;
      this.#endedAt = performance.now();
      this.#sinceOwnWorkMs += this.#endedAt - this.#countedUntil;
      this.#countedUntil = this.#endedAt;
    }
  }

  /** Whether the code that asks is one of them. */
  get isCalling() {
    return judging.getStore() === this;
  }

  /** How long the answer has waited for them. Those that ran side by side count once. */
  get waitedMs() {
    return this.#settledMs + this.#sinceOwnWorkMs;
  }

  ownCallBegan() {
    if (performance.now() - this.#endedAt < STRAIGHT_AFTER_MS) this.#settledMs = this.waitedMs;
    this.ownWorkWentOn();
  }

  ownWorkWentOn() {
    this.#sinceOwnWorkMs = 0;
    this.#countedUntil = performance.now();
  }
}
