// Turns an agent's primary colour, whatever it is, into colours that can be read.

const DEFAULT_PRIMARY = "#2563eb";
/** WCAG's ratio for ordinary text. */
const READABLE = 4.5;
/** The least favourable backgrounds that accented text meets: a tinted control in the light and in the dark scheme. */
const LIGHT_GROUND = [222, 222, 222];
const DARK_GROUND = [60, 60, 60];
const WHITE = [255, 255, 255];

/**
 * Sets the custom properties from which the style sheet derives a surface's colours.
 * @param {HTMLElement} el
 * @param {string} [primary] As `#rrggbb`.
 */
export function applyTheme({ style }, primary = DEFAULT_PRIMARY) {
  const rgb = [1, 3, 5].map((at) => Number.parseInt(primary.slice(at, at + 2), 16));
  style.setProperty("--easel-primary", primary);
  style.setProperty("--easel-on-primary", contrast(rgb, WHITE) >= READABLE ? "#fff" : "#000");
  style.setProperty("--accent-light", readable(rgb, LIGHT_GROUND, 0).join(" "));
  style.setProperty("--accent-dark", readable(rgb, DARK_GROUND, 255).join(" "));
}

/**
 * Mixes `rgb` with as little black or white as makes it readable on `ground`.
 * @param {number[]} rgb
 * @param {number[]} ground
 * @param {0 | 255} towards
 */
function readable(rgb, ground, towards) {
  for (let share = 0; ; share += 0.02) {
    const mixed = rgb.map((channel) => Math.round(channel + (towards - channel) * share));
    if (share >= 1 || contrast(mixed, ground) >= READABLE) return mixed;
  }
}

/**
 * @param {number[]} a
 * @param {number[]} b
 */
function contrast(a, b) {
  const ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

/** @param {number[]} rgb */
function luminance(rgb) {
  const [r, g, b] = rgb.map((value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}
