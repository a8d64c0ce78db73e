// Updates from the agent never disturb focus, caret, composition or scroll.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as a2ui from "./harness/a2ui.js";
import { inEachBrowser } from "./harness/index.js";

const { button, column, components, create, data, field, node, preview, settled, shows, text } = a2ui;

const form = () => [
  create(),
  data("/", { name: "", note: "Note" }),
  components(
    column("root", "note", "name", "echo", "send"),
    text("note", { path: "/note" }),
    field("name", "/name"),
    text("echo", { call: "formatString", args: { value: `Hello $\{/name}!` } }),
    button("send", "/name"),
  ),
];

const caret = (page) => page.evaluate(() => [document.activeElement.value, document.activeElement.selectionStart]);

const lines = (from, count) => Array.from({ length: count }, (_, i) => text(`t${from + i}`, `Line ${from + i}.`));
const stack = (lines) => components(column("root", ...lines.map(({ id }) => id)), lines);
const topOf = (page, words) =>
  page.evaluate(
    (words) =>
      [...document.querySelectorAll(".Text")].find((el) => el.textContent === words).getBoundingClientRect().top,
    words,
  );
const assertNear = (actual, expected) => assert.ok(Math.abs(actual - expected) <= 1.5, `${actual} is not ${expected}`);

inEachBrowser("updates", (browser) => {
  test("a label follows the field that it is bound to", async (t) => {
    const { page } = await preview(t, browser, form());
    await page.type("input", "Grace");
    await shows(page, "Hello Grace!");
  });

  test("focus and caret stay through new data, new siblings, a new order and a new parent", async (t) => {
    const { page, push } = await preview(t, browser, form());
    await page.type("input", "Grce");
    await page.press("ArrowLeft");
    await page.press("ArrowLeft");
    const changes = [
      [],
      [components(column("root", "new", "note", "name", "echo"), text("new", "New"))],
      [components(column("root", "name", "echo", "new", "note"))],
      [components(field("name", "/name", { label: "Your name" }))],
      [components(column("root", "note", "card"), node("card", "Card", { child: "name" }))],
    ];
    for (const [step, messages] of changes.entries()) {
      push(...messages, data("/note", `Step ${step}`));
      await shows(page, `Step ${step}`);
      assert.deepEqual(await caret(page), ["Grce", 2], `step ${step}`);
    }
    await page.press("a");
    assert.deepEqual(await caret(page), ["Grace", 3]);
  });

  test("no keystroke is lost while the agent pushes without pause", async (t) => {
    const { page, push, value } = await preview(t, browser, form());
    const timer = setInterval(() => push(data("/note", String(Math.random())), form()[2]), 5);
    t.after(() => clearInterval(timer));
    const sentence = "the quick brown fox jumps over the lazy dog";
    await page.type("input", sentence);
    clearInterval(timer);
    await page.click(".Button");
    assert.equal(await value(), sentence);
  });

  test("a stream that wraps the form in a new column takes neither focus, keys nor scroll", async (t) => {
    const [above, below] = [lines(0, 60), lines(60, 60)];
    const ids = [...above.map(({ id }) => id), "name", ...below.map(({ id }) => id)];
    const start = components(column("root", ...ids), above, field("name", "/name"), below);
    const { easel, page } = await preview(t, browser, [create(), start]);
    await page.click("input");
    await settled(page);
    const place = () => [
      document.activeElement.localName,
      Math.round(document.activeElement.getBoundingClientRect().top),
    ];
    const before = await page.evaluate(place);
    const [root, wrap] = [column("root", "title", "wrap"), column("wrap", ...ids)];
    const chunks = a2ui.jsonl([components(root, text("title", "New title")), components(wrap)]).match(/.{1,4}/gs);
    let typed = "";
    for (const [i, chunk] of chunks.entries()) {
      easel.stdin.write(chunk);
      if (i % 10) continue;
      await page.press("a");
      typed += "a";
      await settled(page);
      assert.deepEqual(await page.evaluate(place), before);
    }
    await shows(page, "New title");
    await settled(page);
    assert.deepEqual([await page.evaluate(place), await caret(page)], [before, [typed, typed.length]]);
  });

  test("the agent can change the text of the focused field", async (t) => {
    const { page, push } = await preview(t, browser, form());
    await page.type("input", "draft");
    await settled(page);
    push(data("/name", "final text"));
    await shows(page, "Hello final text!");
    assert.deepEqual(await caret(page), ["final text", 10]);
  });

  test("a number can be typed digit by digit", async (t) => {
    const { page, push, value } = await preview(t, browser, form());
    push(data("/name", 0), components(field("name", "/name", { variant: "number" })));
    await page.click("input[inputmode=decimal]");
    for (const key of ["End", "Backspace", ..."-1.05"]) {
      await page.press(key);
      await settled(page);
    }
    await page.click(".Button");
    assert.equal(await value(), -1.05);
  });

  test("what is in view stays there when content above it comes, grows or goes", async (t) => {
    const { page, push } = await preview(t, browser, [create(), stack(lines(100, 100))]);
    await shows(page, "Line 199.");
    await page.evaluate(() => scrollTo(0, 1200));
    await settled(page);
    const top = await topOf(page, "Line 150.");

    push(stack(lines(90, 110)));
    await shows(page, "Line 90.");
    assertNear(await topOf(page, "Line 150."), top);

    await page.evaluate(() => document.querySelector(".Text").style.setProperty("height", "300px"));
    await settled(page);
    assertNear(await topOf(page, "Line 150."), top);

    await page.evaluate(() => scrollTo(0, 1e6));
    await settled(page);
    const last = await topOf(page, "Line 190.");
    push(stack(lines(110, 90)));
    await page.waitFor(() => !document.body.innerText.includes("Line 90."));
    assertNear(await topOf(page, "Line 190."), last);
  });

  test("a page at its top shows what is added there, and a new order does not carry the view away", async (t) => {
    const { page, push } = await preview(t, browser, [create(), stack(lines(100, 100))]);
    await shows(page, "Line 199.");
    push(stack(lines(99, 101)));
    await shows(page, "Line 99.");
    assert.equal(await page.evaluate(() => scrollY), 0);

    await page.evaluate(() => scrollTo(0, 300));
    await settled(page);
    push(stack(lines(99, 101).reverse()));
    await page.waitFor(() => document.querySelector(".Text").textContent === "Line 199.");
    assertNear(await page.evaluate(() => scrollY), 300);
  });
});

inEachBrowser(
  "an input method",
  (browser) => {
    test("goes on composing through updates, even to its own field", async (t) => {
      const { page, push, value } = await preview(t, browser, form());
      const devtools = await page.playwright.context().newCDPSession(page.playwright);
      const compose = (text) =>
        devtools.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
      await page.click("input");
      await compose("に");
      await shows(page, "Hello に!");
      push(form()[2], data("/name", "agent"));
      await shows(page, "Hello agent!");
      assert.deepEqual(await caret(page), ["に", 1]);
      // Had the composition been broken off, these would be appended instead of replacing it.
      await compose("にほん");
      await devtools.send("Input.insertText", { text: "日本" });
      await page.click(".Button");
      assert.equal(await value(), "日本");
    });
  },
  ["chromium"],
);
