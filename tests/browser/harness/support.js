import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** Long enough for a heavily loaded machine; only a failing test waits it out. */
export const DEADLINE_MS = 60_000;

export const PHONE = { width: 390, height: 844 };

export const repoPath = (...parts) => resolve(fileURLToPath(new URL("../../..", import.meta.url)), ...parts);

/** A path in the outside reference data. */
export function sharedPath(...parts) {
  const path = resolve(process.env.EASEL_SHARED ?? repoPath("../shared"), ...parts);
  if (!existsSync(path)) throw new Error(`${path} is missing: set EASEL_SHARED to the reference data`);
  return path;
}

/** A new directory, removed after the test `t`. */
export function tempDir(t) {
  const path = mkdtempSync(join(tmpdir(), "easel-test-"));
  t.after(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** Returns the first truthy result of `condition`. A throw counts as "not yet". */
export async function until(condition, what = String(condition)) {
  const deadline = Date.now() + DEADLINE_MS;
  for (let pause = 10; ; pause = Math.min(pause * 2, 200)) {
    let cause;
    try {
      const result = await condition();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`, { cause });
    await sleep(pause);
  }
}

/** The first of `names` on PATH. */
export function findProgram(names, howToInstall) {
  const folders = process.env.PATH.split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH. ${howToInstall}`);
  return found;
}
