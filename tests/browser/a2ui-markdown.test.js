// Markdown that grows or changes while the user reads it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { column, components, create, data, preview, settled, text } from "./harness/a2ui.js";
import { inEachBrowser } from "./harness/index.js";

const WIDE = "wide ".repeat(60);
const ANSWER = `Some chosen words, **bold** and [a link](https://example.com/a).

- one
- two

- three, which makes the list loose

| Left | Right |
|---|--:|
| a | 1 |

9. nine
10. ten

\`\`\`
code
\`\`\`
Title
=====`;

async function open(t, browser, first) {
  const tree = components(column("root", "text"), text("text", { path: "/text" }));
  const { page } = await preview(t, browser, [create(), data("/text", first), tree]);
  const write = (words) => page.evaluate((message) => openclawA2UI.applyMessages([message]), data("/text", words));
  return { page, write };
}

function select(wanted) {
  const texts = document.createTreeWalker(document.querySelector(".Text"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode() && !texts.currentNode.data.includes(wanted));
  const start = texts.currentNode.data.indexOf(wanted);
  getSelection().setBaseAndExtent(texts.currentNode, start, texts.currentNode, start + wanted.length);
}

inEachBrowser("changing Markdown", (browser) => {
  for (const chosen of ["chosen", "one"]) {
    test(`the selection of "${chosen}" holds while the rest is written`, async (t) => {
      const first = ANSWER.indexOf(chosen) + chosen.length;
      const { page, write } = await open(t, browser, ANSWER.slice(0, first));
      await page.evaluate(select, chosen);
      for (let length = first; length < ANSWER.length; length += 5) {
        await write(ANSWER.slice(0, length));
        assert.equal(await page.evaluate(() => String(getSelection())), chosen, ANSWER.slice(0, length));
      }
    });
  }

  test("a table and a code block stay scrolled sideways as they grow", async (t) => {
    const answer = (more) =>
      `|${"heading|".repeat(12)}\n|${"-|".repeat(12)}\n${"|a|\n".repeat(more)}\n\`\`\`\n${WIDE.repeat(more)}`;
    const { page, write } = await open(t, browser, answer(1));
    await page.evaluate(() => {
      for (const el of document.querySelectorAll("table, pre")) el.scrollLeft = 120;
    });
    await write(answer(2));
    await settled(page);
    const positions = () => [...document.querySelectorAll("table, pre")].map((el) => el.scrollLeft);
    assert.deepEqual(await page.evaluate(positions), [120, 120]);
  });

  test("only what has changed is touched", async (t) => {
    const paragraphs = Array.from({ length: 500 }, (_, i) => `Paragraph *${i}* ends`);
    const { page, write } = await open(t, browser, paragraphs.join("\n\n"));
    await page.evaluate(() => {
      globalThis.touched = 0;
      new MutationObserver((records) => {
        for (const { addedNodes, removedNodes } of records) touched += addedNodes.length + removedNodes.length || 1;
      }).observe(document.querySelector(".Text"), { subtree: true, childList: true, characterData: true });
    });
    const changes = [
      () => paragraphs.push(`${paragraphs.pop()} later`),
      () => paragraphs.push("Another"),
      () => paragraphs.splice(100, 0, "# Inserted"),
      () => paragraphs.shift(),
    ];
    for (const [done, change] of changes.entries()) {
      change();
      await write(paragraphs.join("\n\n"));
      assert.equal(await page.evaluate(() => touched), done + 1, String(change));
    }
  });

  test("any series of changes ends as a fresh text would", async (t) => {
    const { page } = await open(t, browser, "Start");
    const ends = Array.from({ length: ANSWER.length }, (_, i) => i + 1);
    const growing = ends.map((end) => ANSWER.slice(0, end));
    const jumping = ends.map(
      (end) => ANSWER.slice((end * 37) % ANSWER.length).replace("/a", `/${end}`) + growing[end % 9],
    );
    const pushes = [...growing, ...jumping, ""].map((words, i) => [
      data("/text", words),
      components(column("root", "text", `fresh${i}`), text(`fresh${i}`, { path: "/text" })),
    ]);
    const pairs = await page.evaluate(async (pushes) => {
      const pairs = [];
      for (const messages of pushes) {
        await openclawA2UI.applyMessages(messages);
        pairs.push([...document.querySelectorAll(".Text")].map((el) => el.innerHTML));
      }
      return pairs;
    }, pushes);
    for (const [patched, fresh] of pairs) assert.equal(patched, fresh);
  });
});
