/** Gives an element with `data-tone` a `--tone`, which can be read on a 12% tint of itself in both schemes. */
export const TONE_STYLES = `
[data-tone] { --tone: #4d535f; }
[data-tone="info"] { --tone: #1a53c7; }
[data-tone="success"] { --tone: #12692f; }
[data-tone="warning"] { --tone: #824f00; }
[data-tone="danger"] { --tone: #b31d25; }

@media (prefers-color-scheme: dark) {
  [data-tone] { --tone: #b9bfcb; }
  [data-tone="info"] { --tone: #8fb8ff; }
  [data-tone="success"] { --tone: #6fd694; }
  [data-tone="warning"] { --tone: #f2c064; }
  [data-tone="danger"] { --tone: #ff9c97; }
}
`;
