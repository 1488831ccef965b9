// One ranking of a cache's hot keys.

import { dim, el, note, pick, table, toned } from "./dom.js";
import { bytes, count, nodeName, percent } from "./format.js";

/** `top` is the node's report, the failure to get it, or null until either has come. */
export function hotKeys(top, ranking, inspected) {
  if (top === null) return dim("Asking the nodes…");
  if (top instanceof Error) return note("bad", `The hot keys are unknown: ${top.message}.`);
  const keys = top[ranking];
  return [
    keys.length > 0 && el("div", { class: "scroll" }, table([
      ["Key", ({ key }) => pick(key, key === inspected), "fill"],
      ["Reads", key => count(key.reads), "number"],
      ["Misses", key => count(key.misses), "number"],
      ["Hit ratio", key => percent(key.hitRatio), "number"],
      ["Size", key => bytes(key.size), "number"],
    ], keys, ({ key }) => key === inspected)),
    dim(keys.length > 0 ? "Estimates for" : "None in", " the last one to two minutes. ",
      top.silentNodes.length > 0 && toned("warn", `Left out: ${top.silentNodes.map(nodeName).join(", ")}.`)),
  ];
}
