// Rows of four or more weighted cells make a table, whose cells keep to their shares so that columns line up. If a
// word is too wide for its cell, the whole table folds into two columns, since a split number cannot be read.

import { setAttribute } from "./dom.js";

/**
 * What the rows of one table have in common, wherever the agent has put them.
 * @param {Element} row
 */
const shapeOf = (row) =>
  [...row.children].map((cell) => /** @type {HTMLElement} */ (cell).style.flexGrow + cell.matches(".Card")).join();

/** A table stays folded until the screen's width changes, or it would jump as its rows come and go. */
export function foldTables() {
  const rows = [...document.querySelectorAll(".across:has(> [data-weighted]:nth-child(4))")];
  const isCramped = (/** @type {Element} */ row) =>
    row.matches(`[data-folded="${innerWidth}"]`) ||
    [...row.querySelectorAll(".Text, .Button, .TextField")].some((el) => el.scrollWidth > el.clientWidth + 3);
  const cramped = rows.filter(isCramped).map(shapeOf);
  for (const row of rows) setAttribute(row, "data-folded", cramped.includes(shapeOf(row)) && innerWidth);
}

// Changing the size of the body while it is being observed would be reported as an error.
new ResizeObserver(() => requestAnimationFrame(foldTables)).observe(document.body);
