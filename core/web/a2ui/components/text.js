/** @import { Markdown } from "../protocol.js" */
import { element, setAttribute, setText } from "../dom.js";
import { defineWidget } from "../widgets.js";

/** A word this long, such as a URL, may break anywhere. Shorter ones hold their row open instead. */
const LONG_WORD = /\S{24}/;

defineWidget("Text", (node) => {
  const el = element("div");
  el.dir = "auto";
  let shownMarkdown = "";

  /** @param {Markdown} part */
  function build(part) {
    if (typeof part === "string") return new Text(part);
    const child = document.createElement(part.t);
    for (const inner of part.c ?? []) child.append(build(inner));
    setAttribute(child, "href", part.href);
    setAttribute(child, "start", part.start);
    if (part.align) child.style.textAlign = part.align;
    // These scroll sideways, which a keyboard must be able to do too.
    if (part.t === "pre" || part.t === "table") child.tabIndex = 0;
    if (part.t === "a") {
      child.onclick = (event) => {
        event.preventDefault();
        node.connection.send({ t: "link", url: part.href ?? "" });
      };
    }
    return child;
  }

  return {
    el,
    update({ variant = "body", text = "", md }) {
      const markdown = md ? JSON.stringify(md) : "";
      if (!md) setText(el, text);
      else if (markdown !== shownMarkdown) el.replaceChildren(...md.map(build));
      shownMarkdown = markdown;

      const level = variant[0] === "h" && !el.querySelector("h1,h2,h3,h4,h5,h6") && variant[1];
      el.className = `Text ${variant}${LONG_WORD.test(el.textContent ?? "") ? " breakable" : ""}`;
      setAttribute(el, "role", level && "heading");
      setAttribute(el, "aria-level", level);
    },
  };
});
