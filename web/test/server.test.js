// The recorder against an API that misbehaves. tests/recording/test_typescript.py has the real one.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { Recorder } from "../server/index.js";
import { LATE } from "../server/waiting.js";

/** @import { TestContext } from "node:test" */
/** @import { Answer, RecorderOptions } from "../server/index.js" */

const IDS = { userId: "user-1", sessionId: "s1", messageId: 3 };
const KEYS = { accessKeyId: "dummy", secretAccessKey: "dummy" };
const MARK = "cheaper-model:1.1.candidate";
const KEPT_MARK = "cheaper-model:1.2.kept";
const REPLY = { arm: "candidate", mark: MARK, cause: null, usableSeconds: 570, keptMark: null };
const NO_TRIAL = { ...REPLY, arm: "control", mark: null, usableSeconds: 0 };
const KEPT = { ...REPLY, mark: KEPT_MARK, usableSeconds: 0, keptMark: KEPT_MARK };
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
    /** @type {string[]} */
    urls: [],
    /** @param {object | undefined} reply With none, the arm's route fails. */
    gives(reply) {
      api.fault = (body) => body ?? (reply ? [200, reply] : [503, {}]);
    },
    closed: () => api.stored.filter((body) => !body.open && !body.name),
    scores: () => api.stored.filter((body) => body.name),
  };
  const server = createServer(async (request, response) => {
    api.headers.push(request.headers);
    api.urls.push(String(request.url));
    const body = request.method === "POST" ? await json(request) : undefined;
    const fault = await api.fault(body);
    const [status, reply] = Array.isArray(fault) ? fault : [200, REPLY];
    if (body && status === 200) api.stored.push(body);
    if (request.url === "/scores" && status === 200) return void response.writeHead(204).end();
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

/** From now on, each wait for the API runs out at once. It lists their limits. @param {TestContext} t */
function skipWaits(t) {
  /** @type {number[]} */
  const limitsMs = [];
  const real = setTimeout;
  /** @type {(then: (value: unknown) => void, ms: number, value: unknown) => unknown} */
  const skipping = (then, ms, value) => {
    if (value === LATE) limitsMs.push(ms);
    return real(then, value === LATE ? 0 : ms, value);
  };
  const { mock } = t.mock.method(globalThis, "setTimeout", skipping);
  return { limitsMs, stop: () => mock.restore() };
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
  const waits = skipWaits(t);
  /** @param {number} messageId */
  const answer = (messageId) => recorder.answer({ ...IDS, messageId }, choose);
  await Promise.all([0, 1, 2].map(answer));
  const eachMs = waits.limitsMs.splice(0).reduce((sum, ms) => sum + ms) / 3;
  assert.ok(eachMs > 2000 && eachMs < 4000, `${eachMs}`);
  for (let id = 3; id < 200; id++) await answer(id);
  assert.deepEqual(waits.limitsMs, []);

  waits.stop();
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

test("choose asks for each answer, and while that fails its last reply lasts as long as it said", async (t) => {
  const { api, recorder } = await setUp(t);
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  const arm = (userId = "user-1") => recorder.answer({ ...IDS, userId }, choose);
  api.gives(NO_TRIAL);
  assert.equal(await arm(), "A");
  api.fault = () => undefined;
  assert.equal(await arm(), "B");

  api.gives(undefined);
  t.mock.timers.tick(569_000);
  assert.deepEqual([await arm(), await arm("user-2")], ["B", "A"]);
  t.mock.timers.tick(2000);
  assert.equal(await arm(), "A");
  assert.deepEqual(
    api.closed().map(({ marks }) => marks),
    [[], [MARK], [MARK], [], []],
  );
});

test("a clock that is set back does not make a reply last longer", async (t) => {
  const { api, recorder } = await setUp(t);
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  assert.equal(await recorder.answer(IDS, choose), "B");
  api.gives(undefined);
  t.mock.timers.setTime(Date.now() - 3_600_000);
  assert.equal(await recorder.answer(IDS, choose), "A");
});

test("while the API fails, a kept rollout gives anyone the candidate, and its holdout ends", async (t) => {
  const { api, recorder, log } = await setUp(t);
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() });
  const arm = (userId = "held-out") => recorder.answer({ ...IDS, userId }, choose);
  api.gives({ ...KEPT, arm: "control", mark: "cheaper-model:1.2.control", usableSeconds: 3600 });
  assert.equal(await arm(), "A");

  for (const failure of [undefined, { ...NO_TRIAL, cause: "stateUnknown" }]) {
    api.gives(failure);
    t.mock.timers.tick(1_000_000);
    assert.deepEqual([await arm(), await arm("stranger")], ["A", "B"]);
  }
  t.mock.timers.tick(30 * 86_400_000);
  assert.equal(await arm(), "B");
  assert.deepEqual(api.closed().at(-1).marks, [KEPT_MARK]);
  assert.match(log.join(), /last known arm \(The API could not read the rollouts/);
});

test("a roll-back that one user's reply showed holds for everyone while the API fails", async (t) => {
  for (const before of [REPLY, KEPT]) {
    const { api, recorder } = await setUp(t);
    api.gives(before);
    assert.equal(await recorder.answer(IDS, choose), "B");
    api.gives(NO_TRIAL);
    await recorder.answer({ ...IDS, userId: "another" }, (answer) =>
      answer.choose("cheaper-model", { control: 1, candidate: 2, labels: ["a", "b"] }),
    );
    api.gives(undefined);
    assert.equal(await recorder.answer(IDS, choose), "A");
  }
});

test("a reply that comes late does not undo a roll-back", async (t) => {
  const { api, recorder } = await setUp(t);
  let release = () => {};
  const late = new Promise((resolve) => (release = () => resolve([200, KEPT])));
  api.fault = (body) => body ?? late;
  const first = recorder.answer(IDS, choose);
  await until(() => api.urls.length);
  api.gives(NO_TRIAL);
  await recorder.answer(IDS, choose);
  release();
  await first;
  api.gives(undefined);
  assert.equal(await recorder.answer(IDS, choose), "A");
});

test("while the API fails, a side stands in for another conversation only if users are split", async (t) => {
  for (const [splitBy, ofAnother] of Object.entries({ user: "B", conversation: "A" })) {
    const { api, recorder } = await setUp(t);
    /** @param {string} sessionId */
    const arm = (sessionId) => recorder.answer({ ...IDS, sessionId }, choose);
    api.gives({ ...REPLY, splitBy });
    await arm("a+b");
    assert.match(api.urls[0], /arm\?userId=user-1&sessionId=a%2Bb&/);
    api.gives(undefined);
    assert.deepEqual([await arm("a+b"), await arm("another")], ["B", ofAnother]);
  }
});

test("a user's side in one run does not stand in once the next splits conversations", async (t) => {
  const { api, recorder } = await setUp(t);
  api.gives({ ...REPLY, splitBy: "user" });
  await recorder.answer(IDS, choose);
  api.gives({ ...REPLY, splitBy: "conversation" });
  await recorder.answer({ ...IDS, userId: "another" }, choose);
  api.gives(undefined);
  assert.equal(await recorder.answer(IDS, choose), "A");
});

test("an answer's score names its attempt, even after a regeneration, and is written by its end", async (t) => {
  const { api, recorder, log } = await setUp(t);
  api.fault = (body) => body.name && sleep(100);
  const first = await recorder.answer(IDS, (answer) => {
    answer.score(" Helpful ", true, { version: 2 });
    return answer;
  });
  const [{ answeredAt }] = api.closed();
  assert.deepEqual(api.scores(), [
    { ...IDS, name: "helpful", value: true, version: "2", answeredAt },
  ]);

  await recorder.answer(IDS, () => {});
  await first.score("late", 0);
  await recorder.score({ ...IDS, name: "resolved", value: 0.5, version: "" });
  await recorder.answer({ ...IDS, part: "search" }, (part) => part.score("found", false));
  assert.deepEqual(api.scores().slice(1), [
    { ...IDS, name: "late", value: 0, answeredAt },
    { ...IDS, name: "resolved", value: 0.5 },
    { ...IDS, name: "found", value: false },
  ]);
  assert.deepEqual(log, []);
});

test("a judge's calls are not the answer's, nor is the time that it waited for them", async (t) => {
  const { api, recorder } = await setUp(t);
  let now = 0;
  t.mock.method(performance, "now", () => now);
  /** @param {Answer} answer @param {string} model @param {number} endsAt */
  const call = async (answer, model, endsAt) => {
    for (let ms = 0; ms < endsAt; ms += 1000) await nextTurn();
    now = endsAt;
    answer.add({ model });
  };
  /** @param {Answer} answer @param {number} endsAt */
  const judge = (answer, endsAt) => answer.judging(() => call(answer, "judge", endsAt));
  /** @type {[(answer: Answer) => Promise<unknown>, number][]} */
  const cases = [
    [(a) => call(a, "own", 1000).then(() => Promise.all([judge(a, 3000), judge(a, 5000)])), 1000],
    [(a) => Promise.all([call(a, "own", 5000), judge(a, 1000)]), 5000],
    [(a) => Promise.all([call(a, "own", 1000), judge(a, 5000)]), 1000],
    [
      (a) =>
        judge(a, 2000)
          .then(() => a.add({ model: "own" }))
          .then(() => (now = 3000)),
      1000,
    ],
  ];
  for (const [block, durationMs] of cases) {
    now = 0;
    await recorder.answer(IDS, block);
    const last = api.closed().at(-1);
    assert.deepEqual([last.calls, last.durationMs], [[{ model: "own" }], durationMs], `${block}`);
  }
});

test("a score that is tried again does not land after the one that replaces it", async (t) => {
  const { api, recorder } = await setUp(t);
  const faults = [[429, {}]];
  api.fault = () => faults.shift();
  for (const value of [0, 1]) recorder.score({ ...IDS, name: "helpful", value });
  await recorder.flush();
  assert.deepEqual(
    api.scores().map(({ value }) => value),
    [0, 1],
  );
});

test("scores that hang neither hold up an answer nor crowd it out", async (t) => {
  const { api, recorder, log, hang } = await setUp(t);
  const recover = hang();
  const hung = api.fault;
  api.fault = (body) => body.name && hung(body);
  const many = Array.from({ length: 520 }, () => recorder.score({ ...IDS, name: "a", value: 1 }));
  await recorder.answer(IDS, async (answer) => {
    assert.ok(await Promise.race([answer.score("b", 1).then(() => true), nextTurn(false)]));
  });
  await until(() => api.closed().length === 1);
  assert.match(log[0], /A score is not recorded \(512 earlier writes/);
  recover();
  await Promise.all(many);
});

test("a bad score is named in the log, and no text in one is sent or logged", async (t) => {
  const good = { ...IDS, name: "helpful", value: 1 };
  /** @type {[string, any][]} */
  const cases = [
    ...[7, -0.1, NaN, "0.8", WORDS, null, { why: WORDS }, Promise.resolve(1)].map(
      (value) =>
        /** @type {[string, any]} */ (["value: must be true or false", { ...good, value }]),
    ),
    ["value: must", undefined],
    ["name: must be 1 to 64", { ...good, name: WORDS }],
    ["version: must be 1 to 64", { ...good, version: WORDS }],
  ];
  for (const [cause, score] of cases) {
    /** @type {string[]} */
    const log = [];
    await new Recorder(undefined, { log: (line) => log.push(line) }).score(score);
    assert.ok(log[0].includes(`A score is not recorded (${cause}`) && !log[0].includes("PRIVATE"));
  }
  const { api, recorder, log } = await setUp(t);
  await recorder.score(/** @type {any} */ ({ ...good, explanation: WORDS }));
  await recorder.answer(IDS, (answer) => answer.score("helpful", 1, /** @type {any} */ ("v2")));
  assert.deepEqual(api.scores(), [good]);
  assert.match(log.join(), /takes its version as an option/);
});

test("a reply about one candidate never stands in for another", async (t) => {
  const { api, recorder } = await setUp(t);
  /** @param {string} candidate */
  const model = (candidate) =>
    recorder.answer(IDS, (answer) => answer.choose("trial", { control: "gpt-4o", candidate }));
  api.gives(KEPT);
  await model("gpt-4o-mini");
  api.gives(undefined);
  assert.deepEqual([await model("gpt-4o-mini"), await model("o3")], ["gpt-4o-mini", "gpt-4o"]);
});

test("a label is a code that the app gave or a model's id, and no other value is sent", async (t) => {
  const { api, recorder } = await setUp(t);
  const bedrock = "us.anthropic.claude-haiku-4-5-20251001-v1:0";
  const none = ["(none)", "(none)"];
  /** @type {[any, string[]][]} */
  const cases = [
    [{ control: "openai/gpt-4o", candidate: bedrock }, ["openai/gpt-4o", bedrock]],
    [{ control: { modelId: "ours" }, candidate: " gpt-4o-mini\n" }, ["ours", "gpt-4o-mini"]],
    [{ control: WORDS, candidate: 2, labels: ["Long+1", 2] }, ["Long+1", "2"]],
    [{ control: 1, candidate: 2, labels: { candidate: "b", control: "a" } }, ["a", "b"]],
    [{ control: "PRIVATE", candidate: "gpt-4o-PRIVATE" }, none],
    [{ control: "PRIVATE/gpt-4o", candidate: { modelId: WORDS } }, none],
    [{ control: null, candidate: `gpt-4o ${WORDS}` }, none],
  ];
  for (const [values, labels] of cases) {
    await recorder.answer(IDS, (answer) => answer.choose("trial", values));
    const query = new URLSearchParams(api.urls.findLast((url) => url.includes("/arm?")));
    assert.deepEqual([query.get("controlLabel"), query.get("candidateLabel")], labels);
  }
  assert.doesNotMatch(JSON.stringify([api.urls, api.stored]), /PRIVATE/);
});

test("bad labels give control for the whole answer, and are neither sent nor quoted", async (t) => {
  const { api, recorder, log } = await setUp(t);
  for (const labels of /** @type {any[]} */ ([["a", WORDS], "ab", { candidate: "b" }, []])) {
    await recorder.answer(IDS, async (answer) => {
      const first = await answer.choose("cheaper-model", { control: "A", candidate: "B", labels });
      assert.deepEqual([first, await choose(answer)], ["A", "A"]);
    });
  }
  assert.match(log.join(), /choose gives control \(labels: /);
  assert.doesNotMatch(JSON.stringify([api.urls, api.stored, log]), /PRIVATE|arm\?/);
});

test("an untested candidate is logged once, and its mark is sent", async (t) => {
  const { api, recorder, log } = await setUp(t);
  const mark = "cheaper-model:1.1.untested|(none)";
  api.gives({ ...REPLY, arm: "control", mark, cause: "untested" });
  for (const _ of [1, 2]) assert.equal(await recorder.answer(IDS, choose), "A");
  assert.match(log.join("\n"), /^[^\n]*cheaper-model did not test[^\n]*$/);
  assert.deepEqual(api.closed()[1].marks, [mark]);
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
