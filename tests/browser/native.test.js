// The native channel, the eval envelope and inline sizing, with the real core behind each engine.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { before, beforeEach, test } from "node:test";
import { runInNewContext } from "node:vm";
import { until } from "./harness/index.js";
import { inEachShell } from "./shells/index.js";

const acting = (name) => `<script>
  window.statuses = [];
  addEventListener("openclaw:a2ui-action-status", (event) => statuses.push(event.detail));
  OpenClaw.sendUserAction({ id: "${name}-1", name: "${name}", context: { text: "é\\n" } });
</script>`;

/** Posts straight to the native channel, as a page with no bridge would. */
const intruding = `<script>
  (window.webkit?.messageHandlers.openclawCanvasA2UIAction ?? openclawCanvasA2UIAction)
    .postMessage('{"userAction":{"name":"intruder"}}');
</script>`;

/** Serves `html` at every path until the test ends, and returns the origin. */
async function serve(t, html, headers = {}) {
  const server = createServer((_, response) => {
    response.writeHead(200, { "content-type": "text/html; charset=utf-8", connection: "close", ...headers }).end(html);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const files = {
  "acting.html": `<!doctype html><head>${acting("hello")}</head>`,
  "intruding.html": intruding,
  "plain.html": "<!doctype html><title>Plain</title>",
};

inEachShell("the native channel", { files }, (canvas) => {
  beforeEach(() => {
    canvas.actions.length = 0;
    canvas.problems.length = 0;
  });

  const refuses = async (sender) => {
    await until(() => canvas.problems.some((problem) => problem.includes(`dropped an action from ${sender}`)));
    assert.deepEqual(canvas.actions, []);
  };

  const delivers = async (name) => {
    const statuses = await until(async () => (await canvas.evaluate("statuses")).replace("[]", ""));
    assert.deepEqual(JSON.parse(statuses), [{ id: `${name}-1`, ok: true, error: "" }]);
    assert.deepEqual(canvas.actions, [{ name, context: '{"text":"é\\n"}' }]);
  };

  test("carries an action from a page's first script, once, and brings its status back", async () => {
    await canvas.navigate("/acting.html");
    await delivers("hello");
  });

  test("refuses a frame of the page's own origin", async () => {
    await canvas.navigate("/plain.html");
    await canvas.evaluate(`document.body.innerHTML = '<iframe src="intruding.html"></iframe>'`);
    await refuses("a frame");
  });

  test("refuses a foreign frame", async (t) => {
    await canvas.navigate("/plain.html");
    // Under another host name the frame would get a process of its own, which the test's shell does not reach.
    const origin = (await serve(t, intruding)).replace("127.0.0.1", await canvas.evaluate("location.hostname"));
    await canvas.evaluate(`document.body.innerHTML = '<iframe src="${origin}"></iframe>'`);
    await refuses("a frame");
  });

  test("refuses a foreign page that the agent opened", async (t) => {
    await canvas.navigate(await serve(t, intruding));
    await refuses("a page that this host did not load");
  });

  test("refuses a foreign page that got past the navigation policy", async (t) => {
    await canvas.navigate("/plain.html");
    await canvas.evaluate(`setTimeout(() => location.assign("${await serve(t, intruding)}"))`);
    await refuses("a page that this host did not load");
  });

  for (const [kind, headers] of [
    ["page", {}],
    ["sandboxed widget", { "content-security-policy": "sandbox allow-scripts" }],
  ]) {
    test(`gives a gateway's ${kind} the bridge`, async (t) => {
      canvas.setGatewayUrl(`${await serve(t, acting("remote"), headers)}/__openclaw__/cap/token`);
      await canvas.navigate("/__openclaw__/canvas/remote.html");
      await delivers("remote");
    });
  }

  test("explains a syntax error where the page lets it", async () => {
    await canvas.navigate("/plain.html");
    await assert.rejects(canvas.evaluate("let a = )"), /SyntaxError: Unexpected token '\)'/);
  });

  test("moves to a fragment without a load", async () => {
    await canvas.navigate("/plain.html");
    await canvas.evaluate("window.mark = 1");
    await canvas.navigate("/plain.html#part");
    assert.equal(await canvas.evaluate("location.hash + window.mark"), "#part1");
  });
});

/** Scripts whose value must be the one that an engine's own `eval` gives. */
const scripts = [
  "false",
  "0",
  "''",
  "null",
  "1 + 1 // two",
  "({ a: [1, 'é😀'] })",
  "1, 2",
  "const a = 2; a * 3;",
  "let b = 1\nb++\nb",
  "const c = [1, 2]\n  .map((n) => n * 2)\nc\n  .join('; ')",
  "function twice(n) { return n * 2 }\ntwice(4)",
  "class Box { size() { return 3 } }; new Box().size()",
  "if (1 > 2) 'no'\nelse if (2 > 1) { 'yes' } else 'never'",
  "try { null.a } catch (error) { error.name } finally { 'ignored' }",
  "let sum = 0; for (const n of [1, 2, 3]) sum += n",
  "let d = 0; do d += 2; while (d < 5)",
  "switch (2) { case 1: 'one'; break; case 1 + 1: 'two'; break; default: 'many' }",
  "outer: for (;;) { for (;;) { 'inner'; break outer } }",
  "/[/'\"`]/.test('`') ? 8 / 2 / 2 : 0",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the string is a script
  "const e = `${[1].map((n) => { return `${n};}` })}`; e /* ; 2 */",
  "(function () { if (true) /'/.test(''); return { a: 1 } })().a",
  "(() => 'wrapped')()",
  "'use strict'; typeof\nundefined",
  "const f = function ()\n{ return 7 }\nf()",
  "'</script>\u2028'",
];

inEachShell("eval on the A2UI page", {}, (canvas) => {
  before(async () => {
    const text = { id: "root", component: { Text: { text: { literalString: "Painted" } } } };
    const messages = [
      { surfaceUpdate: { surfaceId: "main", components: [text] } },
      { beginRendering: { surfaceId: "main", root: "root" } },
    ];
    assert.deepEqual(await canvas.invoke("canvas.a2ui.push", { messages }), { ok: true, surfaces: ["main"] });
  });

  test("runs under a CSP that really forbids eval", async () => {
    await assert.rejects(canvas.evaluate("eval('1')"), /CANVAS_EVAL_FAILED: EvalError/);
    await assert.rejects(canvas.evaluate("new Function('')"), /CANVAS_EVAL_FAILED: EvalError/);
  });

  test("finds on screen what a push has called ok", async () => {
    assert.match(await canvas.evaluate("document.body.innerText"), /Painted/);
    assert.equal(await canvas.evaluate("openclawA2UI.getSurfaces()"), '["main"]');
  });

  test("gives the value that eval would", async () => {
    for (const script of scripts) {
      const value = runInNewContext(script);
      assert.equal(await canvas.evaluate(script), typeof value === "string" ? value : JSON.stringify(value), script);
    }
  });

  test("awaits promises, and takes top-level await and return", async () => {
    assert.equal(await canvas.evaluate("new Promise((done) => setTimeout(done, 100, false))"), "false");
    assert.equal(await canvas.evaluate("const n = await Promise.resolve(20)\nn + 1"), "21");
    assert.equal(await canvas.evaluate("if (true) { return 0 }\n1"), "0");
  });

  test("keeps var and function for later scripts, and lets const be declared again", async () => {
    await canvas.evaluate("var kept = 4; function read() { return kept }; const once = 1");
    assert.equal(await canvas.evaluate("const once = 2; read() + once"), "6");
  });

  test("describes values that JSON cannot hold", async () => {
    for (const [script, text] of [
      ["undefined", ""],
      ["0 / 0", "NaN"],
      ["[10n, new Set([1]), new Map([['a', 1]])]", '["10",[1],{"a":1}]'],
      ["document.createElement('b')", "<b></b>"],
      ["const ring = {}; ring.ring = ring", "[object Object]"],
      ["'😀'.slice(1)", "\uFFFD"],
      ["{ a: 1, b: 2 }", '{"a":1,"b":2}'],
    ]) {
      assert.equal(await canvas.evaluate(script), text, script);
    }
  });

  test("reports throws, rejections and syntax errors, and runs nothing of the last", async () => {
    await assert.rejects(canvas.evaluate("throw new RangeError('far')"), {
      message: "CANVAS_EVAL_FAILED: RangeError: far",
    });
    await assert.rejects(canvas.evaluate("Promise.reject('no')"), { message: "CANVAS_EVAL_FAILED: no" });
    await assert.rejects(canvas.evaluate("window.ran = true; let ="), /CANVAS_EVAL_FAILED: .*SyntaxError/);
    assert.equal(await canvas.evaluate("'ran' in window"), "false");
  });
});

const box = (height) => `<body style="margin: 0"><div id="box" style="height: ${height}"></div>`;
const sized = {
  "standards.html": `<!doctype html>${box("300px")}`,
  "quirks.html": box("300px"),
  "greedy.html": `<!doctype html>${box("calc(100vh + 16px)")}`,
};

inEachShell("an inline canvas", { files: sized, flags: ["--inline"] }, (canvas) => {
  const settlesAt = (height) => until(async () => (await canvas.evaluate("innerHeight")) === String(height));

  for (const mode of ["standards", "quirks"]) {
    test(`grows and shrinks with a page in ${mode} mode`, async () => {
      await canvas.navigate(`/${mode}.html`);
      await settlesAt(300);
      for (const height of [600, 200]) {
        await canvas.evaluate(`box.style.height = "${height}px"`);
        await settlesAt(height);
      }
    });
  }

  test("stops chasing a page that is always taller than its view", async () => {
    const reports = canvas.heights.length;
    await canvas.navigate("/greedy.html");
    await until(() => canvas.heights.length >= reports + 4);
    await settlesAt(canvas.heights.at(-1));
    await canvas.evaluate("for (let frame = 0; frame < 20; frame++) await new Promise(requestAnimationFrame)");
    assert.equal(canvas.heights.length, reports + 4);
  });

  test("keeps up with content that grows while the view does", async () => {
    await canvas.navigate("/standards.html");
    await settlesAt(300);
    await canvas.evaluate(`onresize = () => { box.style.height = "500px" }; box.style.height = "400px"`);
    await settlesAt(500);
  });
});
