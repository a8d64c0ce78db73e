// A ChoicePicker's filter, and one with very many options.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as a2ui from "./harness/a2ui.js";
import { inEachBrowser } from "./harness/index.js";

const { assertAccessible, button, column, components, create, data, node, preview, settled, shows } = a2ui;

const TOTAL = 30_000;
const MOST_OPTIONS = 102;
const cities = Array.from({ length: TOTAL }, (_, i) => ({ label: `City ${i}`, value: `c${i}` }));
const picker = (options, props) =>
  node("picker", "ChoicePicker", { label: "City", options, value: { path: "/v" }, ...props });

async function open(t, browser, options, props, chosen = [], top = [column("root", "picker", "send")]) {
  const tree = components(top, picker(options, props), button("send", "/v"));
  const { page, push, value } = await preview(t, browser, [create(), data("/v", chosen), tree]);
  await page.waitFor(() => document.querySelector(".tick"));
  await page.evaluate(() => {
    globalThis.list = document.querySelector(".options, .chips");
    /** The labels of the options that the list shows. */
    globalThis.inView = () => {
      const box = list.getBoundingClientRect();
      const isInside = ({ top, bottom }) => bottom > box.top + 1 && top < box.bottom - 1;
      const labels = [...list.querySelectorAll("label")];
      return labels.filter((el) => isInside(el.getBoundingClientRect())).map((el) => el.textContent);
    };
  });
  await settled(page);
  return {
    page,
    push,
    async search(words) {
      await page.evaluate(() => {
        document.querySelector("[type=search]").focus();
        document.activeElement.select();
      });
      for (const key of ["Backspace", ...words]) await page.press(key);
      await settled(page);
      return page.evaluate(() => inView());
    },
    async scroll(share) {
      await page.evaluate((share) => list.scrollTo(0, share * list.scrollHeight), share);
      await settled(page);
      assert.ok((await page.evaluate(() => list.querySelectorAll("input").length)) <= MOST_OPTIONS);
      return page.evaluate(() => inView());
    },
    async sent() {
      await page.click(".Button");
      return value();
    },
  };
}

const numberOf = (label) => Number(label.slice(5));

inEachBrowser("a choice picker", (browser) => {
  test("its filter ignores case and accents, and says when nothing matches", async (t) => {
    const labels = ["México", "İstanbul", "Diyarbakır", "Gießen", "Łódź", "Tromsø"];
    const options = labels.map((label) => ({ label, value: label }));
    const { page, search } = await open(t, browser, options, { filterable: true });
    for (const [i, words] of ["mexico", "istanbul", "bakir", "giessen", "lodz", "tromso"].entries()) {
      assert.deepEqual(await search(words), [labels[i]]);
    }
    const status = () => page.evaluate(() => document.querySelector(".ChoicePicker [role=status]").innerText);
    assert.deepEqual([await search("paris"), await status()], [[], "No matches"]);
    assert.deepEqual([await search(""), await status()], [labels, ""]);
  });

  for (const displayStyle of ["checkbox", "chips"]) {
    test(`30,000 options as ${displayStyle} scroll, filter and keep what is chosen`, async (t) => {
      const props = { displayStyle, variant: "multipleSelection" };
      const { page, search, scroll, sent } = await open(t, browser, cities, props, ["c20000"]);
      assert.ok((await page.evaluate(() => list.querySelectorAll("input").length)) <= MOST_OPTIONS);
      assert.ok((await page.evaluate(() => inView())).includes("City 20000"), "it opens at the chosen option");
      assert.equal(await page.evaluate(() => list.querySelector(":checked").value), "c20000");

      const middle = (await scroll(0.5)).map(numberOf);
      assert.ok(middle.length >= 7 && Math.abs(middle[0] - TOTAL / 2) < TOTAL / 50, String(middle));
      assert.equal(middle.at(-1) - middle[0], middle.length - 1);
      assert.equal((await scroll(1)).at(-1), "City 29999");
      await page.click("[value=c29999]");
      assert.equal((await scroll(0))[0], "City 0");
      await page.click("[value=c1]");

      assert.deepEqual(await search("y 12345"), ["City 12345"]);
      await page.click("[value=c12345]");
      assert.ok((await search("")).includes("City 12345"), "it comes back to the latest choice");
      assert.deepEqual((await search("7")).slice(0, 2), ["City 7", "City 17"]);
      assert.deepEqual(await sent(), ["c20000", "c29999", "c1", "c12345"]);
      if (browser.name === "chromium") await assertAccessible(page);
    });

    test(`arrow keys walk through 30,000 options as ${displayStyle}, which tell their place`, async (t) => {
      const { page, scroll, sent } = await open(t, browser, cities, { displayStyle });
      const focused = () =>
        page.evaluate(() => {
          const { ariaPosInSet, ariaSetSize, checked, parentNode } = document.activeElement;
          return [ariaPosInSet, ariaSetSize, checked, inView().includes(parentNode.textContent)];
        });
      await page.click("[value=c0]");
      await page.press("ArrowUp");
      assert.deepEqual(await focused(), ["1", "30000", true, true]);
      for (let i = 0; i < 111; i++) await page.press("ArrowDown");
      await settled(page);
      assert.deepEqual(await focused(), ["112", "30000", true, true]);

      await scroll(0.8);
      await page.press("ArrowDown");
      await settled(page);
      assert.deepEqual(await focused(), ["113", "30000", true, true]);
      assert.deepEqual(await sent(), ["c112"]);
      if (browser.name === "chromium") await assertAccessible(page);
    });
  }

  test("scrolling many options moves neither them nor the page by anything else", async (t) => {
    const tall = a2ui.text("tall", "line\n\n".repeat(40));
    const { page } = await open(t, browser, cities, {}, ["c500"], [column("root", "tall", "picker", "tall"), tall]);
    await page.click("[value=c502]");
    await settled(page);
    const place = () => [scrollY, list.querySelector("[value=c503]").getBoundingClientRect().top];
    const [pageTop, top] = await page.evaluate(place);
    await page.evaluate(() => list.scrollBy(0, 50));
    await settled(page);
    await page.evaluate((message) => openclawA2UI.applyMessages([message]), data("/v", []));
    assert.deepEqual(await page.evaluate(place), [pageTop, top - 50]);
  });

  test("many options in a modal open at the chosen one, and can become few", async (t) => {
    const modal = [node("root", "Modal", { trigger: "open", content: "picker" }), a2ui.text("open", "Open")];
    const { page, push } = await open(t, browser, cities, {}, ["c9000"], modal);
    await page.click(".trigger");
    await page.waitFor(() => inView().includes("City 9000"));
    push(components(picker(cities.slice(0, 2))));
    await shows(page, "City 0");
    assert.deepEqual(await page.evaluate(() => inView()), ["City 0", "City 1"]);
  });
});
