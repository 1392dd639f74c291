// Tracks as pixels. Each column stacks the share of its time that each paint took, so one rule draws
// single instructions when zoomed in and their mix when zoomed out.

import { TILE } from "./palette.js";

export class Raster {
  #canvas = new OffscreenCanvas(1, 1);
  #image = new ImageData(1, 1);
  #pixels = new Uint32Array(1);

  /** @type {(width: number, height: number) => void} */
  clear(width, height) {
    if (width === this.#image.width && height === this.#image.height) {
      this.#pixels.fill(0);
      return;
    }
    Object.assign(this.#canvas, { width, height });
    this.#image = new ImageData(width, height);
    this.#pixels = new Uint32Array(this.#image.data.buffer);
  }

  /**
   * Draws the mean of some tracks in a band, with the first paint at the bottom.
   * @param {Track[]} tracks
   * @param {Span} view
   * @param {{top: number, height: number}} band
   * @param {Uint32Array} tiles from `tiles()`
   */
  stack(tracks, [from, to], band, tiles) {
    const { width } = this.#image;
    const step = (to - from) / width;
    const scale = band.height / (step * tracks.length);
    const shares = new Float64Array(tiles.length / (TILE * TILE));
    const cursors = tracks.map((track) => track.seek(from));
    for (let x = 0; x < width; x++) {
      const time = from + x * step;
      for (let index = 0; index < tracks.length; index++) {
        cursors[index] = tracks[index].addShares(cursors[index], time, time + step, shares);
      }
      this.#drainColumn(x, band.top + band.height, shares, scale, tiles);
    }
  }

  /** @type {(x: number, bottom: number, shares: Float64Array, scale: number, tiles: Uint32Array) => void} */
  #drainColumn(x, bottom, shares, scale, tiles) {
    const { width, height } = this.#image;
    const pixels = this.#pixels;
    let filled = 0;
    let y = Math.min(bottom, height);
    for (let paint = 0; paint < shares.length; paint++) {
      if (shares[paint] === 0) continue;
      filled += shares[paint] * scale;
      shares[paint] = 0;
      const top = Math.max(0, bottom - Math.round(filled));
      const tile = paint * TILE * TILE + (x % TILE);
      while (y > top) pixels[--y * width + x] = tiles[tile + (y % TILE) * TILE];
    }
  }

  /** @type {(target: CanvasRenderingContext2D, x: number, y: number) => void} */
  copyTo(target, x, y) {
    this.#canvas.getContext("2d")?.putImageData(this.#image, 0, 0);
    target.imageSmoothingEnabled = false;
    target.drawImage(this.#canvas, x, y);
  }
}
