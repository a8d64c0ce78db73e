/** @import { Markdown } from "../protocol.js" */
import { element, setAttribute } from "../dom.js";
import { patchMarkdown } from "../markdown.js";
import { defineWidget } from "../widgets.js";

/** A word this long, such as a URL, may break anywhere. Shorter ones hold their row open instead. */
const LONG_WORD = /\S{24}/;

defineWidget("Text", (node) => {
  const el = element("div");
  el.dir = "auto";
  /** @type {Markdown[]} */
  let shown = [];

  return {
    el,
    update({ variant = "body", text, md = text ? [text] : [] }) {
      patchMarkdown(node.connection, el, shown, md);
      shown = md;

      const level = variant[0] === "h" && !el.querySelector("h1,h2,h3,h4,h5,h6") && variant[1];
      el.className = `Text ${variant}${LONG_WORD.test(el.textContent ?? "") ? " breakable" : ""}`;
      setAttribute(el, "role", level && "heading");
      setAttribute(el, "aria-level", level);
    },
  };
});
