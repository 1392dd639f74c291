// Generated from src/viewer/model.rs by `WAVETAP_RENEW_MODEL=1 cargo test -p wavetap-report --lib model`.

type Bucket = { from: number, to: number, count: number, };

type Cause = { label: string, family: Family, texture: Texture, cycles: number,
/**
 * The unit's name, if these are cycles of issuing on one.
 */
unit: string | null, };

type Dispatch = { facts: Array<[string, string]>, verdict: Verdict, notes: Array<string>, waveCycles: number, cyclesPerMicrosecond: number | null, causes: Array<Cause>, findings: Array<Finding>, rows: Array<Row>, frames: Array<Frame>, waits: Array<Wait>, loops: Array<Loop>,
/**
 * Which waves are embedded, in words.
 */
selection: string, waves: Array<Wave>, occupancy: Array<Series>, counters: Array<Series>, };

type DispatchEntry = { kernel: string, label: string, waveCycles: number,
/**
 * The blob that holds the `Dispatch`.
 */
details: number,
/**
 * The blob that holds its waves' instructions.
 */
executions: number,
/**
 * `Page.sources`: the files that its frames name.
 */
sources: Array<number>, };

type Embedded = { from: string, bytes: number, blob: number, };

type Family = "matrix" | "vector" | "scalar" | "smem" | "vmem" | "lds" | "barrier" | "other" | "idle";

type Finding = { title: string, evidence: string, advice: string, place: string | null,
/**
 * The most that a fix could save, as a share of the time.
 */
saving: number, aboutOccupancy: boolean,
/**
 * `rows`, the chief one first.
 */
rows: Array<number>, };

/**
 * A place in a function, which was inlined at `parent`.
 */
type Frame = { function: string,
/**
 * `DispatchEntry.sources`.
 */
file: number, line: number, parent: number | null, };

type Host = { events: Array<HostEvent>, totals: Array<HostTotal>, };

type HostEvent = { thread: string, kind: string, name: string,
/**
 * `Host.totals`, unless the total that counts it is not listed.
 */
total: number | null, details: Array<string>, begin: number, end: number, };

type HostTotal = { kind: string, name: string, place: string | null, count: number, nanoseconds: number | null, };

type Loop = { name: string,
/**
 * Runs of `rows`, with both ends included.
 */
runs: Array<[number, number]>, depth: number, facts: Array<[string, string]>, histogram: Array<Bucket>, };

type Page = { version: string,
/**
 * What could not be read, apart from what the dispatches' verdicts say.
 */
warnings: Array<string>, dispatches: Array<DispatchEntry>, sources: Array<SourceFile>,
/**
 * What the page leaves out, in words.
 */
limits: Array<string>, host: Host | null, };

/**
 * One line of the ISA listing.
 */
type Row = { address: string, text: string,
/**
 * The function that starts here.
 */
heading?: string, hits: number, cycles: number, exposed: number,
/**
 * `causes`, and the cycles of each.
 */
causes: Array<[number, number]>,
/**
 * `frames`: the innermost.
 */
frame?: number,
/**
 * `rows`: where a branch goes.
 */
target?: number, };

/**
 * A step function: `values[i]` holds from `times[i]` to the next time.
 */
type Series = { group: string, label: string, unit: string, times: Array<number>, values: Array<number>, };

type SourceFile = {
/**
 * As the debug information names it.
 */
path: string,
/**
 * The file that was read and the blob with its text, if it is embedded.
 */
embedded: Embedded | null,
/**
 * Why it is not.
 */
absence: string | null, };

type Texture = "solid" | "hatched" | "pale" | "dotted";

type Verdict = { complete: boolean, notes: Array<string>, };

type Wait = {
/**
 * `rows`, as is `producer`.
 */
wait: number, producer: number, cycles: number, ambiguous: boolean, };

type Wave = { engine: number, cu: number, simd: number, slot: number, begin: number, end: number,
/**
 * How many executions are its own; they follow those of the wave before it.
 */
count: number, };
