// Table: sorting, the sticky head, windows and taps on rows.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as a2ui from "./harness/a2ui.js";
import { inEachBrowser } from "./harness/index.js";
import { setWidth } from "./harness/tidy.js";

const { assertAccessible, assertFitsWidth, column, components, create, data, node, preview, settled, text } = a2ui;

const columns = ["name", "date", { key: "amount", format: "USD" }];
const action = { event: { name: "open", context: { value: { path: "id" } } } };
const records = (count) =>
  Array.from({ length: count }, (_, id) => ({ id, name: `Row ${id}`, date: "2027-01-31", amount: (id * 7) % 10 }));
const table = (props) => node("table", "Table", { columns, rows: { path: "/rows" }, action, ...props });

async function openTable(t, browser, rows, props, options) {
  const page = components(column("root", "table", "after"), table(props), text("after", "word ".repeat(2000)));
  const shown = await preview(t, browser, [create(), data("/rows", rows), page], options);
  await shown.page.evaluate(() => {
    /** The first cell of each row that can be seen below the head. */
    globalThis.inView = () => {
      const { bottom } = document.querySelector(".Table").getBoundingClientRect();
      const top = document.querySelector("th").getBoundingClientRect().bottom;
      return [...document.querySelectorAll("tbody td:first-child")]
        .filter((cell) => cell.getBoundingClientRect().bottom > top + 1 && cell.getBoundingClientRect().top < bottom)
        .map((cell) => cell.textContent);
    };
  });
  return shown;
}

const startsWith = (page, name) => page.waitFor((name) => inView()[0] === name, name);
const heading = (n) => `th:nth-child(${n}) button`;

inEachBrowser("Table", (browser) => {
  test("a heading sorts, and the sort outlives an update and a reload", async (t) => {
    const { page, push } = await openTable(t, browser, records(5));
    await page.click(heading(3));
    await page.waitFor(() => inView().join() === "Row 0,Row 3,Row 2,Row 1,Row 4");
    await page.click(heading(3));
    await startsWith(page, "Row 4");
    push(data("/rows/1/amount", 1200));
    await startsWith(page, "Row 1");
    await page.reload();
    await page.waitFor(() => document.querySelector("[aria-sort=descending]")?.textContent === "Amount");
    assert.equal(
      await page.evaluate(() => document.querySelector("tbody tr").textContent),
      "Row 1Jan 31, 2027$1,200.00",
    );
  });

  test("a row sends its record, by a tap on any cell and from the keyboard", async (t) => {
    const { page, value } = await openTable(t, browser, records(5));
    await page.click(heading(3));
    await page.waitFor(() => inView()[1] === "Row 3");
    await page.click("tbody tr:nth-child(2) td:last-child");
    assert.equal(await value(), 3);
    await page.evaluate(() => document.querySelector("tbody tr:last-child button").focus());
    await page.press("Enter");
    assert.equal(await value(), 4);
  });

  test("a tap means the row that was under the finger when it went down", async (t) => {
    const { page, push, value, easel } = await openTable(t, browser, records(5), {}, { touch: true });
    const point = await page.evaluate(() => {
      const { x, y } = document.querySelector("tbody tr:nth-child(2) td:last-child").getBoundingClientRect();
      return { x: Math.round(x + 20), y: Math.round(y + 20) };
    });
    await page.fingerDown(point);
    push(data("/rows", records(50).slice(40)));
    await a2ui.served(easel, "Row 41");
    await page.fingerUp();
    assert.equal(await value(), 1);
    await startsWith(page, "Row 40");
  });

  test("the head of a short table sticks to the page", async (t) => {
    const { page } = await openTable(t, browser, records(25));
    await page.evaluate(() => scrollTo(0, 400));
    await page.waitFor(() => Math.abs(document.querySelector("th").getBoundingClientRect().top) < 1);
  });

  test("100,000 rows scroll under the head, keep their place, and sort from the top", async (t) => {
    const { page, push } = await openTable(t, browser, records(100_000));
    const widths = () => page.evaluate(() => [...document.querySelectorAll("th")].map((th) => th.offsetWidth));
    const before = await widths();
    await page.evaluate(() => document.querySelector(".Table").scrollTo(0, 1e9));
    await page.waitFor(() => inView().at(-1) === "Row 99999");
    assert.deepEqual(await widths(), before);
    await page.evaluate(() => document.querySelector(".Table").scrollTo(0, 1.5e6));
    await page.waitFor(() => inView().length > 5 && /^Row [45]\d{4}$/.test(inView()[0]));
    await settled(page);
    const seen = await page.evaluate(() => inView());
    assert.ok(await page.evaluate(() => document.querySelectorAll("tr").length < 200));

    push(data("/rows/3", undefined));
    await page.waitFor(() => document.querySelector("table").ariaRowCount === "100000");
    await settled(page);
    assert.deepEqual(await page.evaluate(() => inView()), seen);

    await page.click(heading(1));
    await startsWith(page, "Row 0");
    await page.click(heading(1));
    await startsWith(page, "Row 99999");
  });

  test("a wide table scrolls by itself at 320 px, and its text is never markup", async (t) => {
    const rows = [Array.from({ length: 9 }, (_, i) => `<b>**${i}**</b>`)];
    const { page } = await openTable(t, browser, rows, { columns: rows[0] });
    await setWidth(page, 320);
    await page.waitFor(() => document.querySelector(".Table.boxed")?.scrollWidth > 320);
    assert.equal(await page.evaluate(() => document.querySelector("tbody td").textContent), "<b>**0**</b>");
    if (page.playwright) await assertFitsWidth(page);
  });
});

inEachBrowser(
  "Table",
  (browser) => {
    for (const [count, options] of [[0], [5, { dark: true }], [500, { args: ["--locale", "ar"] }]]) {
      test(`${count} rows pass axe`, async (t) => {
        const { page } = await openTable(t, browser, [...records(count), ...(count ? [{ id: -1 }] : [])], {}, options);
        await setWidth(page, 320);
        await page.click(heading(2));
        await page.waitFor(() => document.querySelector("[aria-sort]"));
        await assertAccessible(page);
      });
    }
  },
  ["chromium"],
);
