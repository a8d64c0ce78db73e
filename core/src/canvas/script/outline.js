/**
 * Describes a page in the manner of an A2UI outline: a line for each heading, text, link, control, picture and table
 * row that is shown. If that is over `budget` bytes, it starts where the user has scrolled to.
 *
 * @param {number} budget
 * @returns {string}
 */
export default function outline(budget) {
  /** The walk ends once it has this many times the budget from the screen on, or 1 MiB, so a huge page stays quick. */
  const MAX_BYTES = Math.min(budget * 4, 1 << 20);
  const MAX_VALUE_LENGTH = 500;
  const MAX_PROBLEMS = 5;
  /** @type {Record<string, string | undefined>} */
  const GROUPS = { ul: "List", ol: "List", table: "Table", form: "Form", dialog: "Dialog", nav: "Navigation" };
  /** @type {{ text: string, isAbove: boolean }[]} */
  const lines = [];
  let bytesFromScreen = 0;
  /** Text that is not yet on a line, and the element that holds its end. */
  let run = { text: "", holder: /** @type {Element} */ (document.documentElement) };

  /** @param {string} text */
  const bytesOf = (text) => new TextEncoder().encode(text).length + 1;
  /** @param {string | null | undefined} text */
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  /** @param {HTMLElement} el */
  // biome-ignore lint/performance/useDomNodeTextContent: only the text that is shown is wanted.
  const shownText = (el) => el.innerText;
  /** @param {string | null | undefined} text */
  const quote = (text) => JSON.stringify(tidy(text).slice(0, MAX_VALUE_LENGTH));

  /** @type {(el: Element, depth: number, text: string) => void} */
  const addLine = (el, depth, text) => {
    const isAbove = !bytesFromScreen && el.getBoundingClientRect().bottom < 0;
    lines.push({ text: "  ".repeat(depth) + text, isAbove });
    if (!isAbove) bytesFromScreen += bytesOf(text);
  };
  /** @param {number} depth */
  const endRun = (depth) => {
    const text = tidy(run.text).slice(0, MAX_BYTES);
    if (text) addLine(run.holder, depth, `Text ${JSON.stringify(text)}`);
    run.text = "";
  };

  /** @param {any} el An input, a select or a text area. */
  function describeField(el) {
    const label = el.labels?.[0]?.cloneNode(true);
    for (const inner of label?.querySelectorAll("select, textarea") ?? []) inner.remove();
    const name = quote(el.getAttribute("aria-label") ?? label?.textContent ?? (el.placeholder || el.name));
    if (["submit", "button", "reset"].includes(el.type)) return `Button ${quote(el.value || el.type)}`;
    if (el.type === "checkbox") return `CheckBox ${name} value=${el.checked}`;
    if (el.type === "radio") return `Radio ${name} value=${el.checked}`;
    if (el.selectedOptions) return `Select ${name} value=${quote([...el.selectedOptions].map((o) => o.label).join())}`;
    if (el.type === "password") return `TextField ${name} value=${el.value ? '"••••"' : '""'}`;
    return `${el.type === "range" ? "Slider" : "TextField"} ${name} value=${quote(el.value)}`;
  }

  /** @param {any} el @returns {string | undefined} The line of an element whose content needs no lines of its own. */
  function describe(el) {
    const [tag, label] = [el.localName, el.getAttribute("aria-label")];
    if (["input", "select", "textarea"].includes(tag)) return describeField(el);
    if (tag === "img") return `Image ${quote(label ?? el.alt)}${el.complete && !el.naturalWidth ? " broken" : ""}`;
    if (tag === "svg" || tag === "canvas") return `Drawing ${quote(label ?? el.textContent)}`;
    if (tag === "video" || tag === "audio") return `Player ${quote(label)} ${el.paused ? "paused" : "playing"}`;
    if (["iframe", "object", "embed"].includes(tag)) return `Frame ${quote(label ?? (el.title || el.src || el.data))}`;
    const words = () => quote(label ?? (shownText(el) || el.querySelector("img")?.alt));
    if (tag === "button" || el.getAttribute("role") === "button") return `Button ${words()}`;
    if (tag === "a" && el.href) return `Link ${words()} href=${quote(el.getAttribute("href"))}`;
    if (/^h[1-6]$/.test(tag)) return `Heading ${words()}`;
    if (tag === "tr" && !el.querySelector("a, button, input, select, textarea, table")) {
      return `Row ${[...el.cells].map((cell) => quote(shownText(cell))).join(" ")}`;
    }
  }

  /** @type {(parent: any, depth: number) => void} */
  const walkChildren = (parent, depth) => {
    const slotted = parent.assignedNodes?.() ?? [];
    const isShown = getComputedStyle(parent).visibility === "visible";
    // A closed `details` shows only its summary. The words of a label are on its field's line.
    const isClosed = parent.localName === "details" && !parent.open;
    for (const node of slotted.length ? slotted : (parent.shadowRoot ?? parent).childNodes) {
      if (bytesFromScreen > MAX_BYTES) return;
      if (isClosed && node.localName !== "summary") continue;
      if (node.nodeType === Node.ELEMENT_NODE) walk(node, depth);
      else if (node.nodeType === Node.TEXT_NODE && isShown && !parent.control) {
        run = { text: run.text + node.data, holder: parent };
      }
    }
  };

  /** @type {(el: any, depth: number) => void} */
  const walk = (el, depth) => {
    const { display, visibility } = getComputedStyle(el);
    if (display === "none" || el.localName === "noscript") return;
    const [line, group] = [describe(el), GROUPS[el.localName]];
    const isBlock = line || el.localName === "br" || !/^(inline|contents)$/.test(display);
    if (isBlock) endRun(depth);
    if (line) {
      if (visibility !== "visible") return;
      addLine(el, depth, line + (el.disabled ? " disabled" : "") + (el.id && ` #${el.id}`));
      // `contentDocument` is null for a frame of another origin.
      if (el.contentDocument?.body) walk(el.contentDocument.body, depth + 1);
      return;
    }
    if (group) addLine(el, depth, group);
    const inner = group ? depth + 1 : depth;
    walkChildren(el, inner);
    if (isBlock) endRun(inner);
  };

  walk(document.body ?? document.documentElement, 1);
  const page = /** @type {any} */ (globalThis);
  const problems = [...(page[Symbol.for("easel.problems")] ?? [])].slice(0, MAX_PROBLEMS);
  const path = location.protocol.startsWith("http") ? ` path=${quote(location.pathname + location.hash)}` : "";
  const head = [`Page ${quote(document.title)}${path}`, ...problems.map((text) => `  Problem ${quote(text)}`)];
  const all = [...head, ...lines.map(({ text }) => text)];
  const above = lines.filter(({ isAbove }) => isAbove).length;
  if (above && bytesOf(all.join("\n")) > budget) all.splice(head.length, above, `  … ${above} lines above the screen`);
  if (bytesFromScreen > MAX_BYTES) all.push("  … the page goes on");
  return `${all.join("\n")}\n`;
}
