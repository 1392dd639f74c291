// Tracks as pixels. Each column stacks the share of its time that each paint took, so one rule draws
// single instructions when zoomed in and their mix when zoomed out.

import { TILE } from "./palette.js";

/** @typedef {{tracks: Track[], top: number, height: number}} Strip the mean of some tracks, and its rows */

/** @type {(these: Strip[], those: Strip[]) => boolean} */
const sameStrips = (these, those) =>
  these.length === those.length &&
  these.every(({ tracks, top, height }, index) => {
    const other = those[index];
    return (
      tracks[0] === other.tracks[0] &&
      tracks.length === other.tracks.length &&
      top === other.top &&
      height === other.height
    );
  });

export class Raster {
  #tiles;
  #canvas = new OffscreenCanvas(1, 1);
  #image = new ImageData(1, 1);
  /** The image's own property is slow to read. */
  #width = 1;
  #pixels = new Uint32Array(1);
  /** What the pixels show: column `x` starts at the time `origin + (panned + x) * step`. */
  #shown = { strips: /** @type {Strip[]} */ ([]), origin: 0, step: 0, panned: 0 };

  /** @param {Uint32Array} tiles from `tiles()` */
  constructor(tiles) {
    this.#tiles = tiles;
  }

  /**
   * Brings the pixels up to date. After a pan, it works out only the columns that came into sight.
   * @param {Strip[]} strips
   * @param {Span} view
   * @param {{width: number, height: number}} size
   */
  update(strips, [from, to], { width, height }) {
    const step = (to - from) / width;
    const shown = this.#shown;
    const shift = Math.round((from - shown.origin) / shown.step) - shown.panned;
    const sameScale = Math.abs(step - shown.step) * width < step / 2;
    const sameSize = width === this.#image.width && height === this.#image.height;
    if (sameSize && sameStrips(strips, shown.strips) && sameScale && Math.abs(shift) < width) {
      shown.panned += shift;
      this.#pixels.copyWithin(Math.max(0, -shift), Math.max(0, shift));
      this.#paint(strips, shift > 0 ? [width - shift, width] : [0, -shift]);
    } else {
      this.#shown = { strips, origin: from, step, panned: 0 };
      if (!sameSize) this.#resize(width, height);
      this.#paint(strips, [0, width]);
    }
  }

  /** @type {(target: CanvasRenderingContext2D, x: number, y: number) => void} */
  copyTo(target, x, y) {
    target.imageSmoothingEnabled = false;
    target.drawImage(this.#canvas, x, y);
  }

  /** @type {(width: number, height: number) => void} */
  #resize(width, height) {
    Object.assign(this.#canvas, { width, height });
    this.#width = width;
    this.#image = new ImageData(width, height);
    this.#pixels = new Uint32Array(this.#image.data.buffer);
  }

  /** @type {(strips: Strip[], columns: Span) => void} */
  #paint(strips, [left, right]) {
    if (left === right) return;
    const { width, height } = this.#image;
    for (let y = 0; y < height; y++) this.#pixels.fill(0, y * width + left, y * width + right);
    for (const strip of strips) this.#paintStrip(strip, left, right);
    this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0);
  }

  /** @type {(strip: Strip, left: number, right: number) => void} */
  #paintStrip({ tracks, top, height }, left, right) {
    const { origin, step, panned } = this.#shown;
    const scale = height / (step * tracks.length);
    const shares = new Float64Array(this.#tiles.length / (TILE * TILE));
    const cursors = tracks.map((track) => track.seek(origin + (panned + left) * step));
    for (let x = left; x < right; x++) {
      const from = origin + (panned + x) * step;
      for (let index = 0; index < tracks.length; index++) {
        cursors[index] = tracks[index].addShares(cursors[index], from, from + step, shares);
      }
      this.#drainColumn(x, top + height, shares, scale);
    }
  }

  /**
   * Stacks the shares from the bottom up, and leaves them zero.
   * @type {(x: number, bottom: number, shares: Float64Array, scale: number) => void}
   */
  #drainColumn(x, bottom, shares, scale) {
    const pixels = this.#pixels;
    const tiles = this.#tiles;
    const width = this.#width;
    const tileColumn = (this.#shown.panned + x) & (TILE - 1);
    let filled = 0;
    let y = Math.min(bottom, pixels.length / width);
    for (let paint = 0; paint < shares.length; paint++) {
      if (shares[paint] === 0) continue;
      filled += shares[paint] * scale;
      shares[paint] = 0;
      const top = Math.max(0, bottom - Math.round(filled));
      const tile = paint * TILE * TILE + tileColumn;
      while (y > top) pixels[--y * width + x] = tiles[tile + (y % TILE) * TILE];
    }
  }
}
