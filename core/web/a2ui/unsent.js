// Edits that have not reached the core wait in the tab's storage while the page reloads.

const UNSENT_KEY = "easel:unsent";

/**
 * @typedef {object} UnsentEdit
 * @property {string} page The id of the load of the page that made it.
 * @property {string} message
 */

/** @param {UnsentEdit[]} edits */
export function keepUnsent(edits) {
  try {
    if (edits.length) sessionStorage.setItem(UNSENT_KEY, JSON.stringify(edits));
    else sessionStorage.removeItem(UNSENT_KEY);
  } catch {
    // An app may have turned storage off, or it may be full. The edits are then lost with the page.
  }
}

/** @returns {UnsentEdit[]} */
export function takeUnsent() {
  try {
    const kept = sessionStorage.getItem(UNSENT_KEY);
    keepUnsent([]);
    return JSON.parse(kept ?? "[]");
  } catch {
    return [];
  }
}
