// Whatever frames a page has applied, it shows what a newly opened page would.

import assert from "node:assert/strict";
import { test } from "node:test";
import { components, create, data, node, preview, settled, text } from "./harness/a2ui.js";
import { inEachBrowser } from "./harness/index.js";

const IDS = ["root", "a", "b", "c", "d", "e", "f", "g"];

function generator(seed) {
  let state = seed;
  const pick = (...choices) => {
    state = (state * 48271) % 2147483647;
    return choices[state % choices.length];
  };
  const shuffled = (items) =>
    items
      .map((item) => [pick(1, 2, 3, 4, 5), item])
      .sort()
      .map(([, item]) => item);
  const bound = () => ({ path: pick("/x", "/y") });
  const options = () =>
    shuffled(["p", "q", "r"])
      .slice(pick(0, 1))
      .map((value) => ({ label: value, value }));

  const leaf = (id) =>
    pick(
      () =>
        node(id, "Text", { text: pick(bound(), "**bold** text", "# Title"), variant: pick("body", "h2", "caption") }),
      () => node(id, "TextField", { label: pick("", "Label"), value: bound(), variant: pick("shortText", "longText") }),
      () => node(id, "CheckBox", { label: bound(), value: pick(true, false) }),
      () => node(id, "Slider", { value: pick(1, 40), max: pick(5, 50), label: pick("", "Label") }),
      () => node(id, "Icon", { name: pick("star", "home", { svgPath: "M0 0h9v9z" }) }),
      () => node(id, "Divider", { axis: pick("horizontal", "vertical") }),
      () =>
        node(id, "ChoicePicker", {
          value: ["q"],
          options: options(),
          variant: pick("multipleSelection", "mutuallyExclusive"),
        }),
    )();
  const container = (id, children) =>
    pick(
      () => node(id, pick("Row", "Column", "List"), { children, align: pick("start", "stretch") }),
      () => node(id, "Column", { children }),
      () => node(id, "Card", { child: children[0] }),
      () => node(id, "Tabs", { tabs: children.map((child) => ({ title: child, child })) }),
      () => node(id, "Modal", { trigger: children[0], content: children.at(-1) }),
    )();

  // Each tree uses the same ids in a new arrangement, so nodes change type, order and parent.
  return () => {
    const order = ["root", ...shuffled(IDS.slice(1))];
    const parents = order.map((_, i) => i && pick(...order.slice(0, i)));
    const nodes = order.map((id) => {
      const children = order.filter((_, i) => parents[i] === id);
      return { ...(children.length ? container(id, children) : leaf(id)), weight: pick(undefined, undefined, 2) };
    });
    return [components(nodes), data(pick("/x", "/y"), pick("one", "two", ""))];
  };
}

/** Runs in the page. Ids and names hold node keys, which differ between pages. */
function snapshot() {
  const describe = (el) =>
    el instanceof Text
      ? el.data
      : {
          tag: el.localName,
          state: [el.value, el.checked],
          attributes: [...el.attributes]
            .filter(({ name, value }) => !/^(id|name|aria-labelledby)$/.test(name) && (value || name !== "style"))
            .map(({ name, value }) => `${name}=${value}`)
            .sort(),
          children: [...el.childNodes].map(describe),
        };
  return JSON.stringify(describe(document.querySelector(".Surface")), null, 1);
}

inEachBrowser("patches", (browser) => {
  test("any series of updates leaves the page equal to a fresh one", async (t) => {
    const { page } = await preview(t, browser, [create(), components(text("root", "Start"))]);
    for (let seed = 1; seed <= 20; seed++) {
      const next = generator(seed * 7919);
      const pushes = Array.from({ length: 6 }, next);
      await page.evaluate(async (pushes) => {
        for (const messages of pushes) await openclawA2UI.applyMessages(messages);
      }, pushes);
      await settled(page);
      const patched = await page.evaluate(snapshot);
      await page.reload();
      assert.equal(patched, await page.evaluate(snapshot), `seed ${seed}`);
    }
  });
});
