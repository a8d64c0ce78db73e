// The main job through `easel preview`, and the page's contract with shells and agents.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as a2ui from "./harness/a2ui.js";
import { easelProgram } from "./harness/easel.js";
import { inEachBrowser, repoPath, startEasel, tempDir, until } from "./harness/index.js";

const { assertAccessible, button, column, components, create, jsonl, preview, settled, shows, text } = a2ui;

async function openFile(t, browser, file, options) {
  const easel = await startEasel(t, ["preview", file, "--no-open"]);
  return { easel, page: await browser.open(t, easel.url, options) };
}

inEachBrowser("easel preview", (browser) => {
  test("a form keeps its text over a reload, and its action has the last keystroke", async (t) => {
    const { easel, page } = await openFile(t, browser, repoPath("examples/form.jsonl"));
    await page.type(".TextField input", "Ada Lovelac");
    await page.click(".chips input[value=bar]");
    await settled(page);
    await page.reload();
    assert.equal(await page.evaluate(() => document.querySelector(".TextField input").value), "Ada Lovelac");

    await page.evaluate(() => {
      globalThis.statuses = [];
      addEventListener("openclaw:a2ui-action-status", ({ detail }) => statuses.push(detail));
      // The tap follows the key at once, before the core can have answered it.
      addEventListener("input", () => document.querySelector(".Button").click(), { once: true });
      document.querySelector(".TextField input").focus();
    });
    await page.press("End");
    await page.press("e");
    const { action } = await easel.nextJson();
    assert.equal(action.name, "book");
    assert.equal(action.context.name, "Ada Lovelace");
    assert.deepEqual(action.context.seating, ["bar"]);

    await page.click(".tick[type=checkbox]");
    await page.click(".Button");
    assert.equal((await easel.nextJson()).action.name, "book");
    const statuses = await page.waitFor(() => statuses.length === 2 && statuses);
    assert.deepEqual(
      statuses.map(({ ok, error }) => [ok, error]),
      [
        [true, ""],
        [true, ""],
      ],
    );
    assert.notEqual(statuses[0].id, statuses[1].id);
    assert.equal(await easel.stop(), 0);
    assert.equal(easel.lines.length, 2);
    assert.equal(easel.stderr, "");
  });

  test("a form opens without complaints, and a tap on its disabled button says what is missing", async (t) => {
    const { easel, page } = await openFile(t, browser, repoPath("examples/form.jsonl"));
    assert.equal(await page.evaluate(() => document.querySelector("[aria-invalid]")), null);
    await page.evaluate(() => document.querySelector(".Button[aria-disabled]").click());
    await page.waitFor(() => document.querySelector(".problems").textContent === "Tell us who the table is for.");
    await page.type("[aria-invalid]", "A");
    await page.waitFor(() => !document.querySelector("[aria-invalid], [aria-disabled]"));
    assert.deepEqual(easel.lines, []);
  });

  test("the README's example adds a row on the device, and sends a tap on one", async (t) => {
    const file = repoPath("examples/spending.express");
    assert.ok(readFileSync(repoPath("README.md"), "utf8").includes(readFileSync(file, "utf8")));
    const { easel, page } = await openFile(t, browser, file);
    await page.type(".TextField:first-child input", "Tea");
    await page.type(".TextField:last-child input", "4.1");
    await page.click(".Button");
    await shows(page, "1,320.00");
    await page.evaluate(() => [...document.querySelectorAll("button")].find((el) => el.innerText === "Tea").click());
    const { name, context } = (await easel.nextJson()).action;
    assert.deepEqual([name, context], ["explain", { what: "Tea" }]);
  });

  test("the wizard carries values between its steps, and acts in v0.8", async (t) => {
    const { easel, page } = await openFile(t, browser, repoPath("examples/wizard.jsonl"));
    await page.type("textarea", "1 Dock Road");
    await page.click("[role=tab]:nth-child(2)");
    await page.click("input[value=fragile]");
    await page.click("[role=tab]:nth-child(3)");
    await shows(page, "Mina Okafor");
    await page.click(".Button");
    const { context } = (await easel.nextJson()).userAction;
    assert.deepEqual([context.street, context.extras], ["1 Dock Road", ["fragile"]]);
  });

  test("the dashboard follows its live readings", async (t) => {
    const feed = spawn(repoPath("examples/live.sh"), [repoPath("examples/dashboard.jsonl")]);
    t.after(() => feed.kill());
    const easel = await startEasel(t, ["preview", "-", "--no-open", "--locale", "en-US"]);
    feed.stdout.pipe(easel.stdin).on("error", () => {});
    const page = await browser.open(t, easel.url);
    await shows(page, "Heat pump");
    await page.waitFor(() => !document.body.innerText.includes("2,400 W"));
    assert.equal(easel.stderr, "");
  });

  test("a saved file is shown again, and a broken one leaves the last good view", async (t) => {
    const file = join(tempDir(t), "view.jsonl");
    const view = (words) => jsonl([create(), components(text("root", words))]);
    writeFileSync(file, view("First"));
    const { easel, page } = await openFile(t, browser, file);
    writeFileSync(file, view("Second"));
    await shows(page, "Second");

    writeFileSync(file, `${view("Broken")}{"type":"form"}\n`);
    await until(() => easel.stderr.includes("view.jsonl:3"));
    await settled(page);
    await shows(page, "Second");

    writeFileSync(`${file}.tmp`, view("Renamed over"));
    renameSync(`${file}.tmp`, file);
    await shows(page, "Renamed over");
  });

  test("saving the file keeps what was typed", async (t) => {
    const file = join(tempDir(t), "view.jsonl");
    const view = (words) =>
      jsonl([create(), components(column("root", "title", "name"), text("title", words), a2ui.field("name", "/name"))]);
    writeFileSync(file, view("First"));
    const { page } = await openFile(t, browser, file);
    await page.type("input", "Ada");
    await settled(page);
    writeFileSync(file, view("Second"));
    await shows(page, "Second");
    assert.equal(await page.evaluate(() => document.querySelector("input").value), "Ada");
  });

  test("stdin is shown as it arrives, and stays after it ends", async (t) => {
    const { easel, page, value } = await preview(t, browser, [create(), components(text("root", "Waiting"))]);
    const message = jsonl([components(column("root", "early", "go"), text("early", "Early"), button("go"))]);
    const cut = message.indexOf('{"id":"go"') + 5;
    easel.stdin.write(message.slice(0, cut));
    await shows(page, "Early");
    easel.stdin.end(message.slice(cut));
    await page.click(".Button");
    assert.deepEqual(await value(), {});
  });

  test("an action's line carries the data model if the surface asks for it", async (t) => {
    const start = create();
    start.createSurface.sendDataModel = true;
    const { easel, page } = await preview(t, browser, [start, a2ui.data("/n", 1), components(button("root"))]);
    await page.click(".Button");
    assert.deepEqual((await easel.nextJson()).metadata.a2uiClientDataModel.surfaces, { main: { n: 1 } });
  });

  test("the page has OpenClaw's elements, API and bridge", async (t) => {
    const easel = await startEasel(t, ["preview", "-", "--no-open"]);
    const page = await browser.open(t, easel.url);
    assert.ok(await page.evaluate(() => document.getElementById("openclaw-canvas") instanceof HTMLCanvasElement));
    assert.ok(await page.evaluate(() => document.getElementById("openclaw-status").textContent));

    const messages = [create(), components(text("root", "Applied"))];
    const applied = await page.evaluate((messages) => openclawA2UI.applyMessages(messages), messages);
    assert.deepEqual([applied.ok, applied.surfaces], [true, ["main"]]);
    assert.equal(await page.evaluate(() => document.querySelector("openclaw-a2ui-host").textContent), "Applied");
    assert.equal(await page.evaluate(() => document.getElementById("openclaw-status").textContent), "");
    assert.deepEqual(await page.evaluate(() => openclawA2UI.getSurfaces()), ["main"]);

    const refusal = (messages) =>
      page.evaluate((messages) => openclawA2UI.applyMessages(messages).catch(String), messages);
    assert.match(await refusal({}), /A2UI: expected messages array/);
    assert.match(await refusal([{ type: "form" }]), /createSurface/);
    const huge = () => openclawA2UI.applyMessages(["x".repeat(17e6)]).catch(String);
    assert.match(await page.evaluate(huge), /over the limit/);

    assert.deepEqual(await page.evaluate(() => openclawA2UI.reset()), { ok: true });
    assert.equal(await page.evaluate(() => document.querySelector(".Surface")), null);

    await page.evaluate(() => OpenClaw.sendUserAction({ name: "from-script" }));
    assert.equal((await easel.nextJson()).userAction.name, "from-script");
  });

  test("the page also works with its token in the query", async (t) => {
    const { easel, page, value } = await preview(t, browser, [create(), components(button("root"))]);
    const [, origin, token] = easel.url.match(/(.*)\/__openclaw__\/cap\/([^/]+)/);
    await page.goto(`${origin}/__openclaw__/a2ui/?platform=android&oc_cap=${token}`);
    await page.click(".Button");
    assert.deepEqual(await value(), {});
    await page.evaluate(() => OpenClaw.sendUserAction({ name: "from-script" }));
    assert.equal((await easel.nextJson()).userAction.name, "from-script");
  });

  test("half a character in a field does not hold up what follows", async (t) => {
    const form = components(column("root", "name", "send"), a2ui.field("name", "/name"), button("send", "/name"));
    const { page, value } = await preview(t, browser, [create(), form]);
    await page.click("input");
    await page.evaluate(() => {
      document.activeElement.value = `\\ud83d ${"😀"[0]}`;
      document.activeElement.dispatchEvent(new Event("input"));
    });
    await page.click(".Button");
    assert.equal(await value(), "\\ud83d \uFFFD");
  });

  test("an agent's text stays text, and the page runs no other script", async (t) => {
    const words = '</script><!-- {{script}} <img src=x onerror="globalThis.ran=1"> [link](javascript:globalThis.ran=1)';
    const { page } = await preview(t, browser, [
      create(),
      components(a2ui.node("root", "CheckBox", { label: words, value: false })),
    ]);
    await page.reload();
    await shows(page, words);
    const ran = await page.evaluate(() => {
      document.body.append(Object.assign(document.createElement("script"), { text: "globalThis.ran = 1" }));
      return "ran" in globalThis;
    });
    assert.equal(ran, false);
  });
});

inEachBrowser(
  "the examples",
  (browser) => {
    for (const name of ["form", "wizard", "dashboard"]) {
      test(`${name} is accessible, light and dark, and idle once shown`, async (t) => {
        const { easel, page } = await openFile(t, browser, repoPath(`examples/${name}.jsonl`));
        await settled(page);
        assert.equal(await page.evaluate(() => document.getAnimations().length), 0);
        await assertAccessible(page);
        await page.playwright.emulateMedia({ colorScheme: "dark" });
        await assertAccessible(page);
        assert.equal(easel.stderr, "");
      });
    }
  },
  ["chromium"],
);

test("a function's result follows the URL on stdout", async (t) => {
  const file = join(tempDir(t), "call.jsonl");
  const callRendererFunction = { functionCallId: "1", callFunction: { "@call": "nothing", catalogId: "none" } };
  writeFileSync(file, jsonl([{ version: "1.0", callRendererFunction }]));
  const easel = await startEasel(t, ["preview", file, "--no-open"]);
  assert.match(easel.url, /^http:\/\/127\.0\.0\.1:\d+\/__openclaw__\/cap\/[\w-]{24}\/__openclaw__\/a2ui\/$/);
  assert.equal((await easel.nextJson()).rendererFunctionResponse.functionCallId, "1");
  assert.equal(await easel.stop("SIGINT"), 0);
});

test("input that cannot be shown ends the preview with its cause, and no URL", (t) => {
  const folder = tempDir(t);
  writeFileSync(join(folder, "bad.jsonl"), '{"type":"form"}');
  const causes = { "bad.jsonl": /bad\.jsonl:1/, "absent.jsonl": /cannot read .*absent/, "": /is a folder/ };
  for (const [name, cause] of Object.entries(causes)) {
    const run = spawnSync(easelProgram(), ["preview", join(folder, name), "--no-open"], { encoding: "utf8" });
    assert.deepEqual([run.status, run.stdout], [1, ""]);
    assert.match(run.stderr, cause);
  }
});
