import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { build } from "vite";
import { assetsIn, documentStore, fixture, htmlDocument } from "./documents/support.js";
import { inEachBrowser, repoPath, tempDir } from "./harness/index.js";

const bundle = (id, folder, ...more) => ({
  id,
  kind: "html_bundle",
  entrypoint: { type: "path", value: join(folder, "index.html") },
  assets: [...assetsIn(folder), ...more],
});

const colorOf = (selector) => getComputedStyle(document.querySelector(selector)).color;

async function leaveSecrets() {
  localStorage.setItem("secret", "a");
  await new Promise((done) => {
    indexedDB.open("secret").onsuccess = ({ target }) => done(target.result.close());
  });
}

const findSecrets = async () => [...Object.keys(localStorage), ...(await indexedDB.databases()).map((db) => db.name)];

inEachBrowser("documents", (browser) => {
  test("an ordinary agent page works unchanged and sends an action", async (t) => {
    const store = documentStore(t);
    const chart = { logicalPath: "vendor/chart.js", sourcePath: "node_modules/chart.js/dist/chart.umd.js" };
    await store.create(bundle("sales", fixture("dashboard"), chart));
    const easel = await store.open("sales");
    const page = await browser.open(t, easel.url);
    await page.waitFor(() => globalThis.ready);
    assert.equal(await page.evaluate(() => document.querySelector("h1").textContent), "Café sales");
    assert.equal(await page.evaluate(colorOf, "h1"), "rgb(0, 128, 0)");
    await page.waitFor(() => {
      const canvas = document.querySelector("canvas");
      const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
      return new Uint32Array(pixels.buffer).filter((pixel) => pixel === 0xff0000ff).length > 1000;
    });

    await page.type("input", "good week");
    await page.reload();
    await page.waitFor(() => globalThis.ready);
    await page.click("button");
    const { userAction } = await easel.nextJson();
    assert.deepEqual([userAction.name, userAction.context], ["save", { note: "good week", sum: 16 }]);
    assert.deepEqual(await page.waitFor(() => globalThis.lastStatus), { id: userAction.id, ok: true, error: "" });
  });

  test("a default Vite build works, and its entry runs once", async (t) => {
    const [store, outDir] = [documentStore(t), tempDir(t)];
    await build({ root: fixture("vite-app"), logLevel: "silent", build: { outDir } });
    await store.create(bundle("app", outDir), outDir);
    const easel = await store.open("app");
    const page = await browser.open(t, easel.url);
    await page.waitFor(() => globalThis.starts && document.querySelector("img").naturalWidth === 12);
    assert.equal(await page.evaluate(colorOf, "button"), "rgb(0, 0, 255)");
    await page.click("button");
    assert.deepEqual((await easel.nextJson()).userAction.context, { clicks: 1, starts: 1 });
  });

  test("a video seeks", async (t) => {
    const store = documentStore(t);
    await store.create({ id: "v", kind: "video_asset", entrypoint: { type: "path", value: fixture("minute.webm") } });
    const page = await browser.open(t, (await store.open("v")).url);
    await page.waitFor(() => document.querySelector("video").readyState >= 1);
    const reached = await page.evaluate(async () => {
      const video = document.querySelector("video");
      video.pause();
      video.currentTime = 45;
      await new Promise((done) => video.addEventListener("seeked", done));
      return [Math.round(video.currentTime), video.videoWidth];
    });
    assert.deepEqual(reached, [45, 64]);
  });

  test("a PDF's wrapper page loads it once, across the page, above a link to it", async (t) => {
    const [store, sources] = [documentStore(t), tempDir(t)];
    writeFileSync(join(sources, "a #1.pdf"), "%PDF-1.4");
    await store.create({ id: "p", kind: "document", entrypoint: { type: "path", value: "a #1.pdf" } }, sources);
    const page = await browser.open(t, (await store.open("p")).url);
    await page.waitFor(() => frames.length > 0);
    const seen = await page.evaluate(async () => {
      const [viewer, link] = document.querySelectorAll("object, a");
      const fits = viewer.offsetWidth === innerWidth && viewer.offsetHeight + link.offsetHeight === innerHeight;
      return [frames.length, fits, await (await fetch(link.href)).text()];
    });
    assert.deepEqual(seen, [1, true, "%PDF-1.4"]);
  });

  test("a document shown beside another can read neither its files nor its storage", async (t) => {
    const store = documentStore(t);
    await store.create(htmlDocument("a", "<p>secret"));
    await store.create(htmlDocument("b", "<p>curious"));
    const [a, b] = [await store.open("a"), await store.open("b")];
    const page = await browser.open(t, a.url);
    await page.evaluate(leaveSecrets);
    await page.goto(b.url);
    assert.deepEqual(await page.evaluate(findSecrets), []);
    const attempts = ["../a/index.html", "/__openclaw__/canvas/documents/a/index.html", a.url];
    const outcomes = await page.evaluate(
      (urls) =>
        Promise.all(
          urls.map((url) =>
            fetch(url).then(
              (reply) => reply.status,
              () => "blocked",
            ),
          ),
        ),
      attempts,
    );
    assert.deepEqual(outcomes, [404, 403, "blocked"]);

    // Nor can it carry its own page over to the other's origin.
    await page.goto(new URL(new URL(b.url).pathname, a.url).href.replace("index.html", ""));
    assert.doesNotMatch(await page.evaluate(() => document.documentElement.textContent), /curious/);
    await page.goto(a.url);
    assert.deepEqual(await page.evaluate(findSecrets), ["secret", "secret"]);
  });

  test("a document shown later on the same port inherits no storage", async (t) => {
    const store = documentStore(t);
    await store.create(htmlDocument("a", "<p>a"));
    await store.create(htmlDocument("b", "<script>globalThis.atStart = localStorage.length</script>"));
    const a = await store.open("a");
    const page = await browser.open(t, a.url);
    await page.evaluate(leaveSecrets);
    await a.stop();
    await page.goto((await store.open("b", "--port", new URL(a.url).port)).url);
    assert.equal(await page.evaluate(() => globalThis.atStart), 0);
    assert.deepEqual(await page.evaluate(findSecrets), []);
  });

  test("the example gateway serves a sandboxed page, mounted and standalone", async (t) => {
    const store = documentStore(t);
    const script = `
      const manifest = await (await fetch("manifest.json")).json();
      OpenClaw.sendUserAction({ name: "hello", context: { id: manifest.id, origin: self.origin } });`;
    writeFileSync(join(store.state, "main.js"), script);
    const assets = [{ logicalPath: "main.js", sourcePath: "main.js" }];
    await store.create({ ...htmlDocument("a", '<script type="module" src="/main.js"></script>'), assets }, store.state);
    const program = repoPath(process.env.CARGO_TARGET_DIR ?? "target", "debug/examples/gateway");
    const gateway = spawn(program, [store.state, "0"], { env: { GATEWAY_TOKEN: "credential" } });
    t.after(() => gateway.kill());
    await once(gateway, "spawn").catch(() => assert.fail("Build it: cargo build -p easel-core --examples"));
    const lines = createInterface({ input: gateway.stdout })[Symbol.asyncIterator]();
    const origin = (await lines.next()).value;
    assert.equal((await fetch(`${origin}/refresh`, { method: "POST" })).status, 401);

    const page = await browser.open(t, "about:blank");
    for (const query of ["", "?standalone"]) {
      const request = { method: "POST", headers: { authorization: "Bearer credential" } };
      const { canvasHostUrl } = await (await fetch(`${origin}/refresh${query}`, request)).json();
      assert.equal(canvasHostUrl.startsWith(`${origin}/`), !query);
      await page.goto(`${canvasHostUrl}/__openclaw__/canvas/documents/a/`);
      assert.deepEqual(JSON.parse((await lines.next()).value).userAction.context, { id: "a", origin: "null" });
    }
  });
});
