// What browser tests share: one driver for both engines, and the built `easel`.

import { after, before, describe } from "node:test";
import { launchChromium } from "./chromium.js";
import { until } from "./support.js";
import { launchWebKit } from "./webkit.js";

export { startEasel } from "./easel.js";
export { repoPath, sharedPath, tempDir, until } from "./support.js";

const launchers = { chromium: launchChromium, webkit: launchWebKit };
const chosen = process.env.EASEL_BROWSERS?.split(",") ?? Object.keys(launchers);

/** Starts "chromium" or "webkit". Close it when done. */
export async function launch(name) {
  const engine = await launchers[name]();
  return {
    name,
    close: engine.close,
    /** Opens `url` at phone size. The page is closed after the test `t`. */
    async open(t, url, options = {}) {
      const page = withWaiting(await engine.newPage(options));
      t.after(page.close);
      await page.goto(url);
      return page;
    },
  };
}

/** Declares the tests of `body` once for each engine. */
export function inEachBrowser(title, body, names = Object.keys(launchers)) {
  for (const name of names.filter((name) => chosen.includes(name))) {
    describe(`${title} (${name})`, () => {
      const browser = { name };
      before(async () => Object.assign(browser, await launch(name)));
      after(() => browser.close?.());
      body(browser);
    });
  }
}

function withWaiting(page) {
  const waitFor = (condition, ...args) =>
    until(() => page.evaluate(condition, ...args), `${condition} ${JSON.stringify(args)}`);
  const onceShown =
    (act) =>
    async (selector, ...rest) => {
      await waitFor((selector) => document.querySelector(selector)?.getClientRects().length > 0, selector);
      await act(selector, ...rest);
    };
  return {
    ...page,
    waitFor,
    click: onceShown(page.click),
    type: onceShown(page.type),
    async screenshot() {
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      return page.screenshot();
    },
  };
}
