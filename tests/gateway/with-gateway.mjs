// node with-gateway.mjs -- COMMAND ARGS...
//
// Runs a command beside a real gateway (OPENCLAW_VERSION), with these in its environment:
//   EASEL_GATEWAY_URL, EASEL_GATEWAY_TOKEN  where a node connects
//   EASEL_GATEWAY_PROBE                     POST {node, command, params} here to approve the node of that name and send
//                                           it a command. The answer is 200 and its payload, or 502 and the error.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Gateway } from "./harness/gateway.js";

const [command, ...args] = process.argv.slice(process.argv.indexOf("--") + 1);
const gateway = await Gateway.start();
const probe = createServer(async (request, response) => {
  try {
    const { node, command, params } = await json(request);
    response.end(JSON.stringify(await gateway.operator.invoke(await gateway.admit(node), command, params)));
  } catch (error) {
    response.writeHead(502).end(error.message);
  }
});

try {
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const env = {
    ...process.env,
    EASEL_GATEWAY_URL: gateway.url,
    EASEL_GATEWAY_TOKEN: gateway.token,
    EASEL_GATEWAY_PROBE: `http://127.0.0.1:${probe.address().port}/invoke`,
  };
  const [status] = await once(spawn(command, args, { env, stdio: "inherit" }), "exit");
  process.exitCode = status ?? 1;
} finally {
  probe.close().closeAllConnections();
  await gateway.close();
}
