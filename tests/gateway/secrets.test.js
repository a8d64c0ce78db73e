// What `easel node` prints holds no credential and no token, whatever its gateway and its pages do.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { WebSocketServer } from "ws";
import { until } from "../browser/harness/index.js";
import { startNode } from "./harness/node.js";

const SECRET = "hush-hush";
const PAGE = "/__openclaw__/canvas/page.html";

/** A gateway that quotes credentials in its refusals, and whose only page is `PAGE`. */
async function startCarelessGateway(t) {
  const server = createServer(({ url }, response) => {
    response.writeHead(url.endsWith(PAGE) ? 200 : 500, { "content-type": "text/html" }).end("<title>Page</title>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const authority = `127.0.0.1:${server.address().port}`;
  const gateway = {
    url: `ws://${authority}/?token=${SECRET}-query`,
    token: `${SECRET}-shared`,
    refusal: "UNAVAILABLE",
  };
  const results = [];

  new WebSocketServer({ server }).on("connection", (socket) => {
    const send = (frame) => socket.send(JSON.stringify(frame));
    send({ type: "event", event: "connect.challenge", payload: { nonce: "nonce", ts: 1 } });
    socket.on("message", (text) => {
      const { id, method, params } = JSON.parse(text);
      if (method !== "connect") return results.push(params);
      const error = { code: gateway.refusal, message: `will not take ${JSON.stringify(params.auth)}` };
      const canvasHostUrl = `http://${authority}/__openclaw__/cap/${SECRET}-page`;
      const payload = { canvasHostUrl, auth: { deviceToken: `${SECRET}-device` } };
      send({ type: "res", id, ...(gateway.refusal ? { ok: false, error } : { ok: true, payload }) });
    });
    gateway.hangUp = (reason) => socket.close(1008, reason);
    gateway.invoke = (command, params) => {
      const payload = { id: String(Math.random()), command, paramsJSON: JSON.stringify(params) };
      send({ type: "event", event: "node.invoke.request", payload });
      return until(() => results.find(({ id }) => id === payload.id));
    };
  });
  return gateway;
}

test("no credential or token is in a node's output, or in its errors for the agent", async (t) => {
  const gateway = await startCarelessGateway(t);
  const { easel } = await startNode(t, gateway, "discreet");
  const says = (words) => until(() => easel.stderr.includes(words), words);
  await says("will not take");
  gateway.refusal = undefined;
  await says("connected to");

  const run = (javaScript) => gateway.invoke("canvas.eval", { javaScript });
  const errors = [(await gateway.invoke("canvas.present", { url: "/broken.html" })).error];
  assert.equal((await gateway.invoke("canvas.present", { url: PAGE })).ok, true);
  errors.push((await run("throw new Error(location.href)")).error);
  await run("void setTimeout(() => location.assign('broken.html'))");
  await says("did not load");

  gateway.refusal = "AUTH_TOKEN_MISMATCH";
  gateway.hangUp(`revoked ${SECRET}-device`);
  await says("revoked");
  await says("check OPENCLAW_GATEWAY_TOKEN");
  assert.deepEqual(
    errors.map(({ code }) => code),
    ["A2UI_HOST_UNAVAILABLE", "CANVAS_EVAL_FAILED"],
  );
  assert.doesNotMatch([easel.stderr, ...easel.lines, JSON.stringify(errors)].join("\n"), new RegExp(SECRET));
});
