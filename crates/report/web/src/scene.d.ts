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
  /** Said beside the legend, or in place of the lanes if there are none. */
  note: string;
}

interface Clock {
  unit: string;
  /** A tick's label, given the distance between ticks. */
  tick: (time: number, step: number) => string;
  length: (time: number) => string;
}

interface Lane {
  group: string;
  /** The group's name is short, and goes beside its first lane rather than above it. */
  compact?: boolean;
  label: string;
  track?: () => Track;
  series?: Series & { peak: number };
  /** Moments to mark with a line, such as the starts of waves. */
  ticks?: number[];
}

interface Subjects {
  label: (tag: number) => string;
  describe: (tag: number) => string[];
  span: (tag: number) => Span;
  /** Whether it belongs to the selection. Absent while nothing is selected. */
  marked: () => ((tag: number) => boolean) | undefined;
  /** Selects it, and with it all of its kind unless `keepPick`. */
  choose: (tag: number, keepPick?: boolean) => void;
  chosen: () => number | undefined;
  count: number;
}
