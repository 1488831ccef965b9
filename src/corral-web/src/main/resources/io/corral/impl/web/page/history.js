// Turns the nodes' running totals into what happened between two polls.

export const POLL_MS = 2_000;
export const KEPT_MS = 300_000;
const RECENT_MS = 60_000;
const FAILING_MS = 5_000;

/** Polls further apart than this leave a gap: an average over it would hide any spike. */
const GAP_MS = 10_000;

export const sum = (items, valueOf) => items.reduce((total, item) => total + (valueOf(item) ?? 0), 0);

/** A cache as each node that answered, and declares it, has it. */
export const partsOf = (status, name) =>
  status.nodes.filter(node => Object.hasOwn(node.caches ?? {}, name)).map(node => ({ node: node.node, ...node.caches[name] }));

export const cacheNames = status => [...new Set(status.nodes.flatMap(node => Object.keys(node.caches ?? {})))].sort();

/** A node of an earlier version only counts its failures. */
const unexplainedOf = ({ loads, counts }) =>
  (loads ? 0 : sum(["get_failed", "load_failed", "load_timed_out", "write_failed"], name => counts[name]));

const countersOf = part => ({ ...part.counts, loadTimeMs: part.loadTimeMs, unexplained: unexplainedOf(part) });

/** What a list of counters adds up to. A rate needs `seconds`, and 0 / 0 is rightly unknown. */
function figuresOf(counters, seconds) {
  const total = (...names) => sum(counters, each => sum(names, name => each[name]));
  const hits = total("get_local", "get_redis");
  const misses = total("get_peer", "get_origin", "get_fallback", "get_failed");
  const loads = total("load_found", "load_absent", "load_failed", "load_timed_out");
  return {
    total,
    perSecond: (...names) => total(...names) / seconds,
    reads: hits + misses,
    hitRatio: hits / (hits + misses),
    readRate: (hits + misses) / seconds,
    missRate: misses / seconds,
    loadRate: loads / seconds,
    latency: total("loadTimeMs") / loads,
  };
}

export const sinceStart = (status, name) => figuresOf(partsOf(status, name).map(countersOf), NaN);

/**
 * Each node is compared with itself. One that is new, was silent, or whose totals fell because it
 * restarted, adds nothing to this step, which is then partial.
 */
function stepOf(before, after, name) {
  const earlier = new Map(partsOf(before, name).map(part => [part.node, countersOf(part)]));
  const parts = partsOf(after, name);
  const changes = parts
    .filter(part => earlier.has(part.node))
    .map(part => Object.entries(countersOf(part)).map(([counter, value]) => [counter, value - earlier.get(part.node)[counter]]))
    .filter(change => change.every(([, difference]) => difference >= 0))
    .map(Object.fromEntries);
  const partial = changes.length < Math.max(parts.length, earlier.size) || after.nodes.some(node => node.error);
  return { changes, partial };
}

export class History {
  #last = null;
  #steps = [];

  /** When the latest status came. */
  get time() {
    return this.#last?.time;
  }

  add(status, time) {
    const last = this.#last;
    this.#last = { status, time };
    if (last && time > last.time && time - last.time <= GAP_MS) {
      for (const name of cacheNames(status)) {
        const { changes, partial } = stepOf(last.status, status, name);
        const total = Object.fromEntries(Object.keys(changes[0] ?? {}).map(counter => [counter, sum(changes, each => each[counter])]));
        if (changes.length > 0) this.#steps.push({ name, from: last.time, time, total, partial });
      }
    }
    this.#steps = this.#steps.filter(step => step.time > time - KEPT_MS && step.time <= time);
  }

  /** The figures of each step of a cache, oldest first. */
  series(name) {
    return this.#steps
      .filter(step => step.name === name)
      .map(({ from, time, total, partial }) => ({ from, time, partial, ...figuresOf([total], (time - from) / 1000) }));
  }

  /** The figures of the last minute, or of as much as has been seen of it. */
  recent(name) {
    const steps = this.#steps.filter(step => step.name === name && step.time > this.time - RECENT_MS);
    const seconds = sum(steps, step => step.time - step.from) / 1000;
    return { seconds, partial: steps.some(step => step.partial), ...figuresOf(steps.map(step => step.total), seconds) };
  }

  /** Whether the cache has just had failures that no node gives a cause for. */
  failsUnexplained(name) {
    return this.#steps.some(step => step.name === name && step.time > this.time - FAILING_MS && step.total.unexplained > 0);
  }
}
