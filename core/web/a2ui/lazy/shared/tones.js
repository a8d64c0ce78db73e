/** Gives an element with `data-tone` a `--tone` for its text, and a `--tone-tint` that the text can be read on. */
export const TONE_STYLES = `
[data-tone] {
  --tone-rgb: 77 83 95;
  --tone: rgb(var(--tone-rgb));
  --tone-tint: rgb(var(--tone-rgb) / 0.12);
}

[data-tone="info"] { --tone-rgb: 20 83 210; }
[data-tone="success"] { --tone-rgb: 8 112 48; }
[data-tone="warning"] { --tone-rgb: 138 80 0; --tone-tint: rgb(245 166 10 / 0.18); }
[data-tone="danger"] { --tone-rgb: 186 24 34; }

@media (prefers-color-scheme: dark) {
  [data-tone] { --tone-rgb: 185 191 203; }
  [data-tone="info"] { --tone-rgb: 133 178 255; }
  [data-tone="success"] { --tone-rgb: 100 214 142; }
  [data-tone="warning"] { --tone-rgb: 242 192 100; --tone-tint: rgb(245 166 10 / 0.14); }
  [data-tone="danger"] { --tone-rgb: 255 143 138; }
}
`;
