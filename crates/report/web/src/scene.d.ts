// What the timeline can draw: waves, units, occupancy, counters and host events are all scenes.

type Span = [from: number, to: number];

/** A colour says which unit, a texture what the wave did with it. */
type Paint = Pick<Cause, "label" | "family" | "texture">;

type Track = import("./track.js").Track;

interface Scene {
  lanes: Lane[];
  extent: Span;
  /** What the tracks' paint numbers stand for. */
  paints: Paint[];
  /** The name under which the legend gathers a paint with others of its hue. */
  legendName?: (paint: Paint) => string | undefined;
  clock: Clock;
  /** The tracks that the overview strip sums. */
  overview: () => Track[];
  /** What the tracks' tags stand for. */
  subjects?: Subjects;
  /** Said beside the controls, or in place of the lanes if there are none. */
  note: string;
  /** Whether the note says that something is left out. */
  isPartial?: boolean;
  /** Whether groups start folded. */
  startsFolded?: boolean;
  /** Whether the Details tab has a table for a measured range of it. */
  tabulates?: boolean;
}

interface Clock {
  unit: string;
  /** A tick's label, given the distance between ticks. */
  tick: (time: number, step: number) => string;
  length: (time: number) => string;
}

interface Lane {
  group: string;
  label: string;
  track?: () => Track;
  chart?: import("./chart.js").Chart;
  /** Moments to mark with a line, such as the starts of waves. */
  ticks?: number[];
}

/** Something to outline: a span of the lane that holds the tag. */
interface Focus {
  tag: number;
  span: Span;
}

/** A way through things of one kind. */
interface Tour {
  noun: string;
  step: (direction: 1 | -1) => void;
  longest: () => void;
}

interface Subjects {
  count: number;
  label: (tag: number) => string;
  describe: (tag: number) => string[];
  span: (tag: number) => Span;
  /** Whether it, or its part under one paint, belongs to the selection. Absent while nothing is selected. */
  marked: () => ((tag: number, paint?: number) => boolean) | undefined;
  /** How much of its time belongs to the selection, if that need not be all. */
  markedTime?: (tag: number) => number;
  /** Selects it, and with it all of its kind unless `keepPick`. */
  choose: (tag: number, keepPick?: boolean) => void;
  /** Selects the whole that it is a part of. */
  chooseWhole?: (tag: number) => void;
  chosen: () => number | undefined;
  /** The selected whole. */
  focus?: () => Focus | undefined;
  /** The one that comes after it or before it, if not every tag is one. */
  neighbour?: (tag: number, direction: 1 | -1) => number;
  /** The one that it waited for. */
  origin?: (tag: number) => number | undefined;
  /** The way through wholes of the selected kind, which then replaces that through the marked ones. */
  tour?: () => Tour | undefined;
  iterations?: () => Tour | undefined;
}
