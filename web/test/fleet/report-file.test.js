import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { assertAccessible, newPage } from "../support/browser.js";
import { api, DEMO_COMMAND, DEMO_SETTINGS } from "../support/server.js";

const run = promisify(execFile);
const folder = await mkdtemp(join(tmpdir(), "report-"));
after(() => rm(folder, { recursive: true }));

test("report --html writes one file that works offline", async (t) => {
  const file = join(folder, "demo.html");
  await run(DEMO_COMMAND, ["report", "--html", file], { env: DEMO_SETTINGS });
  const page = await newPage(t, { offline: true });
  /** @type {string[]} */
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await page.getByText(/^Turn class "digestOnly" is worse/).waitFor();
  assert.deepEqual(
    requested.filter((url) => !url.startsWith("data:")),
    [pathToFileURL(file).href],
  );
  await assertAccessible(page);
});

test("labels and the server's sentences in the file stay text", async (t) => {
  const key = `</script><!--<script><img src=x> {entry} {n} $& \\u003c 模型`;
  const report = await api("GET", "/admin/feedback/fleet");
  report.arms.model[1].key = report.findings[0].arm = report.findings[0].sentence = key;
  const [json, file] = [join(folder, "labels.json"), join(folder, "labels.html")];
  await writeFile(json, JSON.stringify(report));
  const program = `import sys, pathlib
from response_feedback_cli.report_html import standalone_page
print(standalone_page(pathlib.Path(sys.argv[1]).read_text("utf-8")))`;
  const { stdout } = await run(join(dirname(DEMO_COMMAND), "python"), ["-c", program, json]);
  await writeFile(file, stdout);
  const page = await newPage(t, { offline: true });
  await page.goto(pathToFileURL(file).href);
  const finding = page.locator("[part=finding]").first();
  assert.equal(await finding.locator("[part=sentence]").innerText(), key);
  assert.ok((await finding.getByRole("heading").innerText()).includes(key));
  assert.equal(await page.locator("img").count(), 0);
});
