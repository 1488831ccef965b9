// Each node's memory budget, by what it is used for.

import { dim, el, svg, swatch, table, toned } from "./dom.js";
import { NONE, bytes, count, nodeName } from "./format.js";
import { sum } from "./history.js";

/** A heading, a colour, and the uses that it stands for. */
const PARTS = [
  ["Local copies", "local", ["tiers"]],
  ["Waiting reads", "redis", ["reads"]],
  ["Values in flight", "origin", ["values", "peers"]],
  ["Writes", "latency", ["writes"]],
  ["Invalidations", "peer", ["invalidations"]],
  ["Bodies and responses", "traffic", ["bodies", "responses"]],
  ["Other", "other", null],
];

const NAMED = PARTS.flatMap(([, , uses]) => uses ?? []);

/** The last part takes what is left, so also a use that only a later version knows. */
const usesOf = (memory, uses) => uses ?? Object.keys(memory.byUse).filter(use => !NAMED.includes(use));
const heldBy = (memory, uses) => sum(usesOf(memory, uses), use => memory.byUse[use] ?? 0);

function bar(memory) {
  let left = 0;
  return svg("svg", { class: "bar", viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true },
    PARTS.map(([, series, uses]) => {
      const width = heldBy(memory, uses) / memory.limit;
      left += width;
      return svg("rect", { class: series, x: left - width, width, height: 1 });
    }));
}

function partOf(memory, uses) {
  const refusing = usesOf(memory, uses).some(use => memory.refusing.includes(use));
  return toned(refusing ? "bad" : heldBy(memory, uses) === 0 ? "dim" : "", bytes(heldBy(memory, uses)), refusing && ", refusing");
}

export function budgets(status) {
  const nodes = status.nodes.filter(node => !node.error).sort((a, b) => a.node.localeCompare(b.node));
  const ifKnown = cellOf => ({ memory }) => (memory ? cellOf(memory) : NONE);
  return [
    table([
      ["Node", node => el("code", { title: node.node }, nodeName(node.node))],
      ["Used", ifKnown(({ used, limit }) => [bytes(used), toned("dim", ` of ${bytes(limit)}`)]), "number"],
      ["By part", ifKnown(bar), "share"],
      ...PARTS.map(([heading, series, uses]) => [el("span", {}, swatch(series), heading), ifKnown(memory => partOf(memory, uses)), "number"]),
      ["Refused", ifKnown(({ refusals, refusing }) => toned(refusing.length > 0 ? "bad" : "", count(sum(Object.values(refusals), Number)))), "number"],
    ], nodes),
    nodes.some(node => !node.memory) && dim("A node of an earlier version has no budget."),
  ];
}
