/**
 * A line drawing on a square of 24 units, which a screen reader skips. Its size is the caller's to style.
 * @param {string} [path]
 */
export function glyph(path) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  svg.innerHTML =
    '<path fill="none" stroke="currentColor" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"/>';
  drawGlyph(svg, path);
  return svg;
}

/**
 * @param {SVGElement} svg One that `glyph` has made.
 * @param {string} [path]
 */
export const drawGlyph = (svg, path = "") => svg.children[0].setAttribute("d", path);
