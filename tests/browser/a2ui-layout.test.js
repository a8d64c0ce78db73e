// Rows and pictures that are too much for a phone's width.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as a2ui from "./harness/a2ui.js";
import { inEachBrowser } from "./harness/index.js";
import { assertTidy, PHONE_WIDTHS, setWidth } from "./harness/tidy.js";

const { column, components, create, data, node, preview, settled, shows, text } = a2ui;

const weighted = (id, cells) => [
  node(id, "Row", { children: cells.map((_, i) => `${id}${i}`) }),
  ...cells.map((words, i) => node(`${id}${i}`, "Text", { text: words, weight: i ? 1 : 2 })),
];

/** For each row, where its cells start. */
const cellStarts = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll(".Row")].map((row) =>
      [...row.children].map((cell) => Math.round(cell.getBoundingClientRect().left)),
    ),
  );
const columnsOf = (starts) => new Set(starts.flat()).size;

inEachBrowser("layout", (browser) => {
  for (const width of PHONE_WIDTHS) {
    async function open(t, ...messages) {
      const shown = await preview(t, browser, [create(), components(text("root", "Start"))]);
      await setWidth(shown.page, width);
      await shown.page.evaluate((messages) => openclawA2UI.applyMessages(messages), messages);
      await settled(shown.page);
      return shown;
    }

    test(`four weighted cards make two lines at ${width} px`, async (t) => {
      const ids = ["Revenue", "Customers", "Conversion", "Refunds"];
      const cards = ids.flatMap((id) => [
        node(id, "Card", { child: `${id}-lines`, weight: 1 }),
        column(`${id}-lines`, `${id}-name`, "figure"),
        text(`${id}-name`, id),
      ]);
      const figure = node("figure", "Text", { text: "$48,200", variant: "h2" });
      const { page } = await open(t, components(node("root", "Row", { children: ids }), cards, figure));
      await assertTidy(page);
      assert.equal(columnsOf(await cellStarts(page)), 2);
    });

    test(`a field with a small weight stays inside its row at ${width} px`, async (t) => {
      const fields = [3, 1].map((weight) => node(`f${weight}`, "TextField", { label: "A", value: "", weight }));
      const { page } = await open(t, components(node("root", "Row", { children: ["f3", "f1"] }), fields));
      const rightOf = (selector) => [...document.querySelectorAll(selector)].at(-1).getBoundingClientRect().right;
      assert.ok((await page.evaluate(rightOf, "input")) <= (await page.evaluate(rightOf, ".Row")) + 0.5);
    });

    test(`a table folds as a whole once a number outgrows its column at ${width} px`, async (t) => {
      const { page, push } = await open(
        t,
        data("/cap", "$850"),
        components(
          column("root", "head", "body"),
          weighted("head", ["Asset", "Price", "Day", "Cap"]),
          column("body", "first", "second"),
          weighted("first", ["Bitcoin", "$435", "1.2%", { path: "/cap" }]),
          weighted("second", ["Solana", "$95", "5.4%", "$40"]),
        ),
      );
      assert.equal(columnsOf(await cellStarts(page)), 4);
      push(data("/cap", "$850,000,000,000.00"));
      await shows(page, "$850,000");
      await assertTidy(page);
      assert.equal(columnsOf(await cellStarts(page)), 2);
    });

    test(`a tick box and an icon stay beside a wide column at ${width} px`, async (t) => {
      const { page } = await open(
        t,
        components(
          node("root", "Card", { child: "row" }),
          node("row", "Row", { children: ["done", "task", "flag"], align: "start" }),
          node("done", "CheckBox", { label: "", value: false }),
          column("task", "title", "due"),
          node("title", "Text", { text: "Internationalization", variant: "h3" }),
          node("due", "DateTimeInput", { value: "2030-01-02T10:00", enableDate: true, enableTime: true }),
          node("flag", "Icon", { name: "warning" }),
        ),
      );
      await assertTidy(page);
    });
  }

  test("a picture that fails shows its description only where there is room", async (t) => {
    const description = "Ada Lovelace at her writing desk in London";
    const variants = ["icon", "avatar", "smallFeature", "header"];
    const picture = (id, variant) => node(id, "Image", { url: "data:image/png;base64,AAAA", description, variant });
    const { page } = await preview(t, browser, [
      create(),
      components(
        column("root", "row", ...variants),
        node("row", "Row", { children: ["thumbnail"] }),
        picture("thumbnail"),
        variants.map((variant) => picture(variant, variant)),
      ),
    ]);
    await page.waitFor(() => document.querySelectorAll("[data-state=missing]").length === 5);
    const pictures = await page.evaluate(() =>
      [...document.querySelectorAll(".Image")].map((el) => [
        el.firstChild.alt,
        getComputedStyle(el, "::after").content !== '""',
      ]),
    );
    assert.deepEqual(
      pictures,
      [false, false, false, false, true].map((written) => [description, written]),
    );
  });
});
