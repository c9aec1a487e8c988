// How long an answer waits for the API.

export const LATE = Symbol("late");

const MOST_LATE_IN_A_ROW = 3;
const MOST_AT_ONCE = 256;
const MOST_AT_ONCE_WHILE_SLOW = 4;

/**
 * @template T
 * @param {number} ms
 * @param {Promise<T>} task It carries on if it is late.
 * @returns {Promise<T | typeof LATE>}
 */
export async function within(ms, task) {
  let timer;
  /** @type {Promise<typeof LATE>} */
  const late = new Promise((resolve) => (timer = setTimeout(resolve, ms, LATE)));
  try {
    return await Promise.race([task, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** Once a route has kept a few answers waiting in vain, none waits until it replies in time. */
export class CircuitBreaker {
  #limitMs;
  #lateInARow = 0;
  #underWay = 0;

  /** @param {number} limitMs */
  constructor(limitMs) {
    this.#limitMs = limitMs;
  }

  get #isOpen() {
    return this.#lateInARow >= MOST_LATE_IN_A_ROW;
  }

  /** Whether to make a request that we can do without. A hung API must not use up the sockets. */
  get hasRoom() {
    return this.#underWay < (this.#isOpen ? MOST_AT_ONCE_WHILE_SLOW : MOST_AT_ONCE);
  }

  /**
   * @template T
   * @param {Promise<T>} request
   */
  async watch(request) {
    const began = performance.now();
    this.#underWay++;
    try {
      const reply = await request;
      if (performance.now() - began < this.#limitMs) this.#lateInARow = 0;
      return reply;
    } finally {
      this.#underWay--;
    }
  }

  /**
   * @template T
   * @param {Promise<T>} task It must not reject.
   * @returns {Promise<T | typeof LATE>}
   */
  async waitFor(task) {
    if (this.#isOpen) return LATE;
    const result = await within(this.#limitMs, task);
    if (result === LATE) this.#lateInARow++;
    return result;
  }
}
