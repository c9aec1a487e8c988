// Usage: ask.js ROUTE READER. It puts one question to a route, and prints the reply as it comes.
import { chat } from "../../../examples/typescript/route.ts";
import * as others from "./routes.js";

const [route, reader] = process.argv.slice(2);
const leaving = new AbortController();
const question = { id: "m1", role: "user", parts: [{ type: "text", text: "PRIVATE question" }] };
const request = new Request("http://127.0.0.1/chat", {
  method: "POST",
  body: JSON.stringify({ id: "s1", messages: reader === "sendsNonsense" ? 7 : [question] }),
  signal: leaving.signal,
});

async function ask() {
  const response = await { chat, ...others }[route](request, "user-1");
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    process.stdout.write(text);
    if (!text.includes("text-delta")) continue;
    if (reader === "aborts" || reader === "disconnects") leaving.abort();
    if (reader === "cancels" || reader === "disconnects") return;
  }
  // Lambda freezes a process as soon as its reply has ended.
  process.exit();
}

ask().catch((error) => {
  process.stdout.write(`threw ${error.name}`);
  process.exit();
});
