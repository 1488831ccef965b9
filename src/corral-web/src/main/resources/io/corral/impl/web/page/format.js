// Figures as words. One that is unknown is a dash, never a zero.

export const NONE = "–";

const known = format => value => (Number.isFinite(value) ? format(value) : NONE);
const digits = (value, most) => value.toLocaleString("en-US", { maximumFractionDigits: most });

export const count = known(value => digits(value, 0));
export const rate = known(value => digits(value, value < 1 ? 2 : value < 100 ? 1 : 0));
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const clock = time => new Date(time).toLocaleTimeString("en-GB");

/** Rounding never hides the last miss, or the first. */
export const percent = known(share =>
  share > 0.999 && share < 1 ? ">99.9%" : share > 0 && share < 0.001 ? "<0.1%" : (100 * share).toFixed(1) + "%");

export const bytes = known(size => {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, size)) / 10));
  return `${digits(size / 1024 ** power, size / 1024 ** power < 100 ? 1 : 0)} ${["B", "KB", "MB", "GB"][power]}`;
});

export const duration = known(ms => {
  const [unit, size] = [["d", 864e5], ["h", 36e5], ["min", 6e4], ["s", 1e3]].find(([, size]) => ms >= size) ?? ["ms", 1];
  return `${digits(ms / size, ms / size < 10 ? 1 : 0)} ${unit}`;
});

/** Ids are random, so their first digits tell nodes apart. */
export const nodeName = id => id.slice(0, 6);
