// The A2UI project's own examples, from the reference data. With EASEL_SCREENSHOTS=DIR it also saves pictures of them.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertAccessible, jsonl, preview, settled, shows } from "./harness/a2ui.js";
import { inEachBrowser, sharedPath, startEasel } from "./harness/index.js";
import { assertTidy, PHONE_WIDTHS, setWidth } from "./harness/tidy.js";

const SETS = ["v0.8/basic", "v0.8/minimal", "v0.9/basic", "v0.9/minimal", "v0.9.1/basic", "v1.0/basic"];
/** It uses components of a catalog that is not published with it. */
const NOT_BASIC = "native-grid.json";
const PICTURE = `<svg xmlns="http://www.w3.org/2000/svg" width="600" height="400"><path fill="#9cc5e8" d="M0 0h600v400H0z"/>
  <circle cx="380" cy="130" r="50" fill="#fdf0c2"/><path fill="#4a7c6f" d="M0 400V300l210-150 190 170 90-70 110 80v70z"/></svg>`;

// The examples name pictures and media on other sites, which a test must not fetch. Chromium's driver answers for
// those sites. WebKit's cannot, so there the addresses are replaced.
const answerOutsideRequests = (page) =>
  page.route(
    ({ hostname }) => hostname !== "127.0.0.1",
    (route) => route.fulfill({ contentType: "image/svg+xml", body: PICTURE }),
  );
const replaceOutsideUrls = (_, value) =>
  typeof value === "string" && /^https?:\/\/(?!a2ui\.org\/specification)\S+$/.test(value)
    ? `data:image/svg+xml;base64,${btoa(PICTURE)}`
    : value;

function readExample(path, browser) {
  const file = JSON.parse(readFileSync(path, "utf8"), browser.name === "webkit" ? replaceOutsideUrls : undefined);
  return file.messages ?? file;
}

async function show(page, messages) {
  await page.evaluate(() => openclawA2UI.reset());
  const result = await page.evaluate((messages) => openclawA2UI.applyMessages(messages), messages);
  assert.deepEqual(result.warnings ?? [], []);
  const gaps = () => [...document.querySelectorAll(".Pending, .Unknown")].map((el) => el.outerHTML);
  assert.deepEqual(await page.evaluate(gaps), []);
  assert.ok(await page.evaluate(() => document.querySelector("openclaw-a2ui-host").innerText.trim()));
  await page.waitFor(() => [...document.images].every((img) => img.naturalWidth || !img.checkVisibility()));
}

async function savePicture(page, name) {
  const folder = process.env.EASEL_SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${name}.png`), await page.screenshot());
}

function testSet(browser, set, width, check) {
  test(`${set} at ${width} px`, async (t) => {
    const easel = await startEasel(t, ["preview", "-", "--no-open", "--locale", "en-US"]);
    const page = await browser.open(t, easel.url, { prepare: answerOutsideRequests });
    await setWidth(page, width);
    await page.evaluate(() => {
      globalThis.faults = [];
      addEventListener("error", ({ message }) => faults.push(message));
      addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));
      addEventListener("securitypolicyviolation", ({ violatedDirective }) => faults.push(violatedDirective));
    });
    const folder = sharedPath("a2ui/data", set.replace("/", "/examples/"));
    const files = readdirSync(folder).filter((file) => file !== NOT_BASIC);
    assert.ok(files.length >= 5);
    for (const file of files) {
      await t.test(file, async () => {
        await show(page, readExample(join(folder, file), browser));
        await assertTidy(page);
        await check(page, `${width}/${set}/${file}`.replace(".json", "").replaceAll("/", "_"));
        assert.deepEqual(await page.evaluate(() => faults.splice(0)), []);
      });
    }
    assert.equal(easel.stderr, "");
  });
}

inEachBrowser("the official examples", (browser) => {
  for (const set of SETS) {
    for (const width of PHONE_WIDTHS) {
      testSet(browser, set, width, async (page, name) => {
        if (browser.name === "webkit") return savePicture(page, `webkit_${name}`);
        for (const colorScheme of ["light", "dark"]) {
          await page.playwright.emulateMedia({ colorScheme });
          await savePicture(page, `${colorScheme}_${name}`);
          // What axe-core checks does not depend on the width, and it is slow.
          if (width === PHONE_WIDTHS[0]) await assertAccessible(page);
        }
      });
    }
  }
});

inEachBrowser("the incremental dashboard", (browser) => {
  test("never has an empty panel while it is streamed", async (t) => {
    const messages = readExample(sharedPath("a2ui/data/v0.9/examples/basic/incremental-dashboard.json"), browser);
    const { easel, page } = await preview(t, browser, messages.slice(0, 2));
    const filledPanels = () => [...document.querySelectorAll(".Row > *")].filter((el) => el.innerText).length;
    await page.waitFor(() => document.querySelectorAll(".Text").length === 3);
    for (const chunk of jsonl(messages.slice(2)).match(/.{1,16}/gs)) {
      easel.stdin.write(chunk);
      await settled(page);
      assert.equal(await page.evaluate(filledPanels), 2);
    }
    await shows(page, "All services healthy.");
  });
});

inEachBrowser("OpenClaw's example", (browser) => {
  test("the two lines from its Canvas chapter render", async (t) => {
    const chapter = readFileSync(sharedPath("openclaw/000_00d688cbe5bc2667.txt"), "utf8");
    const messages = chapter.match(/^\{"(surfaceUpdate|beginRendering)".*/gm).map((line) => JSON.parse(line));
    const easel = await startEasel(t, ["preview", "-", "--no-open"]);
    const page = await browser.open(t, easel.url);
    await show(page, messages);
    const texts = () => [...document.querySelectorAll(".Text")].map((el) => [el.ariaLevel, el.textContent]);
    assert.deepEqual(await page.evaluate(texts), [
      ["1", "Hello"],
      [null, "From A2UI"],
    ]);
  });
});
