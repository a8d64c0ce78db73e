// What the agent hears of a page, and what a document keeps, with the real core behind each engine.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { documentStore, htmlDocument, otherServer } from "./documents/support.js";
import { until } from "./harness/index.js";
import { inEachShell } from "./shells/index.js";

const BROKEN = `<!doctype html><meta http-equiv="Content-Security-Policy" content="connect-src 'self'">
<img src="gone.png"><script>
  fetch("https://example.test/data").catch(() => {});
  fetch("gone.json").then(() => Promise.reject(new RangeError("no data")));
  throw new TypeError("broken");
</script>`;

const FORM = `<!doctype html><title>Order</title><h1>Your <b>order</b></h1>
<p>Two <i>teas</i>, <a href="/menu">see more</a></p><p hidden>Hidden</p><p style="visibility: hidden">Unseen</p>
<table><tr><th>Item<th>Price<tr><td>Tea<td>3</table>
<form><label>Name <input id="who"></label><input type="password" aria-label="PIN" value="1234">
<label><input type="checkbox" checked> Milk</label><select name="size"><option>S<option selected>L</select>
<button disabled>Pay</button></form>
<details><summary>More</summary>Folded</details><img alt="Logo" src="data:,"><div id="host"></div>
<script>host.attachShadow({ mode: "open" }).innerHTML = "<ul><li>Inside</ul>"</script>`;

const files = {
  "broken.html": BROKEN,
  "flood.html": "<script>for (let n = 0; n < 999; n++) reportError(new Error(n + 'x'.repeat(9999)))</script>",
  "form.html": FORM,
  "long.html": Array.from({ length: 20_000 }, (_, n) => `<p id="p${n}">Paragraph ${n}`).join(""),
};

const outline = async (canvas, more) => (await canvas.invoke("canvas.snapshot", { format: "outline", ...more })).text;

function assertWarns(warnings, patterns) {
  for (const pattern of patterns)
    assert.equal(warnings.filter((text) => pattern.test(text)).length, 1, `${pattern} in ${warnings}`);
}

inEachShell("the agent hears", { files }, (canvas) => {
  test("of a page's errors, failed loads and CSP refusals, once each", async () => {
    const first = await canvas.invoke("canvas.present", { url: "/broken.html" });
    assertWarns(first.warnings, [
      /^uncaught TypeError: broken at \/broken.html:5$/,
      /^failed to load \/gone.png \(HTTP 404\)$/,
    ]);
    // On a busy machine the rest may come after the answer, and then with the next.
    const heard = first.warnings;
    await until(async () => heard.push(...((await canvas.invoke("canvas.present")).warnings ?? [])) >= 5);
    assertWarns(heard, [
      /^the CSP refused https:\/\/example.test.* \(connect-src\)$/,
      /^failed to load \/gone.json \(HTTP 404\)$/,
      /^unhandled rejection: RangeError: no data$/,
    ]);
    assert.deepEqual(await canvas.navigate("/form.html?again"), { ok: true, warnings: ["failed to load data:,"] });
    assert.deepEqual(await canvas.invoke("canvas.present"), { ok: true });
  });

  test("of only a few, and of a web page's and a gateway's too, with no token", async (t) => {
    const { warnings } = await canvas.navigate("/flood.html");
    assert.deepEqual([warnings.length, Math.max(...warnings.map((text) => text.length))], [11, 300]);
    const { origin } = await otherServer(t, "<script>throw new Error(location.href)</script>");
    assertWarns((await canvas.navigate(origin)).warnings, [/^uncaught Error: \/ at \/:1$/]);
    canvas.setGatewayUrl(`${origin}/__openclaw__/cap/SECRET`);
    const told = `${(await canvas.navigate("/remote.html")).warnings}${await outline(canvas)}`;
    assert.ok(told.includes("uncaught Error: /__openclaw__/cap/***/") && !told.includes("SECRET"), told);
  });

  test("what is on screen, with what was typed and no password", async () => {
    await canvas.navigate("/form.html");
    await canvas.evaluate("who.value = 'Ada'");
    const lines = [
      'Page "Order" path="/form.html"',
      '  Heading "Your order"',
      '  Text "Two teas,"',
      '  Link "see more" href="/menu"',
      "  Table",
      '    Row "Item" "Price"',
      '    Row "Tea" "3"',
      "  Form",
      '    TextField "Name" value="Ada" #who',
      '    TextField "PIN" value="••••"',
      '    CheckBox "Milk" value=true',
      '    Select "size" value="L"',
      '    Button "Pay" disabled',
      '  Text "More"',
      '  Image "Logo" broken',
      "  List",
      '    Text "Inside"',
    ];
    assert.equal(await outline(canvas), `${lines.join("\n")}\n`);
  });

  test("of a long page within a budget, from where the user is", async () => {
    await canvas.navigate("/long.html");
    const top = await outline(canvas);
    assert.ok(top.includes('"Paragraph 0"') && Buffer.byteLength(top) <= 12_000 && top.includes("raise maxBytes"));
    await canvas.evaluate("p9000.scrollIntoView()");
    const scrolled = await outline(canvas, { maxBytes: 500 });
    assert.match(scrolled, /lines above the screen\n.*\n?.*"Paragraph 9000"/);
    assert.ok(Buffer.byteLength(scrolled) <= 500);
  });

  test("of a gateway's dropped token only after one more try", async (t) => {
    let refusals = 1;
    const server = createServer(({ url }, response) => {
      const isRefused = url.endsWith(".html") && refusals-- > 0;
      response.writeHead(isRefused ? 401 : 200, { "content-type": "text/html" }).end("<title>Remote</title>");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close().closeAllConnections());
    canvas.setGatewayUrl(`http://127.0.0.1:${server.address().port}/__openclaw__/cap/token`);
    assert.deepEqual(await canvas.navigate("/remote.html"), { ok: true });
    refusals = 2;
    await assert.rejects(canvas.navigate("/remote.html"), /refused its capability/);
  });
});

inEachShell("a document on a canvas", {}, (canvas) => {
  test("has its storage and cookies again after other pages, and no other has them", async (t) => {
    const store = documentStore(t, canvas.stateDir);
    for (const id of ["a", "b"]) await store.create(htmlDocument(id, "<p>Hello"));
    const show = (id) => canvas.navigate(`/__openclaw__/canvas/documents/${id}/index.html`);
    const kept = () => canvas.evaluate("[localStorage.note, document.cookie, location.pathname].join()");
    await show("a");
    await canvas.evaluate("localStorage.note = 'mine'; document.cookie = 'c=1; path=/'");
    await canvas.navigate("");
    assert.equal(await canvas.evaluate("document.cookie"), "");
    await show("b");
    assert.equal(await kept(), ",,/");
    await show("a");
    assert.equal(await kept(), "mine,c=1,/");
    await canvas.navigate(`${await canvas.evaluate("location.origin")}/users/5`);
    assert.equal(await kept(), "mine,c=1,/users/5");
  });
});

inEachShell("in the app's own web storage", { files, flags: ["--shared-with-app"] }, (canvas) => {
  test("A2UI and local pages show under their own names, and no outside site even in a frame", async (t) => {
    const other = await otherServer(t);
    for (const url of ["", "/form.html"]) {
      await canvas.navigate(url);
      assert.match(await canvas.evaluate("location.hostname"), /^easel-\w+\.localhost$/);
    }
    await assert.rejects(canvas.navigate(other.origin), /cannot keep outside pages apart/);
    await canvas.evaluate(`document.body.innerHTML = '<iframe src="${other.origin}"></iframe>'`);
    await until(async () => /Problem "the CSP refused .*frame-src/.test(await outline(canvas)));
    assert.deepEqual(other.seen, []);
  });
});
