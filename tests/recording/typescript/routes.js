// Other ways in which an app uses the Vercel AI SDK. Each answers message 3.
import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import * as ai from "ai";
import { Recorder } from "response-feedback/server";
import { tools } from "../../../examples/typescript/tools.ts";

const recorder = new Recorder(process.env.FEEDBACK_API_URL);
const asked = { prompt: "PRIVATE question", tools, stopWhen: ai.stepCountIs(5) };

const route =
  (block, { model = anthropic("claude-sonnet-4-5"), ...about } = {}) =>
  (_request, userId) =>
    recorder.answer({ userId, sessionId: "s1", messageId: 3, ...about }, (answer) =>
      block(answer, ai.wrapLanguageModel({ model, middleware: answer.middleware() })),
    );
const reply = (answer, result) =>
  ai.createUIMessageStreamResponse({ stream: answer.stream(result.toUIMessageStream()) });
const generate = async (_answer, model) =>
  new Response((await ai.generateText({ model, ...asked })).text);

export const generated = route(generate);

export const badCodes = route(generate, { agentId: "far too many words for it", appVersion: "2" });

export const agent = route(async (answer, model) => {
  const { prompt, ...settings } = asked;
  return reply(answer, await new ai.ToolLoopAgent({ model, ...settings }).stream({ prompt }));
});

export const timed = route((answer, model) =>
  reply(answer, ai.streamText({ model, ...asked, timeout: 700 })),
);

export const withoutStream = route((_answer, model) =>
  ai.streamText({ model, ...asked }).toUIMessageStreamResponse(),
);

export const searching = route(
  async (_answer, model) => {
    const tools = { look: openai.tools.webSearch() };
    return new Response((await ai.generateText({ model, ...asked, tools })).text);
  },
  { model: openai("gpt-5") },
);

export const titled = route(async (answer, model) => {
  const response = await generate(answer, model);
  const small = { model: anthropic("claude-haiku-4-5"), middleware: answer.middleware() };
  const title = { model: ai.wrapLanguageModel(small), prompt: "PRIVATE", timeout: 200 };
  await ai.generateText(title).catch(() => "Untitled");
  return response;
});

const gateway = ai.createGateway({ baseURL: process.env.OPENAI_BASE_URL, apiKey: "dummy" });

export const throughGateway = route(generate, { model: gateway("anthropic/claude-sonnet-4.5") });

export const prompted = route(async (answer) => {
  const prompts = { control: "PRIVATE", candidate: "PRIVATE short" };
  return new Response(await answer.choose("cheaper-model", prompts));
});

export const cached = route((answer) => {
  answer.cached();
  return new Response("PRIVATE");
});

export const sorry = route((answer) => {
  answer.failed();
  return new Response("Sorry");
});

export const byHand = route((answer) => {
  const usage = { prompt_tokens: 10_000, completion_tokens: 1000 };
  answer.add({ model: "gpt-5", usage, finishReason: "length", serviceTier: "flex" });
  answer.toolCalled({ failed: true });
  return new Response("PRIVATE");
});

export const judged = route((answer, model) => {
  const result = ai.streamText({ model, ...asked });
  // It begins before the answer's own steps have, and uses the same wrapped model.
  const verdict = answer.judging(async () => ai.generateText({ model, prompt: await result.text }));
  const onFinish = async () => answer.score("helpful", Boolean(await verdict), { version: "v2" });
  const chunks = result.toUIMessageStream({ onFinish });
  return ai.createUIMessageStreamResponse({ stream: answer.stream(chunks) });
});
