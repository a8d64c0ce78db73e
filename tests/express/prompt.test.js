// The prompt is sent with every turn, so its length is a promise.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

const MOST_TOKENS = 2000;

test(`the prompt teaches everything in at most ${MOST_TOKENS} o200k tokens`, (t) => {
  const prompt = execFileSync(process.env.EASEL_BIN ?? "target/debug/easel", ["prompt"], { encoding: "utf8" });
  const tokens = countTokens(prompt);
  t.diagnostic(`it has ${tokens}`);
  assert.match(prompt, /^Table\(/m);
  assert.ok(tokens <= MOST_TOKENS, `it has ${tokens}`);
});
