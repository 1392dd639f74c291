// The timeline's scenes of one dispatch: by wave, by unit, occupancy and counters.

import { Chart, scaleOf } from "./chart.js";
import { counted, duration, groupBy, largest, lazy, sum, whole } from "./numbers.js";
import { simdName } from "./profile.js";
import { executionSubjects } from "./subjects.js";
import { Track, UNTAGGED } from "./track.js";

/** @import { Context } from "./context.js" */

/** @type {Paint} The rest of a wave that the limit on instructions cut short. It follows the causes. */
const NOT_DRAWN = { label: "not drawn: past the page's limit", family: "idle", texture: "hatched" };

const CUT_MARGIN = 1.25;

/** With more charts than this, each group starts as its first. */
const MOST_UNFOLDED_CHARTS = 12;

/** @type {(dispatch: Dispatch) => Clock} */
export function cycleClock({ cyclesPerMicrosecond: rate }) {
  return {
    unit: "cycles",
    tick: whole,
    length: (cycles) => counted(cycles, "cycle") + (rate ? ` (${duration((1000 * cycles) / rate)})` : ""),
  };
}

/** @type {(ends: number[]) => Span} */
const extentTo = (ends) => [0, Math.max(1, largest(ends))];

/**
 * All of some waves, or of waves that are cut short a little more than is drawn.
 * @type {(context: Context, waves: number[]) => Span}
 */
function drawnExtent({ dispatch, profile: { executions } }, waves) {
  const ends = waves.map((wave) => {
    const { end, cut, count } = dispatch.waves[wave];
    if (!cut) return end;
    return count > 0
      ? Math.min(end, Math.ceil(CUT_MARGIN * executions.end(executions.firsts[wave + 1] - 1)))
      : 0;
  });
  return extentTo(ends);
}

/**
 * The unit whose hue a cause has, if its texture alone says what the wave did there.
 * @type {(causes: Cause[], paint: Paint) => string | undefined}
 */
function unitOf(causes, { family, texture }) {
  if (family === "other" && (texture === "pale" || texture === "dotted")) return undefined;
  return causes.find((cause) => cause.family === family)?.unit ?? undefined;
}

/** @type {(context: Context, waves: number[]) => Track} */
function slotTrack({ dispatch, profile: { executions, idle } }, waves) {
  const track = new Track(
    sum(waves.map((wave) => 3 * dispatch.waves[wave].count + 1)),
    dispatch.causes.length + 1,
  );
  for (const wave of waves) {
    const { begin, end, cut } = dispatch.waves[wave];
    let time = begin;
    for (let id = executions.firsts[wave]; id < executions.firsts[wave + 1]; id++) {
      const [start, tag] = [executions.start[id], executions.head(id)];
      const issued = start + executions.stall[id];
      track.push(time, start, idle, tag);
      track.push(start, issued, executions.stallCause[id], tag);
      time = issued + executions.issue[id];
      track.push(issued, time, executions.issueCause[id], tag);
    }
    track.push(time, end, cut ? dispatch.causes.length : idle, UNTAGGED);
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
  const track = new Track(ids.length, dispatch.causes.length + 1);
  const queues = dispatch.causes[cause].family === "matrix";
  let busyUntil = -Infinity;
  for (const id of ids) {
    const issued = start[id] + stall[id];
    // The matrix unit takes an instruction early, and works on it after the one before.
    const begun = queues ? Math.max(issued, busyUntil) : issued;
    busyUntil = Math.max(busyUntil, begun + Math.max(1, busy[id]));
    track.push(issued, busyUntil, cause, executions.head(id));
  }
  return track;
}

/** @type {(context: Context, simd: string, waves: number[]) => Lane[]} */
function unitLanes(context, simd, waves) {
  const { firsts, issueCause, busy } = context.profile.executions;
  /** @type {number[][]} */
  const byCause = context.dispatch.causes.map(() => []);
  for (const wave of waves)
    for (let id = firsts[wave]; id < firsts[wave + 1]; id++)
      if (busy[id] > 0) byCause[issueCause[id]].push(id);
  return context.dispatch.causes.flatMap(({ unit }, cause) => {
    const ids = byCause[cause];
    return unit && ids.length > 0
      ? { group: simd, label: unit, track: lazy(() => unitTrack(context, ids, cause)) }
      : [];
  });
}

/** @type {(context: Context, simd: string, waves: number[]) => Lane[]} */
function slotLanes(context, simd, waves) {
  const all = context.dispatch.waves;
  const slots = [...groupBy(waves, (wave) => all[wave].slot)];
  return slots.map(([slot, inSlot]) => ({
    group: simd,
    label: `slot ${slot}`,
    track: lazy(() => slotTrack(context, inSlot)),
    ticks: inSlot.map((wave) => all[wave].begin),
  }));
}

/**
 * Series of one thing share a scale, so that engines can be compared by eye.
 * @type {(all: Series[], thing: (series: Series) => string) => Lane[]}
 */
function chartLanes(all, thing) {
  const scales = new Map(Array.from(groupBy(all, thing), ([name, alike]) => [name, scaleOf(alike)]));
  return all.map((series) => {
    const { group, label } = series;
    return { group, label, chart: new Chart(series, scales.get(thing(series)) ?? 1) };
  });
}

/**
 * @param {Context} context
 * @returns {{id: string, title: string, scene: () => Scene, suggested?: () => boolean}[]}
 */
export function dispatchScenes(context) {
  const { dispatch } = context;
  const { waves } = dispatch;
  const simds = [...groupBy(waves.keys(), (wave) => simdName(waves[wave]))]
    .filter(([, own]) => own.some((wave) => waves[wave].count > 0))
    .map(([name, own]) => ({
      name,
      own,
      engine: waves[own[0]].engine,
      slots: slotLanes(context, name, own),
    }));
  const activity = chartLanes(dispatch.activity, (series) => series.label);
  /** @type {(lanesOf: (simd: (typeof simds)[number]) => Lane[]) => Lane[]} */
  const withActivity = (lanesOf) =>
    [...groupBy(simds, (simd) => simd.engine)].flatMap(([engine, own]) => [
      ...own.flatMap(lanesOf),
      ...activity.filter((lane) => lane.chart?.series.engine === engine),
    ]);
  const common = {
    extent: drawnExtent(
      context,
      simds.flatMap(({ own }) => own),
    ),
    legendName: (/** @type {Paint} */ paint) => unitOf(dispatch.causes, paint),
    paints: [...dispatch.causes, NOT_DRAWN],
    clock: cycleClock(dispatch),
    overview: lazy(() => simds.flatMap(({ slots }) => slots.flatMap((lane) => lane.track?.() ?? []))),
    tabulates: simds.length > 0,
  };
  const traced = {
    ...common,
    subjects: executionSubjects(context),
    note: dispatch.selection,
    isPartial: !dispatch.isWhole,
  };
  // A unit's lane shows all the time for which it works, and the matrix unit's is far longer than its issue.
  const unitPaints = common.paints.map((paint) =>
    paint.family === "matrix" && paint.texture === "solid" ? { ...paint, label: "matrix unit busy" } : paint,
  );
  /** @type {(all: Series[], none: string) => () => Scene} */
  const charts = (all, none) =>
    lazy(() => ({
      ...common,
      extent: extentTo([common.extent[1], ...all.map((series) => series.times.at(-1) ?? 0)]),
      lanes: chartLanes(all, ({ group, engine }) => `${group} ${engine === null}`),
      startsFolded: all.length > MOST_UNFOLDED_CHARTS,
      note: all.length > 0 ? "" : none,
    }));
  return [
    {
      id: "waves",
      title: "By wave",
      scene: lazy(() => ({ ...traced, lanes: withActivity(({ slots }) => slots) })),
    },
    {
      id: "units",
      title: "By unit",
      scene: lazy(() => ({
        ...traced,
        paints: unitPaints,
        lanes: withActivity(({ name, own }) => unitLanes(context, name, own)),
      })),
    },
    {
      id: "occupancy",
      title: "Occupancy",
      suggested: () => context.picked.finding?.aboutOccupancy ?? simds.length === 0,
      scene: charts(dispatch.occupancy, "The capture has no occupancy records."),
    },
    {
      id: "counters",
      title: "Counters",
      scene: charts(dispatch.counters, "No counters were sampled in this capture."),
    },
  ];
}
