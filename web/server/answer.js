// One answer, from its start to its end. docs/reference/server.md says what it promises.
import { AiSdkReader } from "./ai-sdk.js";
import { CALL_FIELDS } from "./calls.js";
import { labelsOf } from "./labels.js";
import { Problem } from "./problems.js";
import { watched } from "./streams.js";
import { Tally } from "./tally.js";

/** @import { Api } from "../src/types.js" */
/** @import { ModelCall } from "./calls.js" */
/** @import { Chooser } from "./chooser.js" */
/** @import { GivenLabels } from "./labels.js" */
/** @import { Arm } from "./last-arms.js" */
/** @import { Problems } from "./problems.js" */
/** @import { Scorer } from "./scorer.js" */
/** @import { StreamEnd } from "./streams.js" */
/** @import { Writer } from "./writer.js" */

/**
 * @typedef {object} AboutAnswer
 * @property {string | number} userId
 * @property {string | number} sessionId
 * @property {string | number} messageId The one that the page gives to the thumbs.
 * @property {string} [part] The name of a helper that works for the same message.
 * @property {string} [modelId] The model that you meant to call.
 * @property {string} [agentId] A code, or a name of at most four words.
 * @property {string} [appVersion]
 * @property {Api["PostedAnswer"]["turnClass"]} [turnClass]
 * @property {Record<string, string | number | boolean>} [codes] Your own dimensions.
 */

const MOST_ROLLOUTS = 20;

/** Made by `Recorder.answer`. */
export class Answer {
  #about;
  #chooser;
  #writer;
  #scorer;
  #problems;
  #tally = new Tally(() => this.#writeAgainIfClosed());
  #aiSdk;
  /** @type {Map<string, Promise<Arm>>} */
  #arms = new Map();
  /** @type {string[]} */
  #marks = [];
  /** @type {Promise<void>[]} */
  #scoring = [];
  #hasLeftBlock = false;
  #hasStreamed = false;
  #openStreams = 0;
  #opening = Promise.resolve();
  #isOpeningDue = false;
  /** @type {Promise<void> | undefined} */
  #closing;
  #isClosingDue = false;

  /**
   * @param {AboutAnswer} about
   * @param {Chooser} chooser
   * @param {Writer} writer
   * @param {Scorer} scorer
   * @param {Problems} problems
   */
  constructor(about, chooser, writer, scorer, problems) {
    const { userId, sessionId, messageId, part, modelId, agentId, appVersion, turnClass, codes } =
      about ?? {};
    this.#about = {
      ...{ userId, sessionId, messageId, part, modelId, agentId, appVersion, turnClass, codes },
      attemptId: crypto.randomUUID(),
      answeredAt: new Date().toISOString(),
    };
    this.#chooser = chooser;
    this.#writer = writer;
    this.#scorer = scorer;
    this.#problems = problems;
    this.#aiSdk = new AiSdkReader(this.#tally, problems, () => this.#endModelStream());
    this.#open();
  }

  /**
   * @template T
   * @param {Answer} answer
   * @param {(answer: Answer) => T | Promise<T>} block
   */
  static async run(answer, block) {
    let hasThrown = false;
    try {
      return await block(answer);
    } catch (error) {
      hasThrown = true;
      answer.#tally.endAs(answer.#outcomeOf(error));
      throw error;
    } finally {
      answer.#hasLeftBlock = true;
      if (hasThrown || !answer.#openStreams) await answer.#close();
    }
  }

  /**
   * The value of this user's or conversation's arm, which stays the same within an answer.
   * `labels` are codes for values that are not models, such as `["long", "short"]`.
   * @template const Control, const Candidate
   * @param {string} rollout
   * @param {{ control: Control, candidate: Candidate, labels?: GivenLabels }} values
   * @returns {Promise<Control | Candidate>}
   */
  async choose(rollout, values) {
    try {
      const name = rollout.trim().toLowerCase();
      const arm = this.#arms.get(name) ?? this.#join(name, values);
      this.#arms.set(name, arm);
      return values[(await arm).arm];
    } catch (error) {
      this.#problems.report("choose gives control", error);
      return values?.control;
    }
  }

  /** For the Vercel AI SDK's `wrapLanguageModel`. It adds each of that model's calls. */
  middleware() {
    return this.#aiSdk.middleware();
  }

  /**
   * Counts one model call that no middleware saw.
   * @param {ModelCall} call
   */
  add(call) {
    if (this.#tally.judges.isCalling) return;
    const update = this.#tally.begin({});
    this.#problems.survive("A call's cost is not tracked", () => {
      if (Object.keys(call).every((name) => CALL_FIELDS.includes(name))) return update(call);
      // The usage alone would miss a response's tier, its searches and its failure.
      update({ model: call.model });
      throw new Problem(`add takes no whole response, but only: ${CALL_FIELDS.join(", ")}`);
    });
  }

  /**
   * It takes no name, because a tool's name can be any text.
   * @param {{ failed?: boolean }} [result]
   */
  toolCalled(result) {
    if (!this.#tally.judges.isCalling) this.#tally.toolCalled(Boolean(result?.failed));
  }

  /**
   * Runs a judge, whose calls and time are not the answer's. It returns or throws what that does.
   * @template T
   * @param {() => T | PromiseLike<T>} judge
   * @returns {Promise<T>}
   */
  judging(judge) {
    return this.#tally.judges.run(judge);
  }

  /**
   * Scores this attempt, even if it has ended or has since been regenerated. It never rejects.
   * Until the answer has ended, it is the end that waits for the write.
   * @param {string} name A code, such as `helpful`.
   * @param {boolean | number} value From 0 to 1. Higher is better.
   * @param {{ version?: string | number | null }} [options]
   */
  async score(name, value, options) {
    const { userId, sessionId, messageId, part, answeredAt } = this.#about;
    const given = () => {
      if (typeof (options ?? {}) !== "object") {
        throw new Problem('score takes its version as an option, such as { version: "v2" }.');
      }
      return { userId, sessionId, messageId, name, value, version: options?.version };
    };
    // A part can begin after its attempt did, so its time would name the next one.
    const scoring = this.#scorer.give(given, part ? undefined : answeredAt);
    if (this.#closing) await scoring;
    else this.#scoring.push(scoring);
  }

  /** Gives the outcome `error`, as when the app catches an error and shows "Sorry". */
  failed() {
    this.#tally.endAs("error");
  }

  /** Marks a true $0 answer, which needed no model. */
  cached() {
    this.#tally.cached();
  }

  /**
   * Passes each chunk on unchanged. The answer stays open until the stream ends, even past its block.
   * @template T
   * @param {ReadableStream<T> | AsyncIterable<T>} chunks
   * @returns {ReadableStream<T>}
   */
  stream(chunks) {
    try {
      const stream = watched(
        chunks,
        (chunk) => this.#aiSdk.readChunk(chunk),
        (end) => this.#endStream(end),
      );
      this.#hasStreamed = true;
      this.#openStreams++;
      this.#tally.streamBegan();
      return stream;
    } catch {
      const cause = new Problem("stream takes an unread ReadableStream or async iterable.");
      this.#problems.report("An answer's end is not recorded", cause);
      return /** @type {ReadableStream<T>} */ (chunks);
    }
  }

  /** @param {StreamEnd} end */
  async #endStream(end) {
    this.#openStreams--;
    const isLeftEarly = end.how === "cancelled" && !this.#aiSdk.hasFinished;
    const outcome = end.how === "failed" ? this.#outcomeOf(end.error) : isLeftEarly && "stopped";
    if (outcome === "error") this.#tally.streamFailed();
    if (outcome === "stopped") this.#tally.endAs("stopped");
    if (this.#hasLeftBlock && !this.#openStreams) await this.#close();
  }

  /** If the block returned a reply without `stream`, its model is all that shows how it ended. */
  async #endModelStream() {
    if (this.#hasLeftBlock && !this.#hasStreamed) await this.#close();
  }

  /** @param {unknown} error */
  #outcomeOf(error) {
    return this.#aiSdk.abortedAs ?? (Object(error).name === "AbortError" ? "stopped" : "error");
  }

  async #close() {
    // A call that timed out has failed, and the route judges whether the answer failed with it.
    if (this.#aiSdk.abortedAs === "stopped") this.#tally.endAs("stopped");
    this.#tally.stopTheClock();
    await Promise.all([this.#writer.waitFor(this.#write()), ...this.#scoring]);
  }

  /**
   * @param {string} rollout
   * @param {Parameters<typeof labelsOf>[0]} values
   */
  async #join(rollout, values) {
    if (this.#marks.length >= MOST_ROLLOUTS) {
      throw new Problem(`An answer can be in at most ${MOST_ROLLOUTS} rollouts.`);
    }
    const { userId, sessionId } = this.#about;
    const asker = { userId: String(userId ?? ""), sessionId: String(sessionId ?? "") };
    const arm = await this.#chooser.armOf(rollout, asker, labelsOf(values));
    if (arm.mark) {
      this.#marks.push(arm.mark);
      this.#open();
      this.#writeAgainIfClosed();
    }
    return arm;
  }

  /**
   * Says that the answer has begun, so that it is `interrupted`, on its side, if the process dies.
   * It lets a `choose` that follows at once finish first, which saves a request.
   */
  #open() {
    if (this.#isOpeningDue) return;
    this.#isOpeningDue = true;
    this.#opening = this.#opening.then(async () => {
      await Promise.allSettled(this.#arms.values());
      this.#isOpeningDue = false;
      if (this.#closing) return;
      await this.#writer.open({ ...this.#about, marks: this.#marks, calls: [], open: true });
    });
  }

  /** A model can go on, and be billed, after its reader has left. */
  #writeAgainIfClosed() {
    if (this.#closing) this.#write();
  }

  #write() {
    if (this.#closing && this.#isClosingDue) return this.#closing;
    const write = this.#writer.write(() => {
      this.#isClosingDue = false;
      return { ...this.#about, marks: this.#marks, ...this.#tally.facts() };
    }, this.#closing);
    this.#isClosingDue = write !== this.#closing;
    return (this.#closing = write);
  }
}
