import { mkdirSync, openSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { repoPath, startEasel, tempDir } from "../harness/index.js";

export const fixture = (...parts) => repoPath("tests/browser/documents", ...parts);

/** Every file below `folder`, as a document's assets. */
export const assetsIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((logicalPath) => ({ logicalPath, sourcePath: join(folder, logicalPath) }))
    .filter(({ sourcePath }) => statSync(sourcePath).isFile());

export const htmlDocument = (id, value) => ({ id, kind: "html_bundle", entrypoint: { type: "html", value } });

/** A state directory, used through `easel doc`. */
export function documentStore(t) {
  const state = tempDir(t);
  return {
    state,
    async create(input, sources = repoPath()) {
      const args = ["doc", "create", "--state", state];
      const inputFile = join(state, "input.json");
      writeFileSync(inputFile, JSON.stringify(input));
      const easel = await startEasel(t, args, { cwd: sources, stdio: [openSync(inputFile), "pipe", "pipe"] });
      await easel.stop(0);
    },
    open: (id, ...flags) => startEasel(t, ["doc", "open", id, "--state", state, "--no-open", ...flags]),
  };
}

/** Serves `files` with `easel serve`, from a root inside a dot directory. */
export async function serveFiles(t, files, ...flags) {
  const root = join(tempDir(t), ".state/canvas");
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return Object.assign(await startEasel(t, ["serve", root, ...flags]), { root });
}
