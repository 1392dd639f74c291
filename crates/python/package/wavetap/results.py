"""The types of results. Each has the fields of the command's JSON, and more than these.

Cycles are sums over the traced waves, shares run from 0 to 1, and addresses are
hexadecimal text. A `loop` is an index into `Explanation.loops`.
"""

from __future__ import annotations

from ._record import Record


class Origin(Record):
    """Where a dispatch came from, as far as its files say."""

    path: str
    process: str | None
    dispatch: int | None
    agent: int | None


class Doubt(Record):
    """A reason to distrust a result."""

    kind: str
    message: str
    advice: str


class Verdict(Record):
    """How far a result can be trusted."""

    clean: bool
    synthetic: bool
    waves_seen: int
    waves_traced: int
    doubts: list[Doubt]
    notes: list[Record]


class SourceLine(Record):
    """A line of a source file."""

    file: str
    line: int


class Site(Record):
    """An instruction."""

    code_object: int
    address: str
    text: str
    source: SourceLine | None


class CauseCost(Record):
    """The cycles of one cause."""

    cause: str
    cycles: int
    exposed_cycles: int


class InstructionCost(Site):
    """An instruction, with what it cost."""

    loop: int | None
    hits: int
    cycles: int
    exposed_cycles: int
    causes: list[CauseCost]
    held_by: Record | None
    access: Record | None


class Wait(Site):
    """An instruction that waits for memory."""

    loop: int | None
    hits: int
    cycles: int
    exposed_cycles: int
    cause: str
    producers: list[Site]


class Finding(Record):
    """One reason why a kernel is slow."""

    remedy: str
    confidence: str
    kind: str
    cause: str | None
    title: str
    evidence: str
    advice: str
    sites: list[Site]
    loop: int | None
    expected_saving: float
    max_saving: float
    max_saving_cycles: int


class Bound(Record):
    """What limits a kernel or a loop."""

    limit: str
    share: float
    cycles: float
    least_cycles: float


class Measures(Record):
    """How a kernel or a loop used the GPU."""

    bound: Bound | None
    memory: Record | None
    lds: Record | None


class Distribution(Record):
    """How a figure varied."""

    count: int
    mean: float
    min: int
    median: int
    max: int


class Loop(Record):
    """A loop, with those inside it."""

    header: Site
    source: SourceLine | None
    parent: int | None
    depth: int
    entries: int
    iterations: int
    instructions: int
    cycles_per_iteration: Distribution
    causes: list[CauseCost]
    measures: Measures


class Explanation(Origin):
    """One of the dispatches of `wavetap explain`."""

    verdict: Verdict
    kernel: str | None
    target: str | None
    findings: list[Finding]
    measures: Measures
    wave_cycles: int
    causes: list[CauseCost]
    loops: list[Loop]
    waits: list[Wait]
    instructions: list[InstructionCost]


class Cost(Record):
    """What an instruction, a line, a kernel or an opcode cost, as rocprofv3 counts."""

    hits: int
    latency: int
    stall: int
    idle: int


class Stats(Record):
    """One of the dispatches of `wavetap stats`."""

    origin: Origin
    verdict: Verdict
    kernels: list[Cost]
    total: Cost
    rows: list[Cost]


class ListingRow(Site):
    """One instruction, or a run of cheap ones."""

    instructions: int
    loop: int | None
    hits: int
    cycles: int
    exposed_cycles: int
    first_pass_cycles: float | None
    cycles_per_hit: float | None
    cause: str | None
    waited_for: Site | None
    in_flight: float | None


class Listing(Origin):
    """One of the dispatches of `wavetap listing`."""

    verdict: Verdict
    kernel: str | None
    cycles: int
    exposed_cycles: int
    rows: list[ListingRow]


class Change(Record):
    """A figure on both sides of a comparison."""

    before: float
    after: float
    change: float
    noise: float
    noise_known: bool
    significant: bool


class Side(Origin):
    """A dispatch on one side of a comparison."""

    kernel: str | None
    verdict: Verdict
    runs: int


class DispatchDiff(Record):
    """What changed in one dispatch."""

    before: Side
    after: Side
    duration: Change | None
    wave: Change | None
    findings_gone: list[Finding]
    findings_new: list[Finding]


class Diff(Record):
    """The result of `wavetap diff`."""

    dispatches: list[DispatchDiff]
    only_before: list[Side]
    only_after: list[Side]


class WaveGroup(Record):
    """Waves that stopped at the same place for the same reasons."""

    kernel: str | None
    function: str | None
    pc: str
    source: list[Record]
    waves: list[int]


class Crash(Record):
    """The result of `wavetap crash`."""

    fault_address: str | None
    ranks: list[Record]
    groups: list[WaveGroup]
    waves: list[Record]
    unreadable: list[str]


class Page(Record):
    """What an HTML page holds and leaves out."""

    verdicts: list[Verdict]
    waves_traced: int
    waves_drawn: int
    embedded: list[Record]
    omitted: list[Record]
    limits: list[str]
