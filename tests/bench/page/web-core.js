// The elements that the newest official web_core ships.

import { effect, getValue, MessageProcessor, NodeResolver } from "@a2ui/web_core";
import { renderA2uiNode } from "@a2ui/web_core/universal";
import { basicCatalog } from "@a2ui/web_core/v0_9/basic_catalog";
import { render } from "lit";

globalThis.processor = new MessageProcessor([basicCatalog]);
processor.onSurfaceCreated((surface) => {
  const { rootNode } = new NodeResolver(surface);
  effect(() => {
    const root = getValue(rootNode);
    if (root) queueMicrotask(() => render(renderA2uiNode(root), document.body));
  });
});
