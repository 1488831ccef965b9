// One ranking of a cache's hot keys.

import { dim, el, note, pick, table, toned } from "./dom.js";
import { NONE, bytes, count, nodeName, percent } from "./format.js";

/** `top` is the node's report, the failure to get it, or null until either has come. */
export function hotKeys(top, ranking, inspected) {
  if (top === null) return dim("Asking the nodes…");
  if (top instanceof Error) return note("bad", `The hot keys are unknown: ${top.message}.`);
  const keys = top[ranking];
  if (!keys) return note("warn", "The node that answered runs an earlier version, which does not count each key's loads.");
  const uncounted = top.nodesWithoutLoads ?? [];
  return [
    keys.length > 0 && el("div", { class: "scroll" }, table([
      ["Key", ({ key }) => pick(key, key === inspected), "fill"],
      ["Reads", key => count(key.reads), "number"],
      ["Misses", key => count(key.misses), "number"],
      ["Loads", key => count(key.loads), "number"],
      ["Refreshes", key => count(key.refreshes), "number"],
      ["Hit ratio", key => percent(key.hitRatio), "number"],
      ["Size", key => (key.reads > 0 ? bytes(key.size) : NONE), "number"],
    ], keys, ({ key }) => key === inspected)),
    dim(keys.length > 0 ? "Estimates for" : "None in", " the last one to two minutes. Loads include refreshes. ",
      uncounted.length > 0 && toned("warn", `Loads leave out ${uncounted.map(nodeName).join(", ")}, of an earlier version. `),
      top.silentNodes.length > 0 && toned("warn", `Left out: ${top.silentNodes.map(nodeName).join(", ")}.`)),
  ];
}
