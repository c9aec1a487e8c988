// Usage: screenshots.js FOLDER, through with-demo.js.
import { join } from "node:path";
import { launchChromium } from "../test/support/launch.js";
import { api, CONSOLE, DEMO_URL } from "../test/support/server.js";

const [folder] = process.argv.slice(2);
const thumbs = { 1: { value: 1 }, 3: { value: -1, reason: "wrong" }, 9: { value: 1 } };
for (const [index, thumb] of Object.entries(thumbs)) {
  await api("PUT", `/sessions/travel-policy/messages/${index}/feedback`, thumb);
}

const browser = await launchChromium();
const page = await browser.newPage({ baseURL: DEMO_URL, viewport: { width: 1060, height: 900 } });
const retry = page.getByRole("button", { name: "Retry with that in mind" });

await page.goto("/");
await retry.waitFor();
await page.screenshot({
  path: join(folder, "chat.png"),
  clip: { x: 0, y: 0, width: 1060, height: 420 },
});

await page.goto(CONSOLE);
await page.getByRole("heading", { name: "Answers got worse" }).waitFor();
const saving = page.locator("[part=finding]", { hasText: "synthetic-small" });
const box = await saving.boundingBox();
if (!box) throw new Error("The finding is not on the page.");
const clip = { x: 0, y: 0, width: 1060, height: box.y + box.height };
await page.screenshot({ path: join(folder, "console.png"), fullPage: true, clip });

await page.goto(`${CONSOLE}#/rollouts?name=cheaper-model`);
const guardrails = await page
  .getByRole("region", { name: "Guardrails", exact: true })
  .boundingBox();
const top = { x: 0, y: 0, width: 1060, height: (guardrails?.y ?? 900) - 4 };
await page.screenshot({ path: join(folder, "rollout.png"), clip: top });

await page.goto(`${CONSOLE}#/agent?id=research`);
await page.getByText("This month").waitFor();
await page.locator("agent-feedback").screenshot({ path: join(folder, "agent.png") });

await browser.close();
