// The messages of an input's failing checks.

/** @import { ViewNode } from "../node.js" */
/** @import { FailedCheck } from "../protocol.js" */
import { element, setAttribute, setText } from "../dom.js";

const REVEAL = "easel:reveal";

/**
 * Adds a place for the messages to `el`, and returns the function that shows them. They stay hidden until the user
 * has changed the input, so that an empty form does not open with complaints.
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

  let touched = false;
  const touch = () => {
    touched = true;
  };
  control.addEventListener("input", touch, true);
  list.addEventListener(REVEAL, () => {
    touch();
    node.refresh();
  });

  /** @param {FailedCheck[]} [problems] */
  return (problems = []) => {
    const shown = touched ? problems : [];
    const first = shown.find(({ severity }) => severity === "error") ?? shown[0];
    setText(list, first?.message);
    setAttribute(list, "data-severity", first?.severity);
    setAttribute(control, "aria-invalid", first?.severity === "error");
    setAttribute(control, "aria-describedby", first && list.id);
  };
}

/**
 * Shows the messages of all inputs in `scope`, touched or not.
 * @param {Element | null} scope
 */
export function revealProblems(scope) {
  for (const list of scope?.querySelectorAll(".problems") ?? []) list.dispatchEvent(new Event(REVEAL));
}
