// Checks that what the A2UI page shows is laid out tidily on a phone.

import assert from "node:assert/strict";

export const PHONE_WIDTHS = [390, 320];

/** WebKit's window cannot be as narrow as a phone, so there the document is narrowed instead. */
export async function setWidth(page, width) {
  if (page.playwright) await page.playwright.setViewportSize({ ...page.playwright.viewportSize(), width });
  else await page.evaluate((width) => document.documentElement.style.setProperty("width", `${width}px`), width);
}

/** Fails on anything that sticks out of the screen or its card, a split number or short word, or a stranded icon. */
export async function assertTidy(page) {
  assert.deepEqual(await page.evaluate(findUntidiness), []);
}

async function findUntidiness() {
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  const found = [];
  const checkFit = (name, box, parent) => {
    if (!box.width || parent.closest(".sideways, .tab-bar, pre, table, .unseen")) return;
    const frame = (parent.closest(".Card, [data-weighted]") ?? document.body).getBoundingClientRect();
    if (box.left < frame.left - 4 || box.right > frame.right + 4) found.push(`${name} sticks out`);
  };

  for (const el of document.querySelectorAll(".Card, .Text, .Image, .Icon, .Button, .box, audio, video")) {
    checkFit(`${el.className} "${el.textContent}"`, el.getBoundingClientRect(), el.parentNode);
  }
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    if (text.parentNode.closest(".unseen")) continue;
    // A line may end after a hyphen or a slash.
    for (const { 0: word, index } of text.data.matchAll(/[^\s/–-]+/g)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      const pieces = [...range.getClientRects()].filter(({ width }) => width > 0);
      if (word.length < 24 && pieces.some(({ top }) => top > pieces[0].top + 4)) found.push(`"${word}" is split`);
      checkFit(`"${word}"`, range.getBoundingClientRect(), text.parentNode);
    }
  }
  for (const icon of document.querySelectorAll(".across > :is(.Icon, .CheckBox):not(:only-child)")) {
    const { top, bottom, width } = icon.getBoundingClientRect();
    const isBeside = (el) =>
      el !== icon && el.getBoundingClientRect().top < bottom && el.getBoundingClientRect().bottom > top;
    if (width && ![...icon.parentNode.children].some(isBeside)) found.push(`${icon.className} is alone on its line`);
  }
  return found;
}
