// Prints the most memory that an input under 100 KB adds to the page, in Chromium on Linux.
// Each case is tried at the largest size that the core accepts. A word after the command picks cases by name.

import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import * as a2ui from "../../browser/harness/a2ui.js";
import { findChromium } from "../../browser/harness/chromium.js";
import { easelProgram, startEasel } from "../../browser/harness/easel.js";
import { PHONE, sharedPath } from "../../browser/harness/support.js";

const { column, components, create, jsonl, node, text } = a2ui;
const SMALL_BYTES = 100_000;
const BUDGET_MB = 150;

const copies = (count, id) => Array(count).fill(id);
const options = Array.from({ length: 100 }, (_, i) => ({ label: `Option ${i}`, value: `${i}` }));
const grid = (rows, columns) =>
  Array.from({ length: rows }, (_, row) => Array.from({ length: columns }, (_, i) => (row * (37 + i)) % 97));
const action = { event: { name: "go" } };
const heaviest = {
  Text: { text: "Some words" },
  "Text, long": { text: "word ".repeat(4000) },
  "Text, of lines": { text: "a\n".repeat(4000) },
  "Text, of Markdown": { text: "- *a* **b**\n".repeat(500) },
  "Text, of a table": { text: `${"|a".repeat(10)}\n${"|-".repeat(10)}\n${"|b\n".repeat(200)}` },
  Divider: {},
  Card: { child: "label" },
  Icon: { name: "settings" },
  Image: { url: "data:image/gif;base64,R0lGODlhAQABAAAAACw=", description: "A picture" },
  Video: { url: "data:video/mp4;base64," },
  AudioPlayer: { url: "data:audio/mp3;base64," },
  Button: { child: "label", action: { event: { name: "go" } } },
  Modal: { trigger: "label", content: "label" },
  Tabs: { tabs: copies(10, { title: "Tab", child: "label" }) },
  TextField: { label: "Name", value: "Ada" },
  "TextField, long": { label: "Name", value: "Ada", variant: "longText" },
  CheckBox: { label: "Agreed", value: true },
  Slider: { value: 1, max: 2 },
  DateTimeInput: { value: "", enableDate: true, enableTime: true },
  ChoicePicker: { value: [], options },
  "ChoicePicker, a dropdown": { value: [], options: [options, options, options].flat(), displayStyle: "dropdown" },
  Metric: { label: "Orders", value: 1284, change: "+4%" },
  Progress: { label: "Upload" },
  Badge: { text: "Paid" },
  Alert: { text: "Some words" },
  Code: { text: "ls", language: "sh" },
  "Code, a diff": { text: "+a\n-b\n".repeat(100), language: "diff" },
  Log: { lines: copies(100, "a line") },
  "Log, short": { lines: ["a line"] },
  Grid: { children: ["label"] },
  Table: { columns: ["A"], rows: [[1]] },
  "Table, of headings": { columns: copies(32, "A"), rows: [] },
  "Table, of rows": { columns: ["A"], rows: grid(100, 1), action },
  "Table, of cells": { columns: copies(10, "A"), rows: grid(30, 10) },
  Chart: { type: "line", data: [1, 2] },
  "Chart, of bars": { type: "bar", data: grid(60, 9), action },
  "Chart, of many bars": { type: "bar", data: grid(640, 1) },
  "Chart, of long labels": { type: "bar", data: grid(40, 1).map(([n]) => [`Label ${n}`, n]) },
  "Chart, of lines": { type: "area", data: grid(300, 9) },
  "Chart, of slices": { type: "pie", data: grid(8, 2) },
  "Chart, of dots": { type: "scatter", data: grid(1000, 2) },
};

/** Copies of one component, ten to a column. */
const repeated = (name, props) => (count) =>
  jsonl([
    create(),
    components(
      column("root", ...copies(count, "ten")),
      column("ten", ...copies(10, "one")),
      node("one", name.split(",")[0], props),
      text("label", "Label"),
    ),
  ]);

const script = sharedPath("a2ui/costly.py");
const costly = (name) => (size) => execFileSync("python3", [script, name, size], { maxBuffer: 1 << 28 });
const cases = [
  ...[...readFileSync(script, "utf8").matchAll(/^def (\w+)\(n\):/gm)].map(([, name]) => [name, costly(name)]),
  ...Object.entries(heaviest).map(([name, props]) => [name, repeated(name, props)]),
];

/** The largest input of a case that is small and accepted, to within a twentieth, if there is one. */
function largest(inputOf) {
  const fits = (input) =>
    input.length < SMALL_BYTES && spawnSync(easelProgram(), ["check", "-"], { input }).status === 0;
  let [size, step] = [0, 1];
  for (; fits(inputOf(size + step)); step *= 2) size += step;
  while (step > Math.max(1, size / 20)) {
    step /= 2;
    if (fits(inputOf(size + step))) size += step;
  }
  return size ? inputOf(size) : undefined;
}

async function peakMegabytes(input) {
  const cleanups = [];
  const easel = await startEasel({ after: (cleanup) => cleanups.push(cleanup) }, ["preview", "-", "--no-open"]);
  const browser = await chromium.launch({ executablePath: findChromium() });
  try {
    easel.stdin.end(input);
    await a2ui.served(easel, '"t":"Surface"');
    const page = await browser.newPage({ viewport: PHONE });
    await page.goto(easel.url, { timeout: 0 });
    await a2ui.settled(page);
    // Pictures, players and layout go on allocating for a moment after the first paint.
    await page.waitForTimeout(1000);
    const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
    const peak = ({ id }) => readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s+(\d+)/)[1] * 1024;
    // The browser's own toolbar has a renderer too, which is larger than an empty page's.
    const isPage = ({ type, id }) =>
      type === "renderer" && !readFileSync(`/proc/${id}/cmdline`, "utf8").includes("--top-chrome-webui");
    return Math.max(...processInfo.filter(isPage).map(peak)) / 1e6;
  } finally {
    await browser.close();
    for (const cleanup of cleanups) await cleanup();
  }
}

const empty = await peakMegabytes(jsonl([create(), components(text("root", "Empty"))]));
console.log(`| Case | Added to a page of ${empty.toFixed(0)} MB |\n|---|---|`);
for (const [name, inputOf] of cases.filter(([name]) => name.includes(process.argv[2] ?? ""))) {
  const input = largest(inputOf);
  const added = input && (await peakMegabytes(input)) - empty;
  const result = input ? `${added.toFixed(0)} MB${added > BUDGET_MB ? ", **missed**" : ""}` : "none is under 100 KB";
  console.log(`| \`${name}\` | ${result} |`);
}
