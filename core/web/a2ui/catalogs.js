// The ES modules of the app's own catalogs.

/** @import { Connection } from "./connection.js" */
/** @import { CatalogModule, FunctionCall } from "./types.js" */
import { element, messageOf } from "./dom.js";

const pageNonce = document.currentScript?.nonce ?? "";
/** @type {Promise<CatalogModule>[]} */
const catalogModules = [];

/**
 * Imports a module, once.
 * @param {number} index
 */
export function loadCatalog(index) {
  catalogModules[index] ??= import(new URL(`catalogs/${index}.js${location.search}`, location.href).href).then(
    (/** @type {CatalogModule} */ module) => {
      const style = element("style", "", new Text(module.styles ?? ""));
      style.nonce = pageNonce;
      document.head.append(style);
      return module;
    },
  );
  return catalogModules[index];
}

/** Resolves once every module that has been asked for has loaded or failed. */
export const catalogsLoaded = () => Promise.allSettled(catalogModules);

/**
 * Runs one of the app's functions for the core.
 * @param {FunctionCall} call
 * @param {Connection} connection
 */
export async function answerCall({ id, catalog, name, args = {} }, connection) {
  try {
    const { functions = {} } = await loadCatalog(catalog);
    const answer = Object.hasOwn(functions, name)
      ? { value: (await functions[name](/** @type {never} */ (args))) ?? null }
      : { missing: true };
    connection.send({ t: "return", id, ...answer });
  } catch (error) {
    connection.send({ t: "return", id, error: messageOf(error) });
  }
}
