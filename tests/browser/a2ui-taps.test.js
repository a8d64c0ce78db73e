// A tap means what was on screen when the finger went down. Chromium gets real touches. WebKitGTK has none, and turns
// the same presses into a mouse's.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as a2ui from "./harness/a2ui.js";
import { installClock, installNetwork } from "./harness/fakes.js";
import { inEachBrowser } from "./harness/index.js";

const { button, column, components, create, data, field, node, preview, settled, shows, text } = a2ui;

const CHANGED = "This changed before your tap arrived";

async function open(t, browser, model, ...parts) {
  const shown = await preview(t, browser, [create(), data("/", model), components(...parts)], { touch: true });
  const { page, easel } = shown;
  await page.waitFor(() => document.querySelector("button"));
  for (const script of [installNetwork, installClock]) await page.evaluate(script);
  await settled(page);
  const centre = (selector, index = 0) =>
    page.evaluate(
      async (selector, index) => {
        await Promise.all(
          [...document.querySelectorAll("dialog")].flatMap((el) => el.getAnimations().map((a) => a.finished)),
        );
        const { x, y, width, height } = document.querySelectorAll(selector)[index].getBoundingClientRect();
        return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
      },
      selector,
      index,
    );
  const tapAt = async (point) => {
    await page.fingerDown(point);
    await page.fingerUp();
  };
  return {
    ...shown,
    centre,
    tapAt,
    /** A deliberate tap, well after any other. */
    async tap(selector, index) {
      await page.evaluate(() => clock.advance(1000));
      await tapAt(await centre(selector, index));
    },
    /** Pushes, and resolves once the frame has reached the page, whether or not it is shown. */
    async pushUnderFinger(...messages) {
      await page.evaluate(() => {
        globalThis.arrived = new Promise((done) => network.socket.addEventListener("message", () => done()));
      });
      shown.push(...messages);
      await page.evaluate(() => arrived);
    },
    /** Ends the preview, and gives the value of each action that it got. */
    async sent() {
      await settled(page);
      await easel.stop();
      return easel.lines.map((line) => JSON.parse(line).action.context.value);
    },
  };
}

const payment = (t, browser) =>
  open(
    t,
    browser,
    { sum: "10 EUR to Alice", note: "", pin: "" },
    column("root", "sum", "note", "pin", "approve"),
    text("sum", { path: "/sum" }),
    field("note", "/note"),
    field("pin", "/pin", { variant: "obscured" }),
    button("approve", "/sum"),
  );

const rows = (names) => [...names].map((name) => ({ name }));

const list = (t, browser, names = "ABC") =>
  open(
    t,
    browser,
    { l: rows(names) },
    node("root", "Column", { children: { componentId: "row", path: "/l" } }),
    node("row", "Row", { children: ["remove", "name"] }),
    text("name", { path: "name" }),
    button("remove", "name"),
  );

const sheet = [
  node("root", "Column", { children: [...Array(12).fill("space"), "modal"] }),
  node("space", "Text", { text: "Space", variant: "h1" }),
  node("modal", "Modal", { trigger: "opener", content: "body" }),
  text("opener", "Delete…"),
  column("body", "hint", "confirm"),
  text("hint", { path: "/hint" }),
  button("confirm", "/hint"),
];

const isOpen = () => document.querySelector("dialog").open;
const isClosed = () => !document.querySelector("dialog").open;
const isBusy = () => document.querySelector(".Button").hasAttribute("aria-busy");

inEachBrowser("taps", (browser) => {
  test("a double tap, or three taps while offline, books once", async (t) => {
    const { page, centre, tapAt, sent } = await payment(t, browser);
    const point = await centre(".Button");
    await page.evaluate(() => network.cut(false));
    for (const pause of [0, 300, 2000]) {
      await page.evaluate((ms) => clock.advance(ms), pause);
      await tapAt(point);
    }
    await page.evaluate(() => network.restore());
    await page.waitFor(() => network.statuses.length === 3);
    assert.deepEqual(await sent(), ["10 EUR to Alice"]);
  });

  test("the second half of a double tap does not remove the row that has moved up", async (t) => {
    const { page, push, centre, tapAt, tap, sent } = await list(t, browser);
    const point = await centre(".Button");
    await tapAt(point);
    await page.waitFor(() => network.statuses.length);
    push(data("/l", rows("BC")));
    await page.waitFor(() => document.querySelectorAll(".Button").length === 2);
    await page.evaluate(() => clock.advance(300));
    await tapAt(point);
    await tap(".Button", 1);
    assert.deepEqual(await sent(), ["A", "C"]);
  });

  test("quick taps on neighbours that have not moved all count", async (t) => {
    const { centre, tapAt, sent } = await list(t, browser);
    const [first, second] = [await centre(".Button", 0), await centre(".Button", 1)];
    await tapAt({ ...first, y: first.y + 15 });
    await tapAt({ ...second, y: second.y - 15 });
    assert.deepEqual(await sent(), ["A", "B"]);
  });

  test("a double tap on a modal's trigger opens it, and presses nothing", async (t) => {
    for (const parts of [sheet, [column("root", "modal"), ...sheet.slice(2)]]) {
      const { page, centre, tapAt, sent } = await open(t, browser, { hint: "Sure?" }, ...parts);
      await page.evaluate(() => scrollTo(0, 1e4));
      const point = await centre(".trigger");
      await tapAt(point);
      await page.waitFor(isOpen);
      await centre("dialog");
      await tapAt(point);
      await settled(page);
      assert.equal(await page.evaluate(isOpen), true);
      assert.deepEqual(await sent(), []);
    }
  });

  test("a press is its own row's while rows are inserted, deleted or written over", async (t) => {
    for (const change of [
      data("/l", rows("XABC")),
      data("/l", rows("BC")),
      data("/l/1", { name: "X" }),
      data("/l/1"),
    ]) {
      const { page, centre, pushUnderFinger, sent } = await list(t, browser);
      await page.fingerDown(await centre(".Button", 1));
      await pushUnderFinger(change);
      await page.fingerUp();
      await page.waitFor(() => network.statuses.length);
      assert.deepEqual(await sent(), ["B"]);
    }
  });

  test("a finger that rests lets the screen go on, and its tap then counts for nothing", async (t) => {
    const { page, centre, pushUnderFinger, sent } = await payment(t, browser);
    await page.fingerDown(await centre(".Button"));
    await pushUnderFinger(data("/sum", "900 EUR to Bob"));
    await page.evaluate(() => clock.advance(3000));
    await shows(page, "Bob");
    await page.fingerUp();
    assert.deepEqual(await sent(), []);
  });

  test("each tap on a dashboard that never stops changing succeeds with what it showed", async (t) => {
    const { page, push, tap, easel } = await list(t, browser, "0");
    await page.evaluate(() => {
      globalThis.seen = [];
      addEventListener("pointerdown", () => seen.push(document.querySelector(".Row > .Text").textContent), true);
    });
    let reading = 0;
    const ticker = setInterval(() => push(data("/l", [{ name: String(++reading) }])), 2);
    t.after(() => clearInterval(ticker));
    const sent = [];
    for (let round = 0; round < 5; round++) {
      await page.waitFor(() => document.querySelector(".Row > .Text").textContent !== (seen.at(-1) ?? "0"));
      await tap(".Button");
      sent.push((await easel.nextJson()).action.context.value);
    }
    clearInterval(ticker);
    assert.deepEqual(sent, await page.evaluate(() => seen));
  });

  test("a tap made offline never approves what the agent has put there since", async (t) => {
    const { page, push, tap, sent, easel } = await payment(t, browser);
    await page.evaluate(() => network.cut(false));
    await tap(".Button");
    push(data("/sum", "900 EUR to Bob"));
    await a2ui.served(easel, "Bob");
    await page.evaluate(() => network.restore());
    await shows(page, CHANGED);
    await shows(page, "Bob");
    assert.deepEqual(await sent(), []);
  });

  test("a late tap on a row that has gone says so in a user's words", async (t) => {
    const { page, push, tap, easel } = await list(t, browser);
    await page.evaluate(() => network.cut(false));
    await tap(".Button");
    push(data("/l", rows(["Gone"])));
    await a2ui.served(easel, "Gone");
    await page.evaluate(() => network.restore());
    await shows(page, "This is no longer available.");
  });

  test("what was done in a row stays with its record, and another record starts clean", async (t) => {
    const order = (orderId) => ({ orderId, name: `Order ${orderId}` });
    const { page, push, tap } = await open(
      t,
      browser,
      { l: [order(1), order(2)] },
      node("root", "Column", { children: { componentId: "row", path: "/l" } }),
      column("row", "name", "tick", "note", "modal"),
      text("name", { path: "name" }),
      node("tick", "CheckBox", { label: "Tick", value: false }),
      node("note", "TextField", { label: "Note" }),
      node("modal", "Modal", { trigger: "name", content: "name" }),
    );
    const state = () =>
      page.evaluate(() =>
        [...document.querySelectorAll(".Column .Column")].map((row) => {
          const [tick, note] = row.querySelectorAll("input");
          return [tick.checked, note.value, row.querySelector("dialog").open].filter(Boolean).length;
        }),
      );
    await tap(".tick", 1);
    await page.type(".Column .Column:last-child .box", "mine");
    await tap(".trigger", 1);
    push(data("/l", [{ ...order(2), name: "Renamed" }, order(3)]));
    await shows(page, "Renamed");
    await settled(page);
    assert.deepEqual(await state(), [3, 0]);
    push(data("/l/0", order(9)));
    await shows(page, "Order 9");
    assert.deepEqual(await state(), [0, 0]);
    await tap(".tick", 0);
    await settled(page);
    push(data("/l"), data("/l", [order(7), order(8)]));
    await shows(page, "Order 8");
    assert.deepEqual(await state(), [0, 0]);
  });

  test("a button shows that it was sent, until the agent answers or for ten seconds", async (t) => {
    for (const isAnswered of [true, false]) {
      const { page, push, tap } = await payment(t, browser);
      await tap(".Button");
      await page.waitFor(() => network.statuses.length === 1);
      await page.evaluate(() => clock.advance(9000));
      assert.equal(await page.evaluate(isBusy), true);
      if (isAnswered) push(data("/sum", "Done"));
      else await page.evaluate(() => clock.advance(1000));
      await page.waitFor(() => !document.querySelector("[aria-busy]"));
    }
  });

  test("a modal closes on Confirm, and opens again only for an answer inside it", async (t) => {
    const parts = [column("root", "modal", "count"), text("count", { path: "/count" }), ...sheet.slice(2)];
    const { page, push, tap } = await open(t, browser, { hint: "Sure?" }, ...parts);
    await tap(".trigger");
    await page.waitFor(isOpen);
    await tap("dialog .Button");
    await page.waitFor(isClosed);
    push(components(...parts), data("/count", "Sent again"));
    await shows(page, "Sent again");
    assert.equal(await page.evaluate(isOpen), false);
    push(data("/hint", "That failed. Try again?"));
    await page.waitFor(isOpen);
  });

  test("text typed while offline outlives a reload, and a password is never stored", async (t) => {
    const { page } = await payment(t, browser);
    await page.evaluate(() => {
      network.cut(false);
      addEventListener("pagehide", () => sessionStorage.setItem("copy", JSON.stringify(sessionStorage)));
    });
    await page.type("[type=text]", "kept");
    await page.type("[type=password]", "hunter2");
    await page.reload();
    await page.waitFor(() => document.querySelector("[type=text]").value === "kept");
    const stored = await page.evaluate(() => ({ ...sessionStorage }));
    assert.deepEqual(Object.keys(stored), ["copy"]);
    assert.ok(stored.copy.includes("kept") && !stored.copy.includes("hunt"));
  });

  test("a socket that hangs after a tap is noticed within five seconds, and replaced", async (t) => {
    const { page, tap, sent } = await payment(t, browser);
    await page.evaluate(() => {
      network.losesOutgoing = true;
    });
    await tap(".Button");
    await page.waitFor(isBusy);
    const sign = await page.evaluate(() => {
      network.losesOutgoing = false;
      clock.advance(5000);
      return document.getElementById("openclaw-status").textContent;
    });
    assert.equal(sign, "Reconnecting…");
    await page.waitFor(() => network.statuses.length && !document.body.innerText.includes("Reconnecting"));
    assert.deepEqual(await sent(), ["10 EUR to Alice"]);
  });
});
