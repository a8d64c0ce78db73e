// The gateway's only model: it keeps what it is asked, and answers "ok".
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export async function startModel(port) {
  const heard = [];
  const server = createServer(async (request, response) => {
    const { messages } = await json(request);
    const texts = messages.filter(({ role }) => role === "user").map(({ content }) => content);
    heard.push(texts.flat().map((part) => part.text ?? part));
    const chunk = (delta, finish) => JSON.stringify({ id: "1", choices: [{ index: 0, delta, finish_reason: finish }] });
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const data of [chunk({ role: "assistant", content: "ok" }, null), chunk({}, "stop"), "[DONE]"]) {
      response.write(`data: ${data}\n\n`);
    }
    response.end();
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    /** The user messages of the latest turn's whole conversation that hold `text`. */
    heard: (text) => (heard.at(-1) ?? []).filter((message) => message.includes(text)),
    close: () => server.close().closeAllConnections(),
  };
}
