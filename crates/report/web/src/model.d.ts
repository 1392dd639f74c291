// The data that `viewer/model.rs` writes into the page. Indices refer to the arrays named beside them.

type Span = [from: number, to: number];

interface Page {
  version: string;
  /** What could not be read, apart from what the dispatches' verdicts say. */
  warnings: string[];
  dispatches: DispatchEntry[];
  sources: SourceFile[];
  /** What the page leaves out, in words. */
  limits: string[];
  host: Host | null;
}

interface Verdict {
  complete: boolean;
  notes: string[];
}

interface DispatchEntry {
  kernel: string;
  label: string;
  waveCycles: number;
  /** The blob that holds the `Dispatch`. */
  details: number;
  /** The blob that holds its waves' instructions. */
  executions: number;
  /** `Page.sources`: the files that its frames name. */
  sources: number[];
}

interface SourceFile {
  /** As the debug information names it. */
  path: string;
  /** The file that was read and the blob with its text, if it is embedded. */
  embedded: { from: string; bytes: number; blob: number } | null;
  /** Why it is not. */
  absence: string | null;
}

type Family = "matrix" | "vector" | "scalar" | "smem" | "vmem" | "lds" | "barrier" | "other" | "idle";
type Texture = "solid" | "hatched" | "pale" | "dotted";

/** A colour says which unit, a texture what the wave did with it. */
interface Paint {
  label: string;
  family: Family;
  texture: Texture;
}

interface Cause extends Paint {
  cycles: number;
  /** The unit's name, if these are cycles of issuing on one. */
  unit: string | null;
}

interface Dispatch {
  facts: [name: string, value: string][];
  verdict: Verdict;
  notes: string[];
  waveCycles: number;
  cyclesPerMicrosecond: number | null;
  causes: Cause[];
  findings: Finding[];
  rows: Row[];
  frames: Frame[];
  waits: Wait[];
  loops: Loop[];
  /** Which waves are embedded, in words. */
  selection: string;
  waves: Wave[];
  occupancy: Series[];
  counters: Series[];
}

interface Finding {
  title: string;
  evidence: string;
  advice: string;
  place: string | null;
  /** The most that a fix could save, as a share of the time. */
  saving: number;
  aboutOccupancy: boolean;
  /** `rows`, the chief one first. */
  rows: number[];
}

/** One line of the ISA listing. */
interface Row {
  address: string;
  text: string;
  /** The function that starts here. */
  heading?: string;
  hits: number;
  cycles: number;
  exposed: number;
  /** `causes`, and the cycles of each. */
  causes: [cause: number, cycles: number][];
  /** `frames`: the innermost. */
  frame?: number;
  /** `rows`: where a branch goes. */
  target?: number;
}

/** A place in a function, which was inlined at `parent`. */
interface Frame {
  function: string;
  /** `DispatchEntry.sources`. */
  file: number;
  line: number;
  parent: number | null;
}

interface Wait {
  /** `rows`. */
  wait: number;
  producer: number;
  cycles: number;
  ambiguous: boolean;
}

interface Loop {
  name: string;
  /** Runs of `rows`, with both ends included. */
  runs: Span[];
  depth: number;
  facts: [name: string, value: string][];
  histogram: { from: number; to: number; count: number }[];
}

interface Wave {
  engine: number;
  cu: number;
  simd: number;
  slot: number;
  begin: number;
  end: number;
  /** How many executions are its own; they follow those of the wave before it. */
  count: number;
}

/** A step function: `values[i]` holds from `times[i]` to the next time. */
interface Series {
  group: string;
  label: string;
  unit: string;
  times: number[];
  values: number[];
}

interface Host {
  events: HostEvent[];
  totals: { kind: string; name: string; place: string | null; count: number; nanoseconds: number | null }[];
}

interface HostEvent {
  thread: string;
  kind: string;
  name: string;
  /** `Host.totals`, unless the total that counts it is not listed. */
  total: number | null;
  details: string[];
  begin: number;
  end: number;
}
