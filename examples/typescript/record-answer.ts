// Record an answer from a TypeScript server. Its role needs the construct's `grant_record`.
import { AwsClient } from "aws4fetch";

export interface ModelCall {
  provider?: string;
  model?: string;
  /** The provider's own usage object, as it came. Never the whole response. */
  usage?: object;
  costUsd?: number;
}

export interface Answer {
  userId: string;
  sessionId: string;
  messageId: string | number;
  calls: ModelCall[];
  /** When it began. It tells a regeneration from a request that was sent twice. */
  answeredAt: Date;
  durationMs?: number;
  outcome?: "completed" | "error" | "stopped";
}

/** Never rejects, and takes 2 s at most, so that it cannot hurt the chat. */
export async function recordAnswer(apiUrl: string, answer: Answer): Promise<void> {
  const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, AWS_REGION } = process.env;
  try {
    // Lambda sets these variables. Elsewhere, take the credentials from the AWS SDK's providers.
    const aws = new AwsClient({
      accessKeyId: AWS_ACCESS_KEY_ID!,
      secretAccessKey: AWS_SECRET_ACCESS_KEY!,
      sessionToken: AWS_SESSION_TOKEN,
      region: AWS_REGION,
      service: "execute-api",
      retries: 2,
    });
    const response = await aws.fetch(`${apiUrl}/answers`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(answer),
      signal: AbortSignal.timeout(2000),
    });
    if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
  } catch (error) {
    console.warn(`An answer may not be recorded: ${error}`);
  }
}
