// Scripts that put a page's socket and its sense of time under a test's control. Run them with `page.evaluate`.

/** Gives the page a `network` object with which a test can lose messages and break the socket. */
export function installNetwork() {
  const { send } = WebSocket.prototype;
  const network = { up: true, losesOutgoing: false, statuses: [] };
  WebSocket.prototype.send = function (text) {
    network.socket = this;
    if (!network.losesOutgoing) send.call(this, text);
  };
  globalThis.WebSocket = class extends WebSocket {
    constructor(url) {
      super(network.up ? url : String(url).replace("/ws", "/nothing"));
    }
  };
  network.loseIncoming = () => {
    network.socket.onmessage = null;
  };
  network.cut = (up) => {
    Object.assign(network, { up, losesOutgoing: false }).socket.close();
  };
  network.restore = () => {
    network.up = true;
  };
  addEventListener("openclaw:a2ui-action-status", ({ detail }) => network.statuses.push(detail.ok));
  globalThis.network = network;
}

/** Gives the page a `clock`. Its events, and its timers of over two seconds, see time pass only in `advance`. */
export function installClock() {
  const { setTimeout: setReal, clearTimeout: clearReal } = globalThis;
  const timers = new Map();
  let [now, lastId] = [0, 1e9];
  Object.defineProperty(Event.prototype, "timeStamp", { get: () => now });
  globalThis.setTimeout = (run, delay, ...args) => {
    if (!(delay > 2000)) return setReal(run, delay, ...args);
    timers.set(++lastId, { at: now + delay, run: () => run(...args) });
    return lastId;
  };
  globalThis.clearTimeout = (id) => timers.delete(id) || clearReal(id);
  globalThis.clock = {
    advance(ms) {
      now += ms;
      for (const [id, { at, run }] of timers) if (at <= now && timers.delete(id)) run();
    },
  };
}
