// Usage: screenshots.js FOLDER, through with-demo.js.
import { join } from "node:path";
import { launchChromium } from "../test/support/launch.js";
import { api, DEMO_URL } from "../test/support/server.js";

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
await page.screenshot({ path: join(folder, "chat.png") });

await Promise.all([page.waitForResponse("**/3/feedback"), retry.click()]);
await api("POST", "/sessions/travel-policy/messages/9/signals", { kind: "copy" });
await page.goto("/admin.html");
await page.locator("[part=headline]").waitFor();
const lastCard = page.getByRole("region", { name: "Model", exact: true });
await lastCard.waitFor();
await page.locator("feedback-tile").screenshot({ path: join(folder, "tile.png") });

const top = await page.getByRole("heading", { name: "Did the cheaper turn" }).boundingBox();
const bottom = await lastCard.boundingBox();
if (!top || !bottom) throw new Error("The report is not on the page.");
const clip = { x: 0, y: top.y - 20, width: 1060, height: bottom.y + bottom.height - top.y + 34 };
await page.screenshot({ path: join(folder, "report.png"), fullPage: true, clip });

await browser.close();
