// The page catches up by itself after its socket breaks, and nothing is lost or doubled.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as a2ui from "./harness/a2ui.js";
import { installNetwork } from "./harness/fakes.js";
import { inEachBrowser } from "./harness/index.js";

const { button, column, components, create, data, field, preview, settled, shows, text } = a2ui;

async function openForm(t, browser) {
  const shown = await preview(t, browser, [
    create(),
    data("/", { name: "", note: "Before" }),
    components(
      column("root", "note", "name", "send"),
      text("note", { path: "/note" }),
      field("name", "/name"),
      button("send", "/name"),
    ),
  ]);
  await shows(shown.page, "send");
  await shown.page.evaluate(installNetwork);
  await settled(shown.page);
  return shown;
}

async function assertOneDelivery({ easel, page }) {
  await page.waitFor(() => network.statuses.length);
  await settled(page);
  assert.deepEqual(await page.evaluate(() => network.statuses), [true]);
  await easel.stop();
  assert.equal(easel.lines.length, 1);
}

inEachBrowser("reconnecting", (browser) => {
  test("edits and a tap made offline arrive, and the page catches up", async (t) => {
    const form = await openForm(t, browser);
    const { page, push, value } = form;
    await page.evaluate(() => network.cut(false));
    await shows(page, "Reconnecting");
    await page.type("input", "offline");
    await page.click(".Button");
    await page.evaluate(() => network.restore());
    assert.equal(await value(), "offline");
    await page.waitFor(() => network.statuses.length);
    await page.evaluate(() => network.cut(false));
    push(data("/note", "While away"));
    await a2ui.served(form.easel, "While away");
    await page.evaluate(() => network.restore());
    await shows(page, "While away");
    assert.equal(await page.evaluate(() => document.getElementById("openclaw-status").textContent), "");
    await assertOneDelivery(form);
  });

  test("a tap that is in flight when the host dies is told that its outcome is unknown", async (t) => {
    const { easel, page } = await openForm(t, browser);
    await page.evaluate(() => {
      network.losesOutgoing = true;
      const realSetTimeout = setTimeout;
      // The pauses between tries to reconnect are at most two seconds.
      globalThis.setTimeout = (fire, delay, ...more) => realSetTimeout(fire, delay <= 2000 ? 0 : delay, ...more);
    });
    await page.click(".Button");
    await easel.stop("SIGKILL");
    await shows(page, "unknown whether this was delivered");
    assert.deepEqual(await page.evaluate(() => network.statuses), [false]);
  });

  test("a tap that was lost on its way is sent again", async (t) => {
    const form = await openForm(t, browser);
    await form.page.evaluate(() => Object.assign(network, { losesOutgoing: true }).up);
    await form.page.type("input", "lost");
    await form.page.click(".Button");
    await form.page.evaluate(() => network.cut(true));
    assert.equal(await form.value(), "lost");
    await assertOneDelivery(form);
  });

  test("a tap whose answer was lost is not delivered twice, and focus stays", async (t) => {
    const form = await openForm(t, browser);
    const { page, push, value } = form;
    await page.evaluate(() => network.loseIncoming());
    await page.click(".Button");
    assert.equal(await value(), "");
    push(data("/note", "Missed"));
    await page.type("input", "typing");
    await page.evaluate(() => network.cut(true));
    await shows(page, "Missed");
    assert.equal(await page.evaluate(() => document.activeElement.value), "typing");
    await assertOneDelivery(form);
  });

  test("a page that the core has forgotten starts afresh, and its lost tap fails", async (t) => {
    const { easel, page, value } = await openForm(t, browser);
    await page.type("input", "kept");
    await settled(page);
    await page.evaluate(() => network.cut(false));
    await shows(page, "Reconnecting");
    await page.click(".Button");
    await page.evaluate(() => {
      network.up = true;
      globalThis.WebSocket = class extends WebSocket {
        constructor(url) {
          super(String(url).replace(/page=\d+/, "page=1"));
        }
      };
    });
    assert.deepEqual(await page.waitFor(() => network.statuses.length && network.statuses), [false]);
    assert.deepEqual(easel.lines, []);
    await page.click(".Button");
    assert.equal(await value(), "kept");
  });
});
