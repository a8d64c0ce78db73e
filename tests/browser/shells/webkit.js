import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { findProgram, repoPath } from "../harness/support.js";

const INSTALL = "Install it: apt-get install python3-gi gir1.2-webkit2-4.1 xvfb xauth";
/** The system's own, since a Python from elsewhere has no GObject bindings. */
const PYTHON = "/usr/bin/python3";

/** Runs `webkit.py` on a virtual display. */
export function openWebKitShell(report) {
  try {
    execFileSync(PYTHON, ["-c", "import gi; gi.require_version('WebKit2', '4.1')"]);
  } catch (cause) {
    throw new Error(`Python has no WebKitGTK. ${INSTALL}`, { cause });
  }
  // xvfb-run merges stderr into stdout, where the events go.
  const quietly = ["sh", "-c", '"$0" "$1" 2>/dev/null', PYTHON, repoPath("tests/browser/shells/webkit.py")];
  const command = ["-a", "-s", "-screen 0 1280x1024x24", ...quietly];
  const shell = spawn(findProgram(["xvfb-run"], INSTALL), command, { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(shell, "exit");
  createInterface({ input: shell.stdout }).on("line", (line) => report(JSON.parse(line)));
  return {
    perform: (effect) => shell.stdin.write(`${JSON.stringify(effect)}\n`),
    close() {
      shell.stdin.end();
      return ended;
    },
  };
}
