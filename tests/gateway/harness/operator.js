// An operator's connection to a real gateway. It shares no code with the client under test.
import { createHash, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import WebSocket from "ws";

const keys = generateKeyPairSync("ed25519");
const publicKey = keys.publicKey.export({ format: "jwk" }).x;
const deviceId = createHash("sha256").update(Buffer.from(publicKey, "base64url")).digest("hex");
const scopes = ["operator.admin", "operator.read", "operator.write", "operator.pairing"];

export class Operator {
  #socket;
  #replies = new Map();

  /** With the gateway's `password` if it has one, else its `token`. Over wss it trusts `certificate`. */
  static async connect({ url, token, password, certificate }) {
    const auth = password ? { password } : { token };
    const operator = new Operator(new WebSocket(url, { ca: certificate }));
    const [challenge] = await once(operator.#socket, "message", { signal: AbortSignal.timeout(30_000) });
    const { nonce, ts: signedAt } = JSON.parse(challenge).payload;
    const text = ["v2", deviceId, "cli", "cli", "operator", scopes.join(), signedAt, auth.token, nonce].join("|");
    const signature = sign(null, Buffer.from(text), keys.privateKey).toString("base64url");
    await operator.request("connect", {
      minProtocol: 3,
      maxProtocol: 4,
      client: { id: "cli", mode: "cli", version: "0", platform: "linux" },
      role: "operator",
      scopes,
      auth,
      device: { id: deviceId, publicKey, signature, signedAt, nonce },
    });
    return operator;
  }

  constructor(socket) {
    this.#socket = socket;
    socket.on("error", () => {}); // "close" follows.
    socket.on("close", () => {
      for (const reply of this.#replies.values()) reply.reject(new Error("the gateway closed the socket"));
    });
    socket.on("message", (text) => {
      const { type, id, ok, payload, error } = JSON.parse(text);
      if (type !== "res") return;
      if (ok) this.#replies.get(id)?.resolve(payload);
      else this.#replies.get(id)?.reject(Object.assign(new Error(error.message), { details: error.details }));
      this.#replies.delete(id);
    });
  }

  request(method, params = {}) {
    const id = randomUUID();
    return new Promise((resolve, reject) => {
      this.#replies.set(id, { resolve, reject });
      this.#socket.send(JSON.stringify({ type: "req", id, method, params }), (error) => error && reject(error));
    });
  }

  /** The connected node of that name, if there is one. */
  async node(name) {
    const { nodes } = await this.request("node.list");
    return nodes.find((node) => node.displayName === name && node.connected);
  }

  /** Approves the command list of each node that is waiting. */
  async approveNodes() {
    const { pending } = await this.request("node.pair.list");
    for (const { requestId } of pending) await this.request("node.pair.approve", { requestId });
  }

  /** Approves each device that is waiting. */
  async approveDevices() {
    const { pending } = await this.request("device.pair.list");
    for (const { requestId } of pending) await this.request("device.pair.approve", { requestId });
  }

  /** Sends a command to a node and returns its payload. */
  async invoke(nodeId, command, params) {
    const request = { nodeId, command, params, timeoutMs: 60_000, idempotencyKey: randomUUID() };
    const { payload, payloadJSON } = await this.request("node.invoke", request);
    return payloadJSON ? JSON.parse(payloadJSON) : (payload ?? null);
  }

  close() {
    this.#socket.terminate();
  }
}
