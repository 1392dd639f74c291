// One lane's worth of time, which can be summed over any span quickly enough to do so for each pixel.

import { partitionPoint } from "./numbers.js";

const BLOCK = 64;

/** The tag of a segment that stands for nothing selectable. */
export const UNTAGGED = -1;

/** Painted segments in order of time, of which no two overlap. */
export class Track {
  length = 0;
  #paintCount;
  /** @type {Float64Array | undefined} The time under each paint in each block of segments. */
  #blockSums;

  /**
   * @param {number} capacity
   * @param {number} paintCount
   */
  constructor(capacity, paintCount) {
    this.starts = new Float64Array(capacity);
    this.ends = new Float64Array(capacity);
    this.paints = new Uint8Array(capacity);
    this.tags = new Int32Array(capacity);
    this.#paintCount = paintCount;
  }

  /**
   * Appends a segment. It cuts the one before it short, but never hides that one's start.
   * @type {(start: number, end: number, paint: number, tag: number) => void}
   */
  push(start, end, paint, tag) {
    const last = this.length - 1;
    const from = last < 0 ? start : Math.max(start, this.starts[last]);
    if (end <= from) return;
    if (last >= 0 && this.ends[last] > from) this.ends[last] = from;
    this.starts[this.length] = from;
    this.ends[this.length] = end;
    this.paints[this.length] = paint;
    this.tags[this.length++] = tag;
  }

  /**
   * The first segment that ends after `time`.
   * @param {number} time
   */
  seek(time) {
    return partitionPoint(this.length, (index) => this.ends[index] <= time);
  }

  /**
   * Adds to `shares` the time under each paint between `from` and `to`.
   * @param {number} first the result of `seek(from)`
   * @param {number} from
   * @param {number} to
   * @param {Float64Array} shares
   * @returns {number} the result of `seek(to)`
   */
  addShares(first, from, to, shares) {
    const { starts, ends, paints, length } = this;
    const blockSums = (this.#blockSums ??= this.#sumBlocks());
    let index = first;
    while (index < length && starts[index] < to) {
      const last = index + BLOCK - 1;
      if (index % BLOCK === 0 && last < length && starts[index] >= from && ends[last] <= to) {
        const block = (index / BLOCK) * shares.length;
        for (let paint = 0; paint < shares.length; paint++) shares[paint] += blockSums[block + paint];
        index += BLOCK;
      } else {
        shares[paints[index]] += Math.min(ends[index], to) - Math.max(starts[index], from);
        if (ends[index] > to) break;
        index++;
      }
    }
    return index;
  }

  /**
   * Whether a segment within `span` has this tag.
   * @type {(tag: number, span: Span) => boolean}
   */
  holds(tag, [from, to]) {
    for (let index = this.seek(from - 1); index < this.length && this.starts[index] <= to; index++) {
      if (this.tags[index] === tag) return true;
    }
    return false;
  }

  /**
   * A track of the tagged segments that pass a test.
   * @param {(tag: number, paint: number) => boolean} test
   */
  filter(test) {
    const kept = [];
    for (let index = 0; index < this.length; index++) {
      if (this.tags[index] !== UNTAGGED && test(this.tags[index], this.paints[index])) kept.push(index);
    }
    const track = new Track(kept.length, this.#paintCount);
    for (const index of kept)
      track.push(this.starts[index], this.ends[index], this.paints[index], this.tags[index]);
    return track;
  }

  #sumBlocks() {
    const sums = new Float64Array(Math.ceil(this.length / BLOCK) * this.#paintCount);
    for (let index = 0; index < this.length; index++) {
      const block = Math.floor(index / BLOCK) * this.#paintCount;
      sums[block + this.paints[index]] += this.ends[index] - this.starts[index];
    }
    return sums;
  }
}
