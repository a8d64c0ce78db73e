import { element, elementsOf, setAttribute, setChildren } from "../dom.js";
import { toast } from "../status.js";
import { defineWidget } from "../widgets.js";
import { revealProblems } from "./problems.js";

defineWidget("Button", (node) => {
  const el = element("button");
  let waiting = 0;

  // Even a button that looks disabled sends its tap: the edit that enables it may still be on its way to the core.
  el.onclick = async (event) => {
    if (event.target instanceof Element && event.target.closest("button") !== el) return;
    setAttribute(el, "aria-busy", ++waiting > 0);
    const { ok, error } = await node.connection.tap(node.key, "action");
    setAttribute(el, "aria-busy", --waiting > 0);
    if (ok) return;
    if (node.props.disabled) {
      revealProblems(el.closest("dialog, .Surface"));
      toast(node.props.problems?.find(({ message }) => message)?.message ?? "");
    } else if (!el.closest(".trigger")) {
      // A modal's trigger has done its job, whatever became of its action.
      toast(error ?? "");
    }
  };

  return {
    el,
    update({ variant = "default", disabled }, children) {
      el.className = `Button ${variant}`;
      // Unlike `disabled`, this keeps focus, and lets a tap explain what is missing.
      setAttribute(el, "aria-disabled", disabled);
      setChildren(el, elementsOf(children));
    },
  };
});
