// Generated from src/viewer/model.rs by `WAVETAP_RENEW_MODEL=1 cargo test -p wavetap-report --lib model`.

type Bound = {
/**
 * The one that decides, in words.
 */
limit: string, limits: Array<Limit>, };

type Bucket = { from: number, to: number, count: number, };

type Cause = { label: string, family: Family, texture: Texture, cycles: number,
/**
 * The unit's name, if these are cycles of issuing on one.
 */
unit: string | null, };

type Change = { before: number, after: number, change: number, noise: number | null, isWithinNoise: boolean, };

type Diff = { pairs: Array<PairEntry>, unpaired: Array<[string, string]>, };

type Dispatch = { facts: Array<[string, string]>, verdict: Verdict,
/**
 * What bounds the main loop or the kernel, with its figures and the remarks on it.
 */
headline: string | null, bound: Bound | null, remarks: Array<string>, notes: Array<string>, waveCycles: number, cyclesPerMicrosecond: number | null, causes: Array<Cause>, findings: Array<Finding>, rows: Array<Row>, frames: Array<Frame>, waits: Array<Wait>, loops: Array<Loop>, mainLoop: number | null,
/**
 * Which waves are drawn, in words.
 */
selection: string, isWhole: boolean, waves: Array<Wave>,
/**
 * `waves`: the one that the others are compared with.
 */
medianWave: number | null, lifetimes: Array<Bucket>,
/**
 * The charts beside the waves.
 */
activity: Array<Series>, occupancy: Array<Series>, counters: Array<Series>, };

type DispatchEntry = { kernel: string,
/**
 * The kernel without its arguments.
 */
name: string, label: string, waves: number, waveCycles: number, duration: number | null,
/**
 * What bounds it, in a word.
 */
limit: string | null,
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

type Finding = { title: string, evidence: string, advice: string, confidence: string, place: string | null,
/**
 * What a fix is expected to save and the most that it could, as shares of the time.
 */
expected: number, most: number, aboutOccupancy: boolean,
/**
 * Whether it is about all of its loop, or else of the code outside loops, and not about `rows`.
 */
aboutRegion: boolean, loop: number | null,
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

type Limit = { name: string, share: number, decides: boolean, };

type Loop = { name: string,
/**
 * Runs of `rows`, with both ends included.
 */
runs: Array<[number, number]>, parent: number | null, depth: number, cycles: number, causes: Array<[number, number]>, iterationsPerEntry: number,
/**
 * The cycles of the median iteration.
 */
median: number, bound: Bound | null, facts: Array<[string, string]>, histogram: Array<Bucket>, };

type Page = { version: string,
/**
 * What could not be read, apart from what the dispatches' verdicts say.
 */
warnings: Array<string>, dispatches: Array<DispatchEntry>, sources: Array<SourceFile>,
/**
 * What the page leaves out, in words.
 */
limits: Array<string>, host: Host | null,
/**
 * What the page of a comparison has in place of all else.
 */
diff: Diff | null, };

type Pair = { facts: Array<[string, string]>, before: Side, after: Side, paints: Array<Cause>,
/**
 * `paints`, and the cycles per wave of each.
 */
causes: Array<[number, Change]>, rows: Array<PairedRow>, };

type PairEntry = { kernel: string, name: string, label: string, outcome: string,
/**
 * The outcome's CSS class.
 */
tone: string, time: Change | null,
/**
 * The blob that holds the `Pair`.
 */
details: number, };

type PairedRow = { before: Site | null, after: Site | null, cycles: Change, };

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
target?: number,
/**
 * `loops`: the innermost around it.
 */
loop?: number, };

/**
 * A step function: `values[i]` holds from `times[i]` to the next time.
 */
type Series = { group: string, label: string, unit: string,
/**
 * None for the sum over all.
 */
engine: number | null, family: Family, limit: number | null, times: Array<number>, values: Array<number>, };

type Side = { origin: string, verdict: Verdict, };

type Site = { address: string, text: string, place: string | null, };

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

type Wave = {
/**
 * As the table of waves numbers it.
 */
id: number, engine: number, cu: number, simd: number, slot: number, begin: number, end: number, instructions: number, complete: boolean, causes: Array<[number, number]>,
/**
 * A cause or a row, with its cycles here and in the median wave. The largest gap comes first.
 */
causeGaps: Array<[number, number, number]>, rowGaps: Array<[number, number, number]>,
/**
 * Whether some or all of it is not drawn.
 */
cut: boolean,
/**
 * How many records and iterations are its own; they follow those of the wave before it.
 */
count: number, iterations: number, };
