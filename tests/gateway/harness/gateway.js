// A real OpenClaw gateway on loopback, with all of its state in a temporary folder.
import { execFile, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { sharedPath, until } from "../../browser/harness/support.js";
import { startModel } from "./model.js";
import { Operator } from "./operator.js";

export const VERSION = process.env.OPENCLAW_VERSION ?? "2026.7.35";
const START_LIMIT_MS = 300_000;

/** `RUNNER VERSION DIR PORT ARGS...` installs that version and runs it, with its model on PORT + 10. */
const runner = () => process.env.OPENCLAW_RUNNER ?? sharedPath("tools/openclaw");

export class Gateway {
  token = "easel-test-token";
  dir = mkdtempSync(join(tmpdir(), "easel-gateway-"));
  #process;

  static async start() {
    const gateway = new Gateway();
    try {
      gateway.port = await freePortPair();
      gateway.url = `ws://127.0.0.1:${gateway.port}`;
      gateway.model = await startModel(gateway.port + 10);
      await gateway.resume();
      return gateway;
    } catch (error) {
      await gateway.close();
      throw error;
    }
  }

  /** Changes the configuration, for the next `resume`. */
  configure(change) {
    const path = join(this.dir, "state/openclaw.json");
    const config = JSON.parse(readFileSync(path, "utf8"));
    change(config);
    writeFileSync(path, JSON.stringify(config));
  }

  /** Runs `openclaw ...args` against this gateway, and returns what it printed. */
  async cli(...args) {
    const { stdout } = await promisify(execFile)(runner(), [VERSION, this.dir, this.port, ...args]);
    return stdout.trim();
  }

  /** Calls one of the agent's tools as a model would. */
  async tool(tool, args) {
    const response = await fetch(`http://127.0.0.1:${this.port}/tools/invoke`, {
      method: "POST",
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json" },
      body: JSON.stringify({ tool, args }),
    });
    const { result, error } = await response.json();
    if (error) throw new Error(error.message);
    return result;
  }

  /** Waits for the node of that name, approves it if need be, and returns its id once it is ready. */
  async admit(name) {
    const first = await until(() => this.operator.node(name), `the node ${name}`);
    await this.operator.approveNodes();
    // This version gives a node its canvas URL only on a connection made after the approval.
    if (VERSION.startsWith("2026.9") && first.approvalState !== "approved") {
      await until(async () => (await this.operator.node(name)).connectedAtMs > first.connectedAtMs, "it to reconnect");
    }
    return first.nodeId;
  }

  /** Puts a file on the gateway's canvas host, and returns its plain path. */
  host(path, content) {
    const file = join(this.dir, "state/canvas", path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return `/__openclaw__/canvas/${path}`;
  }

  async resume() {
    const child = spawn(runner(), [VERSION, this.dir, this.port, "gateway", "run"]);
    this.#process = { child, exited: once(child, "exit") };
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        output = (output + text).slice(-4000);
      });
    }
    for (const deadline = Date.now() + START_LIMIT_MS; ; await sleep(500)) {
      try {
        this.operator = await Operator.connect(this);
        return;
      } catch (cause) {
        const hasEnded = child.exitCode !== null || child.signalCode !== null;
        if (hasEnded || Date.now() > deadline) throw new Error(`OpenClaw did not start:\n${output}`, { cause });
      }
    }
  }

  async stop() {
    this.operator?.close();
    if (!this.#process) return;
    const { child, exited } = this.#process;
    const impatience = setTimeout(() => child.kill("SIGKILL"), 20_000);
    child.kill();
    await exited;
    clearTimeout(impatience);
  }

  async close() {
    await this.stop();
    this.model?.close();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Below the range of outgoing ports, one of which could take the gateway's while it restarts. */
async function freePortPair() {
  const isFree = (port) =>
    new Promise((resolve) => {
      const server = createServer().on("error", () => resolve(false));
      server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
    });
  for (;;) {
    const port = randomInt(20_000, 30_000);
    if ((await isFree(port)) && (await isFree(port + 10))) return port;
  }
}
