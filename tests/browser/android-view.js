// Chromium as the web view of the Kotlin tests. Orders come on stdin and events go to stdout,
// one a line, as URL-encoded words.

import { createInterface } from "node:readline";
import { launch } from "./harness/index.js";

const browser = await launch("chromium");
const send = (...words) => console.log(words.map(encodeURIComponent).join(" "));
let page;

/** Gives the page an object like that of `addWebMessageListener`, and reports its loads. */
async function watch(tab, load, handler) {
  await tab.exposeBinding("postToKotlin", ({ frame }, body) =>
    send("message", body, new URL(frame.url()).origin, frame === tab.mainFrame()),
  );
  await tab.addInitScript((name) => {
    globalThis[name] = { postMessage: (body) => void globalThis.postToKotlin(body) };
  }, handler);
  tab.on("framenavigated", (frame) => frame === tab.mainFrame() && send("started", load, frame.url()));
  tab.on("load", () => send("finished", load));
}

const orders = {
  async load(load, url, handler) {
    await page?.close();
    page = await browser.open({ after() {} }, url, { prepare: (tab) => watch(tab, load, handler) });
  },
  async script(request, expression) {
    const session = await page.playwright.context().newCDPSession(page.playwright);
    const options = { expression, returnByValue: true, allowUnsafeEvalBlockedByCSP: false };
    const { result } = await session.send("Runtime.evaluate", options);
    await session.detach();
    // As `evaluateJavascript` answers.
    send("result", request, JSON.stringify(result.value ?? null));
  },
  async capture(request, type) {
    const image = await page.playwright.screenshot({ type });
    send("captured", request, image.toString("base64"), page.playwright.viewportSize().width);
  },
  click: (selector) => page.click(selector),
  type: (selector, text) => page.type(selector, text),
};

try {
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, ...words] = line.split(" ").map((word) => decodeURIComponent(word.replaceAll("+", " ")));
    await orders[name](...words);
  }
} finally {
  await browser.close();
}
