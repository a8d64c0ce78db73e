// The official Lit renderer, set up as its README says. It brings its own version of web_core.

import { basicCatalog } from "@a2ui/lit/v0_9";
import { MessageProcessor } from "@a2ui/web_core/v0_9";

globalThis.processor = new MessageProcessor([basicCatalog]);
processor.onSurfaceCreated((surface) => {
  document.body.append(Object.assign(document.createElement("a2ui-surface"), { surface }));
});
