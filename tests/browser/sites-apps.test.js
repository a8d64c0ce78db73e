// Apps as their frameworks build them by default, with nothing changed for Easel.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inEachBrowser, repoPath, startEasel } from "./harness/index.js";

const packages = repoPath("tests/browser/apps/node_modules");
assert.ok(existsSync(packages), "The frameworks are missing. Install them: npm ci --prefix tests/browser/apps");
const scratch = mkdtempSync(join(tmpdir(), "easel-test-"));
symlinkSync(packages, join(scratch, "node_modules"));
after(() => rmSync(scratch, { recursive: true }));

/** Copies an app and builds it. `retitle` edits its title, and builds it again into the folder that is served. */
function project(name, ...flags) {
  const cwd = mkdtempSync(join(scratch, name));
  cpSync(repoPath("tests/browser/apps", name), cwd, { recursive: true });
  const isBuilt = name !== "import-map";
  const build = () => isBuilt && execFileSync(join(packages, ".bin/vite"), ["build", ...flags], { cwd, stdio: "pipe" });
  build();
  const html = join(cwd, name === "sveltekit" ? "src/app.html" : "index.html");
  return {
    served: isBuilt ? join(cwd, "dist") : cwd,
    retitle(title) {
      writeFileSync(html, readFileSync(html, "utf8").replace("First edition", title));
      build();
    },
  };
}

const heading = () => document.querySelector("h1")?.textContent;

async function shows(page, words, path) {
  await page.waitFor((words) => document.querySelector("h1")?.textContent === words, words);
  assert.equal(await page.evaluate(() => location.href.slice(location.origin.length)), path);
}

inEachBrowser("a default build", (browser) => {
  for (const name of ["react", "vue", "sveltekit", "import-map"]) {
    test(`${name}: first view, link, Back, new tab, deep link, reload and live reload`, async (t) => {
      const app = project(name);
      const easel = await startEasel(t, ["serve", app.served]);
      const page = await browser.open(t, easel.url);
      await shows(page, "Home", "/");
      await page.click("a");
      await shows(page, "User 5", "/users/5");
      await page.back();
      await shows(page, "Home", "/");

      for (const rel of ["", "noreferrer"]) {
        const addLink = (rel) => {
          document.body.insertAdjacentHTML("afterbegin", `<a href="/users/5" target="_blank" rel="${rel}">New tab</a>`);
        };
        await page.evaluate(addLink, rel);
        assert.equal(await page.inNewTab(() => page.click("a"), heading), "User 5");
      }

      await page.goto(`${easel.url}users/5?tab=a%20b#top`);
      await shows(page, "User 5", "/users/5?tab=a%20b#top");
      await page.reload();
      await shows(page, "User 5", "/users/5?tab=a%20b#top");

      app.retitle("Second edition");
      assert.equal(await page.waitFor(() => document.title !== "First edition" && document.title), "Second edition");
      await shows(page, "User 5", "/users/5?tab=a%20b#top");
      await page.evaluate(() => {
        globalThis.isSame = true;
      });
      // Time for a second reload, which must not come.
      await sleep(1000);
      assert.equal(await page.evaluate(() => globalThis.isSame), true);
    });
  }

  test("with a relative base, reloads at its first view and at a route", async (t) => {
    const easel = await startEasel(t, ["serve", project("react", "--base", "./").served]);
    const page = await browser.open(t, easel.url);
    await shows(page, "Home", "/");
    await page.reload();
    await shows(page, "Home", "/");
    await page.goto(`${easel.url}unknown`);
    await page.waitFor(() => document.querySelector("#app")?.textContent.includes("404 Not Found"));
  });
});
