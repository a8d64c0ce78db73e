// A template list of 100,000 rows that differ in height.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as a2ui from "./harness/a2ui.js";
import { inEachBrowser } from "./harness/index.js";

const { column, components, create, data, field, node, preview, settled, shows, text } = a2ui;

const TOTAL = 100_000;
const rows = (count) =>
  Array.from({ length: count }, (_, id) => ({ id, more: "word ".repeat((id * 7) % 5 ? 1 : 30), note: "" }));
const row = [
  column("row", "title", "more", "note"),
  text("title", { call: "formatString", args: { value: `Row $\{id}` } }),
  text("more", { path: "more" }),
  field("note", "note"),
];
const list = (id, props) => node(id, "List", { children: { componentId: "row", path: "/rows" }, ...props });

async function openList(t, browser, count, top = list("root"), options = {}) {
  const shown = await preview(t, browser, [create(), components(top, row), data("/rows", rows(count))], options);
  await shown.page.waitFor(() => document.querySelector(".long input"));
  await shown.page.evaluate(() => {
    /** The rows on screen, as [number, top, bottom]. */
    globalThis.inView = () =>
      [...document.querySelectorAll(".List > :not([data-parked])")]
        .map((el) => [Number(el.firstChild.textContent.slice(4)), el.getBoundingClientRect()])
        .filter(([, box]) => box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth)
        .map(([number, { top, bottom }]) => [number, top, bottom]);
  });
  return shown;
}

/** Scrolls to a share of the page, and returns the rows in view once they fill it. */
async function jump(page, share) {
  await page.evaluate((share) => scrollTo(0, share * document.documentElement.scrollHeight), share);
  await page.waitFor(() => inView()[0][1] <= 16 && inView().at(-1)[2] >= innerHeight - 17);
  await settled(page);
  return page.evaluate(() => inView());
}

/** Scrolls in steps, and returns the most that a row moved by anything but the step. */
const worstJolt = (page, step, count) =>
  page.evaluate(
    async (step, count) => {
      let worst = 0;
      for (let i = 0; i < count; i++) {
        const [number, top] = inView().at(step > 0 ? -1 : 0);
        const moved = Math.max(step, -scrollY);
        scrollBy(0, step);
        for (let round = 0; round < 2; round++) {
          await new Promise(requestAnimationFrame);
          await openclawA2UI.getSurfaces();
        }
        worst = Math.max(worst, Math.abs(inView().find((row) => row[0] === number)[1] - (top - moved)));
      }
      return worst;
    },
    step,
    count,
  );

inEachBrowser("a long list", (browser) => {
  test("holds only the rows near the viewport, reaches any row, and scrolls without a jolt", async (t) => {
    const { page } = await openList(t, browser, TOTAL);
    const middle = await jump(page, 0.5);
    assert.ok(Math.abs(middle[0][0] - TOTAL / 2) < TOTAL / 50, `row ${middle[0][0]} is not near the middle`);
    assert.ok((await worstJolt(page, 500, 12)) <= 1.5);
    assert.ok((await worstJolt(page, -500, 24)) <= 1.5);
    assert.ok((await page.evaluate(() => document.querySelector(".List").children.length)) < 100);

    const end = await jump(page, 1);
    assert.equal(end.at(-1)[0], TOTAL - 1);
    assert.ok(end.at(-1)[2] <= (await page.evaluate(() => innerHeight)));
    assert.deepEqual((await jump(page, 0))[0].slice(0, 2), [0, 16]);
    assert.ok((await worstJolt(page, 500, 24)) <= 1.5);
    assert.ok((await worstJolt(page, -500, 24)) <= 1.5);
    assert.equal(await page.evaluate(() => inView()[0][0]), 0);
  });

  test("rows inserted above the one being edited move neither focus, text nor scroll", async (t) => {
    const { page, push } = await openList(t, browser, TOTAL);
    const [number] = (await jump(page, 0.3))[2];
    await page.evaluate((number) => {
      const title = [...document.querySelectorAll(".Text")].find((el) => el.textContent === `Row ${number}`);
      title.parentNode.querySelector("input").id = "edited";
    }, number);
    await page.click("#edited");
    await page.type("#edited", "edited");
    await page.press("ArrowLeft");
    await settled(page);
    const state = () =>
      page.evaluate(() => {
        const input = document.activeElement;
        const title = input.closest(".Column").firstChild.textContent;
        return [title, input.value, input.selectionStart, Math.round(input.getBoundingClientRect().top / 2)];
      });
    const before = await state();

    const changed = rows(TOTAL);
    changed[number].note = "edited";
    changed.splice(number, 0, { id: -1, more: "Just above", note: "" });
    changed.unshift(...rows(1000).map((row) => ({ ...row, id: TOTAL + row.id })));
    push(data("/rows", changed));
    await shows(page, "Just above");
    await settled(page);
    assert.deepEqual(await state(), before);

    await jump(page, 0.9);
    assert.deepEqual((await state()).slice(0, 3), before.slice(0, 3), "the row keeps focus far from the viewport");
    await page.press("x");
    await page.waitFor((number) => inView().some((row) => row[0] === number), number);
    assert.equal((await state())[1], "editexd");
  });

  test("a list that shrinks under the viewport shows its end", async (t) => {
    const { page, push } = await openList(t, browser, 5000);
    await jump(page, 0.9);
    for (const count of [300, 3]) {
      push(data("/rows", rows(count)));
      await page.waitFor((count) => inView().at(-1)[0] === count - 1, count);
    }
  });

  test("works inside a modal", async (t) => {
    const modal = [node("root", "Modal", { trigger: "open", content: "list" }), text("open", "Open"), list("list")];
    const { page } = await openList(t, browser, 5000, modal);
    await page.click(".trigger");
    await settled(page);
    await page.evaluate(() => document.querySelector("dialog").scrollTo(0, 1e8));
    await page.waitFor(() => inView().at(-1)[0] === 4999);
  });

  for (const [locale, end] of [
    ["en", 1e8],
    ["ar", -1e8],
  ]) {
    test(`scrolls sideways in locale ${locale}`, async (t) => {
      const sideways = list("root", { direction: "horizontal" });
      const { page } = await openList(t, browser, 5000, sideways, { args: ["--locale", locale] });
      await page.evaluate((end) => document.querySelector(".List").scrollTo(end, 0), end);
      await page.waitFor(() => inView().at(-1)[0] === 4999);
      await page.evaluate(() => document.querySelector(".List").scrollTo(0, 0));
      await page.waitFor(() => inView()[0][0] === 0);
    });
  }
});
