// The timeline's scenes of one dispatch: by wave, by unit, occupancy and counters.

import { counted, duration, groupBy, largest, sum, whole } from "./numbers.js";
import { mnemonic } from "./profile.js";
import { parseIndex } from "./store.js";
import { Track, UNTAGGED } from "./track.js";

/** @import { Context } from "./context.js" */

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

/** @param {Wave} wave */
const simdName = (wave) => `SE${wave.engine} CU${wave.cu} SIMD${wave.simd}`;

/** @type {(dispatch: Dispatch) => Clock} */
function cycleClock({ cyclesPerMicrosecond: rate }) {
  return {
    unit: "cycles",
    tick: whole,
    length: (cycles) => counted(cycles, "cycle") + (rate ? ` (${duration((1000 * cycles) / rate)})` : ""),
  };
}

/** @type {(ends: number[]) => Span} */
const extentTo = (ends) => [0, Math.max(1, largest(ends))];

/**
 * The unit whose hue a cause has, if its texture alone says what the wave did there.
 * @type {(causes: Cause[], paint: Paint) => string | undefined}
 */
function unitOf(causes, { family, texture }) {
  if (family === "other" && (texture === "pale" || texture === "dotted")) return undefined;
  return causes.find((cause) => cause.family === family)?.unit ?? undefined;
}

/** @type {(context: Context, id: number) => string[]} */
function describeExecution({ dispatch, profile }, id) {
  const { executions } = profile;
  const row = executions.row[id];
  const wave = dispatch.waves[executions.waveOf(id)];
  const frame = row < 0 ? undefined : profile.stack(row).at(0);
  /** @type {(cycles: number, cause: number) => string} */
  const part = (cycles, cause) =>
    cycles > 0 ? `${dispatch.causes[cause].label}: ${counted(cycles, "cycle")}` : "";
  return [
    row < 0 ? "Unknown instruction" : dispatch.rows[row].text,
    part(executions.stall[id], executions.stallCause[id]),
    part(executions.issue[id], executions.issueCause[id]),
    `At cycle ${whole(executions.start[id])} on ${simdName(wave)}, slot ${wave.slot}`,
    frame ? profile.place(frame) : "",
  ].filter(Boolean);
}

/** @type {(context: Context) => Subjects} */
function executionSubjects(context) {
  const { executions } = context.profile;
  const opcodes = context.dispatch.rows.map(mnemonic);
  return {
    count: executions.length,
    label: (id) => opcodes[executions.row[id]] ?? "",
    describe: (id) => describeExecution(context, id),
    span: (id) => [executions.start[id], executions.end(id)],
    marked() {
      const { rows } = context.picked;
      if (rows.size === 0) return undefined;
      const selected = Uint8Array.from(opcodes, (_, row) => Number(rows.has(row)));
      return (id) => selected[executions.row[id]] === 1;
    },
    choose(id, keepPick) {
      const own = executions.row[id] < 0 ? "" : `row:${executions.row[id]}`;
      context.store.set({ at: String(id), pick: keepPick ? context.state.pick : own });
    },
    chosen: () => parseIndex(context.state.at, executions.length),
  };
}

/** @type {(context: Context, waves: number[]) => Track} */
function slotTrack({ dispatch, profile: { executions } }, waves) {
  const idle = dispatch.causes.findIndex((cause) => cause.family === "idle");
  const track = new Track(
    sum(waves.map((wave) => 3 * dispatch.waves[wave].count + 1)),
    dispatch.causes.length,
  );
  for (const wave of waves) {
    let time = dispatch.waves[wave].begin;
    for (let id = executions.firsts[wave]; id < executions.firsts[wave + 1]; id++) {
      const start = executions.start[id];
      const issued = start + executions.stall[id];
      track.push(time, start, idle, UNTAGGED);
      track.push(start, issued, executions.stallCause[id], id);
      time = issued + executions.issue[id];
      track.push(issued, time, executions.issueCause[id], id);
    }
    track.push(time, dispatch.waves[wave].end, idle, UNTAGGED);
  }
  return track;
}

/**
 * When a unit was busy with these executions.
 * @type {(context: Context, ids: number[], cause: number) => Track}
 */
function unitTrack({ dispatch, profile: { executions } }, ids, cause) {
  const { start, stall, busy } = executions;
  ids.sort((a, b) => start[a] + stall[a] - (start[b] + stall[b]));
  const track = new Track(ids.length, dispatch.causes.length);
  const queues = dispatch.causes[cause].family === "matrix";
  let busyUntil = -Infinity;
  for (const id of ids) {
    const issued = start[id] + stall[id];
    // The matrix unit takes an instruction early, and works on it after the one before.
    const begun = queues ? Math.max(issued, busyUntil) : issued;
    busyUntil = Math.max(busyUntil, begun + Math.max(1, busy[id]));
    track.push(issued, busyUntil, cause, id);
  }
  return track;
}

/** @type {(context: Context, simd: string, waves: number[]) => Lane[]} */
function unitLanes(context, simd, waves) {
  const { firsts, issueCause } = context.profile.executions;
  /** @type {number[][]} */
  const byCause = context.dispatch.causes.map(() => []);
  for (const wave of waves)
    for (let id = firsts[wave]; id < firsts[wave + 1]; id++) byCause[issueCause[id]].push(id);
  return context.dispatch.causes.flatMap(({ unit }, cause) => {
    const ids = byCause[cause];
    return unit && ids.length > 0
      ? { group: simd, compact: true, label: unit, track: lazy(() => unitTrack(context, ids, cause)) }
      : [];
  });
}

/** @type {(all: Series[]) => Lane[]} */
function seriesLanes(all) {
  // Series of one thing share a scale, so that engines can be compared by eye.
  return [...groupBy(all, (series) => series.group).values()].flatMap((alike) => {
    const peak = largest(alike.map((series) => largest(series.values)));
    return alike.map((series) => ({ group: series.group, label: series.label, series: { ...series, peak } }));
  });
}

/**
 * @param {Context} context
 * @returns {{id: string, title: string, scene: () => Scene, suggested?: () => boolean}[]}
 */
export function dispatchScenes(context) {
  const { dispatch } = context;
  const simds = [...groupBy(dispatch.waves.keys(), (wave) => simdName(dispatch.waves[wave]))];
  const slots = simds.flatMap(([simd, waves]) =>
    Array.from(
      groupBy(waves, (wave) => dispatch.waves[wave].slot),
      ([slot, inSlot]) => ({
        group: simd,
        compact: true,
        label: `slot ${slot}`,
        track: lazy(() => slotTrack(context, inSlot)),
        ticks: inSlot.map((wave) => dispatch.waves[wave].begin),
      }),
    ),
  );
  const common = {
    extent: extentTo(dispatch.waves.map((wave) => wave.end)),
    legendName: (/** @type {Paint} */ paint) => unitOf(dispatch.causes, paint),
    paints: dispatch.causes,
    clock: cycleClock(dispatch),
    overview: lazy(() => slots.map((lane) => lane.track())),
  };
  const traced = { ...common, subjects: executionSubjects(context), note: dispatch.selection };
  const units = () => simds.flatMap(([simd, waves]) => unitLanes(context, simd, waves));
  /** @type {(all: Series[], none: string) => () => Scene} */
  const charts = (all, none) =>
    lazy(() => ({
      ...common,
      extent: extentTo([common.extent[1], ...all.map((series) => series.times.at(-1) ?? 0)]),
      lanes: seriesLanes(all),
      note: all.length > 0 ? "" : none,
    }));
  return [
    { id: "waves", title: "By wave", scene: lazy(() => ({ ...traced, lanes: slots })) },
    { id: "units", title: "By unit", scene: lazy(() => ({ ...traced, lanes: units() })) },
    {
      id: "occupancy",
      title: "Occupancy",
      suggested: () => context.picked.aboutOccupancy === true,
      scene: charts(dispatch.occupancy, "The capture has no occupancy records."),
    },
    {
      id: "counters",
      title: "Counters",
      scene: charts(dispatch.counters, "No counters were sampled in this capture."),
    },
  ];
}
