// Misses above the origin's latency, on one time axis and with one cursor.

import { byId, el, show, svg, swatch, toned } from "./dom.js";
import { clock, duration, rate } from "./format.js";
import { KEPT_MS } from "./history.js";

const LEFT = 52;
const RIGHT = 6;
const TOP = 8;
const HEIGHT = 76;
const SHORTEST_MS = 60_000;

const PANELS = [
  {
    format: rate,
    lines: [
      { field: "missRate", series: "origin", name: "Misses/s" },
      { field: "loadRate", series: "loads", name: "Loads/s" },
    ],
  },
  { format: duration, lines: [{ field: "latency", series: "latency", name: "Origin latency, mean" }] },
];

const chart = byId("chart");
let points = [];
let now = 0;

/** The time of the reading that the user has chosen, or null for the latest. */
let cursor = null;

const span = () => Math.min(KEPT_MS, Math.max(SHORTEST_MS, now - (points[0]?.time ?? now)));
const xOf = time => LEFT + (chart.clientWidth - LEFT - RIGHT) * (1 - (now - time) / span());
const chosen = () => points.find(point => point.time === cursor) ?? points.at(-1);

export function showChart(series, time) {
  points = series;
  now = time;
  draw();
}

/** A round number that is not below the value, and whose half is round too. */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 3, 4, 6, 8, 10].find(step => step * power >= value);
}

/** The stretches that have a value at every step. No line is drawn across what is unknown. */
function runsOf(field) {
  const runs = [];
  for (const point of points.filter(each => Number.isFinite(each[field]))) {
    if (runs.at(-1)?.at(-1).time === point.from) runs.at(-1).push(point);
    else runs.push([point]);
  }
  return runs;
}

function ticks() {
  const room = (chart.clientWidth - LEFT) / 90;
  const step = [10, 15, 30, 60, 120, 300].map(seconds => seconds * 1000).find(each => span() / each <= room) ?? KEPT_MS;
  const first = Math.ceil((now - span()) / step) * step;
  return Array.from({ length: Math.floor((now - first) / step) + 1 }, (_, i) => first + i * step);
}

function panel({ format, lines }, isLast) {
  const point = chosen();
  const top = ceiling(Math.max(1, ...lines.flatMap(({ field }) => points.map(each => each[field] || 0))));
  const yOf = value => TOP + HEIGHT * (1 - value / top);
  const upright = (kind, time) => svg("line", { class: kind, x1: xOf(time), x2: xOf(time), y1: TOP, y2: yOf(0) });
  const plot = (field, run) => {
    const path = "M" + run.map(each => `${xOf(each.time)} ${yOf(each[field])}`).join("L");
    return [
      svg("path", { class: "area", d: `${path}V${yOf(0)}H${xOf(run[0].time)}Z` }),
      svg("path", { class: "line", d: `${path}h0.5` }),
    ];
  };
  return [
    el("div", { class: "legend" }, lines.map(({ field, series, name }) =>
      el("span", {}, swatch(series), toned("dim", `${name} `), el("b", {}, format(point?.[field]))))),
    svg("svg", { height: TOP + HEIGHT + (isLast ? 18 : 8), "aria-hidden": true },
      points.filter(each => each.partial).map(each => {
        const x = Math.max(LEFT, xOf(each.from));
        return svg("rect", { class: "partial", x, width: Math.max(0, xOf(each.time) - x), y: TOP, height: HEIGHT });
      }),
      [0, top / 2, top].map(value => [
        svg("line", { class: "grid", x1: LEFT, x2: xOf(now), y1: yOf(value), y2: yOf(value) }),
        svg("text", { x: LEFT - 6, y: yOf(value) + 4, "text-anchor": "end" }, value === 0 ? 0 : format(value)),
      ]),
      ticks().map(time => [
        upright("grid", time),
        isLast && xOf(time) < xOf(now) - 22 && svg("text", { x: xOf(time), y: yOf(0) + 15, "text-anchor": "middle" }, clock(time)),
      ]),
      point && cursor !== null && upright("cursor", point.time),
      lines.map(({ field, series }) =>
        svg("g", { class: series },
          runsOf(field).map(run => plot(field, run)),
          Number.isFinite(point?.[field]) && svg("circle", { class: "dot", cx: xOf(point.time), cy: yOf(point[field]), r: 2.5 })))),
  ];
}

function draw() {
  const point = chosen();
  show(byId("chart-time"),
    points.some(each => each.partial) && toned("warn", "shaded: a node is left out · "),
    point ? `at ${clock(point.time)}` : "starts with this page's second reading");
  if (chart.clientWidth > 0) show(chart, PANELS.map(each => panel(each, each === PANELS.at(-1))));
}

function choose(point) {
  cursor = point?.time ?? null;
  draw();
}

chart.addEventListener("pointermove", event => {
  const distance = point => Math.abs(xOf(point.time) - (event.clientX - chart.getBoundingClientRect().left));
  choose(points.reduce((best, point) => (distance(point) < distance(best) ? point : best), points[0]));
});
chart.addEventListener("keydown", event => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !event.altKey && !event.metaKey) choose(points[Math.max(0, points.indexOf(chosen()) + step)]);
});
chart.addEventListener("pointerleave", () => choose(null));
chart.addEventListener("blur", () => choose(null));
addEventListener("resize", draw);
