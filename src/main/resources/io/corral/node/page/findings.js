// What an operator should see first. A healthy cluster has none.

import { backlogsOf, modesOf } from "./caches.js";
import { el, note } from "./dom.js";
import { duration, nodeName, plural } from "./format.js";
import { cacheNames } from "./history.js";

const OLD_BACKLOG_MS = 30_000;
const OLD_OUTBOX_MS = 10_000;
const TONES = ["bad", "warn", ""];

export function findings(status, history) {
  const found = [];
  const add = (tone, gist, rest) => found.push({ tone, element: note(tone, el("b", {}, gist), " ", rest) });
  const ofNodes = (tone, test, gist, rest) => {
    const names = status.nodes.filter(test).map(node => nodeName(node.node)).sort();
    if (names.length > 0) add(tone, `${gist} ${names.length === 1 ? "node" : "nodes"} ${names.join(", ")}.`, rest);
  };

  ofNodes("bad", node => node.error, "No answer from", "The figures below leave out what is silent.");
  ofNodes("bad", node => node.lease?.held === false, "No lease on", "Without one, strict caches serve nothing cached. Check Redis.");
  ofNodes("warn", node => node.lease?.riding, "Redis is lost to", "Peers vouch for the lease until rideThrough ends.");
  ofNodes("warn", node => node.lease?.trouble && node.log.unlogged > 0, "Invalidations wait for Redis on", "They are not confirmed.");

  const gone = history.nodes().filter(node => node.gone);
  if (gone.length > 0) add("", `${plural(gone.length, "node")} left lately.`, "See Nodes and leases.");

  for (const name of cacheNames(status)) {
    const modes = modesOf(status, name);
    if (modes.includes("bypass")) add("bad", `${name} is in bypass.`, "Its reads go to the origin.");
    if (modes.includes("no-election")) add("warn", `${name} is in no-election.`, "Each node loads for itself.");
    const recent = history.recent(name);
    const reads = recent.total("get_failed");
    const loads = recent.total("load_failed", "load_timed_out");
    if (reads + loads > 0) add("bad", `${name} has failures.`, `${plural(reads, "read")} and ${plural(loads, "load")} failed in the last minute.`);
  }
  for (const { name, writes, ageMs, deadLetters } of backlogsOf(status)) {
    if (writes > 0 && ageMs > OLD_BACKLOG_MS) add("warn", `${name} has ${plural(writes, "queued write")}.`, `The oldest has waited ${duration(ageMs)}.`);
    if (deadLetters > 0) add("warn", `${name} has ${plural(deadLetters, "dead letter")}.`, "Retry or discard what the origin rejected.");
  }
  const [outbox] = status.nodes.flatMap(node => node.outbox ?? []).sort((a, b) => (b.ageMs ?? -1) - (a.ageMs ?? -1));
  if (outbox?.readable === false) add("bad", "No node can read the outbox.", "Committed changes may be waiting.");
  if (outbox?.ageMs > OLD_OUTBOX_MS) add("bad", `The outbox has ${plural(outbox.backlog, "row")} waiting.`, `The oldest was committed ${duration(outbox.ageMs)} ago.`);
  if (outbox?.setAside > 0) add("warn", `The outbox has ${plural(outbox.setAside, "row")} set aside.`, "They have invalidated nothing.");
  for (const [name, { trouble, lagMs }] of status.nodes.flatMap(node => Object.entries(node.edges ?? {}))) {
    if (trouble) add("bad", `${name} is not being purged.`, `It is ${duration(lagMs)} behind: ${trouble}`);
  }
  if (status.differences.length > 0) {
    add("warn", `The nodes differ in ${plural(status.differences.length, "option")}.`, "See Nodes and leases.");
  }
  return found.sort((a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone)).map(finding => finding.element);
}
