// A gateway's page on screen while the gateway replaces its token, as it does at each reconnect.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { until } from "./harness/index.js";
import { inEachShell } from "./shells/index.js";

const PAGE = `<!doctype html><input><a href="#part">Part</a>
  <input type="checkbox"><input type="range"><select><option>A<option>B</select><script>
  window.remembered = new URL("data.json", location.href).href;
  window.statusOf = (url) => fetch(url).then(({ status }) => status);
  window.leaving = false;
  addEventListener("beforeunload", () => { leaving = true; });

  // Resolves to the status once Easel's script, which has a PerformanceObserver, has decided whether to reload.
  window.fetchDeadUrl = async () => {
    // That script ignores requests with the timestamp of the token change, and WebKit's clock is coarse.
    for (const start = performance.now(); performance.now() === start; );
    // All observers are called in one task, so the next task comes after the decision.
    const decided = new Promise((done) => {
      new PerformanceObserver((entries) => entries.getEntriesByName(remembered).length && setTimeout(done))
        .observe({ type: "resource" });
    });
    const reply = await fetch(remembered);
    await Promise.all([reply.text(), decided]);
    return reply.status;
  };
</script>`;

/** Fetches the URL that has the dead token, and checks that the page has not reloaded or begun to. */
async function assertStaysAfterDeadFetch(canvas, gateway) {
  assert.equal(await canvas.evaluate("fetchDeadUrl()"), "401");
  // WebKit asks the shell before it fires `beforeunload`, so this has to be a second round trip.
  assert.deepEqual([await canvas.evaluate("leaving"), gateway.loads], ["false", 1]);
}

/** Shows the page of a gateway that accepts only its latest token. */
async function showPage(t, canvas, headers) {
  const gateway = { token: 0, loads: 0 };
  const server = createServer(({ url }, response) => {
    const isLive = url.startsWith(`/__openclaw__/cap/token${gateway.token}/`);
    if (isLive && url.includes(".html")) gateway.loads++;
    const common = { "content-type": "text/html", "cache-control": "no-store", "access-control-allow-origin": "*" };
    response.writeHead(isLive ? 200 : 401, { ...common, ...headers }).end(isLive ? PAGE : "Unauthorized");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  gateway.reconnect = () =>
    canvas.setGatewayUrl(`http://127.0.0.1:${server.address().port}/__openclaw__/cap/token${++gateway.token}`);
  gateway.reconnect();
  await canvas.navigate("/__openclaw__/canvas/page.html?a=1");
  return gateway;
}

inEachShell("after a new token", {}, (canvas) => {
  for (const [kind, headers] of [
    ["page", {}],
    ["sandboxed widget", { "content-security-policy": "sandbox allow-scripts" }],
  ]) {
    test(`a gateway's ${kind} fetches and acts as before, and keeps what was typed`, async (t) => {
      const gateway = await showPage(t, canvas, headers);
      await canvas.evaluate("document.querySelector('input').value = 'Grace'");
      for (const name of [`${kind} 1`, `${kind} 2`]) {
        gateway.reconnect();
        assert.equal(await canvas.evaluate("statusOf('data.json')"), "200");
        await canvas.evaluate(`OpenClaw.sendUserAction({ name: "${name}" })`);
        await until(() => canvas.actions.at(-1)?.name === name);
      }
      await canvas.evaluate("document.querySelector('a').click()");
      await assertStaysAfterDeadFetch(canvas, gateway);
      const kept = await canvas.evaluate("document.querySelector('input').value + location.search + location.hash");
      assert.deepEqual([kept, gateway.loads], ["Grace?a=1#part", 1]);
    });

    test(`a gateway's ${kind} keeps a choice, and jumps to a fragment with no load`, async (t) => {
      const gateway = await showPage(t, canvas, headers);
      gateway.reconnect();
      await canvas.navigate("/__openclaw__/canvas/page.html?a=1#part");
      for (const [selector, property, chosen] of [
        ["[type=checkbox]", "checked", true],
        ["[type=range]", "value", 7],
        ["select", "selectedIndex", 1],
      ]) {
        const state = `document.querySelector("${selector}").${property}`;
        const before = await canvas.evaluate(state);
        await canvas.evaluate(`${state} = ${chosen}`);
        await assertStaysAfterDeadFetch(canvas, gateway);
        assert.deepEqual([await canvas.evaluate(state), gateway.loads], [String(chosen), 1]);
        await canvas.evaluate(`${state} = ${before}`);
      }
    });

    test(`a gateway's ${kind} that holds on to a dead URL, and no text, is loaded again`, async (t) => {
      const gateway = await showPage(t, canvas, headers);
      gateway.reconnect();
      await canvas.evaluate("void fetchDeadUrl()");
      await until(async () => gateway.loads === 2 && (await canvas.evaluate("statusOf(remembered)")) === "200");
    });
  }
});
