import assert from "node:assert/strict";
import { once } from "node:events";
import { closeSync, openSync, renameSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { serveFiles } from "./documents/support.js";
import { inEachBrowser } from "./harness/index.js";

const COLLECT_STATUSES = `<script>
  globalThis.statuses = [];
  addEventListener("openclaw:a2ui-action-status", ({ detail }) => statuses.push(detail));
</script>`;

/** A link to `url` that the test can break. */
async function unreliableLink(t, url) {
  const sockets = new Set();
  const link = {
    losesAnswers: false,
    refusesSockets: false,
    cut: () => [...sockets].map((socket) => socket.destroy()),
  };
  const server = createServer((page) => {
    const host = connect(new URL(url).port, "127.0.0.1");
    for (const socket of [page, host]) sockets.add(socket.on("error", () => {}));
    page.on("data", (data) => (link.refusesSockets && data.includes("websocket") ? page.destroy() : host.write(data)));
    host.on("data", (data) => link.losesAnswers || page.write(data));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => link.cut(server.close()));
  return Object.assign(link, { url: url.replace(/:\d+/, `:${server.address().port}`) });
}

const nextName = async (easel) => (await easel.nextJson()).userAction.name;

inEachBrowser("the bridge", (browser) => {
  test("holds 1,000 actions that wait, and fails the next by naming that limit", async (t) => {
    const easel = await serveFiles(t, { "index.html": COLLECT_STATUSES }, "--allow-host", "127.0.0.1");
    const link = await unreliableLink(t, easel.url);
    link.refusesSockets = true;
    const page = await browser.open(t, link.url);
    await page.evaluate(() => {
      for (let n = 1; n <= 1001; n++) OpenClaw.sendUserAction({ id: `${n}`, name: "tap" });
    });
    await page.waitFor(() => statuses.length);
    const statuses = await page.evaluate(() => globalThis.statuses.map(({ id, ok, error }) => [id, ok, error]));
    assert.deepEqual(statuses, [["1001", false, "over the limit of 1000 actions waiting"]]);
  });

  test("comes before the first script, with reload off, and leaves the page as it was", async (t) => {
    const html = `<!doctype html><html><head>
      <meta charset="windows-1252">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-own'">
      <script nonce="own">OpenClaw.sendUserAction({ name: "caf\xe9", context: { mode: document.compatMode } })</script>
      <script>globalThis.forbidden = true</script>`;
    const easel = await serveFiles(t, { "index.html": Buffer.from(html, "latin1") }, "--no-reload");
    const page = await browser.open(t, easel.url);
    const { name, context } = (await easel.nextJson()).userAction;
    assert.deepEqual([name, context], ["café", { mode: "CSS1Compat" }]);
    assert.equal(await page.evaluate(() => "forbidden" in globalThis), false);
  });

  test("has all four functions, also on a page opened with ?oc_cap, and reports refusals", async (t) => {
    const easel = await serveFiles(t, {
      "sub/a.html": `${COLLECT_STATUSES}<script src="a.js"></script>`,
      "sub/a.js": "globalThis.loaded = true",
    });
    const page = await browser.open(t, easel.url.replace(/\/__openclaw__\/cap\/([^/]+)(.*)/, "$2sub/a.html?oc_cap=$1"));
    const accepted = await page.evaluate(() => [
      globalThis.loaded,
      OpenClaw.sendUserAction({ id: "1", name: "a" }),
      openclawSendUserAction({ id: "2", name: "b" }),
      OpenClaw.postMessage({ userAction: { id: "3", name: "c" } }),
      openclawPostMessage('{"id":"4","name":"d"}'),
      OpenClaw.sendUserAction({ id: "5" }),
      OpenClaw.sendUserAction({ id: "6", name: "big", context: { text: "x".repeat(300_000) } }),
    ]);
    assert.deepEqual(accepted, [true, true, true, true, true, true, false]);
    for (const name of "abcd") assert.equal(await nextName(easel), name);
    await page.waitFor(() => statuses.length === 6);
    assert.deepEqual(await page.evaluate(() => statuses.map(({ id, ok, error }) => `${id} ${ok} ${error}`).sort()), [
      ...["1 true ", "2 true ", "3 true ", "4 true "],
      "5 false the action has no `name`",
      "6 false the action is over the limit of 262144 bytes",
    ]);
  });

  test("delivers each action once, through lost answers, reconnects and a reload", async (t) => {
    const easel = await serveFiles(t, { "index.html": COLLECT_STATUSES }, "--allow-host", "127.0.0.1");
    const link = await unreliableLink(t, easel.url);
    const page = await browser.open(t, link.url);
    const send = (name) => page.evaluate((name) => OpenClaw.sendUserAction({ id: name, name }), name);
    await send("first");
    await page.waitFor(() => statuses.length === 1);

    link.losesAnswers = true;
    await send("unanswered");
    assert.deepEqual([await nextName(easel), await nextName(easel)], ["first", "unanswered"]);
    Object.assign(link, { losesAnswers: false, refusesSockets: true }).cut();
    await send("offline");
    await page.reload();
    link.refusesSockets = false;
    await send("last");

    await page.waitFor(() => statuses.length === 3);
    assert.deepEqual(await page.evaluate(() => statuses.map(({ id, ok }) => ok && id)), [
      "unanswered",
      "offline",
      "last",
    ]);
    assert.deepEqual([await nextName(easel), await nextName(easel)], ["offline", "last"]);
    assert.equal(easel.lines.length, 4);
  });

  test("hands over the unsent actions of a page and of its frame", async (t) => {
    const files = { "index.html": '<iframe src="frame.html"></iframe>', "frame.html": "", "next.html": "" };
    const easel = await serveFiles(t, files, "--allow-host", "127.0.0.1");
    const link = Object.assign(await unreliableLink(t, easel.url), { refusesSockets: true });
    const page = await browser.open(t, link.url);
    await page.evaluate(() => {
      OpenClaw.sendUserAction({ name: "page" });
      frames[0].OpenClaw.sendUserAction({ name: "frame" });
    });
    await page.goto(`${link.url}next.html`);
    link.refusesSockets = false;
    assert.deepEqual([await nextName(easel), await nextName(easel)].sort(), ["frame", "page"]);
  });

  test("delivers text that was cut inside an emoji", async (t) => {
    const easel = await serveFiles(t, { "index.html": "" });
    const page = await browser.open(t, easel.url);
    await page.evaluate(() => {
      const name = "😀😀".slice(0, 3);
      OpenClaw.sendUserAction({ name });
      OpenClaw.postMessage(`{"name":"${name}"}`);
    });
    assert.deepEqual([await nextName(easel), await nextName(easel)], ["😀\uFFFD", "😀\uFFFD"]);
  });

  test("fails an action that could never be sent, and does not send it later", async (t) => {
    const easel = await serveFiles(t, { "index.html": COLLECT_STATUSES }, "--allow-host", "127.0.0.1");
    const link = Object.assign(await unreliableLink(t, easel.url), { refusesSockets: true });
    const page = await browser.open(t, link.url);
    // Takes over the timer after which the bridge gives up, and fires it once a connection has failed.
    const delays = await page.evaluate(async () => {
      const [realSetTimeout, timers] = [setTimeout, []];
      globalThis.setTimeout = (fire, delay) => timers.push({ fire, delay });
      OpenClaw.sendUserAction({ id: "1", name: "lost" });
      // The bridge's next timer is the one with which it retries a failed connection.
      await new Promise((failed) => {
        globalThis.setTimeout = (...args) => {
          failed();
          return realSetTimeout(...args);
        };
      });
      globalThis.setTimeout = realSetTimeout;
      for (const { fire } of timers) fire();
      return timers.map(({ delay }) => delay);
    });
    assert.deepEqual(delays, [30_000]);
    assert.deepEqual(await page.waitFor(() => statuses[0]), { id: "1", ok: false, error: "host not connected" });
    link.refusesSockets = false;
    await page.evaluate(() => OpenClaw.sendUserAction({ name: "next" }));
    assert.equal(await nextName(easel), "next");
  });

  test("says that the outcome is unknown when the host dies with an action in flight", async (t) => {
    const easel = await serveFiles(t, { "index.html": COLLECT_STATUSES }, "--allow-host", "127.0.0.1");
    const link = await unreliableLink(t, easel.url);
    const page = await browser.open(t, link.url);
    await page.evaluate(() => OpenClaw.sendUserAction({ id: "1", name: "answered" }));
    await page.waitFor(() => statuses.length === 1);
    link.losesAnswers = true;
    await page.evaluate(() => {
      const realSetTimeout = setTimeout;
      globalThis.setTimeout = (fire, delay) => realSetTimeout(fire, delay === 30_000 ? 0 : delay);
      OpenClaw.sendUserAction({ id: "2", name: "in flight" });
    });
    assert.deepEqual([await nextName(easel), await nextName(easel)], ["answered", "in flight"]);
    await easel.stop("SIGKILL");
    link.cut();
    const error = "the host was lost, so it is unknown whether the action was delivered";
    assert.deepEqual(await page.waitFor(() => statuses[1]), { id: "2", ok: false, error });
  });

  test("reloads the page once for each save, however it is made", async (t) => {
    const html = (text) =>
      `<title>${text}</title><script>sessionStorage.loads = +(sessionStorage.loads ?? 0) + 1;
        fetch("video.mp4", { method: "HEAD" })</script>`;
    const easel = await serveFiles(t, { "index.html": html("first") });
    const page = await browser.open(t, easel.url);
    const index = join(easel.root, "index.html");
    const assertLoads = async (count, title) => {
      await page.waitFor((count) => sessionStorage.loads >= count, count);
      // Time for a second reload, which must not come.
      await sleep(1000);
      assert.deepEqual(await page.evaluate(() => [+sessionStorage.loads, document.title]), [count, title]);
    };

    writeFileSync(index, html("saved"));
    await assertLoads(2, "saved");

    writeFileSync(join(easel.root, ".index.html.tmp"), html("renamed"));
    renameSync(join(easel.root, ".index.html.tmp"), index);
    await assertLoads(3, "renamed");

    const video = openSync(join(easel.root, "video.mp4"), "w");
    for (let piece = 0; piece < 10; piece++) {
      writeSync(video, Buffer.alloc(5_000_000));
      await sleep(150);
    }
    closeSync(video);
    await assertLoads(4, "renamed");
  });

  test("brings a page back when its deleted file returns", async (t) => {
    const easel = await serveFiles(t, { "a.html": "<title>here</title>" });
    const page = await browser.open(t, `${easel.url}a.html`);
    rmSync(join(easel.root, "a.html"));
    await page.waitFor(() => document.title === "Not found");
    writeFileSync(join(easel.root, "a.html"), "<title>back</title>");
    await page.waitFor(() => document.title === "back");
  });
});
