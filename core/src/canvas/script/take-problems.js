/**
 * Takes what `problems.js` has kept. It waits a moment first, because a page often fetches its data as it loads, and
 * fails on that just after its `load` event.
 *
 * @returns {Promise<string[]>}
 */
export default async function takeProblems() {
  const SETTLE_MS = 50;
  /** @type {Set<string> | undefined} */
  const problems = /** @type {any} */ (globalThis)[Symbol.for("easel.problems")];
  if (!problems) return [];
  await new Promise((done) => setTimeout(done, SETTLE_MS));
  const taken = [...problems].map((text) => text.replace(/\p{Surrogate}/gu, "\uFFFD"));
  problems.clear();
  return taken;
}
