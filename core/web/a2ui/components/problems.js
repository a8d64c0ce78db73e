// The messages of an input's failing checks.

/** @import { ViewNode } from "../node.js" */
/** @import { Props } from "../protocol.js" */
import { element, setAttribute, setText } from "../dom.js";

/**
 * Adds a place for the messages to `el`, and returns the function that shows them. The core says when it is time to,
 * and for that it hears when the user leaves the input.
 * @param {ViewNode} node
 * @param {HTMLElement} el
 * @param {HTMLElement} control
 */
export function problemsOf(node, el, control) {
  const list = element("div", "problems");
  list.id = `problems-${node.key}`;
  list.dir = "auto";
  list.setAttribute("aria-live", "polite");
  el.append(list);

  // Focus also goes when a frame moves the input, or the user looks at another app, and then it comes back.
  el.addEventListener("focusout", ({ relatedTarget }) =>
    queueMicrotask(() => {
      const stays = [relatedTarget, document.activeElement].some((to) => el.contains(/** @type {Node | null} */ (to)));
      if (el.isConnected && !stays) node.connection.send({ t: "leave", k: node.key });
    }),
  );

  /** @param {Props} props */
  return ({ problems = [], touched }) => {
    const shown = touched ? problems : [];
    const first = shown.find(({ severity }) => severity === "error") ?? shown[0];
    setText(list, first?.message);
    setAttribute(list, "data-severity", first?.severity);
    setAttribute(control, "aria-invalid", first?.severity === "error");
    setAttribute(control, "aria-describedby", first && list.id);
  };
}
