// Arithmetic and number formats.

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const precise = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });

/** @param {number} value */
export const whole = (value) => grouped.format(value);

/** @param {number} value */
export const compact = (value) => (value < 10_000 ? grouped.format(value) : short.format(value));

/** @param {number} value */
export const decimal = (value) => precise.format(value);

/**
 * A mean, with a decimal only while that matters.
 * @param {number} value
 */
export const mean = (value) => (Math.abs(value) < 9.95 ? String(Number(value.toFixed(1))) : whole(value));

/** @type {(value: number, format?: (value: number) => string) => string} */
export const signed = (value, format = whole) =>
  (value > 0 ? "+" : value < 0 ? "−" : "") + format(Math.abs(value));

/** @type {(value: number, unit: string) => string} */
export function quantity(value, unit) {
  if (unit === "share") return `${decimal(Math.round(1000 * value) / 10)}%`;
  if (unit !== "bytes") return `${decimal(value)} ${unit}`;
  const power = clamp(Math.floor(Math.log2(value) / 10), 0, 2);
  return `${decimal(value / 1024 ** power)} ${["B", "KiB", "MiB"][power]}`;
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${whole(count)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;

/** @type {(part: number, total: number) => string} */
export function percent(part, total) {
  const share = total > 0 ? (100 * part) / total : 0;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/** @param {number} nanoseconds */
export function duration(nanoseconds) {
  const units = ["ns", "µs", "ms", "s"];
  const power = clamp(Math.floor(Math.log10(Math.abs(nanoseconds)) / 3), 0, units.length - 1);
  return `${decimal(nanoseconds / 1000 ** power)} ${units[power]}`;
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {number[]} values */
export const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

/**
 * How many indices from 0 up satisfy `before`, which must hold for a prefix of them.
 * @param {number} length
 * @param {(index: number) => boolean} before
 */
export function partitionPoint(length, before) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (before(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The least of …, 0.5, 1, 2, 5, 10, 20, … that is no smaller than `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * The item with the highest score, of those whose score is above minus infinity.
 * @type {(count: number, score: (index: number) => number) => number | undefined}
 */
export function best(count, score) {
  let found;
  for (let index = 0, highest = -Infinity; index < count; index++) {
    const points = score(index);
    if (points > highest) [found, highest] = [index, points];
  }
  return found;
}

/**
 * Makes a value when it is first asked for.
 * @template Value
 * @param {() => Value} make
 */
export function lazy(make) {
  /** @type {Value | undefined} */
  let value;
  return () => (value ??= make());
}

/**
 * Groups items by a key, in the order in which keys first appear.
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
