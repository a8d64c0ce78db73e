// A chart and a table of 100,000 records, in Easel and in a peer each.
//
// `open(t, openPage, watchFor)` gives an idle page with three steps: `load` puts the records in place unseen, `show`
// shows those, and `loadAndShow` does both from JSON text. The last two return the time at which they began.

import * as a2ui from "../../browser/harness/a2ui.js";
import { bundle, renderers, servePage } from "./renderers.js";

const { components, create, data, jsonl, node, shows, text } = a2ui;
const COUNT = 100_000;
const CITIES = ["Lagos", "Lima", "Oslo", "Pune", "Quito", "Riga", "Seoul", "Tunis"];

/** Each number below `COUNT` once, in a scattered order that starts in the middle. */
const scattered = (i, step) => (i * step + COUNT / 2) % COUNT;
const name = (number) => `Customer ${String(number).padStart(5, "0")}`;
const points = Array.from({ length: COUNT }, (_, x) => ({
  x,
  y: Math.round(5000 * Math.sin(x / 5000) + scattered(x, 7919) / 100) / 100,
}));
const rows = Array.from({ length: COUNT }, (_, i) => ({
  name: name(scattered(i, 7919)),
  city: CITIES[i % CITIES.length],
  amount: scattered(i, 60_013) / 100,
}));

/** Words that are on screen only once the chart or the table is, or once the table is sorted by that column. */
export const WORDS = {
  chart: "Readings",
  table: rows[5].name,
  sorted: { 1: name(0), 3: rows.find(({ amount }) => amount === 0).name },
};

function easel(records, component) {
  const [write, replace] = [data("/records", records), components(component)].map((message) => jsonl([message]));
  return async (t, openPage, watchFor) => {
    const { url, push } = await renderers.Easel.serve(t, []);
    const page = await openPage(t, url, { watchFor });
    push(page, jsonl([create(), components(text("root", "Empty"))]));
    await shows(page, "Empty");
    return {
      page,
      load() {
        push(page, write + jsonl([components(text("root", "Loaded"))]));
        return shows(page, "Loaded");
      },
      show: () => push(page, replace),
      loadAndShow: () => push(page, write + replace),
    };
  };
}

/** A peer's code is loaded, and the text is in its page, before the clock starts. */
function peer(records, entry) {
  const script = `${bundle(entry)};globalThis.json = ${JSON.stringify(JSON.stringify(records))}`;
  return async (t, openPage, watchFor) => {
    const page = await openPage(t, await servePage(t, script), { watchFor });
    const timedShow = () => {
      const start = performance.timeOrigin + performance.now();
      show(globalThis.records ?? JSON.parse(json));
      return start;
    };
    return {
      page,
      load: () =>
        page.evaluate(() => {
          globalThis.records = JSON.parse(json);
        }),
      show: () => page.evaluate(timedShow),
      loadAndShow: () => page.evaluate(timedShow),
    };
  };
}

const bound = { path: "/records" };
export const charts = {
  Easel: easel(points, node("root", "Chart", { type: "line", data: bound, title: WORDS.chart })),
  "Chart.js": peer(points, "chart-js.js"),
};
export const tables = {
  Easel: easel(
    rows,
    node("root", "Table", { columns: ["name", "city", { key: "amount", format: "USD" }], rows: bound }),
  ),
  "TanStack Table": peer(rows, "tanstack.js"),
};
