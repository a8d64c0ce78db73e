// Times `easel serve` beside nginx and OpenClaw's canvas handler, on Linux, and prints a table.
// It needs wrk, nginx, EASEL_BIN (a release build) and OPENCLAW_PACKAGE: node tests/bench/http/run.js

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { findProgram } from "../../browser/harness/support.js";
import { easel, nginx, openClawHandler } from "./servers.js";

const WRK = findProgram(["wrk"], "Install it: apt-get install wrk");
const FILES = {
  "page.html": `<!doctype html><html><head><title>Page</title></head><body>${"<p>Some words.</p>\n".repeat(158)}`,
  "script.js": "console.log(12345);\n".repeat(5120),
  "video.mp4": randomBytes(50 << 20),
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const amount = (value, unit) => `${(+value.toPrecision(3)).toLocaleString("en")} ${unit}`;
const status = (path, field) => +readFileSync(`/proc/${path}/status`, "utf8").match(`\n${field}:\\s+(\\d+)`)[1];
const mebibytes = (server, field) => status(server.pid, field) / 1024;

function row(measure, ours, beside, ratio, goal, met) {
  console.log(`| ${measure} | ${ours} | ${beside} | ${ratio} | ${goal}${met ? "" : ", **missed**"} |`);
}

/** A row in which Easel's figure should be `goal` times smaller than OpenClaw's. */
function lessThanOpenClaw(measure, [ours, theirs], unit, goal) {
  const beside = `OpenClaw's handler: ${amount(theirs, unit)}`;
  row(measure, amount(ours, unit), beside, `${(theirs / ours).toFixed(1)}x less`, `${goal}x`, theirs / ours >= goal);
}

/** The median of `measure` for each subject. They take turns, so that all meet the same conditions. */
async function inTurns(subjects, rounds, measure) {
  const results = subjects.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, subject] of subjects.entries()) results[index].push(await measure(subject));
  }
  return results.map(median);
}

async function requestsPerSecond(server, file, connections) {
  const headers = server.headers ?? {};
  const reply = await fetch(server.url + file, { headers: { ...headers, connection: "close" } });
  const body = Buffer.from(await reply.arrayBuffer());
  assert.ok(body.length >= FILES[file].length && body.includes(FILES[file].slice(-1000)), `${file} came back wrong`);
  const fields = Object.entries(headers).flatMap(([name, value]) => ["-H", `${name}: ${value}`]);
  const options = ["-t1", `-c${connections}`, "-d3s", "--timeout=30s", ...fields];
  const report = execFileSync(WRK, [...options, server.url + file]).toString();
  assert.doesNotMatch(report, /Non-2xx|Socket errors/);
  return +report.match(/Requests\/sec:\s+(\S+)/)[1];
}

/** `server` as a browser sees it once it has signed in and has loaded a page. */
async function signedIn(server) {
  const navigation = { "sec-fetch-mode": "navigate", "sec-fetch-site": "none" };
  const load = async (url, headers) => text((await once(get(url, { headers, agent: false }), "response"))[0]);
  const [, password] = (await load(new URL("../sign-in/canvas/", server.url), navigation)).match(
    /password\W+quot;:&quot;([\w-]+)/,
  );
  const [url, authorization] = [new URL("/", server.url).href, `Basic ${btoa(`easel:${password}`)}`];
  await load(url, { ...navigation, authorization });
  return { url, headers: { authorization, "sec-fetch-site": "same-origin" } };
}

async function openSocket(server) {
  const key = randomBytes(16).toString("base64");
  const headers = {
    connection: "Upgrade",
    upgrade: "websocket",
    "sec-websocket-version": 13,
    "sec-websocket-key": key,
  };
  return (await once(get(server.socketUrl, { headers }), "upgrade"))[1];
}

const scratch = mkdtempSync(join(tmpdir(), "easel-bench-"));
process.once("exit", () => rmSync(scratch, { recursive: true }));
const root = join(scratch, "root");
mkdirSync(root);
for (const [name, content] of Object.entries({ ...FILES, "index.html": "" })) writeFileSync(join(root, name), content);
const openClaw = openClawHandler(scratch);
console.log("| Measure | Easel | Beside | Ratio | Goal |\n|---|---|---|---|---|");

const starts = await inTurns([easel, openClaw], 9, async (start) => {
  const begun = performance.now();
  const server = await start(root);
  const [reply] = await once(get(`${server.url}page.html`, { agent: false }), "response");
  const time = performance.now() - begun;
  assert.equal(reply.statusCode, 200);
  await once(reply.resume(), "end");
  await server.stop();
  return time;
});
lessThanOpenClaw("Start to first byte", starts, "ms", 30);

const servers = [await easel(root), await nginx(root, scratch), await openClaw(root)];
const [ours, , theirs] = servers;
const sockets = [await openSocket(ours), await openSocket(theirs)];
await once(
  get(`${ours.url}page.html`, { agent: false }, (reply) => reply.resume()),
  "close",
);
const wakeUps = ({ pid }) =>
  readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + status(`${pid}/task/${id}`, "voluntary_ctxt_switches"), 0);
// A new connection has one timer, of 10 s, to show its token.
await sleep(11_000);
const before = [ours, theirs].map(wakeUps);
await sleep(10_000);
const [woken, theirsWoken] = [ours, theirs].map((server, index) => wakeUps(server) - before[index]);
row("Wake-ups in 10 idle seconds, with a page open", woken, `OpenClaw's handler: ${theirsWoken}`, "", "none", !woken);
const [idle, theirsIdle] = [ours, theirs].map((server) => mebibytes(server, "VmRSS"));
row("Idle memory", amount(idle, "MiB"), `OpenClaw's handler: ${amount(theirsIdle, "MiB")}`, "", "10 MiB", idle <= 10);

const reloads = await inTurns(sockets, 9, async (socket) => {
  for (const each of sockets) each.resume();
  // Both servers hear every write, so the last one's reloads must be over.
  await sleep(500);
  const begun = performance.now();
  writeFileSync(join(root, "index.html"), `${begun}`);
  assert.match(`${await once(socket, "data")}`, /reload/);
  return performance.now() - begun;
});
lessThanOpenClaw("File write to `reload`, by another program", reloads, "ms", 2);
for (const socket of sockets) socket.destroy();

const browser = await signedIn(ours);
for (const [measure, client, file, connections, goal, scale, unit] of [
  ["A 3 KB page, token checked", ours, "page.html", 16, 1, 1, "requests/s"],
  ["The same at its plain path, password checked", browser, "page.html", 16, 1, 1, "requests/s"],
  ["A 100 KB script, token checked", ours, "script.js", 16, 0.9, 1, "requests/s"],
  ["The same at its plain path, password checked", browser, "script.js", 16, 0.9, 1, "requests/s"],
  ["A 50 MiB video", ours, "video.mp4", 4, 0.7, FILES["video.mp4"].length / 1e9, "GB/s"],
]) {
  const rates = await inTurns([client, ...servers.slice(1)], 3, (server) =>
    requestsPerSecond(server, file, connections),
  );
  const [own, first, second] = rates.map((rate) => amount(rate * scale, unit));
  const ratios = `${(rates[0] / rates[1]).toFixed(2)}x; ${(rates[0] / rates[2]).toFixed(1)}x as fast`;
  row(
    measure,
    own,
    `nginx: ${first}; OpenClaw's handler: ${second}`,
    ratios,
    `${goal}x nginx`,
    rates[0] / rates[1] >= goal,
  );
}
lessThanOpenClaw(
  "Peak memory, serving video",
  [ours, theirs].map((server) => mebibytes(server, "VmHWM")),
  "MiB",
  20,
);
await Promise.all(servers.map((server) => server.stop()));
