/**
 * Reports the height of the page's content to the shell, now and whenever it changes.
 * A web view's own content size is no use: it never falls below the view's height.
 *
 * @param {string} handlerName
 */
export default function watchHeight(handlerName) {
  const page = /** @type {any} */ (globalThis);
  const watching = Symbol.for("easel.height");
  const handler = page.webkit?.messageHandlers?.[handlerName] ?? page[handlerName];
  if (!handler || page[watching]) return;
  page[watching] = true;

  if (document.compatMode === "BackCompat" && document.adoptedStyleSheets) {
    // Without a doctype, the root and the body stretch to fill the view.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(":where(html, body) { height: max-content }");
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }

  const root = document.documentElement;
  const MAX_CHASES = 3;
  let chases = 0;
  let last = { view: innerHeight, content: 0 };
  const report = () => {
    const scrolled = (document.scrollingElement ?? root).scrollHeight;
    const boxed = Math.ceil(root.getBoundingClientRect().height);
    const now = { view: innerHeight, content: scrolled > innerHeight ? scrolled : boxed };
    // Stop reporting once the content has grown in step with the view more than MAX_CHASES times in a row. Content that
    // is sized by the view, such as `100vh` plus a margin, would otherwise grow for ever. Content that is still loading
    // rarely matches that pattern.
    const growth = now.view - last.view;
    if (now.content !== last.content) {
      chases = growth > 0 && now.content - last.content >= growth - 1 ? chases + 1 : 0;
      if (chases <= MAX_CHASES) handler.postMessage(JSON.stringify({ easelHeight: now.content }));
    }
    last = now;
  };
  const observer = new ResizeObserver(report);
  observer.observe(root);
  if (document.body) observer.observe(document.body);
  addEventListener("resize", report);
  report();
}
