// Times the official engine on the workload that stdin holds, with its view resolved.
import { readFileSync } from "node:fs";
import { getValue, MessageProcessor, NodeResolver } from "@a2ui/web_core";
import { basicCatalog } from "@a2ui/web_core/v0_9/basic_catalog";

const ROUNDS = 3;
const sessions = JSON.parse(readFileSync(0, "utf8"));

function run({ setup, pushes }) {
  const processor = new MessageProcessor([basicCatalog]);
  const [surfaces, views] = [[], []];
  processor.onSurfaceCreated((surface) => surfaces.push(surface));
  // A view is made once its first push is in. Made sooner, it takes minutes for 10,000 components.
  const push = (text) => {
    processor.processMessages(text.split("\n").map((line) => JSON.parse(line)));
    views.push(...surfaces.splice(0).map((surface) => new NodeResolver(surface)));
  };
  setup.forEach(push);
  const start = performance.now();
  pushes.forEach(push);
  const seconds = (performance.now() - start) / 1000;
  if (!views.every((view) => getValue(view.rootNode))) throw new Error("a view has no root");
  return { seconds, nodes: views.reduce((sum, view) => sum + view.activeNodeCount, 0) };
}

const rounds = Array.from({ length: ROUNDS }, () => sessions.map(run));
const total = (round, key) => round.reduce((sum, session) => sum + session[key], 0);
const seconds = rounds.map((round) => total(round, "seconds")).sort((a, b) => a - b)[ROUNDS >> 1];
console.log(JSON.stringify({ seconds, nodes: total(rounds[0], "nodes") }));
