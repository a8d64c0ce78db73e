// #openclaw-status: the core's notice, the state of the connection, and brief messages.

import { setText } from "./dom.js";

const TOAST_MS = 5000;

const statusElement = /** @type {HTMLElement} */ (document.getElementById("openclaw-status"));
const statusTexts = { toast: "", connection: "", notice: "" };
let toastTimer = 0;

/**
 * @param {keyof typeof statusTexts} kind
 * @param {string} text Empty to clear it.
 */
export function setStatus(kind, text) {
  statusTexts[kind] = text;
  const urgent = statusTexts.toast || statusTexts.connection;
  // An open modal covers and silences everything outside it.
  const parent = (urgent && [...document.querySelectorAll("dialog[open]")].pop()) || document.body;
  if (statusElement.parentNode !== parent) parent.prepend(statusElement);
  statusElement.className = urgent ? "toast" : "";
  setText(statusElement, urgent || statusTexts.notice);
}

/** @param {string} text */
export function toast(text) {
  setStatus("toast", text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(setStatus, TOAST_MS, "toast", "");
}
