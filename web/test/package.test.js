import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { newPage } from "./support/browser.js";

const WEB = fileURLToPath(new URL("..", import.meta.url));

test("the thumbs script, with all that it imports, is at most 10,500 bytes gzipped", async (t) => {
  const page = await newPage(t);
  await page.goto("/api/auth/session");
  /** @type {Promise<Buffer>[]} */
  const loaded = [];
  page.on(
    "response",
    (response) => response.url().includes("/src/") && loaded.push(response.body()),
  );
  await page.evaluate(
    `import("/src/message-feedback.js").then(() => customElements.whenDefined("message-feedback")).then(() => {})`,
  );
  const bytes = (await Promise.all(loaded)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  t.diagnostic(`${bytes} bytes in ${loaded.length} files, each gzipped by itself`);
  assert.ok(loaded.length > 1 && bytes <= 10_500, `${bytes} bytes`);
});

test("a second copy of the module leaves the first registered", async (t) => {
  const page = await newPage(t);
  await page.goto("/api/auth/session");
  const kept = await page.evaluate(`(async () => {
    const first = await import("/src/message-feedback.js");
    await import("/src/message-feedback.js?again");
    return customElements.get("message-feedback") === first.MessageFeedback;
  })()`);
  assert.equal(kept, true);
});

test("npm pack gives a package that installs, imports on a server and has types", (t) => {
  const app = mkdtempSync(join(tmpdir(), "app-"));
  t.after(() => rmSync(app, { recursive: true }));
  /** @type {(cwd: string, command: string, ...args: string[]) => string} */
  const run = (cwd, command, ...args) =>
    execFileSync(command, args, { cwd, encoding: "utf8" }).trim();
  const tarball = run(WEB, "npm", "pack", "--silent", "--pack-destination", app);
  // The override stands in for the registry, and counts only if the package asks for it.
  run(app, "tar", "-czf", "aws4fetch.tgz", "-C", join(WEB, "node_modules"), "aws4fetch");
  const overrides = { aws4fetch: `file:${join(app, "aws4fetch.tgz")}` };
  writeFileSync(join(app, "package.json"), JSON.stringify({ type: "module", overrides }));
  run(app, "npm", "install", "--offline", "--silent", `./${tarball}`);

  writeFileSync(
    join(app, "server.js"),
    `import * as all from "response-feedback";
     for (const name of ["message-feedback", "feedback-tile", "feedback-report", "feedback-drops", "feedback-decision", "feedback-answers", "agent-feedback"]) await import("response-feedback/" + name);
     console.log(Object.keys(all).join());`,
  );
  assert.equal(
    run(app, process.execPath, "server.js"),
    "AgentFeedback,FeedbackAnswers,FeedbackDecision,FeedbackDrops,FeedbackReport,FeedbackTile,MessageFeedback",
  );

  writeFileSync(
    join(app, "record.js"),
    `import { Recorder } from "response-feedback/server";
     const recorder = new Recorder(undefined, { log() {} });
     console.log(await recorder.answer({}, (answer) => answer.choose("a", { control: "A", candidate: "B" })));`,
  );
  assert.equal(run(app, process.execPath, "record.js"), "A");

  writeFileSync(
    join(app, "app.ts"),
    `import type { ChangeDetail, Reason, Report, RetryDetail, Thumb } from "response-feedback";
     import "response-feedback/message-feedback";
     import { type Answer, Recorder } from "response-feedback/server";
     const ids = { userId: "u", sessionId: "s", messageId: 1 };
     const choose = (answer: Answer) => answer.choose("a", { control: "A", candidate: "B" });
     export const chosen: Promise<"A" | "B"> = new Recorder("").answer(ids, choose);
     // @ts-expect-error
     new Recorder("").answer({ ...ids, turnClass: "long" }, choose);
     const response = { id: "msg_1", model: "m", usage: {} };
     // @ts-expect-error
     new Recorder("").answer(ids, (answer) => answer.add(response));
     const thumbs = document.createElement("message-feedback");
     thumbs.feedback = { value: -1, reason: "wrong" };
     thumbs.addEventListener("feedback-retry", ({ detail }) => (detail satisfies RetryDetail).link(2));
     // @ts-expect-error
     thumbs.feedback = { value: 5 };
     // @ts-expect-error
     thumbs.signal("share");
     export const reason = ({ feedback }: ChangeDetail): Reason | undefined => (feedback satisfies Thumb | null)?.reason;
     // @ts-expect-error
     export const total = (report: Report): string => report.totals.thumbs;`,
  );
  run(
    app,
    join(WEB, "node_modules/.bin/tsc"),
    "--strict",
    "--noEmit",
    "--skipDefaultLibCheck",
    "--module",
    "nodenext",
    "app.ts",
  );
});

test("no browser entry point imports the server or its dependency", () => {
  const { exports } = JSON.parse(readFileSync(join(WEB, "package.json"), "utf8"));
  const { "./server": _, ...forBrowsers } = exports;
  const { metafile } = buildSync({
    entryPoints: Object.values(forBrowsers).map((entry) => entry.default),
    absWorkingDir: WEB,
    bundle: true,
    metafile: true,
    write: false,
    outdir: "unused",
  });
  const folders = Object.keys(metafile.inputs).map((path) => path.split("/")[0]);
  assert.deepEqual([...new Set(folders)], ["src"]);
});

test("the lock files name no registry", () => {
  for (const lock of [
    "package-lock.json",
    "../examples/angular/package-lock.json",
    "../examples/typescript/package-lock.json",
    "../tests/tools/package-lock.json",
  ]) {
    assert.doesNotMatch(readFileSync(join(WEB, lock), "utf8"), /"resolved": "http/);
  }
});
