// `easel node`, headless, against a test's gateway.
import { startEasel, tempDir } from "../../browser/harness/index.js";
import { watchedBrowser } from "./desktop.js";

/** Resolves once it has printed its id. With `token: ""` it has only what `state` holds. */
export async function startNode(t, gateway, name, { state, token = gateway.token, args = [] } = {}) {
  let easel;
  // Hooks run in order, and it has to stop before its folders go.
  t.after(() => easel?.stop());
  const browser = watchedBrowser(t);
  const options = ["--gateway", gateway.url, "--name", name, "--state", state ?? tempDir(t), "--headless", ...args];
  const credential = gateway.password
    ? { OPENCLAW_GATEWAY_PASSWORD: gateway.password }
    : { OPENCLAW_GATEWAY_TOKEN: token };
  const env = { ...process.env, ...credential, EASEL_BROWSER: browser.program };
  easel = await startEasel(t, ["node", ...options], { env });
  const invoke = (command, params) => gateway.operator.invoke(easel.url, `canvas.${command}`, params);
  const evaluate = async (javaScript) => (await invoke("eval", { javaScript })).result;
  return { id: easel.url, easel, browser, invoke, evaluate };
}
