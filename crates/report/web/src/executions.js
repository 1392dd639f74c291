// Executed instructions, as columns. `viewer/columns.rs` writes them.

import { partitionPoint, sum } from "./numbers.js";

/** Reads LEB128 numbers, with arithmetic that stays exact beyond 32 bits. */
class Varints {
  #bytes;
  #offset = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  unsigned() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.#bytes[this.#offset++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  signed() {
    const zigzag = this.unsigned();
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  }
}

/** Every execution of every embedded wave. An execution's id is its index in the columns. */
export class Executions {
  /**
   * @param {Wave[]} waves
   * @param {Uint8Array} bytes
   */
  constructor(waves, bytes) {
    this.length = sum(waves.map((wave) => wave.count));
    /** The listing's row, or -1 where the instruction is not known. */
    this.row = new Int32Array(this.length);
    this.start = new Float64Array(this.length);
    this.stall = new Uint32Array(this.length);
    this.issue = new Uint32Array(this.length);
    /** How long it keeps its unit busy, which can be long after the wave has gone on. */
    this.busy = new Uint32Array(this.length);
    this.stallCause = new Uint8Array(this.length);
    this.issueCause = new Uint8Array(this.length);
    /** The id of each wave's first execution, and after them the length. */
    this.firsts = [0];
    const reader = new Varints(bytes);
    for (const wave of waves) this.#readWave(wave, reader);
  }

  /** @type {(wave: Wave, reader: Varints) => void} */
  #readWave(wave, reader) {
    const first = this.firsts[this.firsts.length - 1];
    const end = first + wave.count;
    for (let id = first, row = 0; id < end; id++) this.row[id] = row += reader.signed();
    for (const column of [this.stall, this.issue, this.busy, this.stallCause, this.issueCause]) {
      for (let id = first; id < end; id++) column[id] = reader.unsigned();
    }
    for (let id = first, time = wave.begin; id < end; time = this.end(id++)) {
      this.start[id] = time + reader.unsigned();
    }
    this.firsts.push(end);
  }

  /** @param {number} id */
  end(id) {
    return this.start[id] + this.stall[id] + this.issue[id];
  }

  /** @param {number} id */
  waveOf(id) {
    return partitionPoint(this.firsts.length, (wave) => this.firsts[wave] <= id) - 1;
  }
}
