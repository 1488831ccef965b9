// The nodes with their leases, and the options that differ between them.

import { badge, dim, el, table, text, toned } from "./dom.js";
import { NONE, count, duration, nodeName } from "./format.js";
import { sum } from "./history.js";

function leaseOf({ missing, error, lease }) {
  if (missing) return badge("bad", "missing");
  if (error) return badge("bad", "silent");
  if (!lease.held) return badge("bad", "no lease");
  if (lease.remainingMs === undefined) return badge("good", "no Redis, none needed");
  return [lease.riding ? badge("warn", "riding") : badge("good", "held"), toned("dim", ` ${duration(lease.remainingMs)} left`)];
}

function troubleOf(node) {
  if (node.missing) return toned("bad", `left without a goodbye ${duration(node.ageMs)} ago`);
  const trouble = node.error ?? node.lease.trouble;
  return trouble ? toned("bad", trouble) : NONE;
}

export function nodeList(status) {
  const nodes = [...status.nodes, ...(status.missing ?? []).map(node => ({ ...node, missing: true }))];
  const ifAnswered = cellOf => node => (node.lease ? cellOf(node) : NONE);
  return table([
    ["Node", node => [el("code", { title: node.node }, nodeName(node.node)), node.node === status.node && toned("dim", " this one")]],
    ["Lease", leaseOf],
    ["Address", node => node.address ?? NONE, "address"],
    ["Process", node => node.pid ?? NONE, "number"],
    ["Peers reached", ifAnswered(({ peers }) => {
      const reached = peers.filter(peer => peer.reached).length;
      return toned(reached < peers.length ? "bad" : "", `${reached} of ${peers.length}`);
    }), "number"],
    ["Log position", ifAnswered(({ log }) => [toned("dim", `${log.epoch.slice(0, 6)}: `), count(log.position)]), "number"],
    // A script is missing at its first use, which is no trouble.
    ["Redis errors", ifAnswered(({ redisErrors }) => count(sum(Object.values(redisErrors), Number) - redisErrors.script_missing)), "number"],
    ["Trouble", troubleOf, "prose"],
  ], nodes.sort((a, b) => a.node.localeCompare(b.node)));
}

export function differences(status) {
  if (status.differences.length === 0) {
    return status.nodes.filter(node => !node.error).length > 1 && dim("The nodes that answered have the same options.");
  }
  const ids = [...new Set(status.differences.flatMap(({ values }) => Object.keys(values)))].sort();
  const cellOf = value =>
    value === undefined ? toned("dim", "not declared")
      : value === null ? toned("dim", "not set")
        : text(typeof value === "string" ? value : JSON.stringify(value));
  return table([
    ["Option that differs", ({ option }) => text(option, "warn"), "prose"],
    ...ids.map(id => [el("code", {}, nodeName(id)), ({ values }) => cellOf(values[id]), "prose"]),
  ], status.differences);
}
