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

await page.setViewportSize({ width: 1280, height: 800 });
await page.goto(CONSOLE);
await page.locator(".mark.incident").waitFor();
await page.getByText("in the last 30 days").waitFor();
const findings = await page.locator("[part=finding]").nth(3).boundingBox();
if (!findings) throw new Error("The findings are not on the page.");
const clip = { x: 0, y: 0, width: 1280, height: findings.y + findings.height };
await page.screenshot({ path: join(folder, "console.png"), fullPage: true, clip });

// The README's picture stacks the top cards of two pages, cut down to fit its first screen.
const BUTTONS_AND_ADVICE = ".buttons, .answers > :nth-child(2)";
const sharp = await browser.newPage({
  baseURL: DEMO_URL,
  viewport: { width: 880, height: 600 },
  deviceScaleFactor: 2,
});
let cards = "";
for (const [name, headline, leftOut] of [
  ["cheaper-model", "was kept", `${BUTTONS_AND_ADVICE}, .stages, .stages ~ *`],
  ["cheapest-model", "was rolled back", BUTTONS_AND_ADVICE],
]) {
  await sharp.goto(`${CONSOLE}#/rollouts?name=${name}`);
  const card = sharp.locator("feedback-rollout [part~=outcome]", { hasText: headline });
  await card.waitFor();
  await card.locator(leftOut).evaluateAll((parts) => parts.forEach((part) => part.remove()));
  const picture = await card.screenshot();
  cards += `<img width="856" src="data:image/png;base64,${picture.toString("base64")}">`;
}
await sharp.goto("about:blank");
await sharp.setContent(
  `<body style="margin: 0"><main style="display: grid; gap: 12px; padding: 12px; background: #f6f7f9">${cards}`,
);
await sharp.locator("main").screenshot({ path: join(folder, "verdicts.png") });

await page.setViewportSize({ width: 1060, height: 900 });
await page.goto(`${CONSOLE}#/agent?id=research`);
await page.getByText("This month").waitFor();
await page.locator("agent-feedback").screenshot({ path: join(folder, "agent.png") });

await browser.close();
