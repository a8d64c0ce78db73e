// Starts each file server on a folder. A server is `{ pid, url, socketUrl, stop }`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { findProgram, repoPath, until } from "../../browser/harness/support.js";

async function start(program, args, knownUrl) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  const kill = () => child.kill();
  process.once("exit", kill);
  const closed = once(child, "close").finally(() => process.off("exit", kill));
  const url = knownUrl ?? (await createInterface({ input: child.stdout })[Symbol.asyncIterator]().next()).value;
  if (!url) throw new Error(`${program} ended early`);
  return { pid: child.pid, url, socketUrl: new URL("../ws", url), stop: () => kill() && closed };
}

export const easel = (root) => start(process.env.EASEL_BIN ?? repoPath("target/release/easel"), ["serve", root]);

/** One worker, with sendfile and no log. */
export async function nginx(root, scratch) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), "close");
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${scratch};`);
  const config = join(scratch, "nginx.conf");
  writeFileSync(
    config,
    `daemon off; master_process off; pid ${scratch}/nginx.pid; events {}
    http { access_log off; sendfile on; tcp_nopush on; keepalive_requests 1000000000; ${temporary.join(" ")}
      server { listen ${address}; root ${root}; } }`,
  );
  const program = findProgram(["nginx", "/usr/sbin/nginx"], "Install it: apt-get install nginx");
  const server = await start(program, ["-e", "stderr", "-c", config], `http://${address}/`);
  await until(() => fetch(server.url, { method: "HEAD" }), "nginx to start");
  return server;
}

/**
 * OpenClaw's canvas handler without its gateway, and so without a token check. The package does not
 * export it, so it is cut out of the installed bundle, with only the imports that it uses.
 */
export function openClawHandler(scratch) {
  const dist = resolve(process.env.OPENCLAW_PACKAGE ?? "node_modules/openclaw", "dist");
  if (!existsSync(dist)) {
    throw new Error(
      "Run npm install --prefix DIR openclaw@2026.4.29, and set OPENCLAW_PACKAGE=DIR/node_modules/openclaw",
    );
  }
  const bundle = join(
    dist,
    readdirSync(dist).find((name) => name.startsWith("server.impl-")),
  );
  const source = readFileSync(bundle, "utf8");
  const [handler] = source.match(/\/\/#region src\/canvas-host\/server\.ts.*?\/\/#endregion/s);
  const words = new Set(handler.match(/[\w$]+/g));
  const locate = (name) => (name.startsWith(".") ? pathToFileURL(join(dist, name)) : name);
  symlinkSync(resolve(dist, "../.."), join(scratch, "node_modules"));
  const imports = [...source.matchAll(/^import (.*) from "(.*)";$/gm)]
    .filter(([, names]) => names.match(/[\w$]+(?=,| }|$)/g).some((name) => words.has(name)))
    .map(([, names, from]) => `import ${names} from "${locate(from)}";`);
  const script = join(scratch, "openclaw.mjs");
  writeFileSync(
    script,
    `${imports.join("\n")}
    ${handler.replaceAll("import.meta.url", JSON.stringify(pathToFileURL(bundle)))}
    const canvas = await createCanvasHostHandler({ rootDir: process.argv[2], runtime: console });
    const server = (await import("node:http")).createServer(canvas.handleHttpRequest).on("upgrade", canvas.handleUpgrade);
    server.listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port + "/__openclaw__/canvas/"));`,
  );
  return (root) => start(process.execPath, [script, root]);
}
