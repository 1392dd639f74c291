// A series as a lane draws it: on a scale from zero, and averaged over each pixel.

import { largest, partitionPoint, quantity, roundStep } from "./numbers.js";

/**
 * The top of an axis that holds all of these series, and their limits.
 * @param {Series[]} alike
 */
export function scaleOf(alike) {
  const peak = largest(alike.map((series) => largest(series.values)));
  const limit = largest(alike.map((series) => series.limit ?? 0));
  const { unit } = alike[0];
  if (unit === "share") return Math.max(1, peak);
  if (peak <= limit) return limit || 1;
  if (unit === "bytes") return 2 ** Math.ceil(Math.log2(peak));
  const step = roundStep(peak / 10);
  return step * Math.ceil(peak / step);
}

export class Chart {
  /** @type {Float64Array | undefined} The integral up to each time. */
  #integrals;

  /**
   * @param {Series} series
   * @param {number} top
   */
  constructor(series, top) {
    this.series = series;
    this.top = top;
  }

  /** @param {number} value */
  text(value) {
    return quantity(value, this.series.unit);
  }

  /** @param {number} time */
  #stepAt(time) {
    const { times } = this.series;
    return partitionPoint(times.length, (index) => times[index] <= time) - 1;
  }

  /** @param {number} time */
  valueAt(time) {
    return this.series.values[this.#stepAt(time)] ?? 0;
  }

  /** @param {number} time */
  integral(time) {
    const { times, values } = this.series;
    const step = this.#stepAt(time);
    this.#integrals ??= this.#integrate();
    return step < 0 ? 0 : this.#integrals[step] + values[step] * (time - times[step]);
  }

  #integrate() {
    const { times, values } = this.series;
    const integrals = new Float64Array(times.length);
    for (let index = 1; index < times.length; index++)
      integrals[index] = integrals[index - 1] + values[index - 1] * (times[index] - times[index - 1]);
    return integrals;
  }
}
