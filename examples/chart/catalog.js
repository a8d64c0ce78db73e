// The module of the example catalog: it draws what catalog.json declares.

/** @import { CatalogComponent } from "../../core/web/a2ui/types.js" */

const WIDTH = 300;
const HEIGHT = 130;

/** @type {CatalogComponent<{ label?: string, values?: unknown, selected?: number, onSelect?: boolean }>} */
function LineChart(element, { input, action }) {
  element.innerHTML = `<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img"><polygon/><polyline/><circle r="4"/></svg>`;
  const [svg, area, line, dot] = element.querySelectorAll("*");
  /** @type {number[]} */
  let series = [];
  let hasAction = false;

  element.onclick = (event) => {
    const { left, width } = svg.getBoundingClientRect();
    const value = series[Math.round(((event.clientX - left) / width) * (series.length - 1))];
    if (value === undefined) return;
    input("selected", value);
    if (hasAction) action("onSelect");
  };

  return {
    update({ label = "", values, selected, onSelect = false }) {
      // Bound data is whatever the agent put there, and may not have arrived yet.
      series = Array.isArray(values) ? values.filter(Number.isFinite) : [];
      hasAction = onSelect;
      const top = series.reduce((most, value) => Math.max(most, value), 1) * 1.1;
      const points = series.map((value, i) => [(WIDTH * i) / (series.length - 1 || 1), HEIGHT * (1 - value / top)]);
      const [x, y] = points[series.lastIndexOf(selected ?? Number.NaN)] ?? points.at(-1) ?? [0, HEIGHT];
      svg.setAttribute("aria-label", label);
      line.setAttribute("points", points.join(" "));
      area.setAttribute("points", `0,${HEIGHT} ${points.join(" ")} ${WIDTH},${HEIGHT}`);
      dot.setAttribute("cx", String(x));
      dot.setAttribute("cy", String(y));
    },
  };
}

/** @param {{ values?: unknown }} args */
function average({ values }) {
  return Array.isArray(values) && values.length ? values.reduce((sum, value) => sum + value, 0) / values.length : 0;
}

export const components = { LineChart };

export const functions = { average };

export const styles = `
  [data-component="LineChart"] svg { display: block; overflow: visible; }
  [data-component="LineChart"] polygon { fill: var(--easel-tint); }
  [data-component="LineChart"] polyline { fill: none; stroke: var(--easel-accent); stroke-width: 2; stroke-linejoin: round; }
  [data-component="LineChart"] circle { fill: var(--easel-surface); stroke: var(--easel-accent); stroke-width: 2; }
`;
