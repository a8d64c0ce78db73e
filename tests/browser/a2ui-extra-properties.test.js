// The properties that Easel's catalog adds to basic components.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import * as a2ui from "./harness/a2ui.js";
import { inEachBrowser, until } from "./harness/index.js";

const { assertAccessible, button, column, components, create, data, field, node, preview, shows, text } = a2ui;

const when = (path) => ({ visible: { path } });

inEachBrowser("Easel's properties", (browser) => {
  test("a hidden component takes no room, and keeps what was typed", async (t) => {
    const { page, push } = await preview(t, browser, [
      create(),
      components(
        column("root", "title", "card", "last"),
        node("title", "Text", { text: "More", ...when("/more") }),
        node("card", "Card", { child: "note", ...when("/more") }),
        node("note", "TextField", { label: "Note", value: "" }),
        text("last", "Last"),
      ),
    ]);
    const lastTop = () => document.querySelector(".Text:last-child").getBoundingClientRect().top;
    assert.equal(await page.evaluate(lastTop), 16);
    push(data("/more", true));
    await page.type("input", "kept");
    push(data("/more", false));
    await page.waitFor(`() => (${lastTop})() === 16`);
    push(data("/more", true));
    await page.waitFor(() => document.querySelector("input").value === "kept");
  });

  test("a modal that is hidden while open frees the page", async (t) => {
    const { page, push, value } = await preview(t, browser, [
      create(),
      components(
        column("root", "modal", "go"),
        node("modal", "Modal", { trigger: "open", content: "inside", open: { path: "/open" }, ...when("/shown") }),
        text("open", "Open"),
        text("inside", "Inside"),
        button("go", "/open"),
      ),
      data("/", { shown: true, open: true }),
    ]);
    await shows(page, "Inside");
    push(data("/shown", false));
    await page.waitFor(() => !document.querySelector(".covered, dialog"));
    await page.click(".Button");
    assert.equal(await value(), false);
  });

  test("pictures load whether or not typed text shows them", async (t) => {
    const asked = new Set();
    const server = createServer((request, response) => response.end(void asked.add(request.url)));
    t.after(() => server.close().closeAllConnections());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const picture = (letter) =>
      node(letter, "Image", {
        url: `http://127.0.0.1:${server.address().port}/${letter}`,
        visible: { call: "regex", args: { value: { path: "/query" }, pattern: letter } },
      });
    const { page } = await preview(t, browser, [
      create(),
      components(column("root", "query", "a", "b"), field("query", "/query"), picture("a"), picture("b")),
    ]);
    await page.type("input", "a");
    await until(() => asked.has("/a") && asked.has("/b"));
  });

  test("a dropdown sends its choice, and shows the agent's", async (t) => {
    const options = ["France", "Spain"].map((label) => ({ label, value: label.toLowerCase() }));
    const picker = (displayStyle) =>
      node("land", "ChoicePicker", { label: "Land", options, value: { path: "/land" }, displayStyle });
    const { page, push, value } = await preview(t, browser, [
      create(),
      components(column("root", "land", "go"), picker("dropdown"), button("go", "/land", { variant: "destructive" })),
    ]);
    const reads = (label) =>
      page.waitFor((label) => document.querySelector("select").selectedOptions[0].text === label, label);
    await reads("Choose…");
    if (page.playwright) await assertAccessible(page);
    await page.evaluate(() => document.querySelector("select").focus());
    await page.press("ArrowDown");
    await page.click(".Button");
    assert.deepEqual(await value(), ["france"]);
    push(data("/land", ["spain"]));
    await reads("Spain");
    push(components(picker("chips")));
    await page.waitFor(() => document.querySelector(".chips :checked").value === "spain");
  });
});
