// Chart.js as its guide to performance advises: no parsing, no animation, no points, and decimation.

import { Chart, Decimation, LinearScale, LineController, LineElement, PointElement, Tooltip } from "chart.js";

Chart.register(Decimation, LinearScale, LineController, LineElement, PointElement, Tooltip);

globalThis.show = (data) => {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  const chart = new Chart(canvas, {
    type: "line",
    data: { datasets: [{ data }] },
    options: {
      animation: false,
      parsing: false,
      normalized: true,
      spanGaps: true,
      elements: { point: { radius: 0 }, line: { borderWidth: 1 } },
      scales: { x: { type: "linear", ticks: { minRotation: 0, maxRotation: 0, sampleSize: 1 } } },
      plugins: { decimation: { enabled: true, algorithm: "min-max" } },
    },
  });
  const drawn = chart.getDatasetMeta(0).data.length;
  if (drawn < 100 || drawn > 10_000) throw new Error(`Chart.js drew ${drawn} points, so it did not decimate`);
  // It has drawn by now, and the probe looks for words.
  document.body.append("Readings");
};
