// The scripts that a page loads only when it shows their widgets.

import assert from "node:assert/strict";
import { test } from "node:test";
import { column, components, create, data, node, preview, served, shows, text } from "./harness/a2ui.js";
import { inEachBrowser, until } from "./harness/index.js";

const PLAIN = [create(), components(column("root", "title"), text("title", "Order"))];
const BADGES = components(
  column("root", "title", "a", "b"),
  node("a", "Badge", { text: "Paid" }),
  node("b", "Badge", { text: { path: "/state" } }),
);

const fetched = (page) =>
  page.evaluate(() => performance.getEntriesByType("resource").flatMap(({ name }) => name.match(/lazy\/\w+/) ?? []));

inEachBrowser("a lazy widget", (browser) => {
  test("is fetched once when a later frame shows it, and comes inside a page that starts with it", async (t) => {
    const { easel, page, push } = await preview(t, browser, PLAIN);
    assert.doesNotMatch(await (await fetch(easel.url)).text(), /BADGE_STYLES/);
    push(BADGES, data("/state", "Sent"));
    await shows(page, "Sent");
    assert.deepEqual(await fetched(page), ["lazy/Badge"]);
    assert.equal(await page.evaluate(() => getComputedStyle(document.querySelector(".Badge > *")).fontWeight), "600");

    await page.reload();
    await shows(page, "Sent");
    assert.deepEqual(await fetched(page), []);
  });
});

inEachBrowser(
  "a lazy widget whose script is late",
  (browser) => {
    test("holds its frame and the later ones back, and is asked for again after a failure", async (t) => {
      const requests = [];
      const told = [];
      const prepare = (page) => {
        page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => told.push(JSON.parse(payload))));
        return page.route(/lazy\/Badge/, (route) => requests.push(route));
      };
      const lastPainted = () => told.findLast(({ t }) => t === "painted")?.frame;
      const { easel, page, push } = await preview(t, browser, PLAIN, { prepare });
      push(BADGES);
      await until(() => requests.length === 1);
      push(components(text("title", "Changed")));
      await served(easel, "Changed");
      await requests[0].abort();
      await until(() => requests.length === 2);
      assert.equal(await page.evaluate(() => document.querySelector("main").innerText), "Order");
      const before = lastPainted();

      await requests[1].continue();
      await shows(page, "Paid");
      await shows(page, "Changed");
      await until(() => lastPainted() > before);
    });
  },
  ["chromium"],
);
