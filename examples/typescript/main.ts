// Records one synthetic answer. Its arguments are the API's URL and a user, session and message id.
import { choose, recordAnswer } from "./record-answer.js";

async function main([apiUrl, userId, sessionId, messageId]: string[]): Promise<void> {
  const answeredAt = new Date();
  const models = { control: "gpt-4o-2024-08-06", candidate: "gpt-4o-mini-2024-07-18" };
  const { value: model, mark } = await choose(apiUrl, "cheaper-model", userId, models);
  // In the shape that OpenAI's chat completions return.
  const response = {
    model,
    usage: {
      prompt_tokens: 3000,
      completion_tokens: 400,
      prompt_tokens_details: { cached_tokens: 2000 },
    },
  };
  await recordAnswer(apiUrl, {
    userId,
    sessionId,
    messageId,
    answeredAt,
    durationMs: Date.now() - answeredAt.getTime(),
    marks: [mark],
    calls: [{ provider: "openai", model: response.model, usage: response.usage }],
  });
}

void main(process.argv.slice(2));
