// Says in words what the copies of a key mean for someone who sees an old value.

import { el, note, text } from "./dom.js";
import { duration, nodeName, plural } from "./format.js";

/** The nodes answer at different moments, so ages closer than this cannot be put in order. */
const SKEW_MS = 1_000;

const oldest = copies => copies.reduce((a, b) => (b.ageMs > a.ageMs ? b : a));
const invalidation = ({ of, soft, ageMs }) => `The last invalidation, ${soft ? "a soft one " : ""}of ${of}, was ${duration(ageMs)} ago`;

function holdersOf(report, state) {
  const nodes = report.nodes.filter(node => node.copy?.state === state).length;
  const inRedis = report.redis.some(entry => entry.copy?.state === state);
  return [nodes > 0 && plural(nodes, "node"), inRedis && "Redis"].filter(Boolean).join(" and ");
}

function whyFresh(copy, last) {
  const tags = copy.tags.length === 0 ? "it has none" : ["it has ", copy.tags.slice(0, 5).map(tag => text(tag, "tag")), copy.tags.length > 5 && "and more"];
  const missed = [
    `If the origin changed in the last ${duration(copy.ageMs)}, nobody invalidated this key. `,
    "Look for a missing call, a missing tag (", tags, ") or a backlog in the outbox.",
  ];
  if (!last) return ["No invalidation of it is on record.", missed];
  const lead = last.ageMs - copy.ageMs;
  if (lead < -SKEW_MS) {
    return [`${invalidation(last)}, after this copy was loaded. It does not cover this copy, or has not reached its holder.`, missed];
  }
  return [
    `${invalidation(last)}, ${lead < SKEW_MS ? "just" : duration(lead)} before this copy was loaded. ` +
      "If the value lacks that edit, the loader read an old row: from a replica, or before the commit.",
    missed,
  ];
}

/** The nodes that say what a read would do, grouped by that. */
function readsOf(report) {
  const groups = new Map();
  for (const { node, read } of report.nodes.filter(each => each.read)) {
    groups.set(read.words, { ...read, nodes: [...(groups.get(read.words)?.nodes ?? []), nodeName(node)].sort() });
  }
  return [...groups.values()];
}

/** For anything but a plain hit or a plain miss. */
function mixedGist(report, reads, fresh, stale) {
  const tone = reads.length === 0 || reads.some(read => ["stale", "fails"].includes(read.outcome)) ? "warn" : "";
  const gist = ["What a read gets is not known.", `A read ${reads[0]?.words}.`][reads.length] ?? "What a read gets depends on the node.";
  return [tone, gist, [
    ...(reads.length > 1 ? reads.map(read => `On ${read.nodes.join(", ")}, a read ${read.words}.`) : []),
    stale.length > 0 && `A stale copy, loaded ${duration(oldest(stale).ageMs)} ago, is in ${holdersOf(report, "stale")}. ` +
      `It is stale because ${oldest(stale).why}. A plain invalidation ends it at once.`,
    fresh.length > 0 && `A fresh copy, loaded ${duration(oldest(fresh).ageMs)} ago, is in ${holdersOf(report, "fresh")}.`,
    ...(fresh.length > 0 ? whyFresh(oldest(fresh), report.lastInvalidation) : []),
  ]];
}

function gistOf(report, copies) {
  const [fresh, stale] = ["fresh", "stale"].map(state => copies.filter(copy => copy.state === state));
  const last = report.lastInvalidation;
  const reads = readsOf(report);
  const isPlain = reads.every(read => read.outcome === (fresh.length > 0 ? "fresh" : "load"));
  if (!isPlain || (stale.length > 0 && (reads.length === 0 || fresh.length === 0))) return mixedGist(report, reads, fresh, stale);
  if (fresh.length > 0) {
    const copy = oldest(fresh);
    return ["", `A fresh copy, loaded ${duration(copy.ageMs)} ago, is served from ${holdersOf(report, "fresh")} for ${duration(copy.remainingMs)} more.`, [
      copy.absent && "It records that the origin had no such value.",
      ...whyFresh(copy, last),
    ]];
  }
  const isWhole = ![...report.nodes, ...report.redis].some(holder => holder.error);
  const reasons = [...new Set(copies.map(copy => copy.why))].join("; ");
  const gist = copies.length === 0 ? "No copy is cached" : "No cached copy is served";
  return [isWhole ? "" : "warn", isWhole ? `${gist}.` : `${gist}, as far as is known.`, [
    copies.length > 0 && `What is left is not used: ${reasons}.`,
    last && `${invalidation(last)}.`,
    isWhole && !report.queued && "The next read loads it. If that is old too, look at the origin, or at a cache between Corral and the reader.",
  ]];
}

export function verdict(report) {
  const copies = [...report.nodes, ...report.redis].map(holder => holder.copy).filter(Boolean);
  const served = copies.filter(copy => copy.state === "fresh" || (copy.state === "stale" && readsOf(report).some(read => read.outcome === "stale")));
  const loading = report.nodes.filter(node => node.load?.state === "loading");
  const silent = report.nodes.filter(node => node.error).map(node => nodeName(node.node));
  const unsaid = report.nodes.filter(node => node.declared && !node.read).map(node => nodeName(node.node));
  const [tone, gist, reasons] = gistOf(report, copies);
  const cutOff = report.nodes.filter(node => node.leased === false || node.unlogged > 0).map(node => nodeName(node.node));
  const points = [
    cutOff.length > 0 && `Redis is lost to ${cutOff.join(", ")}, so an invalidation may be missing from the record.`,
    ...reasons,
    new Set(served.map(copy => JSON.stringify([copy.size, copy.preview]))).size > 1 &&
      "The copies differ, so the answer depends on the node that is asked.",
    report.queued && "Write-behind has a queued write or a dead letter of it. Reads get that value, which the origin does not have yet.",
    ...loading.map(node => `Node ${nodeName(node.node)} has been loading it for ${duration(node.load.ageMs)}.`),
    unsaid.length > 0 && `An earlier version runs on ${unsaid.join(", ")}, and does not say what a read would do there.`,
    silent.length > 0 && `No answer came from ${silent.join(", ")}, so a copy there is unknown.`,
    report.redis.some(entry => entry.error) && "Redis's copy could not be read.",
  ];
  return note(tone, el("b", {}, gist), el("ul", {}, points.filter(Boolean).map(point => el("li", {}, point))));
}
