// Host events: a scene with a lane for each depth of each thread, and a table of totals.

import { html, table } from "./dom.js";
import { counted, duration, groupBy, largest, whole } from "./numbers.js";
import { Track } from "./track.js";

/** @type {Family[]} */
const FAMILIES = ["vmem", "lds", "vector", "matrix", "smem", "barrier", "scalar", "other"];
/** @type {Texture[]} */
const TEXTURES = ["solid", "pale", "hatched", "dotted"];

/** @type {Clock} */
const HOST_CLOCK = {
  unit: "host time",
  tick(nanoseconds, step) {
    const power = Math.min(3, Math.floor(Math.log10(step) / 3));
    return `${whole(nanoseconds / 1000 ** power)} ${["ns", "µs", "ms", "s"][power]}`;
  },
  length: duration,
};

/**
 * Puts each event in the first lane that is free, so that it lies under the events around it.
 * @type {(events: HostEvent[], ids: number[]) => number[][]}
 */
function nest(events, ids) {
  /** @type {number[][]} */
  const lanes = [];
  for (const id of ids.toSorted(
    (a, b) => events[a].begin - events[b].begin || events[b].end - events[a].end,
  )) {
    const free = lanes.find((lane) => events[lane[lane.length - 1]].end <= events[id].begin);
    if (free) free.push(id);
    else lanes.push([id]);
  }
  return lanes;
}

/** @type {(events: HostEvent[]) => Subjects} */
function eventSubjects(events) {
  return {
    count: events.length,
    label: (id) => events[id].name || events[id].kind,
    describe(id) {
      const { name, kind, begin, end, details } = events[id];
      return [
        name,
        `${kind} at ${duration(begin)}`,
        end > begin ? `Took ${duration(end - begin)}` : "",
        ...details,
      ].filter(Boolean);
    },
    span: (id) => [events[id].begin, events[id].end],
    marked: () => undefined,
    choose: () => {},
    chosen: () => undefined,
  };
}

/** @type {(host: Host) => Scene} */
export function hostScene({ events }) {
  const kinds = [...new Set(events.map((event) => event.kind))].slice(0, FAMILIES.length * TEXTURES.length);
  const paints = kinds.map((label, index) => ({
    label,
    family: FAMILIES[index % FAMILIES.length],
    texture: TEXTURES[Math.floor(index / FAMILIES.length)],
  }));
  const lanes = [...groupBy(events.keys(), (id) => events[id].thread)].flatMap(([thread, all]) =>
    nest(events, all).map((ids, depth) => {
      const track = new Track(ids.length, paints.length);
      for (const id of ids) {
        const { begin, end, kind } = events[id];
        track.push(begin, Math.max(end, begin + 1), Math.max(0, kinds.indexOf(kind)), id);
      }
      return {
        group: thread,
        label: `depth ${depth}`,
        track: () => track,
        ticks: ids.map((id) => events[id].begin),
      };
    }),
  );
  return {
    lanes,
    paints,
    extent: [0, largest(events.map((event) => event.end)) + 1],
    clock: HOST_CLOCK,
    overview: () => lanes.map((lane) => lane.track()),
    subjects: eventSubjects(events),
    note: counted(events.length, "host event"),
  };
}

/** @param {Host} host */
export function hostPanel({ totals }) {
  const rows = totals.map(({ kind, name, place, count, nanoseconds }) => [
    kind,
    name,
    place ?? "",
    whole(count),
    nanoseconds === null ? "" : duration(nanoseconds),
  ]);
  return html(
    "div",
    { id: "host", class: "sheet", tabindex: 0 },
    table(["Event", "Name", "Source", "Count", "Total time"], rows),
  );
}
