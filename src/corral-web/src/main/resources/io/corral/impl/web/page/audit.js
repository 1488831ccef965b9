// Each audited cache's freshness, and the latest copies that differed from their origin.

import { el, table, text, toned } from "./dom.js";
import { NONE, count, duration, nodeName } from "./format.js";

/** A node of an earlier version knows of none. */
export const auditsOf = status => Object.entries(status.audits ?? {}).map(([name, audit]) => ({ name, ...audit }));

export function audits(status) {
  const rows = auditsOf(status);
  const latest = rows.flatMap(row => row.latest.map(found => ({ name: row.name, ...found })));
  return [
    table([
      ["Cache", row => text(row.name)],
      ["Fresh", row => toned(row.differs > 0 ? "warn" : "", row.freshness)],
      ["Same", row => count(row.same), "number"],
      ["Differs", row => count(row.differs), "number"],
      ["Unsure", row => count(row.unsure), "number"],
    ], rows),
    latest.length > 0 && [
      el("h3", {}, "The latest that differed"),
      table([
        ["Cache", row => text(row.name)],
        ["Key", row => text(row.key), "prose"],
        ["Tags", row => (row.tags.length > 0 ? row.tags.map(tag => [text(tag, "tag"), " "]) : NONE), "prose"],
        ["Age", row => duration(row.ageMs), "number"],
        ["Found", row => `${duration(row.foundMsAgo)} ago`, "number"],
        ["On node", row => nodeName(row.node)],
      ], latest.sort((a, b) => a.foundMsAgo - b.foundMsAgo)),
    ],
  ];
}
