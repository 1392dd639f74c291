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

/** Every iteration of every loop in the drawn waves, by wave and then by time. */
class Iterations {
  #read = 0;

  /** @param {number} length */
  constructor(length) {
    this.length = length;
    this.wave = new Uint32Array(length);
    this.loop = new Uint32Array(length);
    /** Counted from 0 each time that the wave enters the loop. */
    this.number = new Uint32Array(length);
    this.start = new Float64Array(length);
    this.cycles = new Float64Array(length);
  }

  /** @type {(wave: Wave, index: number, reader: Varints) => void} */
  readWave(wave, index, reader) {
    const [first, end] = [this.#read, (this.#read += wave.iterations)];
    this.wave.fill(index, first, end);
    for (const column of [this.loop, this.number, this.cycles]) {
      for (let id = first; id < end; id++) column[id] = reader.unsigned();
    }
    for (let id = first, time = wave.begin; id < end; id++) this.start[id] = time += reader.unsigned();
  }

  /** @type {(id: number) => Span} */
  span(id) {
    return [this.start[id], this.start[id] + this.cycles[id]];
  }
}

/**
 * Every record of every drawn wave, whose id is its index in the columns. An execution is one record, with
 * any that continue it: a gfx9 barrier is a message and then a wait.
 */
export class Executions {
  /**
   * @param {Wave[]} waves
   * @param {Uint8Array} bytes
   */
  constructor(waves, bytes) {
    this.length = sum(waves.map((wave) => wave.count));
    /** The listing's row, or -1 where the instruction is not known. */
    this.row = new Int32Array(this.length);
    /** The end of the idle time before it. */
    this.start = new Float64Array(this.length);
    this.idle = new Uint32Array(this.length);
    this.stall = new Uint32Array(this.length);
    this.issue = new Uint32Array(this.length);
    /** How long it keeps its unit busy, which can be long after the wave has gone on. */
    this.busy = new Uint32Array(this.length);
    this.stallCause = new Uint8Array(this.length);
    this.issueCause = new Uint8Array(this.length);
    this.exposed = new Uint32Array(this.length);
    /** How many records earlier the operation that held a wait up is, or 0. */
    this.awaited = new Uint32Array(this.length);
    this.continues = new Uint8Array(this.length);
    /** The id of each wave's first record, and after them the length. */
    this.firsts = [0];
    this.iterations = new Iterations(sum(waves.map((wave) => wave.iterations)));
    const reader = new Varints(bytes);
    for (const [index, wave] of waves.entries()) {
      this.#readWave(wave, reader);
      this.iterations.readWave(wave, index, reader);
    }
  }

  /** @type {(wave: Wave, reader: Varints) => void} */
  #readWave(wave, reader) {
    const { idle, stall, issue, busy, stallCause, issueCause, exposed, awaited, continues } = this;
    const first = this.firsts[this.firsts.length - 1];
    const end = first + wave.count;
    for (let id = first, row = 0; id < end; id++) this.row[id] = row += reader.signed();
    for (const column of [stall, issue, busy, stallCause, issueCause, exposed, awaited, continues]) {
      for (let id = first; id < end; id++) column[id] = reader.unsigned();
    }
    for (let id = first, time = wave.begin; id < end; time = this.end(id++)) {
      const gap = reader.unsigned();
      idle[id] = gap;
      this.start[id] = time + gap;
    }
    this.firsts.push(end);
  }

  /** @param {number} id */
  end(id) {
    return this.start[id] + this.stall[id] + this.issue[id];
  }

  /**
   * The first record of the execution that a record belongs to.
   * @param {number} id
   */
  head(id) {
    while (this.continues[id]) id--;
    return id;
  }

  /**
   * The first record of the next execution.
   * @param {number} id
   */
  next(id) {
    while (this.continues[id + 1]) id++;
    return id + 1;
  }

  /**
   * An execution's time, with the idle cycles before it, as the listing counts it.
   * @type {(id: number) => Span}
   */
  span(id) {
    return [this.start[id] - this.idle[id], this.end(this.next(id) - 1)];
  }

  /**
   * The very operation that held a wait up.
   * @param {number} id
   */
  producer(id) {
    return this.awaited[id] > 0 ? id - this.awaited[id] : undefined;
  }

  /** @param {number} id */
  waveOf(id) {
    return partitionPoint(this.firsts.length, (wave) => this.firsts[wave] <= id) - 1;
  }

  /**
   * A wave's first record that ends after `time`.
   * @type {(wave: number, time: number) => number}
   */
  seek(wave, time) {
    const first = this.firsts[wave];
    return first + partitionPoint(this.firsts[wave + 1] - first, (index) => this.end(first + index) <= time);
  }
}
