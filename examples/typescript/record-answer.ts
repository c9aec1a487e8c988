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
  /** One from each `choose`, even if the model then failed. */
  marks?: (string | null)[];
}

/** Never rejects, and takes 2 s at most, so that it cannot hurt the chat. */
export async function recordAnswer(apiUrl: string, answer: Answer): Promise<void> {
  try {
    await signed(`${apiUrl}/answers`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(answer),
      signal: AbortSignal.timeout(2000),
    });
  } catch (error) {
    console.warn(`An answer may not be recorded: ${error}`);
  }
}

/** Gives control if the service has not answered within a second. */
export async function choose<T>(
  apiUrl: string,
  rollout: string,
  userId: string,
  arms: { control: T; candidate: T },
): Promise<{ value: T; mark: string | null }> {
  try {
    const url = `${apiUrl}/rollouts/${rollout}/arm?userId=${encodeURIComponent(userId)}`;
    const response = await signed(url, { signal: AbortSignal.timeout(1000) });
    const { arm, mark } = (await response.json()) as { arm: keyof typeof arms; mark: string | null };
    return { value: arms[arm], mark };
  } catch (error) {
    console.warn(`${rollout} gives control: ${error}`);
    return { value: arms.control, mark: null };
  }
}

async function signed(url: string, init: RequestInit): Promise<Response> {
  const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, AWS_REGION } = process.env;
  // Lambda sets these variables. Elsewhere, take the credentials from the AWS SDK's providers.
  const aws = new AwsClient({
    accessKeyId: AWS_ACCESS_KEY_ID!,
    secretAccessKey: AWS_SECRET_ACCESS_KEY!,
    sessionToken: AWS_SESSION_TOKEN,
    region: AWS_REGION,
    service: "execute-api",
    retries: 2,
  });
  const response = await aws.fetch(url, init);
  if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
  return response;
}
