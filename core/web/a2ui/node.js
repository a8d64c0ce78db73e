/** @import { Connection } from "./connection.js" */
/** @import { Component, Props } from "./types.js" */
import { setAttribute } from "./dom.js";

/** One node of the core's view, with its DOM and the edits that the core has yet to confirm. */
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
   * @param {Props} props
   * @param {Component} component
   * @param {{ connection: Connection, edited: Set<ViewNode> }} view
   */
  constructor(key, type, props, component, view) {
    this.key = key;
    this.type = type;
    this.props = props;
    this.connection = view.connection;
    this.#view = view;
    this.widget = component(this);
    this.el = this.widget.el;
  }

  /**
   * Sends the user's new value for `prop`. The node shows it, whatever the core sends, until the core has caught up.
   * @param {string} prop
   * @param {unknown} value
   */
  edit(prop, value) {
    this.#edits ??= new Map();
    this.#edits.set(prop, { seq: this.connection.send({ t: "input", k: this.key, prop, value }), value });
    this.#view.edited.add(this);
    this.refresh();
  }

  /** Renders outside a frame. */
  refresh() {
    this.render();
    this.widget.settle?.();
  }

  render() {
    const props = this.#edits ? this.#withEdits(this.#edits) : this.props;
    this.widget.update(props, this.children);
    const decorated = Boolean(props.weight || props.a11y);
    if (decorated || this.#decorated) this.#decorate(props);
    this.#decorated = decorated;
  }

  /**
   * @param {Map<string, { seq: number, value: unknown }>} edits
   * @returns {Props}
   */
  #withEdits(edits) {
    for (const [prop, { seq }] of edits) if (seq <= this.connection.acked) edits.delete(prop);
    if (!edits.size) this.#view.edited.delete(this);
    const values = Object.fromEntries([...edits].map(([prop, { value }]) => [prop, value]));
    if (this.type === "Custom") return { ...this.props, props: { ...this.props.props, ...values } };
    return { ...this.props, ...values };
  }

  /**
   * Applies the properties that any node may have.
   * @param {Props} props
   */
  #decorate({ weight, a11y = {} }) {
    const { el, control = el } = this.widget;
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
