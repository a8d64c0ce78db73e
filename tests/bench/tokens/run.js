// Counts the tokens that a model writes for each task in each notation, and prints a table.
// It needs a built `easel`, or EASEL_BIN: node tests/bench/tokens/run.js

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { easelProgram } from "../../browser/harness/easel.js";
import { pieces, transactions } from "./data.js";
import { shown } from "./shown.js";

const COMPARED = ["spending", "flight", "shopping", "job", "diff"];
const ONLY_IN_EASEL = ["tip", "gallery"];
const GOALS = { json: 5, express: 2 };
const FILES = { "spending.json": transactions };

/** One model turn, as the text that the model `writes` and the `stream` that Easel then reads. */
function parseTurn(text, tag) {
  const said = text.match(/^say: (.*)$/);
  if (said) return { writes: said[1], stream: "" };

  const [, data, body] = text.match(/^(?:data: (.*)\n)?([\s\S]*)$/);
  const block = (inside) => `<${tag}>${inside}</${tag}>`;
  if (!data) return { writes: block(body), stream: block(body) };

  // `easel check` has no `data` argument, so the file's content is written to its path instead.
  const writes = Object.entries(JSON.parse(data)).map(([path, file]) => `$${path}=${JSON.stringify(FILES[file])}\n`);
  return { writes: `${block(body)},"data":${data}`, stream: block(writes.join("") + body) };
}

function readTurns(task, notation) {
  return readFileSync(new URL(`versions/${task}.${notation}.txt`, import.meta.url), "utf8")
    .trimEnd()
    .replace(/<<(.+?)>>/g, (_, name) => pieces[name] ?? assert.fail(`data.js has no piece "${name}"`))
    .split("\n=====\n")
    .map((text) => parseTurn(text, notation === "json" ? "a2ui-json" : "a2ui"));
}

function easel(args, input) {
  const options = { input, encoding: "utf8" };
  const run = spawnSync(easelProgram(), [...args, "--locale=en-US", "--time-zone=UTC", "-"], options);
  assert.equal(run.status, 0, `easel ${args[0]} failed: ${run.error ?? run.stdout + run.stderr}`);
  return run.stdout;
}

/** The words and numbers of `text`, with dates and amounts in one form however they were formatted. */
function words(text) {
  const plain = text
    .replace(/Dec (\d+), 2026/g, (_, day) => `2026-12-${day.padStart(2, "0")}`)
    .replace(/\d[\d,]*\.\d+/g, (amount) => Number(amount.replaceAll(",", "")));
  return ` ${plain.match(/\d+\.\d+|\w+/g).join(" ")} `;
}

/** Fails unless Easel accepts each turn with no warning, and the turns show the task's data. */
function check(name, turns, expected) {
  let stream = "";
  let seen = "";
  for (const turn of turns) {
    stream += `${turn.stream}\n`;
    assert.deepEqual(JSON.parse(easel(["check", "--json"], stream)).warnings, [], `${name} has warnings`);
    const texts = easel(["render"], stream).match(/"(?:[^"\\]|\\.)*"/g);
    seen += words(texts.map((text) => JSON.parse(text)).join(" "));
  }
  for (const text of expected) assert(seen.includes(words(text)), `${name} does not show: ${text}`);
}

function measure(task, notation) {
  const turns = readTurns(task, notation);
  check(`${task}.${notation}`, turns, shown[task]);
  return { tokens: turns.reduce((sum, turn) => sum + countTokens(turn.writes), 0), turns: turns.length };
}

const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const cost = ({ tokens, turns }) => `${tokens.toLocaleString("en")} (${turns})`;

function printComparison(label, costs) {
  const ratios = Object.entries(GOALS).map(([peer, goal]) => {
    const ratio = costs[peer].tokens / costs.easel.tokens;
    return `${ratio.toFixed(1)}x${ratio >= goal ? "" : ", **missed**"}`;
  });
  printRow(label, cost(costs.json), cost(costs.express), cost(costs.easel), ...ratios);
}

/** Makes an object with `value(notation)` for each notation. */
const byNotation = (value) => Object.fromEntries(["json", "express", "easel"].map((name) => [name, value(name)]));

function totalOf(tasks) {
  const sum = (notation, field) => tasks.reduce((all, costs) => all + costs[notation][field], 0);
  return byNotation((notation) => ({ tokens: sum(notation, "tokens"), turns: sum(notation, "turns") }));
}

const [retyped, ...others] = COMPARED.map((task) => byNotation((notation) => measure(task, notation)));
const fromFile = { ...retyped, easel: measure("spending", "file") };

printRow(
  "Tokens (model turns)",
  "Basic JSON",
  "Official Express",
  "Easel",
  `Fewer than JSON, goal ${GOALS.json}x`,
  `Fewer than Express, goal ${GOALS.express}x`,
);
console.log("|---|---|---|---|---|---|");
printComparison("spending, data retyped", retyped);
printComparison("spending, data from its file", fromFile);
for (const [index, costs] of others.entries()) printComparison(COMPARED[index + 1], costs);
printComparison("**Total, data retyped**", totalOf([retyped, ...others]));
printComparison("**Total, data from its file**", totalOf([fromFile, ...others]));
printComparison("Total without spending", totalOf(others));
for (const task of ONLY_IN_EASEL) {
  printRow(`${task}, in no total`, "cannot express", "cannot express", cost(measure(task, "easel")), "", "");
}
