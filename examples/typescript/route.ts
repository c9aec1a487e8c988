// A chat route on the Vercel AI SDK 6. Its role needs the construct's `grant_record`.
import { anthropic } from "@ai-sdk/anthropic";
import * as ai from "ai";
import { Recorder } from "response-feedback/server";
import { tools } from "./tools.js";

const recorder = new Recorder(process.env.FEEDBACK_API_URL);
const models = { control: "claude-sonnet-4-5", candidate: "claude-haiku-4-5" };

export async function chat(request: Request, userId: string): Promise<Response> {
  const { id: sessionId, messages } = await request.json();
  const messageId = ai.generateId();
  return recorder.answer({ userId, sessionId, messageId }, async (answer) => {
    const model = anthropic(await answer.choose("cheaper-model", models));
    const result = ai.streamText({
      model: ai.wrapLanguageModel({ model, middleware: answer.middleware() }),
      messages: await ai.convertToModelMessages(messages),
      tools,
      stopWhen: ai.stepCountIs(5),
      abortSignal: request.signal,
    });
    const chunks = result.toUIMessageStream({ generateMessageId: () => messageId });
    return ai.createUIMessageStreamResponse({ stream: answer.stream(chunks) });
  });
}
