import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import { repoPath, until } from "./support.js";

/** The path of the built `easel`. */
export function easelProgram() {
  const program = process.env.EASEL_BIN ?? repoPath(process.env.CARGO_TARGET_DIR ?? "target", "debug/easel");
  if (!existsSync(program)) throw new Error(`${program} is missing. Build it: cargo build -p easel-cli`);
  return program;
}

/**
 * Runs the built `easel` with `args` until the test `t` ends.
 * Resolves once it has printed its first line, which is `url`; `lines` holds the later ones.
 */
export async function startEasel(t, args, options = {}) {
  const child = spawn(easelProgram(), args, options);
  let ended = false;
  const closed = once(child, "close").finally(() => {
    ended = true;
  });

  let read = 0;
  const easel = {
    pid: child.pid,
    stdin: child.stdin,
    lines: [],
    stderr: "",
    async nextLine() {
      await until(() => ended || read < easel.lines.length, `a line from easel ${args[0]}`);
      if (read === easel.lines.length) throw new Error(`easel ended early:\n${easel.stderr}`);
      return easel.lines[read++];
    },
    nextJson: async () => JSON.parse(await easel.nextLine()),
    /** Resolves to the exit status. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      return (await closed)[0];
    },
  };
  createInterface({ input: child.stdout }).on("line", (line) => easel.lines.push(line));
  child.stderr.setEncoding("utf8").on("data", (text) => {
    easel.stderr += text;
  });
  t.after(() => easel.stop());

  easel.url = await easel.nextLine();
  easel.lines.shift();
  read = 0;
  return easel;
}
