/** @import { Props } from "./protocol.js" */
/** @import { Tap, Widget } from "./types.js" */
/** @import { View } from "./view.js" */
import { setHidden } from "./components/panels.js";
import { setAttribute } from "./dom.js";
import { toast } from "./status.js";
import { createWidget } from "./widgets.js";

/**
 * One node of the core's view, with its DOM and the edits that the core has yet to confirm.
 * @template {Props} [P=any]
 */
export class ViewNode {
  /** @type {number[]} */
  childKeys = [];
  /** @type {ViewNode[]} */
  children = [];
  /** @type {ViewNode | undefined} */
  parent;
  /** @type {Map<string, { seq: number, value: unknown }> | undefined} */
  #edits;
  #decorated = false;
  #view;

  /**
   * @param {number} key
   * @param {string} type
   * @param {P} props
   * @param {View} view
   */
  constructor(key, type, props, view) {
    this.key = key;
    this.type = type;
    this.props = props;
    this.connection = view.connection;
    this.#view = view;
    /** @type {Widget<P>} */
    this.widget = createWidget(this);
    this.el = this.widget.el;
  }

  /**
   * Sends the user's new value for `prop`. The node shows it, whatever the core sends, until the core has caught up.
   * @param {string} prop
   * @param {unknown} value
   */
  edit(prop, value) {
    this.#edits ??= new Map();
    // A built-in widget has one property to edit, which the core knows.
    const edit = { k: this.key, value };
    const isSecret = Boolean(this.el.querySelector("[type=password]"));
    const seq = this.connection.send(
      this.type === "Custom" ? { t: "write", prop, typed: isTyping(), ...edit } : { t: "input", ...edit },
      !isSecret,
    );
    dispatchEvent(new Event("easel:edit"));
    this.#edits.set(prop, { seq, value });
    this.#view.edited.add(this);
    this.refresh();
  }

  /**
   * Sends a tap, and shows the user why if it fails.
   * @param {Tap} tap
   * @param {boolean} [isQuiet] Whether a failure is shown only if a field is at fault.
   */
  async act(tap, isQuiet) {
    const status = await this.connection.tap(tap);
    const isExplained = status.field !== undefined && this.#view.leadTo(status.field);
    toast(isExplained || isQuiet ? "" : status.error);
    return status;
  }

  /** Renders outside a frame. */
  refresh() {
    this.render();
    this.widget.afterUpdate?.();
  }

  render() {
    const props = this.#edits ? this.#withEdits(this.#edits) : this.props;
    this.widget.update(props, this.children);
    const decorated = Boolean(props.weight || props.a11y || props.hidden);
    if (decorated || this.#decorated) this.#decorate(props);
    this.#decorated = decorated;
  }

  /**
   * @param {Map<string, { seq: number, value: unknown }>} edits
   * @returns {P}
   */
  #withEdits(edits) {
    for (const [prop, { seq }] of edits) if (seq <= this.connection.acked) edits.delete(prop);
    if (!edits.size) this.#view.edited.delete(this);
    const values = Object.fromEntries([...edits].map(([prop, { value }]) => [prop, value]));
    if ("props" in this.props) return { ...this.props, props: Object.assign({}, this.props.props, values) };
    return { ...this.props, ...values };
  }

  /**
   * Applies the properties that any node may have.
   * @param {Props} props
   */
  #decorate({ weight, a11y = {}, hidden = false }) {
    const { el, control = el } = this.widget;
    setHidden(el, hidden);
    el.style.flexGrow = weight ? String(weight) : "";
    el.toggleAttribute("data-weighted", Boolean(weight));
    setAttribute(el, "aria-live", a11y.live);
    setAttribute(el, "aria-hidden", a11y.hidden);
    setAttribute(control, "aria-label", a11y.label);
    setAttribute(control, "aria-description", a11y.description);
    // Screen readers ignore a label on an element that has no role.
    if (a11y.label && control.matches("div:not([role])")) {
      control.setAttribute("role", this.type === "Icon" ? "img" : "group");
    }
  }
}

/** Whether the focus is in something that takes text, also inside a shadow tree. */
function isTyping() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return Boolean(focused?.matches(":read-write"));
}
