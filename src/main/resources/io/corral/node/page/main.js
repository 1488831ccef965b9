// Polls the node, and keeps what the user has chosen.

import * as api from "./api.js";
import { backlogs, cacheList, tiers } from "./caches.js";
import { showChart } from "./chart.js";
import { byId, el, note, onPick, show } from "./dom.js";
import { findings } from "./findings.js";
import { clock, nodeName, plural } from "./format.js";
import { History, POLL_MS, cacheNames } from "./history.js";
import { hotKeys } from "./hot.js";
import { inspect, typedKey } from "./inspect.js";
import { differences, nodeList } from "./nodes.js";
import { closeSwitch, openSwitch } from "./switch.js";

const main = document.querySelector("main");
const past = new History();
let status = null;
let top = null;
let cache = null;
let key = null;
let paused = false;
let timer;

/** Counts polls, so that one which was overtaken neither shows its answer nor starts another. */
let polls = 0;
let topPoll = 0;

async function poll() {
  clearTimeout(timer);
  const turn = ++polls;
  const answer = await api.status().catch(failure => failure);
  if (turn !== polls) return;
  if (answer.status === 401) {
    askForToken(api.hasToken() && "The node did not accept that token.");
    return;
  }
  if (!paused) timer = setTimeout(poll, POLL_MS);
  if (answer instanceof Error) {
    showOutage(answer);
    return;
  }
  const isFirst = status === null;
  status = answer;
  past.add(status, Date.now());
  showConnection(...(paused ? ["warn", `Paused at ${clock(past.time)}`] : ["good", "Live"]));
  show(byId("outage"));
  main.classList.remove("old");
  showPage(true);
  if (isFirst || cache === null) followAddress();
  else draw();
  await pollTop();
}

async function pollTop() {
  const [of, turn] = [cache, polls];
  const answer = of === null ? null : await api.top(of).catch(failure => failure);
  if (of === cache && turn >= topPoll) {
    [top, topPoll] = [answer, turn];
    drawHotKeys();
  }
}

function showConnection(tone, words) {
  byId("connection").className = `badge ${tone}`;
  show(byId("connection"), words);
}

function showOutage(failure) {
  showConnection("bad", "No data");
  main.classList.add("old");
  show(byId("outage"), note("bad",
    el("b", {}, `No status: ${failure.message}.`),
    !main.hidden && ` What follows is from ${clock(past.time)}.`,
    !paused && " The page keeps trying.",
    " Other nodes may be fine, and each serves this page."));
}

function showPage(isOpen) {
  main.hidden = byId("pause").hidden = byId("switch-open").hidden = !isOpen;
  byId("login").hidden = isOpen;
  byId("forget").hidden = !api.hasToken();
}

function askForToken(complaint) {
  api.setToken(null);
  closeSwitch();
  showPage(false);
  showConnection("dim", "Locked");
  show(byId("outage"));
  show(byId("login-error"), complaint && note("bad", complaint));
  byId("token").focus();
}

function draw() {
  const namespace = status.options.namespace;
  document.title = namespace ? `${namespace} · Corral` : "Corral";
  show(byId("place"), namespace && [el("b", {}, namespace), " · "],
    `${plural(status.nodes.length, "node")}, as seen by ${nodeName(status.node)}`);
  show(byId("findings"), findings(status, past));
  show(byId("caches"), cacheList(status, past, cache));
  show(byId("nodes"), nodeList(status, past));
  show(byId("differences"), differences(status));
  show(byId("backlogs"), backlogs(status, past));
  document.querySelectorAll("[data-of-cache]").forEach(section => (section.hidden = cache === null));
  if (cache !== null) {
    document.querySelectorAll("[data-cache-name]").forEach(label => show(label, cache));
    show(byId("tiers"), tiers(status, past, cache));
    showChart(past.series(cache), past.time);
    drawHotKeys();
  }
}

function drawHotKeys() {
  show(byId("hot"), hotKeys(top, byId("ranking").querySelector(":checked").value, key));
}

/** The choice is kept after the #, which is never sent, so that a link to it can be shared. */
function choose(nextCache, nextKey) {
  const isOther = nextCache !== cache;
  [cache, key] = [nextCache, nextKey];
  if (cache !== null) history.replaceState(null, "", "#" + new URLSearchParams(key === null ? { cache } : { cache, key }));
  if (isOther) top = null;
  draw();
  inspect(cache, key);
  return isOther;
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const names = cacheNames(status);
  if (names.includes(wanted.get("cache"))) choose(wanted.get("cache"), wanted.get("key") || null);
  else choose(names[0] ?? null, null);
}

onPick(byId("caches"), name => choose(name, null) && pollTop());
onPick(byId("hot"), hot => {
  choose(cache, hot);
  byId("inspect").scrollIntoView({ block: "nearest" });
});
byId("ranking").addEventListener("change", drawHotKeys);
byId("inspect").addEventListener("submit", event => {
  event.preventDefault();
  choose(cache, typedKey());
});
byId("switch-open").addEventListener("click", () => openSwitch(status, past, cache, poll));
byId("pause").addEventListener("click", () => {
  paused = !paused;
  show(byId("pause"), paused ? "Resume" : "Pause");
  poll();
});
byId("login").addEventListener("submit", event => {
  event.preventDefault();
  const token = byId("token").value.trim();
  byId("token").value = "";
  if (/^[ -~]+$/.test(token)) {
    api.setToken(token);
    show(byId("login-error"));
    poll();
  } else {
    askForToken("A token has only printable ASCII characters.");
  }
});
byId("forget").addEventListener("click", () => {
  api.setToken(null);
  // Drops what was read with it, too.
  location.reload();
});
addEventListener("hashchange", () => {
  if (status) {
    followAddress();
    pollTop();
  }
});
addEventListener("keydown", event => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.closest("#key, #login, dialog")) {
    event.preventDefault();
    byId("key").select();
  }
});

poll();
