import "./style.css";
import { state } from "./state.js";

globalThis.starts = (globalThis.starts ?? 0) + 1;
document.querySelector("button").onclick = async () => {
  state.clicks++;
  (await import("./send.js")).send();
};
