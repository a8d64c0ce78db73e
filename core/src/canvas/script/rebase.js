/**
 * Moves a page from the gateway's dead tokens to its current one with no load, so that it keeps its state.
 *
 * @param {string[]} dead The scoped URLs that the page has been under.
 * @param {string} current
 */
export default function rebase(dead, current) {
  /** @param {string} url @returns {string | undefined} Where it is now, if it has a dead token. */
  const moved = (url) => {
    const base = dead.find((base) => url.startsWith(base));
    return base && current + url.slice(base.length);
  };
  const [address, baseUrl] = [moved(location.href), moved(document.baseURI)];
  if (!address) return;

  const page = /** @type {any} */ (globalThis);
  const running = Symbol.for("easel.rebase");
  page[running]?.abort();
  page[running] = new AbortController();
  const { signal } = page[running];

  try {
    history.replaceState(history.state, "", address);
  } catch {
    // A sandboxed page may be unable to change its address. A `#fragment` link would then resolve against the new base
    // URL and leave the document, so handle such links here.
    addEventListener("click", followFragment, { signal });
  }
  if (baseUrl && moved(document.baseURI)) {
    const base = document.querySelector("base[href]") ?? document.head.appendChild(document.createElement("base"));
    base.setAttribute("href", baseUrl);
  }

  // Point images that have not loaded at the new token. They are still pending, or failed under the old one.
  for (const image of document.images) {
    const source = image.getAttribute("src");
    if (source && !image.naturalWidth) image.src = moved(source) ?? source;
  }

  // A module, a style sheet, a video or the page's own code may still request a URL with a dead token. Only a reload
  // mends that, so reload unless the user has entered something.
  const since = performance.now();
  const requests = new PerformanceObserver((entries) => {
    if (entries.getEntries().some(({ name, startTime }) => startTime > since && moved(name))) reloadUnlessFilledIn();
  });
  requests.observe({ type: "resource" });
  signal.addEventListener("abort", () => requests.disconnect());
  addEventListener(
    "error",
    ({ target }) => target instanceof HTMLMediaElement && moved(target.currentSrc) && reloadUnlessFilledIn(),
    { capture: true, signal },
  );

  /** @param {MouseEvent} event */
  function followFragment(event) {
    const link = event.target instanceof Element && event.target.closest("a[href^='#']");
    if (!link || event.defaultPrevented) return;
    event.preventDefault();
    location.hash = link.getAttribute("href") ?? "";
  }

  /**
   * Whether the user has changed `control`, judged against a copy that is reset to its default.
   * @param {HTMLInputElement | HTMLSelectElement} control
   */
  function isChanged(control) {
    const form = document.createElement("form");
    const untouched = /** @type {typeof control} */ (form.appendChild(control.cloneNode(true)));
    form.reset();
    return stateOf(control) !== stateOf(untouched);
  }

  /** @param {HTMLInputElement | HTMLSelectElement} control */
  function stateOf(control) {
    if (control instanceof HTMLInputElement) return `${control.checked} ${control.value}`;
    return [...control.selectedOptions].map(({ index }) => index).join();
  }

  function reloadUnlessFilledIn() {
    const fields = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(":read-write"));
    if ([...fields].some((field) => field.value ?? field.textContent)) return;
    if ([...document.querySelectorAll("input"), ...document.querySelectorAll("select")].some(isChanged)) return;
    const address = moved(location.href);
    if (address) location.replace(address);
    else location.reload();
  }
}
