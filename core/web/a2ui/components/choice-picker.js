import { element, elementsOf, setChildren, setText } from "../dom.js";
import { defineWidget } from "../widgets.js";
import { problemsOf } from "./problems.js";

defineWidget("ChoicePicker", (node) => {
  const legend = element("legend", "label");
  const filter = element("input", "box");
  const list = element("div");
  const el = element("fieldset", "ChoicePicker field", legend, filter, list);
  const showProblems = problemsOf(node, el, list);
  /** @type {Map<string, ReturnType<typeof createOption>>} */
  let shown = new Map();
  /** @type {string[]} */
  let chosen = [];
  legend.dir = "auto";
  filter.type = "search";
  filter.placeholder = "Search";
  filter.oninput = () => node.refresh();

  /** @param {string} value */
  function createOption(value) {
    const input = element("input", "tick");
    const caption = element("span");
    input.name = `choice-${node.key}`;
    input.value = value;
    caption.dir = "auto";
    input.oninput = () => {
      const others = node.props.multiple ? chosen.filter((other) => other !== value) : [];
      node.edit("value", input.checked ? [...others, value] : others);
    };
    return { el: element("label", "", input, caption), input, caption };
  }

  return {
    el,
    update(props) {
      const { label, options, value, multiple, max, displayStyle, filterable } = props;
      chosen = value;
      const full = Boolean(multiple && max && chosen.length >= max);
      const query = filterable ? filter.value.trim().toLowerCase() : "";
      const previous = shown;
      shown = new Map();
      for (const option of options) {
        // Options keep their elements, and so their focus, by value; a repeated value gets one of its own.
        const id = shown.has(option.value) ? `${option.value}\n${shown.size}` : option.value;
        const item = previous.get(id) ?? createOption(option.value);
        shown.set(id, item);
        item.input.type = multiple ? "checkbox" : "radio";
        item.input.checked = chosen.includes(option.value);
        item.input.disabled = full && !item.input.checked;
        item.el.hidden = !option.label.toLowerCase().includes(query);
        setText(item.caption, option.label);
      }
      setText(legend, label);
      filter.hidden = !filterable;
      list.className = displayStyle === "chips" ? "chips" : "options";
      setChildren(list, elementsOf([...shown.values()]));
      showProblems(props);
    },
  };
});
