// Helpers for tests of the A2UI page: short v0.9 messages, a page fed from stdin, and checks of what is shown.

import assert from "node:assert/strict";
import axe from "axe-core";
import { startEasel } from "./easel.js";
import { until } from "./support.js";

const message = (kind, body) => ({ version: "v0.9", [kind]: { surfaceId: "main", ...body } });

export const create = (theme) =>
  message("createSurface", { catalogId: "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json", theme });
export const components = (...components) => message("updateComponents", { components: components.flat() });
export const data = (path, value) => message("updateDataModel", { path, value });

export const node = (id, component, props) => ({ id, component, ...props });
export const column = (id, ...children) => node(id, "Column", { children });
export const text = (id, text) => node(id, "Text", { text });
export const field = (id, path, props) => node(id, "TextField", { label: id, value: { path }, ...props });
/** A button whose action is named `id` and carries the data at `path` as `value`. */
export const button = (id, path = "/", props = {}) => [
  node(id, "Button", { child: `${id}-label`, action: { event: { name: id, context: { value: { path } } } }, ...props }),
  text(`${id}-label`, id),
];

export const jsonl = (messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join("");

/** Shows `messages` through `easel preview -`. `push` sends more, and `value` awaits the next button's value. */
export async function preview(t, browser, messages, { args = [], ...options } = {}) {
  const easel = await startEasel(t, ["preview", "-", "--no-open", ...args]);
  const push = (...messages) => easel.stdin.write(jsonl(messages));
  push(...messages);
  const page = await browser.open(t, easel.url, options);
  await page.waitFor(() => document.querySelector(".Surface > :not(.Pending)"));
  return { easel, page, push, value: async () => (await easel.nextJson()).action.context.value };
}

export const shows = (page, wanted) => page.waitFor((wanted) => document.body.innerText.includes(wanted), wanted);

/** Resolves once the core has applied a push that holds `wanted`, even if no page is connected. */
export const served = (easel, wanted) =>
  until(async () => (await (await fetch(easel.url)).text()).includes(wanted), `the core to hold ${wanted}`);

/** Resolves once the core has answered everything that the page sent, and the answer is painted. */
export const settled = (page) =>
  page.evaluate(async () => {
    for (let round = 0; round < 3; round++) {
      await openclawA2UI.getSurfaces();
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    }
  });

/** Chromium only: fails on any serious or critical violation that axe-core finds, or on a sideways overflow. */
export async function assertAccessible(page) {
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.playwright.evaluate(axe.source);
  const found = await page.evaluate(async () => {
    for (const animation of document.getAnimations()) {
      if (animation.effect.getTiming().iterations < Infinity) animation.finish();
    }
    const { violations } = await globalThis.axe.run({ preload: false, resultTypes: ["violations"] });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  });
  assert.deepEqual(found, []);
  await assertFitsWidth(page);
}

export async function assertFitsWidth(page) {
  const overflow = await page.evaluate(
    () => document.documentElement.scrollWidth - document.documentElement.clientWidth,
  );
  assert.equal(overflow, 0, "the page is wider than the screen");
}
