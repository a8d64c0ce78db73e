/**
 * Turns the outcome of an agent's script into one line of JSON: `{"value"}`, `{"error"}`, or
 * `{"pending"}` for a promise. Android's WebView cannot await, so the core then asks again.
 *
 * @param {number} id Which evaluation this is.
 * @param {{value?: any, threw?: boolean}} [outcome] Absent when the core asks again.
 * @returns {string}
 */
export default function envelope(id, outcome) {
  /** @type {Record<symbol, {id: number, answer: string} | undefined>} */
  const page = /** @type {any} */ (globalThis);
  const slot = Symbol.for("easel.eval");

  /** @type {(key: string, value: unknown) => unknown} */
  const toData = (_key, value) => {
    if (typeof value === "bigint" || value instanceof Error) return String(value);
    if (value instanceof Element) return value.outerHTML;
    if (value instanceof Map) return Object.fromEntries(value);
    const listed = [Set, NodeList, HTMLCollection].some((type) => value instanceof type);
    return listed ? Array.from(/** @type {Iterable<unknown>} */ (value)) : value;
  };

  /** @type {(value: unknown) => string} */
  const toText = (value) => {
    if (value === undefined) return "";
    const data = toData("", value);
    if (typeof data !== "object") return String(data);
    try {
      return JSON.stringify(data, toData) ?? "";
    } catch {
      // Do not fail on a value with a cycle. A script often ends on one, such as a chart, after it has done its work.
      return Object.prototype.toString.call(data);
    }
  };

  /** @type {(key: "value" | "error", value: unknown) => string} */
  const answer = (key, value) => JSON.stringify({ [key]: toText(value).replace(/\p{Surrogate}/gu, "\uFFFD") });

  if (!outcome) {
    const waiting = page[slot];
    if (waiting?.id === id) return waiting.answer;
    return answer("error", "the page was replaced before the promise settled");
  }
  if (outcome.threw) return answer("error", outcome.value);
  let promised = false;
  try {
    promised = typeof outcome.value?.then === "function";
  } catch {
    // Reading `then` can throw if the value is another origin's window.
    return answer("value", "[object Window]");
  }
  if (!promised) return answer("value", outcome.value);

  const waiting = { id, answer: '{"pending":true}' };
  page[slot] = waiting;
  Promise.resolve(outcome.value)
    .then((value) => answer("value", value))
    .catch((error) => answer("error", error))
    .then((settled) => {
      waiting.answer = settled;
    });
  return waiting.answer;
}
