// Record the answers of a JavaScript server. See docs/reference/server.md.
import { Answer } from "./answer.js";
import { Chooser } from "./chooser.js";
import { Problems } from "./problems.js";
import { Scorer } from "./scorer.js";
import { SignedApi } from "./signed-api.js";
import { ANSWERS, Writer } from "./writer.js";

export { Answer };

/**
 * @typedef {import("./answer.js").AboutAnswer} AboutAnswer
 * @typedef {import("./calls.js").ModelCall} ModelCall
 * @typedef {import("./labels.js").GivenLabels} GivenLabels
 * @typedef {import("./scorer.js").GivenScore} GivenScore
 * @typedef {import("./signed-api.js").Credentials} Credentials
 */

/**
 * @typedef {object} RecorderOptions
 * @property {Credentials | (() => Promise<Credentials>)} [credentials] An AWS SDK provider fits.
 *   The default is the environment's keys, which Lambda sets.
 * @property {string} [region] The default is the one in the URL, or else AWS_REGION.
 * @property {(line: string) => void} [log] The default is `console.warn`.
 */

/** Make one when the app starts. It throws no error of its own, but logs the cause. */
export class Recorder {
  #problems;
  #chooser;
  #writer;
  #scorer;

  /**
   * @param {string | undefined} apiUrl The deployment's `ApiUrl`.
   * @param {RecorderOptions} [options]
   */
  constructor(apiUrl, options) {
    const api = new SignedApi(apiUrl, options?.credentials, options?.region);
    this.#problems = new Problems(options?.log);
    this.#chooser = new Chooser(api, this.#problems);
    this.#writer = new Writer(api, this.#problems, ANSWERS);
    this.#scorer = new Scorer(api, this.#problems);
  }

  /**
   * Records the answer that `block` gives. It returns or throws whatever the block does.
   * @template T
   * @param {AboutAnswer} about
   * @param {(answer: Answer) => T | Promise<T>} block
   * @returns {Promise<T>}
   */
  answer(about, block) {
    const answer = new Answer(about, this.#chooser, this.#writer, this.#scorer, this.#problems);
    return Answer.run(answer, block);
  }

  /**
   * Scores a message's latest attempt, from anywhere and at any time. It never rejects.
   * @param {GivenScore} score
   */
  score(score) {
    return this.#scorer.give(() => score);
  }

  /** Waits for the ended answers and the scores that are still being written. Call it at shutdown. */
  async flush() {
    await this.#writer.flush();
    await this.#scorer.flush();
  }
}
