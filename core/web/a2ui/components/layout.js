/** @import { ViewNode } from "../node.js" */
/** @import { Component, Widget } from "../types.js" */
import { element, elementsOf, setAttribute, setChildren, setText } from "../dom.js";
import { LongList } from "../long-list.js";
import { applyTheme } from "../theme.js";

/** @type {Component} */
export function Surface() {
  const icon = element("img");
  icon.alt = "";
  const name = element("span");
  const header = element("header", "", icon, name);
  const el = element("section", "Surface");
  return {
    el,
    update({ id, primaryColor, font, iconUrl, agentDisplayName }, children) {
      setAttribute(el, "data-surface", id);
      applyTheme(el, primaryColor);
      el.style.fontFamily = font ? `${JSON.stringify(font)}, var(--font)` : "";
      setAttribute(icon, "src", iconUrl);
      icon.hidden = !iconUrl;
      setText(name, agentDisplayName);
      setChildren(el, [...(iconUrl || agentDisplayName ? [header] : []), ...elementsOf(children)]);
    },
  };
}

/** @type {Component} */
export const Row = (node) => stack(node, "Row");
/** @type {Component} */
export const Column = (node) => stack(node, "Column");
/** @type {Component} */
export const List = (node) => stack(node, "List");

/**
 * @param {ViewNode} node
 * @param {"Row" | "Column" | "List"} type
 * @returns {Widget}
 */
function stack(node, type) {
  const el = element("div");
  /** @type {LongList | undefined} */
  let longList;
  return {
    el,
    update({ justify = "start", align = "stretch", direction, listStyle = "none", total }, children) {
      const sideways = direction === "horizontal" || (type === "Row" && Boolean(total));
      const flow = sideways ? "sideways" : type === "Row" ? "across" : "down";
      el.className = `${type} ${flow} justify-${justify} align-${align}`;
      if (listStyle !== "none") el.classList.add("marked", listStyle);
      if (total) el.classList.add("long");
      setAttribute(el, "tabindex", sideways && 0);
      setChildren(el, elementsOf(children));
      if (total) {
        longList ??= new LongList(node);
      } else {
        longList?.destroy();
        longList = undefined;
      }
    },
    prepare: () => longList?.prepare(),
    settle: () => longList?.settle(),
    destroy: () => longList?.destroy(),
  };
}

/** @type {Component} */
export function Card() {
  const el = element("div", "Card");
  return { el, update: (_, children) => setChildren(el, elementsOf(children)) };
}

/** @type {Component} */
export function Divider() {
  const el = element("hr", "Divider");
  return { el, update: ({ axis }) => setAttribute(el, "aria-orientation", axis) };
}

/** @type {Component} */
export function Pending() {
  return { el: element("div", "Pending"), update() {} };
}

/** @type {Component} */
export function Unknown() {
  const el = element("div", "Unknown");
  return { el, update: ({ reason }) => setText(el, reason) };
}
