// How the components behave under a user's hands, and how they look at their limits.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as a2ui from "./harness/a2ui.js";
import { inEachBrowser } from "./harness/index.js";

const { assertAccessible, assertFitsWidth, button, column, components, create, data, field, node } = a2ui;
const { preview, settled, shows, text } = a2ui;

const options = ["Apple", "Banana", "Cherry"].map((label) => ({ label, value: label.toLowerCase() }));
const picker = (id, props) => node(id, "ChoicePicker", { label: id, options, value: { path: `/${id}` }, ...props });

const controls = (theme) => [
  create(theme),
  data("/", { agreed: false, level: 5, day: "2030-01-02", one: ["apple"], many: ["cherry"], secret: "" }),
  components(
    column("root", "tabs", "agreed", "level", "day", "one", "many", "secret", "buttons", "modal"),
    node("tabs", "Tabs", { tabs: ["first", "second"].map((child) => ({ title: child, child })) }),
    text(
      "first",
      "First page with [a link](https://example.com/a) and a_very_long_word_that_no_phone_screen_has_room_for_at_all",
    ),
    text("second", "Second page"),
    node("agreed", "CheckBox", { label: "Agreed", value: { path: "/agreed" } }),
    node("level", "Slider", { label: "Level", value: { path: "/level" }, min: 0, max: 10 }),
    node("day", "DateTimeInput", { label: "Day", value: { path: "/day" }, enableDate: true }),
    picker("one", { variant: "mutuallyExclusive", displayStyle: "chips" }),
    picker("many", { variant: "multipleSelection", filterable: true }),
    field("secret", "/secret", { variant: "obscured" }),
    node("buttons", "Row", { children: ["send", "later", "cancel", "play"] }),
    button("send", "/", { variant: "primary" }),
    button("later"),
    button("cancel", "/", { variant: "borderless" }),
    button("play")[0],
    node("play-label", "Icon", { name: "play" }),
    node("modal", "Modal", { trigger: "more", content: "details" }),
    text("more", "More"),
    text("details", "The details"),
  ),
];

async function openControls(t, browser, options) {
  const shown = await preview(t, browser, controls(), options);
  await shows(shown.page, "More");
  return shown;
}

inEachBrowser("components", (browser) => {
  test("every input writes to the data model, and follows it", async (t) => {
    const { page, push, value } = await openControls(t, browser);
    await page.click(".CheckBox label");
    await page.evaluate(() => document.querySelector(".Slider input").focus());
    await page.press("End");
    await page.evaluate(() => {
      const input = document.querySelector(".DateTimeInput input");
      input.value = "2031-03-04";
      input.dispatchEvent(new Event("input"));
    });
    await page.click(".chips input[value=banana]");
    await page.type("input[type=search]:not([hidden])", "APP");
    assert.equal(await page.evaluate(() => document.querySelector(".options").innerText.trim()), "Apple");
    await page.click(".options input[value=apple]");
    await page.type("input[type=password]", "hunter2");
    await page.click(".Button.primary");
    const typed = {
      agreed: true,
      level: 10,
      day: "2031-03-04",
      one: ["banana"],
      many: ["cherry", "apple"],
      secret: "hunter2",
    };
    assert.deepEqual(await value(), typed);

    push(data("/", { agreed: false, level: 2, day: "2032-05-06", one: ["cherry"], many: [], secret: "" }));
    await page.waitFor(() => document.querySelector(".reading").textContent === "2");
    const values = await page.evaluate(() =>
      [...document.querySelectorAll("input:is(:checked, [type=range], [type=date], [type=password])")].map(
        (el) => el.value,
      ),
    );
    assert.deepEqual(values, ["2", "2032-05-06", "cherry", ""]);
  });

  test("tabs and a modal work by keyboard, and stay as they are over a reload", async (t) => {
    const { page } = await openControls(t, browser);
    await page.click("[role=tab]");
    await page.press("ArrowRight");
    await page.evaluate(() => document.querySelector(".trigger").focus());
    await page.press("Enter");
    await settled(page);
    await page.reload();
    await shows(page, "Second page");
    await page.waitFor(() => document.querySelector("dialog:modal"));
    assert.equal(await page.evaluate(() => document.body.innerText.includes("First page")), false);

    await page.press("Escape");
    await settled(page);
    await page.reload();
    assert.equal(await page.evaluate(() => document.querySelector("dialog").open), false);
  });

  test("nested modals reopen in order, and one that is hidden does not block the page", async (t) => {
    const modal = (id, content) => [node(id, "Modal", { trigger: `${id}-label`, content }), text(`${id}-label`, id)];
    const tabs = (...children) => node("root", "Tabs", { tabs: children.map((child) => ({ title: child, child })) });
    const { page, push } = await preview(t, browser, [
      create(),
      components(tabs("outer"), modal("outer", "inner"), modal("inner", "send"), button("send")),
    ]);
    await page.click(".trigger");
    await page.evaluate(() => document.querySelector("dialog .trigger").click());
    await settled(page);
    await page.reload();
    await page.waitFor(() => {
      const { x, y } = document.querySelector(".Button .Text").getBoundingClientRect();
      return document.elementFromPoint(x + 1, y + 1).closest(".Button");
    });

    push(components(tabs("other", "outer"), text("other", "Another tab")));
    await shows(page, "Another tab");
    await page.waitFor(() => !document.querySelector("dialog[open], .covered"));
  });

  test("a link goes to the core, and never replaces the page", async (t) => {
    const { easel, page } = await openControls(t, browser);
    await settled(page);
    // Held back here, since the CLI would open it in a browser.
    await page.evaluate(() => {
      WebSocket.prototype.send = (text) => Object.assign(globalThis, { sent: JSON.parse(text) });
    });
    await page.click("a");
    const { t: kind, url } = await page.waitFor(() => globalThis.sent);
    assert.deepEqual([kind, url], ["link", "https://example.com/a"]);
    assert.equal(await page.evaluate(() => location.href), easel.url);
  });

  test("every target is at least 44 px each way", async (t) => {
    const { page } = await openControls(t, browser);
    const sizes = await page.evaluate(() =>
      [...document.querySelectorAll("button, input, [role=button]")]
        .filter((el) => el.getClientRects().length)
        .map((el) => [el.outerHTML, (el.matches(".tick") ? el.parentNode : el).getBoundingClientRect()])
        .map(([html, { width, height }]) => [html, Math.min(width, height)]),
    );
    assert.ok(sizes.length > 15);
    assert.deepEqual(
      sizes.filter(([, side]) => side < 44),
      [],
    );
  });

  test("text follows the system's size, and twice the size still fits the screen", async (t) => {
    const { page } = await openControls(t, browser);
    const size = () => Number.parseFloat(getComputedStyle(document.querySelector(".Button")).fontSize);
    await page.evaluate(() => document.documentElement.style.setProperty("font-size", "32px"));
    assert.equal(await page.evaluate(size), 32);
    await assertFitsWidth(page);
  });

  test("a right-to-left locale mirrors the layout, and each text keeps its own direction", async (t) => {
    const row = [node("root", "Row", { children: ["a", "b"] }), text("a", "مرحبا"), text("b", "Hello!")];
    const { page } = await preview(t, browser, [create(), components(row)], { args: ["--locale", "ar"] });
    await shows(page, "Hello!");
    const [first, second] = await page.evaluate(() =>
      [...document.querySelectorAll(".Text")].map((el) => [getComputedStyle(el).direction, el.offsetLeft]),
    );
    assert.deepEqual([first[0], second[0]], ["rtl", "ltr"]);
    assert.ok(first[1] > second[1]);
  });

  test("the page keeps clear of the screen's cut-outs", async (t) => {
    const { page } = await openControls(t, browser);
    await page.evaluate(() => document.documentElement.style.setProperty("--easel-inset-top", "50px"));
    assert.equal(await page.evaluate(() => document.querySelector(".Surface").getBoundingClientRect().top), 66);
  });
});

inEachBrowser(
  "looks",
  (browser) => {
    // With no window manager, WebKit's window never has focus, and so draws none.
    test("keyboard focus is visible", async (t) => {
      const { page } = await openControls(t, browser);
      await page.click("input[type=password]");
      await page.press("Tab");
      const focused = () => [document.activeElement.textContent, getComputedStyle(document.activeElement).outlineWidth];
      assert.deepEqual(await page.evaluate(focused), ["send", "2px"]);
    });

    test("any primary colour is readable, light and dark", async (t) => {
      const { page } = await openControls(t, browser);
      for (const primaryColor of ["#ffffff", "#000000", "#ffff00", "#0000ff", "#777777", "#ff0000", "#00bfff"]) {
        await page.evaluate(() => openclawA2UI.reset());
        await page.evaluate((messages) => openclawA2UI.applyMessages(messages), controls({ primaryColor }));
        for (const colorScheme of ["light", "dark"]) {
          await page.playwright.emulateMedia({ colorScheme });
          await assertAccessible(page);
        }
      }
      await page.click(".trigger");
      await assertAccessible(page);
    });
  },
  ["chromium"],
);
