// A list whose DOM holds only the rows near the viewport, between two spacers.
//
// Rows may have any size and none is remembered. The spacers are estimates, and the leading one takes up their error
// as rows come and go, because correcting the scroll position instead would stop a fling on iOS.

import { Axis, holdScroll } from "./scroll-anchor.js";

/** Engines cannot lay out much more than 30 million device pixels, so longer lists are compressed. */
const MAX_LIST_PX = 3e6;
/** The most that the core sends at once. */
const MAX_WINDOW_ROWS = 500;
const MIN_ROW_PX = 8;

/**
 * The element of a list, the rows that it holds, their places among all rows, and how many there are in all.
 * @typedef {{ el: HTMLElement, children: { el: HTMLElement }[], props: { at?: number[], total?: number } }} RowHolder
 */

/** @type {Set<LongList>} */
const longLists = new Set();

export class LongList {
  /** @type {HTMLElement[]} */
  #rows = [];
  #first = 0;
  #total = 0;
  #lead = 0;
  #trail = 0;
  /** The average size of a row. */
  #pitch = 0;
  #asked = "";
  /**
   * The view before the current frame, measured from the start of the list.
   * @type {{ shown: Map<Element, number>, index: number, offset: number, endsAt?: number } | undefined}
   */
  #before;
  /**
   * A row to scroll to after the next update, or as soon after it as the list is displayed.
   * @type {number | undefined}
   */
  target;
  #node;
  #request;
  #resizes = new ResizeObserver(() => this.#pitch || this.afterUpdate());
  #onFocus = () => this.#request(this.#first, this.#first + this.#rows.length);

  /**
   * @param {RowHolder} node
   * @param {(start: number, end: number) => void} request Asks for other rows, beside the one that holds focus.
   */
  constructor(node, request) {
    this.#node = node;
    this.#request = request;
    longLists.add(this);
    // A list in a closed tab or modal can be measured only once it is shown.
    this.#resizes.observe(node.el);
    node.el.addEventListener("focusin", this.#onFocus);
  }

  destroy() {
    longLists.delete(this);
    this.#resizes.disconnect();
    this.#node.el.removeEventListener("focusin", this.#onFocus);
    for (const { el } of this.#node.children) el.removeAttribute("data-parked");
    this.#node.el.style.counterReset = "";
  }

  /** Notes where the rows in view are, before they are replaced. */
  beforeUpdate() {
    const place = this.#measure();
    if (!place) return;
    const { axis, start, end } = place;
    const origin = start - this.#lead;
    const shown = this.#rows.filter((row) => axis.shows(row));
    this.#before = {
      shown: new Map(shown.map((row) => [row, axis.span(row)[0] - origin])),
      index: Math.floor(this.#indexAt(0, place)),
      offset: -origin,
      endsAt: end + this.#trail <= axis.length + 1 ? end + this.#trail - origin : undefined,
    };
    // Without slack the list could shrink while the new rows are measured, and pull the scroll position back.
    this.#setSpacers(this.#lead, this.#trail + end - start);
  }

  /** Sizes the spacers around the node's new rows. */
  afterUpdate() {
    const { props, children, el } = this.#node;
    const { at = [], total = 0 } = props;
    // The row that holds focus stays in the DOM when the window moves away from it.
    const parked = at[1] - at[0] > 1 ? 0 : at[at.length - 1] - at[at.length - 2] > 1 ? at.length - 1 : -1;
    for (const [i, child] of children.entries()) child.el.toggleAttribute("data-parked", i === parked);
    this.#rows = children.filter((_, i) => i !== parked).map((child) => child.el);
    this.#first = at[parked === 0 ? 1 : 0] ?? 0;
    this.#total = total;
    this.#asked = "";
    el.style.counterReset = `row ${this.#first}`;

    const place = this.#measure();
    if (place) {
      const size = place.end - place.start;
      const pitch = Math.max(size / this.#rows.length, MIN_ROW_PX);
      this.#pitch = this.#pitch ? (3 * this.#pitch + pitch) / 4 : pitch;
      const unit = Math.min(this.#pitch, MAX_LIST_PX / total);
      const estimate = this.#first * unit;
      const lead = this.#steadyLead(place) ?? estimate;
      this.#setSpacers(lead >= estimate / 2 && lead <= estimate * 2 ? lead : estimate, this.#after * unit);
      if (parked >= 0) el.style.setProperty("--parked", `${this.#offsetOf(at[parked], size)}px`);
      if (this.target !== undefined) {
        holdScroll();
        place.axis.position += place.axis.span(this.#rows[this.target - this.#first])[0] - place.axis.length / 3;
        this.target = undefined;
      }
    } else {
      this.#pitch = 0;
      if (!this.#rows.length) this.#ask(0, 40);
    }
    this.#before = undefined;
    // By then the scroll position has been corrected.
    queueMicrotask(() => this.fill());
  }

  /** Asks for other rows if these do not reach a screen beyond the viewport on each side. */
  fill(again = false) {
    if (again) this.#asked = "";
    const place = this.#pitch && this.#measure();
    if (!place) return;
    const { axis, start, end } = place;
    const screen = axis.length;
    const far = start - this.#lead > 2 * screen || end + this.#trail < -screen;
    const short = (this.#first > 0 && start > -screen) || (this.#after > 0 && end < 2 * screen);
    if (far || !short) return;

    const top = this.#indexAt(0, place);
    const jumped = start > 2 * screen || end < -screen;
    /** @param {number} position */
    const reach = (position) => (jumped ? top + position / this.#pitch : this.#indexAt(position, place, this.#pitch));
    const from = Math.max(0, Math.floor(Math.max(reach(-2 * screen), reach(0) - MAX_WINDOW_ROWS / 3)));
    const to = Math.min(this.#total, from + MAX_WINDOW_ROWS, Math.ceil(reach(3 * screen)) + 1);
    this.#ask(Math.min(from, to - 1), to);
  }

  /** How many rows follow the window. */
  get #after() {
    return this.#total - this.#first - this.#rows.length;
  }

  /** Where the rows start and end, unless they are not displayed. */
  #measure() {
    const rows = this.#rows;
    if (!rows[0]?.getClientRects().length) return undefined;
    const axis = Axis.around(this.#node.el);
    return { axis, start: axis.span(rows[0])[0], end: axis.span(rows[rows.length - 1])[1] };
  }

  /**
   * The row at a position in the viewport. A spacer stands for its rows evenly, unless they have a given `pitch`.
   * @param {number} position
   * @param {{ axis: Axis, start: number, end: number }} place
   * @param {number} [pitch]
   */
  #indexAt(position, { axis, start, end }, pitch) {
    const first = this.#first;
    if (position < start) return Math.max(0, first - (start - position) / (pitch ?? (this.#lead / first || 1)));
    if (position < end) return first + this.#rows.findIndex((row) => axis.span(row)[1] > position);
    const beyond = (position - end) / (pitch ?? (this.#trail / this.#after || 1));
    return Math.min(this.#total, first + this.#rows.length + beyond);
  }

  /**
   * Where, in a spacer, a row outside the window belongs.
   * @param {number} index
   * @param {number} size The size of the window's rows together.
   */
  #offsetOf(index, size) {
    if (index < this.#first) return (this.#lead * index) / this.#first;
    return this.#lead + size + this.#trail * (1 - (this.#total - index) / this.#after);
  }

  /**
   * The leading spacer that leaves the view as it was before this frame.
   * @param {{ axis: Axis, start: number, end: number }} place
   */
  #steadyLead({ axis, start, end }) {
    if (!this.#before) return undefined;
    const { shown, index, offset, endsAt } = this.#before;
    const stayed = this.#rows.find((row) => shown.has(row));
    if (!stayed && endsAt && !this.#after) return endsAt - (end - start);
    const row = stayed ?? this.#rows[index - this.#first];
    return row && (shown.get(row) ?? offset) - (axis.span(row)[0] - start);
  }

  /**
   * @param {number} lead
   * @param {number} trail
   */
  #setSpacers(lead, trail) {
    this.#lead = lead;
    this.#trail = trail;
    this.#node.el.style.setProperty("--lead", `${lead}px`);
    this.#node.el.style.setProperty("--trail", `${trail}px`);
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  #ask(start, end) {
    const asked = `${start} ${end}`;
    if (asked !== this.#asked) this.#request(start, end);
    this.#asked = asked;
  }
}

/** @param {boolean} [again] Whether earlier requests may have been lost. */
export function fillLongLists(again) {
  for (const list of longLists) list.fill(again);
}

for (const type of ["scroll", "resize"]) addEventListener(type, () => fillLongLists(), true);
new ResizeObserver(() => fillLongLists()).observe(document.body);
