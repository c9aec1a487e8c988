// What becomes of our errors inside an app.

const QUIET_MS = 1000;
const MOST_REPORTED_ONCE = 1000;

/** An error whose message is our own, and so is safe to log. */
export class Problem extends Error {
  /**
   * @param {string} message
   * @param {number} [status] The API's, if it replied.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export class Problems {
  #log;
  /** @type {Map<string, number>} */
  #repeats = new Map();
  /** @type {Set<string>} */
  #reportedOnce = new Set();

  /** @param {(line: string) => void} [log] */
  constructor(log = (line) => console.warn(line)) {
    this.#log = log;
  }

  /**
   * Logs a line at once, and then counts its repeats, so that an outage cannot flood the log.
   * @param {string} consequence
   * @param {unknown} error
   */
  report(consequence, error) {
    const line = `response-feedback: ${consequence} (${causeOf(error)})`;
    const repeats = this.#repeats.get(line);
    this.#repeats.set(line, repeats === undefined ? 0 : repeats + 1);
    if (repeats !== undefined) return;
    this.#write(line);
    setTimeout(() => this.#writeRepeats(line), QUIET_MS);
  }

  /** @param {string} sentence */
  reportOnce(sentence) {
    if (this.#reportedOnce.has(sentence) || this.#reportedOnce.size >= MOST_REPORTED_ONCE) return;
    this.#reportedOnce.add(sentence);
    this.#write(`response-feedback: ${sentence}`);
  }

  /**
   * @param {string} consequence
   * @param {() => void} task
   */
  survive(consequence, task) {
    try {
      task();
    } catch (error) {
      this.report(consequence, error);
    }
  }

  /** @param {string} line */
  #writeRepeats(line) {
    const repeats = this.#repeats.get(line);
    if (!repeats) return void this.#repeats.delete(line);
    this.#write(`${line}, and ${repeats} more`);
    this.#repeats.set(line, 0);
    setTimeout(() => this.#writeRepeats(line), QUIET_MS);
  }

  /** @param {string} line */
  #write(line) {
    try {
      this.#log(line);
    } catch {
      // The app's logger is broken, which leaves nowhere to say so.
    }
  }
}

/**
 * Another's error gives only its code or its name, because its message can quote any text.
 * @param {any} error
 */
function causeOf(error) {
  return error instanceof Problem ? error.message : (error?.cause?.code ?? error?.name ?? "Error");
}
