import { element, setAttribute, setText } from "../dom.js";
import { defineWidget } from "../widgets.js";
import { TONE_STYLES } from "./shared/tones.js";

const BADGE_STYLES = `${TONE_STYLES}
.Badge > span {
  position: relative;
  display: block;
  width: fit-content;
  padding: 3px 10px;
  border-radius: 0.75rem;
  color: var(--tone);
  font-size: 0.8125rem;
  font-weight: 600;
}

.Badge > span::before {
  content: "";
  position: absolute;
  inset: 0;
  border: 1px solid transparent;
  border-radius: inherit;
  background: var(--tone);
  opacity: 0.12;
}

.Badge > span:empty {
  display: none;
}
`;

defineWidget(
  "Badge",
  () => {
    // The outer element takes whatever room its parent gives it, and the pill keeps to its text.
    const pill = element("span");
    pill.dir = "auto";
    return {
      el: element("div", "Badge", pill),
      update({ text, tone = "neutral" }) {
        setText(pill, text);
        setAttribute(pill, "data-tone", tone);
      },
    };
  },
  BADGE_STYLES,
);
