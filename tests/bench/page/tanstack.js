// TanStack Table as its guide to large tables advises: with virtual rows. It has no framework to pay for here, and
// its two simplest sorting functions.

import * as core from "@tanstack/table-core";
import { storeReactivityBindings } from "@tanstack/table-core/store-reactivity-bindings";
import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";

const features = core.tableFeatures({
  coreReactivityFeature: storeReactivityBindings(),
  rowSortingFeature: core.rowSortingFeature,
  sortedRowModel: core.createSortedRowModel(),
});
const money = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const columns = [
  { accessorKey: "name", sortFn: core.sortFn_text },
  { accessorKey: "city", sortFn: core.sortFn_text },
  { accessorKey: "amount", sortFn: core.sortFn_basic, format: money.format },
];

function element(tag, ...children) {
  const el = document.createElement(tag);
  el.append(...children);
  return el;
}

globalThis.show = (data) => {
  const table = core.constructTable({ features, columns, data, sortDescFirst: false });
  const headings = table.getAllColumns().map((column) => {
    const button = element("button", column.id);
    button.onclick = () => {
      column.toggleSorting();
      render();
    };
    return element("th", button);
  });
  const body = element("tbody");
  const scroller = element("div", element("table", element("thead", element("tr", ...headings)), body));
  scroller.style = "height: 600px; overflow: auto";
  document.body.append(scroller);
  const virtualizer = new Virtualizer({
    count: data.length,
    getScrollElement: () => scroller,
    estimateSize: () => 40,
    overscan: 5,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: render,
  });

  function render() {
    const { rows } = table.getRowModel();
    body.style = `display: block; position: relative; height: ${virtualizer.getTotalSize()}px`;
    const shown = virtualizer.getVirtualItems().map(({ index, start }) => {
      const texts = rows[index].getAllCells().map((cell) => (cell.column.columnDef.format ?? String)(cell.getValue()));
      const row = element("tr", ...texts.map((text) => element("td", text)));
      row.style = `position: absolute; white-space: nowrap; transform: translateY(${start}px)`;
      return row;
    });
    body.replaceChildren(...shown);
  }

  virtualizer._didMount();
  virtualizer._willUpdate();
};
