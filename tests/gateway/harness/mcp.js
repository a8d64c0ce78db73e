// `easel mcp`, through the official TypeScript client.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { easelProgram } from "../../browser/harness/easel.js";
import { DEADLINE_MS, tempDir } from "../../browser/harness/support.js";

export async function startMcp(t, args, { env, cwd } = {}) {
  const client = new Client({ name: "easel-tests", version: "0" });
  t.after(() => client.close());
  const transport = new StdioClientTransport({
    command: easelProgram(),
    args: ["mcp", ...args],
    cwd: cwd ?? tempDir(t),
    env,
  });
  await client.connect(transport);

  /** A tool's text, or its image as a Buffer. A tool's error is thrown. */
  async function call(name, input = {}, options = {}) {
    const { isError, content } = await client.callTool(
      { name, arguments: input },
      { timeout: 2 * DEADLINE_MS, ...options },
    );
    const [{ text, data }] = content;
    if (isError) throw new Error(text);
    return text ?? Buffer.from(data, "base64");
  }

  const canvas = (action, input) => call("canvas", { action, timeoutMs: DEADLINE_MS, ...input });
  return {
    client,
    pid: transport.pid,
    call,
    canvas,
    evaluate: (javaScript) => canvas("eval", { javaScript }),
    nextAction: async () => JSON.parse(await call("wait_for_action", { timeoutMs: DEADLINE_MS })).actions[0],
    /** Shows HTML as a new document. */
    async show(html) {
      const input = { kind: "html_bundle", entrypoint: { type: "html", value: html } };
      await canvas("present", { target: JSON.parse(await call("create_document", input)).entryUrl });
    },
  };
}
