// The list of caches, one cache's tiers, and the backlogs.

import { badge, dim, el, pick, svg, swatch, table, text, toned } from "./dom.js";
import { NONE, bytes, count, duration, percent, plural, rate } from "./format.js";
import { cacheNames, partsOf, sinceStart, sum } from "./history.js";

const SOURCES = [
  ["local", "Local tier"],
  ["redis", "Redis"],
  ["peer", "Another node's load"],
  ["origin", "A load on the node"],
  ["fallback", "Stale, after a failed or slow load"],
  ["failed", "Failed"],
];

export const modesOf = (status, name) => [...new Set(partsOf(status, name).map(part => part.mode))];

const alarming = (value, format) => toned(value > 0 ? "bad" : "", format(value));

function bar(figures) {
  let left = 0;
  return svg("svg", { class: "bar", viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true },
    figures.reads > 0 && SOURCES.map(([source]) => {
      const width = figures.total(`get_${source}`) / figures.reads;
      left += width;
      return svg("rect", { class: source, x: left - width, width, height: 1 });
    }));
}

export function cacheList(status, history, selected) {
  const rows = cacheNames(status).map(name => ({ name, parts: partsOf(status, name), recent: history.recent(name) }));
  if (rows.length === 0) return dim("No node that answered declares a cache.");
  const total = (row, field) => sum(row.parts, part => part[field]);
  return table([
    ["Cache", row => pick(row.name, row.name === selected)],
    ["Mode", row => modesOf(status, row.name).map(mode => badge(mode === "normal" ? "dim" : "bad", mode))],
    ["Hit ratio", row => percent(row.recent.hitRatio), "number"],
    ["By tier", row => bar(row.recent), "share"],
    ["Reads/s", row => rate(row.recent.readRate), "number"],
    ["Misses/s", row => rate(row.recent.missRate), "number"],
    ["Failed/s", row => alarming(row.recent.perSecond("get_failed"), rate), "number"],
    ["Loads/s", row => rate(row.recent.loadRate), "number"],
    ["Mean load", row => duration(row.recent.latency), "number"],
    ["Loading", row => count(total(row, "runningLoads")), "number"],
    ["Waiting", row => alarming(total(row, "waitingLoads"), count), "number"],
    ["Local copies", row => count(total(row, "localEntries")), "number"],
    ["Memory", row => bytes(total(row, "localBytes")), "number"],
  ], rows, row => row.name === selected);
}

export function tiers(status, history, name) {
  const recent = history.recent(name);
  const ever = sinceStart(status, name);
  const period = recent.seconds > 0 ? `last ${duration(Math.min(60, Math.round(recent.seconds)) * 1000)}` : "recent";
  const share = figures => ([source]) => percent(figures.total(`get_${source}`) / figures.reads);
  const hadReads = recent.reads > 0;
  return [
    el("p", {},
      el("b", { class: "figure" }, percent(recent.hitRatio)), " ",
      toned("dim", hadReads ? `of ${plural(recent.reads, "read")} were hits` : recent.seconds > 0 ? `no reads in the ${period}` : "waiting for a second reading"),
      recent.partial && toned("warn", " (partial)")),
    bar(recent),
    table([
      ["Answered by", ([source, words]) => [swatch(source), words]],
      [period[0].toUpperCase() + period.slice(1), share(recent), "number"],
      ["Since start", share(ever), "number"],
    ], SOURCES),
    hadReads && dim(`${count(recent.total("prevented_stampede"))} shared another read's load; `,
      `${count(recent.total("stale_revalidating", "stale_error", "stale_dependency"))} got a stale value.`),
  ];
}

/** Every node looks at the same queue, at its own time: the worst view is taken. */
function backlogsOf(status) {
  return cacheNames(status).flatMap(name => {
    const views = partsOf(status, name).map(part => part.backlog).filter(Boolean);
    const most = field => Math.max(...views.map(view => view[field]));
    return views.length === 0 ? [] : {
      name,
      writes: most("writes"),
      bytes: most("bytes"),
      ageMs: most("ageMs"),
      deadLetters: most("deadLetters"),
      trouble: views.find(view => view.trouble)?.trouble,
    };
  });
}

export function backlogs(status, history) {
  const rows = backlogsOf(status);
  return rows.length === 0 ? dim("No cache writes behind.") : table([
    ["Cache", row => text(row.name)],
    ["Queued writes", row => count(row.writes), "number"],
    ["Size", row => bytes(row.bytes), "number"],
    ["Oldest", row => (row.writes > 0 ? duration(row.ageMs) : NONE), "number"],
    ["Accepted/s", row => rate(history.recent(row.name).perSecond("write_confirmed")), "number"],
    ["Delivered/s", row => rate(history.recent(row.name).perSecond("delivered")), "number"],
    ["Dead letters", row => alarming(row.deadLetters, count), "number"],
    ["Trouble", row => (row.trouble ? toned("bad", row.trouble) : NONE), "prose"],
  ], rows);
}
