// Helps the links and module scripts of an agent's page through the host's gate. It runs just before `bridge.js`, from
// the same script tag.
(() => {
  /**
   * Points root-relative module scripts, which bundlers emit, into the page's scope. Only a page that stays at its
   * scoped URL needs this, as a sandboxed one does.
   * @param {URL} script
   */
  function scopeModuleScripts(script) {
    const id = script.searchParams.get("doc");
    const base = new URL(id ? `canvas/documents/${id}/` : "canvas/", script);
    const observer = new MutationObserver((records) => {
      for (const node of records.flatMap((record) => [...record.addedNodes])) {
        if (!(node instanceof HTMLScriptElement) || node.type !== "module") continue;
        const path = node.getAttribute("src")?.match(/^\/(?!\/|__openclaw__\/)(.*)/)?.[1];
        if (path) node.src = base + path;
      }
    });
    observer.observe(document, { childList: true, subtree: true });
    document.addEventListener("DOMContentLoaded", () => observer.disconnect());
  }

  /**
   * Lets a link to the page's own site say where it comes from. In a new tab of WebKit, and in an old browser, the host
   * has no other way to tell it from another site's link.
   * @param {MouseEvent} event
   */
  function keepOwnReferrer(event) {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (link?.origin !== location.origin || event.defaultPrevented || link.hasAttribute("download")) return;
    link.referrerPolicy = "same-origin";
    // WebKit remembers `noreferrer` after it is removed, so a copy of the link is followed in its place.
    if (!link.relList.contains("noreferrer")) return;
    event.preventDefault();
    const { href, target, referrerPolicy } = link;
    const copy = Object.assign(document.createElement("a"), { href, target, referrerPolicy });
    copy.dispatchEvent(new MouseEvent("click", event));
  }

  const tag = /** @type {HTMLScriptElement | null} */ (document.currentScript);
  if (tag?.dataset.ticket) addEventListener("click", keepOwnReferrer);
  if (tag?.src.includes("/__openclaw__/cap/") && document.readyState === "loading")
    scopeModuleScripts(new URL(tag.src));
})();
