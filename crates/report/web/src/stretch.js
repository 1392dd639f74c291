// The sums of the drawn executions over a stretch of time.

/** @import { Profile } from "./profile.js" */

/**
 * @typedef {object} Stretch
 * @property {number} cycles
 * @property {[cause: number, cycles: number][]} causes the dearest first
 * @property {{row: number, hits: number, cycles: number}[]} rows the dearest first; -1 is an unknown row
 */

/** @type {(profile: Profile, waves: Iterable<number>, span: Span) => Stretch} */
export function stretchOf({ dispatch, executions, idle }, waves, [from, to]) {
  const causes = new Float64Array(dispatch.causes.length);
  const [hits, cycles] = [0, 0].map(() => new Float64Array(dispatch.rows.length + 1));
  /** @type {(start: number, end: number, cause: number) => number} */
  const add = (start, end, cause) => {
    const overlap = Math.max(0, Math.min(end, to) - Math.max(start, from));
    causes[cause] += overlap;
    return overlap;
  };
  for (const wave of waves) {
    const { begin, end, count, cut } = dispatch.waves[wave];
    const last = executions.firsts[wave + 1] - 1;
    for (let id = executions.seek(wave, from - 1); id <= last; id++) {
      const start = executions.start[id];
      const [ready, issued] = [start - executions.idle[id], start + executions.stall[id]];
      if (ready >= to) break;
      const row = executions.row[id] + 1;
      cycles[row] +=
        add(ready, start, idle) +
        add(start, issued, executions.stallCause[id]) +
        add(issued, executions.end(id), executions.issueCause[id]);
      if (ready >= from && !executions.continues[id]) hits[row]++;
    }
    if (!cut) add(count > 0 ? executions.end(last) : begin, end, idle);
  }
  const rows = [...cycles.keys()].filter((row) => cycles[row] > 0).sort((a, b) => cycles[b] - cycles[a]);
  return {
    cycles: causes.reduce((total, part) => total + part, 0),
    causes: [...causes.entries()].filter(([, part]) => part > 0).sort(([, a], [, b]) => b - a),
    rows: rows.map((row) => ({ row: row - 1, hits: hits[row], cycles: cycles[row] })),
  };
}
