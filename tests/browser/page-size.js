// Prints the size of the A2UI page's code, minified and gzipped as other renderers quote theirs, and fails over budget.

import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { repoPath } from "./harness/support.js";

const BUDGET = 20_000;

const web = (...parts) => repoPath("core/web", ...parts);
const filesIn = (folder) => readdirSync(web(folder)).map((name) => web(folder, name));
const modules = [...filesIn("a2ui/components"), web("a2ui/main.js")];
const { outputFiles } = buildSync({
  stdin: { contents: modules.map((path) => `import ${JSON.stringify(path)};`).join(""), resolveDir: web() },
  entryPoints: [web("bridge.js"), ...filesIn("a2ui/styles")],
  bundle: true,
  minify: true,
  outdir: "unused",
  write: false,
});
const code = [readFileSync(web("a2ui/index.html"), "utf8"), ...outputFiles.map(({ text }) => text)].join("");
const size = gzipSync(code).length;
console.log(`A2UI page: ${size} of ${BUDGET} bytes, minified and gzipped`);
process.exitCode = size > BUDGET ? 1 : 0;
