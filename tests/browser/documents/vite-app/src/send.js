// Vite leaves `state` in the entry chunk, so this chunk imports the entry.
import { state } from "./state.js";

export const send = () => OpenClaw.sendUserAction({ name: "clicked", context: { ...state, starts } });
