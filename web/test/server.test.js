// The recorder against an API that misbehaves. tests/recording/test_typescript.py has the real one.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Recorder } from "../server/index.js";

/** @import { TestContext } from "node:test" */
/** @import { Answer, RecorderOptions } from "../server/index.js" */

const IDS = { userId: "user-1", sessionId: "s1", messageId: 3 };
const KEYS = { accessKeyId: "dummy", secretAccessKey: "dummy" };
const MARK = "cheaper-model:1.1.candidate";
const WORDS = "PRIVATE words of an answer";

/** @param {Answer} answer */
const choose = (answer) => answer.choose("cheaper-model", { control: "A", candidate: "B" });

/**
 * @param {TestContext} t
 * @param {RecorderOptions} [options]
 */
async function setUp(t, options) {
  const api = {
    /** @type {(body: any) => unknown} It may wait, and may return a status and a reply. */
    fault: () => undefined,
    /** @type {any[]} */
    stored: [],
    /** @type {import("node:http").IncomingHttpHeaders[]} */
    headers: [],
    closed: () => api.stored.filter((body) => !body.open),
  };
  const server = createServer(async (request, response) => {
    api.headers.push(request.headers);
    const body = request.method === "POST" ? await json(request) : undefined;
    const fault = await api.fault(body);
    const [status, reply] = Array.isArray(fault) ? fault : [200, { arm: "candidate", mark: MARK }];
    if (body && status === 200) api.stored.push(body);
    response.writeHead(status).end(JSON.stringify(reply));
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  /** @type {string[]} */
  const log = [];
  const recorder = new Recorder(`http://127.0.0.1:${port}/`, {
    credentials: KEYS,
    region: "eu-west-1",
    log: (line) => log.push(line),
    ...options,
  });
  t.after(async () => {
    await recorder.flush();
    server.close().closeAllConnections();
  });
  /** Returns the function that lets the API go on. */
  const hang = () => {
    let recover = () => {};
    const recovery = new Promise((resolve) => (recover = () => resolve(undefined)));
    api.fault = () => recovery;
    return recover;
  };
  return { api, recorder, log, hang };
}

/** @param {() => Promise<unknown>} task */
async function msOf(task) {
  const began = performance.now();
  await task();
  return performance.now() - began;
}

/** @param {() => unknown} condition */
async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    assert.ok(tries < 1000, `never: ${condition}`);
    await sleep(10);
  }
}

test("after a few answers none waits for a hung API, and when it recovers all is as before", async (t) => {
  const { api, recorder, hang } = await setUp(t);
  const recover = hang();
  /** @param {number} messageId */
  const answer = (messageId) => msOf(() => recorder.answer({ ...IDS, messageId }, choose));
  const first = await Promise.all([0, 1, 2].map(answer));
  assert.ok(Math.min(...first) > 2000 && Math.max(...first) < 4000, `${first}`);
  for (let id = 3; id < 200; id++) assert.ok((await answer(id)) < 900);

  recover();
  await recorder.flush();
  assert.equal(new Set(api.closed().map(({ messageId }) => messageId)).size, 200);
  await until(async () => {
    const userId = crypto.randomUUID();
    const arm = await recorder.answer({ ...IDS, userId }, choose);
    return arm === "B" && api.closed().some((body) => body.userId === userId);
  });
});

test("what does not fit in the queue is counted in a few log lines", async (t) => {
  const { api, recorder, log, hang } = await setUp(t);
  const recover = hang();
  await Promise.all(Array.from({ length: 600 }, () => recorder.answer(IDS, () => {})));
  recover();
  await recorder.flush();
  const line =
    "response-feedback: An answer is not recorded (512 earlier writes are still waiting.)";
  await until(() => log.includes(`${line}, and 87 more`));
  assert.ok(log.includes(line) && log.length <= 4, log.join("\n"));
  assert.equal(new Set(api.closed().map(({ attemptId }) => attemptId)).size, 512);
});

test("a write is tried again after a throttle, but not after a refusal", async (t) => {
  const { api, recorder, log } = await setUp(t);
  const faults = [[429, {}], undefined, [403, { message: "x-amz-security-token:PRIVATE" }]];
  api.fault = (body) => (body.open ? undefined : faults.shift());
  await recorder.answer(IDS, () => {});
  await recorder.flush();
  await recorder.answer(IDS, () => {});
  await recorder.flush();
  assert.equal(api.closed().length, 1);
  assert.match(log.join("\n"), /^[^\n]*not recorded \(403 Check the credentials[^\n]*$/);
  assert.doesNotMatch(log.join(), /PRIVATE/);
});

test("choose asks for each answer, and uses its last reply for under ten minutes of failures", async (t) => {
  const { api, recorder } = await setUp(t);
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  const arm = (userId = "user-1") => recorder.answer({ ...IDS, userId }, choose);
  api.fault = (body) => body ?? [200, { arm: "control", mark: null }];
  assert.equal(await arm(), "A");
  api.fault = () => undefined;
  assert.equal(await arm(), "B");

  api.fault = (body) => body ?? [503, {}];
  t.mock.timers.tick(569_000);
  assert.deepEqual([await arm(), await arm("user-2")], ["B", "A"]);
  t.mock.timers.tick(2000);
  assert.equal(await arm(), "A");
  assert.deepEqual(
    api.closed().map(({ marks }) => marks),
    [[], [MARK], [MARK], [], []],
  );
});

test("an answer keeps its arm, and says that it has begun on that side", async (t) => {
  const { api, recorder } = await setUp(t);
  await recorder.answer(IDS, async (answer) => {
    assert.deepEqual(await Promise.all([choose(answer), choose(answer)]), ["B", "B"]);
    await until(() => api.stored.length);
  });
  const [opened, closed] = api.stored;
  assert.deepEqual([opened.open, opened.marks, api.headers.length], [true, [MARK], 3]);
  assert.deepEqual([closed.attemptId, closed.marks], [opened.attemptId, [MARK]]);
});

test("only the app's own error is thrown, whatever it gives us", async (t) => {
  const { api, recorder } = await setUp(t, {
    log() {
      throw new Error("The logger is broken.");
    },
  });
  const own = new Error(WORDS);
  /** @type {any} */
  const loop = {};
  loop.self = loop;
  for (const wrong of /** @type {any[]} */ ([undefined, null, 7, WORDS, { usage: loop }])) {
    const answering = recorder.answer(wrong, async (answer) => {
      await answer.choose(wrong, wrong);
      answer.add(wrong);
      answer.toolCalled(wrong);
      assert.equal(answer.stream(wrong), wrong);
      throw own;
    });
    await assert.rejects(answering, (error) => error === own);
  }
  assert.deepEqual([...new Set(api.closed().map(({ outcome }) => outcome))], ["error"]);
});

test("no text is sent or logged, even from a whole response", async (t) => {
  const { api, recorder, log } = await setUp(t);
  const usage = { input_tokens: 9, service_tier: "batch" };
  const stray = { note: "PRIVATE", [WORDS]: 1, more: [WORDS, { type: WORDS }] };
  await recorder.answer(/** @type {any} */ ({ ...IDS, prompt: WORDS }), (answer) => {
    answer.add({ model: WORDS, finishReason: WORDS, usage: { ...usage, ...stray } });
    answer.add(/** @type {any} */ ({ id: "PRIVATE", model: "m", content: WORDS, usage }));
  });
  assert.deepEqual(api.closed()[0].calls, [{ usage: { ...usage, more: [{}] } }, { model: "m" }]);
  assert.match(log.join(), /add takes no whole response/);
  assert.doesNotMatch(JSON.stringify([api.stored, log]), /PRIVATE/);
});

test("any async iterable streams unchanged, and its failure is the answer's", async (t) => {
  const { api, recorder } = await setUp(t);
  const [chunk, own] = [{ text: WORDS }, new Error(WORDS)];
  async function* chunks() {
    yield chunk;
    await sleep(120);
    throw own;
  }
  const reader = (await recorder.answer(IDS, (answer) => answer.stream(chunks()))).getReader();
  assert.equal((await reader.read()).value, chunk);
  assert.deepEqual(api.closed(), []);
  await assert.rejects(reader.read(), (error) => error === own);
  const [{ outcome, durationMs }] = api.closed();
  assert.ok(outcome === "error" && durationMs >= 100);
});

test("an error in a stream is the answer's, unless a fallback takes over", async (t) => {
  const { api, recorder } = await setUp(t);
  /** @param {string[]} types */
  async function* chunks(types) {
    yield* types.map((type) => ({ type }));
  }
  for (const streams of [[["error"]], [["error"], ["finish"]], [["error", "start-step"]]]) {
    await recorder.answer(IDS, async (answer) => {
      for (const types of streams) await answer.stream(chunks(types)).pipeTo(new WritableStream());
    });
  }
  assert.deepEqual(
    api.closed().map(({ outcome }) => outcome),
    ["error", undefined, undefined],
  );
});

test("leaving a stream stops the answer, unless its end has come", async (t) => {
  const { api, recorder } = await setUp(t);
  let cancelled = 0;
  for (const type of ["text-delta", "finish"]) {
    const source = new ReadableStream({
      start: (controller) => controller.enqueue({ type }),
      cancel: () => void cancelled++,
    });
    const reader = (await recorder.answer(IDS, (answer) => answer.stream(source))).getReader();
    await reader.read();
    await Promise.all([reader.read(), reader.cancel()]);
  }
  assert.deepEqual(
    [cancelled, ...api.closed().map((one) => one.outcome)],
    [2, "stopped", undefined],
  );
});

test("Lambda's keys are the default, and a provider is asked only when its keys near their end", async (t) => {
  const before = process.env;
  t.after(() => (process.env = before));
  process.env = {
    AWS_ACCESS_KEY_ID: "lambda",
    AWS_SECRET_ACCESS_KEY: "dummy",
    AWS_SESSION_TOKEN: "session",
    AWS_REGION: "us-west-2",
  };
  const onLambda = await setUp(t, { credentials: undefined, region: undefined });
  await onLambda.recorder.answer(IDS, () => {});
  const [{ authorization, "x-amz-security-token": token }] = onLambda.api.headers;
  assert.match(`${authorization} ${token}`, /=lambda\/\d+\/us-west-2\/execute-api\/.* session$/);

  process.env = { AWS_REGION: "us-west-2" };
  await onLambda.recorder.answer(IDS, () => {});
  assert.match(onLambda.log.join(), /no AWS keys. Give the Recorder credentials/);

  const minutesLeft = [4, 60];
  const credentials = t.mock.fn(async () => ({
    ...KEYS,
    expiration: new Date(Date.now() + 60_000 * (minutesLeft.shift() ?? 0)),
  }));
  const { api, recorder } = await setUp(t, { credentials });
  for (const _ of [1, 2]) await recorder.answer(IDS, choose);
  assert.deepEqual([credentials.mock.callCount(), api.closed().length], [2, 2]);
});
