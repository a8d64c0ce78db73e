// What the page's parts expect of each other. protocol.d.ts has what passes between the page and the core.

import type { ViewNode } from "./node.js";
import type { ActionStatus, PageMessage, Props, Widgets } from "./protocol.js";

/** The properties of the widget called `Name`, with those that every node may have. */
export type PropsOf<Name extends keyof Widgets> = Widgets[Name] & Props;

/** The DOM of one node, whose properties are `P`. */
export interface Widget<P> {
  el: HTMLElement;
  /** What assistive technology should meet, if not `el`. */
  control?: HTMLElement;
  /** Whether this widget can show these new properties; if not, it is replaced. By default it can. */
  fits?(props: P): boolean;
  /** Runs before a frame that changes this node touches the DOM. */
  beforeUpdate?(): void;
  update(props: P, children: ViewNode[]): void;
  /** Runs after `update`, once the whole frame is in the document. */
  afterUpdate?(): void;
  destroy?(): void;
}

export type WidgetFactory<P extends Props> = (node: ViewNode<P>) => Widget<P>;

type WithoutSeq<Message> = Message extends { seq: number } ? Omit<Message, "seq"> : never;

/** A message that takes effect exactly once, before the connection has numbered it. */
export type ReliableMessage = WithoutSeq<PageMessage>;

/** A tap on a button, or Enter in a field, before the connection has given it an id. */
export type Tap = { t: "tap"; k: number; prop: string; record?: string } | { t: "submit"; k: number };

/** What the ES module of an app's catalog exports. docs/catalogs.md describes it. */
export interface CatalogModule {
  components?: Record<string, CatalogComponent>;
  functions?: Record<string, (args: never) => unknown>;
  styles?: string;
}

export type CatalogComponent<P = never> = (element: HTMLElement, context: CatalogContext) => CatalogInstance<P>;

export interface CatalogInstance<P = never> {
  update(props: P, children: HTMLElement[]): void;
  destroy?(): void;
}

export interface CatalogContext {
  /** Writes to the data that the property `prop` is bound to. */
  input(prop: string, value: unknown): void;
  /** Runs the action in the property `prop`. */
  action(prop: string): Promise<ActionStatus>;
}
