// Draws the core's Markdown trees. Only what has changed is touched, so a selection or a table's scroll position
// outlasts the words that are added around it.

/** @import { Connection } from "./connection.js" */
/** @import { Markdown, MarkdownElement } from "./protocol.js" */
import { element, setAttribute } from "./dom.js";

/** @typedef {Markdown & Partial<MarkdownElement>} Part Words, which have no tag, or an element. */

/**
 * Changes the content of `parent`, which shows `before`, to `after`.
 * @param {Connection} connection Hears of tapped links.
 * @param {Node} parent
 * @param {Part[]} before
 * @param {Part[]} after
 */
export function patchMarkdown(connection, parent, before = [], after = []) {
  // A lone paragraph, or one in a tight list, has no element until another follows it.
  if (before[0] && after[0]?.t === "p" && !before.some(({ t }) => t === "p")) {
    wrapInParagraph(parent);
    before = [{ t: "p", c: before }];
  }
  const nodes = [...parent.childNodes];
  let oldEnd = before.length;
  let end = after.length;
  while (end && JSON.stringify(before[oldEnd - 1]) === JSON.stringify(after[end - 1])) {
    oldEnd--;
    end--;
  }
  for (const [i, part] of after.slice(0, end).entries()) {
    const [node, old] = [nodes[i], before[i]];
    if (i >= oldEnd) parent.insertBefore(buildPart(connection, part), nodes[oldEnd] ?? null);
    else if (tagOf(old) !== tagOf(part)) node.replaceWith(buildPart(connection, part));
    else if (typeof part !== "string") patchMarkdown(connection, node, old.c, part.c);
    else if (old !== part) patchWords(/** @type {Text} */ (node), part);
  }
  for (const node of nodes.slice(end, oldEnd)) node.remove();
}

/**
 * An element's name and attributes, which are alike for all words.
 * @param {Part} part
 */
const tagOf = (part) => [part.t, part.href, part.start, part.align].join();

/**
 * @param {Text} node
 * @param {string} words
 */
function patchWords(node, words) {
  const { data } = node;
  let kept = 0;
  while (data[kept] && data[kept] === words[kept]) kept++;
  node.replaceData(kept, data.length, words.slice(kept));
}

/**
 * @param {Connection} connection
 * @param {Markdown} part
 */
function buildPart(connection, part) {
  if (typeof part === "string") return new Text(part);
  const el = document.createElement(part.t);
  patchMarkdown(connection, el, [], part.c);
  setAttribute(el, "href", part.href);
  setAttribute(el, "start", part.start);
  if (part.start) el.style.setProperty("--digits", `${String(part.start).length}`);
  if (part.align) el.style.textAlign = part.align;
  // These scroll sideways, which a keyboard must be able to do too.
  if (part.t === "pre" || part.t === "table") el.tabIndex = 0;
  if (part.t === "a") {
    el.onclick = (event) => {
      event.preventDefault();
      connection.send({ t: "link", url: part.href ?? "" });
    };
  }
  return el;
}

/** @param {Node} parent */
function wrapInParagraph(parent) {
  const selection = /** @type {Selection} */ (getSelection());
  const { anchorNode, anchorOffset, focusNode, focusOffset } = selection;
  parent.appendChild(element("p", "", ...parent.childNodes));
  // Moving a node takes the selection out of it.
  if (anchorNode && focusNode && parent.contains(anchorNode)) {
    selection.setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
  }
}
