// The page's widgets, by the names that the core gives them. Each file in components/ adds its own.

/** @import { ViewNode } from "./node.js" */
/** @import { Widgets } from "./protocol.js" */
/** @import { PropsOf, WidgetFactory } from "./types.js" */
import { addStyles } from "./dom.js";

/** @type {Map<string, { create: WidgetFactory<any>, styles: string }>} */
const widgetTypes = new Map();

/**
 * @template {keyof Widgets} Name
 * @param {Name} name
 * @param {WidgetFactory<PropsOf<Name>>} create
 * @param {string} [styles] CSS for this widget alone. It joins the page when the first one is shown.
 */
export function defineWidget(name, create, styles = "") {
  widgetTypes.set(name, { create, styles });
}

/** @param {ViewNode} node */
export function createWidget(node) {
  const type = widgetTypes.get(node.type);
  if (!type) throw new Error(`No file in components/ defines the widget ${node.type}`);
  if (type.styles) addStyles(type.styles);
  type.styles = "";
  return type.create(node);
}
