// Keeps what the user is looking at in place when content above it changes size. WebKit does not do this by itself,
// so Chromium's own anchoring is off too, and both behave alike.

/** How many neighbours vote on how far the content has moved. */
const ANCHOR_COUNT = 4;
/** The document's scroller; on a phone only this one hides the toolbars and makes room for the keyboard. */
const pageScroller = document.documentElement;

/**
 * For each scroller, its position and its anchors' distances from the start of its content.
 * @type {Map<Element, { position: number, anchors: [Element, number][] }>}
 */
const scrollers = new Map([[pageScroller, { position: 0, anchors: [] }]]);

/** Measures along the direction in which a scroller's content flows, from the start of its visible part. */
export class Axis {
  #origin = 0;

  /** @param {Element} scroller */
  constructor(scroller) {
    this.scroller = scroller;
    this.horizontal = scroller.classList.contains("sideways");
    this.sign = this.horizontal && document.dir === "rtl" ? -1 : 1;
    const [start, end] = scroller === pageScroller ? [0, innerHeight] : this.span(scroller);
    this.#origin = start;
    this.length = end - start;
  }

  /** @param {Element} el */
  static around(el) {
    return new Axis(el.classList.contains("sideways") ? el : (el.closest("dialog") ?? pageScroller));
  }

  /**
   * Where `el` starts and ends.
   * @param {Element} el
   */
  span(el) {
    const { top, bottom, left, right } = el.getBoundingClientRect();
    const [start, end] = !this.horizontal ? [top, bottom] : this.sign > 0 ? [left, right] : [-right, -left];
    return [start - this.#origin, end - this.#origin];
  }

  /** @param {Element} el */
  shows(el) {
    const [start, end] = this.span(el);
    return end > Math.max(start, 0) && start < this.length;
  }

  get position() {
    return this.horizontal ? this.sign * this.scroller.scrollLeft : this.scroller.scrollTop;
  }

  set position(position) {
    if (this.horizontal) this.scroller.scrollLeft = this.sign * position;
    else this.scroller.scrollTop = position;
  }

  get atEnd() {
    return (
      this.position + this.length + 1 >= (this.horizontal ? this.scroller.scrollWidth : this.scroller.scrollHeight)
    );
  }
}

/** Undoes any shift of content since the last call, and notes what is in view now. */
export function holdScroll() {
  for (const [scroller, held] of scrollers) {
    if (!scroller.isConnected) {
      scrollers.delete(scroller);
      continue;
    }
    const field = editedField(scroller);
    // An unscrolled page stays at its top, and needs no layout to do so.
    if (!held.position && !held.anchors.length && !field) continue;
    const axis = new Axis(scroller);
    const shift = shiftOf(held.anchors, axis);
    // At the end, the browser has already scrolled back by as much as the content shrank.
    if (Math.abs(shift) >= 1) axis.position = Math.max(axis.position, axis.atEnd ? held.position : 0) + shift;
    held.position = axis.position;
    const anchors = field && axis.shows(field) ? [field] : held.position > 0 ? firstInView(scroller, axis) : [];
    held.anchors = anchors.map((el) => [el, axis.span(el)[0] + held.position]);
  }
}

/** @param {Element} scroller */
function editedField(scroller) {
  const field = document.activeElement;
  const inside =
    field?.matches("input, textarea") &&
    scroller.contains(field) &&
    field.closest("dialog") === scroller.closest("dialog");
  return inside ? field : null;
}

/**
 * How far the anchors have moved. Neighbours that disagree were reordered, and are not followed.
 * @param {[Element, number][]} anchors
 * @param {Axis} axis
 */
function shiftOf(anchors, axis) {
  const shifts = anchors
    .filter(([el]) => el.getClientRects().length && !el.closest("[data-parked]"))
    .map(([el, offset]) => axis.span(el)[0] + axis.position - offset);
  if (shifts.length < 3) return shifts[0] ?? 0;
  return shifts.find((shift, i) => Math.abs(shift - shifts[i + 1]) < 1) ?? 0;
}

/**
 * The first few siblings in view, at the outermost level where they are small enough to tell a shift.
 * @param {Element} parent
 * @param {Axis} axis
 * @returns {Element[]}
 */
function firstInView(parent, axis) {
  const { children } = parent;
  let from = 0;
  for (let step = children.length >> 1; step > 8; step >>= 1) {
    if (axis.span(children[from + step])[1] <= 0) from += step;
  }
  const shown = [];
  for (let i = from; i < Math.min(children.length, from + 64) && shown.length < ANCHOR_COUNT; i++) {
    const child = children[i];
    if (!child.matches("dialog, .close, #openclaw-canvas, #openclaw-status, [data-parked]") && axis.shows(child))
      shown.push(child);
  }
  const inner = shown.length && shown.length < 3 && axis.span(shown[0])[0] < 0 ? firstInView(shown[0], axis) : [];
  return inner.length ? inner : shown;
}

addEventListener(
  "scroll",
  ({ target }) => {
    const scroller = target instanceof Element ? target : pageScroller;
    const held = scrollers.get(scroller) ?? { position: 0, anchors: [] };
    held.position ||= new Axis(scroller).position;
    scrollers.set(scroller, held);
    holdScroll();
  },
  { capture: true, passive: true },
);
// Pictures load, and text reflows, with no frame from the core.
new ResizeObserver(holdScroll).observe(document.body);
