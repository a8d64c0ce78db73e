// Pictures and films that are files on the device.

import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { column, components, create, node, preview } from "./harness/a2ui.js";
import { inEachBrowser, repoPath, tempDir } from "./harness/index.js";

const NAME = "café [1]^|#.svg";
const DRAWING = `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30">
<script>document.documentElement.id = "ran"</script></svg>`;

function previewFiles(t, browser) {
  const root = tempDir(t);
  writeFileSync(join(root, NAME), DRAWING);
  copyFileSync(repoPath("tests/browser/documents/minute.webm"), join(root, "film.webm"));
  const media = components(
    column("root", "picture", "film"),
    node("picture", "Image", { url: `/__openclaw__/canvas/${NAME.replace("#", "%23")}?v=2` }),
    node("film", "Video", { url: "/__openclaw__/canvas/film.webm#t=30" }),
  );
  return preview(t, browser, [create(), media], { args: ["--root", root] });
}

inEachBrowser("local media", (browser) => {
  test("loads with the token in the page's path or in its query", async (t) => {
    const { easel, page } = await previewFiles(t, browser);
    for (const url of [easel.url, easel.url.replace(/\/__openclaw__\/cap\/([^/]+)(.*)/, "$2?oc_cap=$1")]) {
      await page.goto(url);
      await page.waitFor(() => document.querySelector(".Image[data-state=loaded]"));
      if (page.playwright) await page.waitFor(() => document.querySelector("video").currentTime === 30);
    }
  });

  test("runs no script when it is opened by itself", async (t) => {
    const { page } = await previewFiles(t, browser);
    await page.goto(await page.evaluate(() => document.querySelector("img").src));
    const { localName, id } = await page.evaluate(() => {
      const { localName, id } = document.documentElement;
      return { localName, id };
    });
    assert.deepEqual([localName, id], ["svg", ""]);
  });
});
