// Follows an answer through the Vercel AI SDK 6: its calls, its tools and its end.
// It knows them by their shape, so that the package does not depend on the SDK.
import { AiSdkCall, partsOf } from "./ai-sdk-call.js";
import { watched } from "./streams.js";

/** @import { Problems } from "./problems.js" */
/** @import { Tally } from "./tally.js" */

/**
 * @typedef {{ params: any, model: { provider: string, modelId: string } }} Asked
 * @typedef {object} Middleware It fits the SDK's `LanguageModelMiddleware`.
 * @property {"v3"} specificationVersion
 * @property {<R>(call: Asked & { doGenerate: () => PromiseLike<R> }) => Promise<R>} wrapGenerate
 * @property {<R extends { stream: ReadableStream<any> }>(call: Asked & { doStream: () => PromiseLike<R> }) => Promise<R>} wrapStream
 */

/** Whether the tool failed, by the type of the chunk that holds its result. */
const TOOL_RESULTS = new Map([
  ["tool-output-available", false],
  ["tool-output-error", true],
  ["tool-input-error", true],
  ["tool-result", false],
  ["tool-error", true],
]);
const UNREAD = "A call's response could not be read";

/** Each answer has its own. */
export class AiSdkReader {
  #tally;
  #problems;
  #onStreamEnd;
  /** @type {Map<string, "asked" | "counted">} A tool's result can reach us in two ways. */
  #toolCalls = new Map();
  /** @type {AiSdkCall | undefined} The latest call, but a streamed one outranks one for a title. */
  #mainCall;
  #hasStreamed = false;
  #hasFinished = false;

  /**
   * @param {Tally} tally
   * @param {Problems} problems
   * @param {() => Promise<void>} onStreamEnd It runs once a streamed call is over, in any way.
   */
  constructor(tally, problems, onStreamEnd) {
    this.#onStreamEnd = onStreamEnd;
    this.#tally = tally;
    this.#problems = problems;
  }

  /** @returns {Middleware} */
  middleware() {
    return {
      specificationVersion: "v3",
      wrapGenerate: async (asked) => {
        if (this.#tally.judges.isCalling) return asked.doGenerate();
        const call = this.#begin(asked);
        if (!this.#hasStreamed) this.#mainCall = call;
        try {
          const result = await asked.doGenerate();
          this.#problems.survive(UNREAD, () =>
            partsOf(result).forEach((part) => this.#readPart(call, part)),
          );
          return result;
        } finally {
          call.end();
        }
      },
      wrapStream: async (asked) => {
        if (this.#tally.judges.isCalling) return asked.doStream();
        const call = this.#begin(asked);
        this.#mainCall = call;
        this.#hasStreamed = true;
        /** @param {any} part */
        const onPart = (part) => {
          this.#problems.survive(UNREAD, () => this.#readPart(call, part));
          if (call.hasOutput) this.#tally.tokenCame();
        };
        /** @param {{ how: string }} end */
        const onEnd = ({ how }) => {
          if (how !== "cancelled") call.end();
          return this.#onStreamEnd();
        };
        try {
          const result = await asked.doStream();
          return { ...result, stream: watched(result.stream, onPart, onEnd) };
        } catch (error) {
          await onEnd({ how: "failed" });
          throw error;
        }
      },
    };
  }

  /**
   * Reads a chunk of a UI message stream or of `fullStream`.
   * @param {any} chunk
   */
  readChunk(chunk) {
    const type = chunk?.type;
    if (type === "start-step" || type === "finish") this.#hasFinished = type === "finish";
    // The SDK does not throw a model's error.
    if (type === "error") this.#tally.streamFailed();
    if (type === "start-step") this.#tally.streamBegan();
    if (type === "abort") this.#tally.endAs(this.#mainCall?.abortedAs ?? "stopped");
    const failed = TOOL_RESULTS.get(type);
    if (failed !== undefined && !chunk.preliminary) this.#countTool(chunk.toolCallId, failed);
  }

  /** Whether the stream's last chunk has come, so that leaving it now is not stopping it. */
  get hasFinished() {
    return this.#hasFinished;
  }

  /** The outcome of an answer whose signal cut it short. */
  get abortedAs() {
    return this.#hasFinished ? undefined : this.#mainCall?.abortedAs;
  }

  /** @param {Asked} asked */
  #begin({ params, model }) {
    this.#tally.seesRetries = true;
    this.#problems.survive("A tool's result could not be read", () => this.#readPrompt(params));
    // Vercel's gateway has no price list. Its models' names begin with their provider.
    const provider = model.provider === "gateway" ? undefined : model.provider;
    const update = this.#tally.begin({ provider, model: model.modelId });
    return new AiSdkCall(params, update);
  }

  /**
   * @param {AiSdkCall} call
   * @param {any} part
   */
  #readPart(call, part) {
    call.read(part);
    if (part.type === "tool-call") this.#toolCalls.set(part.toolCallId, "asked");
    if (part.type === "tool-result" && !part.preliminary) {
      this.#countTool(part.toolCallId, part.isError === true);
    }
  }

  /**
   * `generateText` and a stream of plain text show a tool's result only to the next call.
   * @param {any} params
   */
  #readPrompt({ prompt }) {
    const last = prompt.at(-1);
    for (const { type, toolCallId, output } of last?.role === "tool" ? last.content : []) {
      if (type === "tool-result" && this.#toolCalls.get(toolCallId) === "asked") {
        this.#countTool(toolCallId, output.type.startsWith("error"));
      }
    }
  }

  /**
   * @param {string} id
   * @param {boolean} failed
   */
  #countTool(id, failed) {
    if (this.#toolCalls.get(id) === "counted") return;
    this.#toolCalls.set(id, "counted");
    this.#tally.toolCalled(failed);
  }
}
