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
 * The least of 1, 2, 5, 10, 20, … that is no smaller than `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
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
