// The `regex` function gives the verdicts of JavaScript's own RegExp. No browser is involved.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { easelProgram } from "./harness/easel.js";

const lines = (strings) => strings.raw[0].trim().split("\n");

const EVERYDAY = lines`
^[\p{L} .'-]{2,50}$
^[\p{L}\p{M}\p{Zs}'’-]{1,200}$
^[\p{L}\p{N}\p{P}\s]{1,1000}$
^\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*$
^[\p{Script=Han}\p{sc=Hiragana}\p{scx=Kana}]+$
^\p{Script=Cyrillic}+$
^\P{Extended_Pictographic}*$
^\p{ASCII}+$
^.{0,2500}$
^.{8,}$
^\S{1,2048}$
^[\s\S]{10,5000}$
^[^<>]{0,65535}$
\S
^\S(.*\S)?$
^(?!\s*$).+
^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[@$!%*?&])[A-Za-z\d@$!%*?&]{8,}$
^(?=.*?[A-Z])(?=.*?[0-9])(?=.*?[^\w\s]).{8,64}$
^(?=(?:.*\d){2})(?!.*\s).{6,}$
^(?!.*(.)\1{2}).{8,}$
^(?=.{3,20}$)(?![_.])(?!.*[_.]{2})[a-zA-Z0-9._]+(?<![_.])$
^[^\s@]+@[^\s@]+\.[^\s@]+$
^[\w-\.]+@([\w-]+\.)+[\w-]{2,4}$
^[a-zA-Z0-9.!#$%&'*+/=?^_{|}~-]+@[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?(?:\.[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?)*$
^https?:\/\/(www\.)?[-a-zA-Z0-9@:%._\+~#=]{1,256}\.[a-zA-Z0-9()]{1,6}\b([-a-zA-Z0-9()@:%_\+.~#?&//=]*)$
^(?=.{1,253}$)((?!-)[A-Za-z0-9-]{1,63}(?<!-)\.)+[A-Za-z]{2,63}$
^\+?[1-9]\d{1,14}$
^(\+\d{1,2}\s?)?\(?\d{3}\)?[\s.-]?\d{3}[\s.-]?\d{4}$
^[\d\s\-\+\(\)]{7,20}$
^\d{5}(-\d{4})?$
^[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}$
^(?!000|666|9\d\d)\d{3}-(?!00)\d{2}-(?!0000)\d{4}$
^(?:4[0-9]{12}(?:[0-9]{3})?|5[1-5][0-9]{14}|3[47][0-9]{13})$
^[A-Z]{2}\d{2}(?: ?[A-Z0-9]){11,30}$
^(0[1-9]|1[0-2])\/?([0-9]{2})$
^(?<year>\d{4})(?<dash>[-/])(0[1-9]|1[0-2])\k<dash>(0[1-9]|[12]\d|3[01])$
^([01]?\d|2[0-3]):[0-5]\d$
^\$?\d{1,3}(,\d{3})*(\.\d{2})?$
^-?\d+(?:[.,]\d{1,2})?$
^((25[0-5]|(2[0-4]|1\d|[1-9]|)\d)\.?\b){4}$
^#?([a-fA-F0-9]{6}|[a-fA-F0-9]{3})$
^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$
^[a-z0-9]+(?:-[a-z0-9]+)*$
^(?:\S+\s+){0,249}\S+$
\b(\w+)\s+\1\b
\.(jpe?g|png|gif)$
^[A-Za-zÀ-ÖØ-öø-ÿ\u0100-\u017F ]+$
^[\x20-\x7E]*$
^[^\000-\037]+$
[\u{1F600}-\u{1F64F}]
\ud83d[\ude00-\ude4f]
^[^\ud800-\udfff]*$
^\{\{[a-z]+}}$|^{[a-z]+}$
`;

const SAMPLES = [
  ...["", " ", "\u00a0\ufeff", "a", "one\ntwo", "123\n", "tab\there", "<b>", "{{name}}", "{name}", "x".repeat(2049)],
  ...[
    "Zoë O'Neil-Żak",
    "Ada Lovelace",
    "山田たろうカー",
    "Иван",
    "é",
    "fine 😀",
    "😀",
    "the the end",
    "a b ".repeat(700),
  ],
  ...["Passw0rd!", "passw0rd12", "Paaassw0rd!", "ada_l.99", "ada__l", "ada.", "my-first-post", "photo.jpeg"],
  ...[
    "ada@example.com",
    "ada@example",
    "a b@c.org",
    "https://www.example.com/a?b=c",
    "example.co.uk",
    "-a.example.com",
  ],
  ...["+4915112345678", "+1 (555) 010-2345", "90210", "90210-1234", "SW1A 1AA", "123-45-6789", "666-45-6789", "١٢٣٤٥"],
  ...["4111111111111111", "DE89 3704 0044 0532 0130 00", "09/27", "2027-01-31", "2027-01/31", "23:59", "24:00"],
  ...["$1,234.50", "-12,5", "192.168.0.1", "192.168.0.256", "#1a73e8", "123e4567-e89b-12d3-a456-426614174000"],
];

/** Unicode mode where the pattern allows it, unless it names halves of surrogate pairs. */
function inJavaScript(pattern) {
  try {
    return new RegExp(pattern, /\\ud[89ab]/.test(pattern) ? "" : "u");
  } catch {
    return new RegExp(pattern);
  }
}

/** For each pattern, the texts that Easel finds it in. */
function matchesInEasel(patterns, texts) {
  const test = (pattern) => ({ "@call": "regex", args: { pattern, value: { "@path": "text" } } });
  const components = [
    { id: "root", component: "Column", children: patterns.map((_, n) => `rows${n}`) },
    ...patterns.flatMap((pattern, n) => [
      { id: `rows${n}`, component: "Column", children: { componentId: `test${n}`, path: "/rows" } },
      { id: `test${n}`, component: "CheckBox", label: "", value: test(pattern) },
    ]),
  ];
  const dataModel = { rows: texts.map((text) => ({ text })) };
  const input = JSON.stringify({ version: "1.0", createSurface: { surfaceId: "s", components, dataModel } });
  const run = (...args) => JSON.parse(execFileSync(easelProgram(), args, { input, maxBuffer: 1 << 28, stdio: "pipe" }));
  assert.deepEqual(run("check", "-", "--json").warnings, []);
  const [root] = run("render", "-", "--format", "json").surfaces[0].children;
  return root.children.map((rows) => texts.filter((_, n) => rows.children[n].value));
}

function assertAgrees(patterns, texts) {
  const found = matchesInEasel(patterns, texts);
  for (const [n, pattern] of patterns.entries()) {
    const expected = inJavaScript(pattern);
    assert.deepEqual({ pattern, texts: found[n] }, { pattern, texts: texts.filter((text) => expected.test(text)) });
  }
  return found;
}

test("everyday patterns accept and refuse what RegExp does", () => {
  for (const [n, found] of assertAgrees(EVERYDAY, SAMPLES).entries()) {
    assert.ok(found.length > 0 && found.length < SAMPLES.length, `the samples do not exercise ${EVERYDAY[n]}`);
  }
});

test("random patterns accept and refuse what RegExp does", () => {
  let seed = Number(process.env.EASEL_SEED ?? 1);
  const below = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const pick = (choices) => choices[below(choices.length)];
  const several = (most, make) => Array.from({ length: below(most + 1) }, make);
  const words = (text) => text.split(" ");
  const repeat = () => pick(["", "", pick(words("* + ? {2} {0,2} {1,3} {2,} {0}")) + pick(["", "", "?"])]);
  const term = (depth) => {
    const kind = below(depth < 3 ? 10 : 6);
    if (kind < 4) return pick(words(String.raw`a a b b . [ab] [^a] \w \s \D [b-é] \p{Lu} [^] []`)) + repeat();
    if (kind < 5) return pick(words(String.raw`^ $ \b \B`));
    if (kind < 6) return pick(words(String.raw`\1 \2 a b`)) + repeat();
    if (kind < 9) return `${pick(["(", "(", "(?:"])}${choice(depth + 1)})${repeat()}`;
    return `${pick(words("(?= (?! (?<= (?<!"))}${choice(depth + 1)})`;
  };
  const choice = (depth) =>
    Array.from({ length: pick([1, 1, 2]) }, () => several(3, () => term(depth)).join("")).join("|");
  const isValid = (pattern) => {
    try {
      return Boolean(new RegExp(pattern, "u"));
    } catch {
      return false;
    }
  };
  const patterns = Array.from({ length: 1500 }, () => pick([`^(?:${choice(0)})$`, choice(0)])).filter(isValid);
  const texts = Array.from({ length: 24 }, () => several(6, () => pick([..."aaabbb É\n"])).join(""));
  // All at once would be more boxes than a page may hold.
  while (patterns.length) assertAgrees(patterns.splice(0, 100), texts);
});
