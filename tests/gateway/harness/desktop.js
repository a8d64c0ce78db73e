// Lets a test be the user of the browser that easel starts.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { findChromium } from "../../browser/harness/chromium.js";
import { DEADLINE_MS, tempDir, until } from "../../browser/harness/support.js";

/** A `program` for `--browser`: Chromium with a second way in, and with any further `flags`. */
export function watchedBrowser(t, flags = []) {
  const dir = tempDir(t);
  const program = join(dir, "browser");
  const script = `#!/bin/sh
printf '%s\\n' $$ "$@" >"${dir}/launch"
exec "${findChromium()}" --remote-debugging-port=0 ${flags.join(" ")} "$@"`;
  writeFileSync(program, script, { mode: 0o755 });

  /** The latest launch. */
  function launch() {
    const [pid, ...args] = readFileSync(join(dir, "launch"), "utf8").trim().split("\n");
    const profile = args.find((arg) => arg.startsWith("--user-data-dir=")).split("=")[1];
    return { pid: Number(pid), args, profile };
  }

  /** Its page, for real clicks and keys. */
  async function page() {
    const port = await until(() => readFileSync(join(launch().profile, "DevToolsActivePort"), "utf8").split("\n")[0]);
    const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
    t.after(() => browser.close());
    const [context] = browser.contexts();
    context.setDefaultTimeout(DEADLINE_MS);
    return until(() => context.pages()[0]);
  }

  return { program, launch, page };
}

export function isRunning(pid) {
  try {
    // A zombie counts as ended: a container may have nothing that reaps orphans.
    return !execFileSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).startsWith("Z");
  } catch (error) {
    if (error.status === 1) return false;
    throw error;
  }
}

export function pngSize(png) {
  if (png.toString("latin1", 1, 4) !== "PNG") throw new Error("not a PNG");
  return { width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
}
