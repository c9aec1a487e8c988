import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { assertAccessible, card, finding, newPage, opening } from "../support/browser.js";
import { demoReply, USUAL_REPORT } from "../support/fleet.js";
import { DEMO_COMMAND, DEMO_SETTINGS } from "../support/server.js";

const run = promisify(execFile);
const folder = await mkdtemp(join(tmpdir(), "report-"));
after(() => rm(folder, { recursive: true }));

test("report --html writes one file that works offline, with the console's pictures and no link", async (t) => {
  const file = join(folder, "demo.html");
  await run(DEMO_COMMAND, ["report", "--html", file], { env: DEMO_SETTINGS });
  const page = await newPage(t, { offline: true });
  /** @type {string[]} */
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await card(page, /^Answers got worse .* "2\.6\.0"$/).waitFor();
  await card(page, "Running rollouts").getByText("newer-model").waitFor();
  assert.match(await page.locator("[part=large]").innerText(), /[▲▼][^]*Saved so far\s+\$\d/);
  await finding(page, "digestOnly").getByRole("img").first().waitFor();
  await card(page, /^helpful agrees/)
    .locator(".chart circle")
    .first()
    .waitFor();
  await page
    .locator("details")
    .evaluateAll((all) => all.forEach((one) => one.setAttribute("open", "")));
  // It has no server to lead to, so it must neither show a link nor speak of one.
  assert.equal(await page.locator("a, button:visible").count(), 0);
  assert.doesNotMatch(
    await page.locator("[part=report]").innerText(),
    /day by day”|\blink|Refresh/,
  );
  assert.deepEqual(
    requested.filter((url) => !url.startsWith("data:")),
    [pathToFileURL(file).href],
  );
  await assertAccessible(page);
});

test("labels and the server's sentences in the file stay text", async (t) => {
  const key = `</script><!--<script><img src=x> {entry} {n} $& \\u003c 模型`;
  const report = await demoReply(USUAL_REPORT);
  report.arms.model[1].key = report.findings[0].arm = report.findings[0].sentence = key;
  const [json, file] = [join(folder, "labels.json"), join(folder, "labels.html")];
  await writeFile(json, JSON.stringify(report));
  const program = `import sys, pathlib
from response_feedback_cli.report_html import standalone_page
print(standalone_page(pathlib.Path(sys.argv[1]).read_text("utf-8"), '{"incidents": null, "rollouts": null}'))`;
  const { stdout } = await run(join(dirname(DEMO_COMMAND), "python"), ["-c", program, json]);
  await writeFile(file, stdout);
  const page = await newPage(t, { offline: true });
  await page.goto(pathToFileURL(file).href);
  const row = await opening(page.locator("[part=finding]").first());
  assert.equal(await row.locator("[part=sentence]").innerText(), key);
  assert.ok((await row.getByRole("heading").innerText()).includes(key));
  assert.equal(await page.locator("img").count(), 0);
});
