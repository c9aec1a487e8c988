/** @import { Page } from "playwright-core" */
import { after } from "node:test";
import { startServer } from "./demo.js";
import { DEMO_COMMAND, DEMO_SETTINGS, DEMO_URL } from "./server.js";

/**
 * The real handlers with other settings, on the demo's table: a second demo is slow to load.
 * Gives a function that sends a page's API requests there.
 * @param {Record<string, string>} settings
 */
export async function deploymentWith(settings) {
  const { printed, stop } = await startServer(DEMO_COMMAND, "serve", /(http:\S+)\/ /, {
    ...DEMO_SETTINGS,
    HOST_API_URL: `${DEMO_URL}/host-api`,
    ...settings,
  });
  after(stop);
  return (/** @type {Page} */ page) =>
    page.route(`${DEMO_URL}/api/**`, async (route) => {
      const url = route.request().url().replace(`${DEMO_URL}/api`, printed[0]);
      const headers = await route.request().allHeaders();
      await route.fulfill({ response: await route.fetch({ url, headers, timeout: 0 }) });
    });
}
