// The A2UI page. The core resolves everything; this paints its frames and reports what the user does.

/** @import { Frame } from "./protocol.js" */
import { answerCall, catalogsLoaded } from "./catalogs.js";
import { Connection, wellFormed } from "./connection.js";
import { fillLongLists } from "./long-list.js";
import { guardPresses } from "./press.js";
import { setStatus } from "./status.js";
import { foldTables } from "./tables.js";
import { View } from "./view.js";

const HOST_TAG = "openclaw-a2ui-host";

function startPage() {
  const host = /** @type {HTMLElement} */ (document.querySelector(HOST_TAG));
  const firstFrame = /** @type {HTMLElement} */ (document.getElementById("easel-first-frame"));
  const connection = new Connection(firstFrame.dataset.page ?? "", { show, connected: () => fillLongLists(true) });
  const view = new View(host, connection);
  let notice = "";

  /** @param {Frame} frame */
  function show(frame) {
    if (frame.lang) document.documentElement.lang = frame.lang;
    if (frame.dir) document.dir = frame.dir;
    view.apply(frame);
    foldTables();
    notice = frame.notice ?? notice;
    setStatus("notice", notice || (host.firstChild ? "" : "Nothing to show yet"));
    for (const call of frame.calls ?? []) answerCall(call, connection);
    return catalogsLoaded();
  }

  const api = {
    /** @param {unknown} messages */
    async applyMessages(messages) {
      if (!Array.isArray(messages)) throw new Error("A2UI: expected messages array");
      return connection.request({ t: "apply", json: wellFormed(JSON.stringify(messages)) });
    },
    reset: () => connection.request({ t: "reset" }),
    getSurfaces: () => connection.request({ t: "surfaces" }),
  };
  Object.assign(globalThis, { openclawA2UI: api });
  customElements.define(HOST_TAG, class extends HTMLElement {});
  guardPresses(connection);
  // iOS shows `:active` only where something listens for touches.
  host.addEventListener("touchstart", () => {}, { passive: true });

  connection.start(JSON.parse(firstFrame.textContent ?? ""));
  firstFrame.remove();
}

startPage();
