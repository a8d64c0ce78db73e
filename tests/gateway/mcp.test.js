// `easel mcp`, as the official TypeScript client sees it.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repoPath, tempDir, until } from "../browser/harness/index.js";
import { pngSize, watchedBrowser } from "./harness/desktop.js";
import { startMcp } from "./harness/mcp.js";

const FORM = readFileSync(repoPath("tests/gateway/form.jsonl"), "utf8");

test("a client pushes a form, takes a picture and receives the tap", async (t) => {
  const browser = watchedBrowser(t);
  const mcp = await startMcp(t, ["--headless", "--browser", browser.program]);
  const { tools } = await mcp.client.listTools();
  assert.deepEqual(
    tools.map(({ name }) => name),
    ["canvas", "create_document", "wait_for_action"],
  );

  await mcp.canvas("present");
  const empty = await mcp.canvas("snapshot");
  assert.deepEqual(JSON.parse(await mcp.canvas("a2ui_push", { jsonl: FORM })), { ok: true, surfaces: ["order"] });
  const picture = await mcp.canvas("snapshot");
  assert.deepEqual(pngSize(picture), { width: 780, height: 1688 });
  assert.ok(!picture.equals(empty));

  const tap = mcp.nextAction();
  const page = await browser.page();
  await page.getByLabel("Name").pressSequentially("Ada");
  await page.getByRole("button", { name: "Send" }).click();
  const { timestamp, ...action } = await tap;
  assert.deepEqual(action, { name: "submit", context: { name: "Ada" }, surfaceId: "order", sourceComponentId: "send" });
  assert.ok(Date.parse(timestamp));
  assert.match(await mcp.canvas("snapshot", { outputFormat: "outline" }), /Ada/);
});

test("taps wait in order to be read, and neither a timeout nor a cancelled wait loses one", async (t) => {
  const mcp = await startMcp(t, ["--headless"]);
  await mcp.show("<script>const send = (name) => OpenClaw.sendUserAction({ name })</script>");
  assert.deepEqual(JSON.parse(await mcp.call("wait_for_action", { timeoutMs: 10 })), { actions: [], timedOut: true });
  const cancellation = new AbortController();
  const cancelled = mcp.call("wait_for_action", {}, { signal: cancellation.signal });
  // The server starts calls in order, so the wait has begun once a later call is answered.
  await mcp.evaluate("1");
  cancellation.abort();
  await assert.rejects(cancelled);
  await act(mcp, "send('first')");
  await act(mcp, "send('second')");
  const { actions } = JSON.parse(await mcp.call("wait_for_action"));
  assert.deepEqual(
    actions.map(({ name }) => name),
    ["first", "second"],
  );
});

test("one call draws Express with a file's data and an app's catalog, and waits for the tap", async (t) => {
  const cwd = tempDir(t);
  writeFileSync(join(cwd, "watts.json"), "[1, 2, 6]");
  const mcp = await startMcp(t, ["--headless", "--catalog", repoPath("examples/chart/catalog.json")], { cwd });
  assert.match((await mcp.client.listTools()).tools[0].description, /^LineChart\(/m);
  const jsonl = `root = Column([LineChart("Sun", $/w), Button("Go", action=Event("go", {total: sum($/w)}))])`;
  const answer = mcp.canvas("a2ui_push", { jsonl, data: { "/w": "watts.json" }, wait: true });
  await until(async () => (await mcp.evaluate("document.querySelector('polyline').points.length")) === "3");
  await mcp.evaluate("document.querySelector('.Button').click()");
  const { ok, actions } = JSON.parse(await answer);
  assert.deepEqual([ok, actions.map(({ context }) => context)], [true, [{ total: 9 }]]);
});

test("an Image shows a picture from the allowed folder, whose own page does not replace A2UI", async (t) => {
  const cwd = tempDir(t);
  writeFileSync(join(cwd, "index.html"), "<title>A project</title>");
  writeFileSync(join(cwd, "a.png"), readFileSync(repoPath("docs/screenshot.png")));
  const mcp = await startMcp(t, ["--headless"], { cwd });
  await mcp.canvas("present");
  assert.notEqual(await mcp.evaluate("document.title"), "A project");
  await mcp.canvas("a2ui_push", { jsonl: `root = Image("a.png")` });
  await until(async () => (await mcp.evaluate("document.images[0].naturalWidth > 0")) === "true");
});

test("an error that a push has given ends that call's wait, and no later one", async (t) => {
  const mcp = await startMcp(t, ["--headless"]);
  const jsonl = `$/day = "soon"\nroot = Button(Text(formatDate($/day, "d")), action=Event("go"))`;
  const { warnings, actions } = JSON.parse(await mcp.canvas("a2ui_push", { jsonl, wait: true }));
  assert.deepEqual([warnings.map(({ code }) => code), actions], [["EXPRESSION_ERROR"], undefined]);
  await act(mcp, "document.querySelector('.Button').click()");
  assert.deepEqual(Object.keys(JSON.parse(await mcp.call("wait_for_action"))), ["actions"]);
});

const message = (body) => JSON.stringify({ version: "1.0", ...body });
const event = { name: "approve", context: { round: { "@path": "/round" } } };
const APPROVE = [
  { id: "root", component: "Button", child: "label", action: { event } },
  { id: "label", component: "Text", text: "Approve" },
];
const APPROVAL = message({ createSurface: { surfaceId: "s", components: APPROVE } });

/** Runs `script` in the page, and waits until the action that it sends has been delivered. */
const act = (mcp, script) =>
  mcp.evaluate(
    `new Promise((resolve) => { addEventListener("openclaw:a2ui-action-status", () => resolve()); ${script} })`,
  );

/** The names of the next result's action and of its outdated one. */
async function nextNames(mcp) {
  const { actions, outdated = [] } = JSON.parse(await mcp.call("wait_for_action"));
  return [actions[0]?.name, outdated[0]?.name];
}

test("a tap on A2UI that has since been replaced is given as outdated, never as the answer", async (t) => {
  const mcp = await startMcp(t, ["--headless"]);
  const push = (jsonl) => mcp.canvas("a2ui_push", { jsonl });
  const reset = () => mcp.canvas("a2ui_reset");
  let round = 0;
  const tapAnew = async () => {
    await reset();
    // With the same context, a tap this quick would be a repeat of the last.
    await push(APPROVAL + message({ updateDataModel: { surfaceId: "s", path: "/round", value: ++round } }));
    await act(mcp, "document.querySelector('.Button').click()");
  };
  for (const replace of [
    () => reset().then(() => push(APPROVAL)),
    () => push(message({ deleteSurface: { surfaceId: "s" } }) + APPROVAL),
    () => push(message({ updateComponents: { surfaceId: "s", components: APPROVE } })),
    () => mcp.show("<p>Approve?</p>"),
    reset,
  ]) {
    await tapAnew();
    await replace();
    assert.deepEqual(await nextNames(mcp), [undefined, "approve"], String(replace));
  }

  await tapAnew();
  const [, , names] = await Promise.all([reset(), push(APPROVAL), nextNames(mcp)]);
  assert.deepEqual(names, [undefined, "approve"], "a wait that is sent before the change has ended");

  await tapAnew();
  await push(message({ updateDataModel: { surfaceId: "s", path: "/clock", value: 1 } }));
  await push(APPROVAL.replace('"s"', '"other"'));
  await assert.rejects(push(`${message({ deleteSurface: { surfaceId: "s" } })}{"type":"form"}`));
  await mcp.canvas("present");
  assert.deepEqual(await nextNames(mcp), ["approve", undefined]);
});

test("an action of a page that has since been replaced is outdated, and one of the new page is not", async (t) => {
  const mcp = await startMcp(t, ["--headless"]);
  const create = (id, value) =>
    mcp.call("create_document", { id, kind: "html_bundle", entrypoint: { type: "html", value } });
  const target = JSON.parse(await create("ask", "<p>Approve?</p>")).entryUrl;
  for (const replace of [
    () => mcp.canvas("present", { target }),
    () => mcp.canvas("a2ui_push", { jsonl: APPROVAL }),
    () => create("ask", "<p>Approve more?</p>"),
  ]) {
    await mcp.canvas("present", { target });
    await act(mcp, "OpenClaw.sendUserAction({ name: 'approve' })");
    await replace();
    assert.deepEqual(await nextNames(mcp), [undefined, "approve"], String(replace));
  }
  await mcp.show("<script>OpenClaw.sendUserAction({ name: 'loaded' })</script>");
  await create("unrelated", "<p>Later</p>");
  assert.deepEqual(await nextNames(mcp), ["loaded", undefined]);
});

test("a document that is created again changes on screen", async (t) => {
  const mcp = await startMcp(t, ["--headless"]);
  const create = (value) =>
    mcp.call("create_document", { id: "chart", kind: "html_bundle", entrypoint: { type: "html", value } });
  await mcp.canvas("present", { target: JSON.parse(await create("<title>First</title>")).entryUrl });
  await create("<title>Second</title>");
  await until(async () => (await mcp.evaluate("document.title")) === "Second", "the new page");
});

test("a bad call is a tool error that the model can act on", async (t) => {
  const mcp = await startMcp(t, ["--headless"]);
  await assert.rejects(mcp.canvas("a2ui_push", { jsonl: `${FORM}{"type":"form"}` }), /line 3/);
  await assert.rejects(mcp.canvas("draw"), /Unknown action: draw/);
  await assert.rejects(mcp.call("create_document", { kind: "html_bundle" }), /entrypoint/);
  await assert.rejects(mcp.call("wait_for_action", { timeoutMs: -1 }), /timeoutMs/);
  await assert.rejects(mcp.call("paint"), /unknown tool: paint/);
});

test("files are read in the working directory, unless that is the home directory", async (t) => {
  const home = tempDir(t);
  const project = join(home, "project");
  mkdirSync(project);
  writeFileSync(join(project, "form.jsonl"), FORM);
  writeFileSync(join(home, "private.html"), "private");
  const document = { kind: "html_bundle", entrypoint: { type: "path", value: join(home, "private.html") } };

  const inProject = await startMcp(t, ["--headless"], { cwd: project, env: { HOME: home } });
  assert.equal(JSON.parse(await inProject.canvas("a2ui_push", { jsonlPath: "form.jsonl" })).ok, true);
  await assert.rejects(inProject.call("create_document", document), /outside/);
  await inProject.client.close();

  const atHome = await startMcp(t, ["--headless"], { cwd: home, env: { HOME: home } });
  await assert.rejects(atHome.canvas("a2ui_push", { jsonlPath: "project/form.jsonl" }), /outside allowed roots/);
  await assert.rejects(atHome.call("create_document", document), /outside/);
  await atHome.client.close();
});
