// Keeps a page's uncaught errors, failed loads and CSP refusals, until a canvas asks for them.
(() => {
  /** @type {Record<symbol, Set<string> | undefined>} */
  const page = /** @type {any} */ (globalThis);
  const slot = Symbol.for("easel.problems");
  if (page[slot]) return;
  const MAX_PROBLEMS = 50;
  const MAX_LENGTH = 1000;
  // `frameElement` is null unless the parent has the same origin, and then the two share one list.
  const problems = /** @type {any} */ (frameElement && parent)?.[slot] ?? new Set();
  page[slot] = problems;

  /** @param {string} text */
  const note = (text) =>
    problems.size < MAX_PROBLEMS && problems.add(text.replaceAll(`${location.origin}/`, "/").slice(0, MAX_LENGTH));
  /** @param {unknown} thrown */
  const describe = (thrown) => {
    try {
      return thrown?.constructor === Object ? JSON.stringify(thrown) : String(thrown);
    } catch {
      return "a value that has no text";
    }
  };

  addEventListener(
    "error",
    (event) => {
      const { localName, currentSrc, src, href, data } = /** @type {any} */ (event.target);
      if (event instanceof ErrorEvent) {
        const place = event.filename && ` at ${event.filename}:${event.lineno}`;
        note(`uncaught ${event.error ? describe(event.error) : event.message}${place}`);
      } else if (localName) {
        note(`failed to load ${currentSrc || src || href?.baseVal || href || data || `a <${localName}>`}`);
      }
    },
    true,
  );
  addEventListener("unhandledrejection", ({ reason }) => note(`unhandled rejection: ${describe(reason)}`));
  addEventListener("securitypolicyviolation", ({ disposition, blockedURI, effectiveDirective }) => {
    if (disposition === "enforce") note(`the CSP refused ${blockedURI} (${effectiveDirective})`);
  });
})();
