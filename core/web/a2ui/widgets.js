// The page's widgets, by the names that the core gives them. Each file in components/ and lazy/ adds its own.

/** @import { ViewNode } from "./node.js" */
/** @import { Frame, Widgets } from "./protocol.js" */
/** @import { PropsOf, WidgetFactory } from "./types.js" */
import { addStyles, element } from "./dom.js";

const LOAD_RETRY_MS = 1000;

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

/** @type {Map<string, Promise<unknown>>} */
const widgetLoads = new Map();

/**
 * Fetches the scripts in lazy/ that a frame needs. Returns nothing if the page has them all, and otherwise a promise
 * of the time to ask again.
 * @param {Frame} frame
 */
export function loadWidgets({ nodes = [] }) {
  const loads = nodes.filter(({ t }) => !widgetTypes.has(t)).map(({ t }) => loadWidget(t));
  return loads.length ? Promise.all(loads) : undefined;
}

/**
 * Uses a script element, because a browser may remember a failed `import()` and never fetch it again.
 * @param {string} name
 */
function loadWidget(name) {
  const load =
    widgetLoads.get(name) ??
    new Promise((resolve) => {
      const script = element("script");
      script.src = `lazy/${name}.js${location.search}`;
      script.onload = script.onerror = () => {
        script.remove();
        if (widgetTypes.has(name)) resolve(true);
        else setTimeout(() => resolve(widgetLoads.delete(name)), LOAD_RETRY_MS);
      };
      document.head.append(script);
    });
  widgetLoads.set(name, load);
  return load;
}

/** @param {ViewNode} node */
export function createWidget(node) {
  const type = widgetTypes.get(node.type);
  if (!type) throw new Error(`No file in components/ or lazy/ defines the widget ${node.type}`);
  if (type.styles) addStyles(type.styles);
  type.styles = "";
  return type.create(node);
}
