// Host events: a scene with a lane for each depth of each thread, and a table of totals.

import { html, table } from "./dom.js";
import { counted, duration, groupBy, largest, whole } from "./numbers.js";
import { parseIndex } from "./store.js";
import { Track } from "./track.js";

/** @import { Scope } from "./context.js" */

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

/** @type {(scope: Scope, events: HostEvent[]) => Subjects} */
function eventSubjects(scope, events) {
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
    marked() {
      const [kind, total] = scope.state.pick.split(":");
      return kind === "host" ? (id) => events[id].total === Number(total) : undefined;
    },
    choose: (id) => scope.store.set({ at: String(id), pick: `host:${events[id].total}` }),
    chosen: () => parseIndex(scope.state.at, events.length),
  };
}

/** @type {(scope: Scope, host: Host) => Scene} */
export function hostScene(scope, { events, totals }) {
  // The totals come longest first, so the kinds that take time get the solid hues.
  const kinds = [...new Set(totals.map((total) => total.kind))].slice(0, FAMILIES.length * TEXTURES.length);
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
        label: `level ${depth + 1}`,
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
    subjects: eventSubjects(scope, events),
    note: counted(events.length, "host event"),
  };
}

/** @type {(scope: Scope, kind: string, index: number) => HTMLElement} */
function totalButton(scope, kind, index) {
  const element = html("button", { type: "button", class: "link" }, kind);
  return scope.picker(element, `host:${index}`, { lanes: "host" });
}

/** @type {(scope: Scope, host: Host) => HTMLElement} */
export function hostPanel(scope, { totals }) {
  const rows = totals.map(({ kind, name, place, count, nanoseconds }, index) => [
    totalButton(scope, kind, index),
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
