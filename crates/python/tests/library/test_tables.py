"""Figures from the tables equal those of explain's JSON."""

import shutil
import typing
from collections import Counter
from functools import cache

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import wavetap
from support import command, command_json

pytestmark = pytest.mark.filterwarnings("ignore::wavetap.DoubtWarning")

WAVE = ["engine", "wave"]


@cache
def loaded(folder):
    """The JSON of the first dispatch, and its tables."""
    dispatch = wavetap.open(folder).dispatches[0]
    names = typing.get_args(wavetap.TableName)
    tables = {name: pl.DataFrame(dispatch.table(name)) for name in names}
    return command_json("explain", folder)["dispatches"][0], tables


def part(frame, cause, cycles, exposed):
    figures = {"cycles": pl.col(cycles), "exposed_cycles": exposed}
    rows = frame.with_columns(cause=cause, **figures).filter(pl.col("cycles") > 0)
    return rows.group_by("cause").agg(pl.col(list(figures)).sum())


def by_cause(instructions, waves=None):
    parts = [
        part(instructions, pl.lit("idle"), "idle_cycles", "exposed_idle_cycles"),
        part(instructions, "stall_cause", "stall_cycles", "exposed_stall_cycles"),
        part(instructions, "issue_cause", "issue_cycles", pl.lit(0, pl.Int64)),
    ]
    if waves is not None:
        parts.append(part(waves, "rest_cause", "rest_cycles", "exposed_rest_cycles"))
    sums = pl.concat(parts).group_by("cause").sum()
    return sums.sort("cause").to_dicts()


def in_order(causes):
    return sorted(causes, key=lambda cost: cost["cause"])


def test_sums_by_cause(any_capture):
    explained, tables = loaded(any_capture)
    sums = by_cause(tables["instructions"], tables["waves"])
    assert sums == in_order(explained["causes"])
    assert tables["waves"]["wave_cycles"].sum() == explained["wave_cycles"] > 0


def test_sums_by_loop(any_capture):
    explained, tables = loaded(any_capture)
    loops = explained["loops"]
    within = {index: {index} for index in range(len(loops))}
    for index in reversed(within):
        within.get(loops[index]["parent"], set()).update(within[index])
    assert tables["loops"].height == len(loops)
    for loop, row in zip(loops, tables["loops"].to_dicts(), strict=True):
        rows = tables["instructions"].filter(pl.col("loop").is_in(within[row["loop"]]))
        assert by_cause(rows) == in_order(loop["causes"])
        assert rows["cycles"].sum() == row["cycles"]
        assert rows["exposed_cycles"].sum() == row["exposed_cycles"]
        at_header = rows.filter("is_hit", address=row["header_address"])
        assert at_header.height == loop["iterations"] == row["iterations"]
        assert at_header.filter(iteration=0).height == loop["entries"]


def test_sums_by_instruction(any_capture):
    explained, tables = loaded(any_capture)
    place = ["code_object", "address"]
    matched = tables["instructions"].drop_nulls("address").group_by(place)
    sums = matched.agg(
        pl.col("is_hit", "cycles", "exposed_cycles").sum(), pl.first("loop")
    )
    sums = sums.join(tables["code"].select(place), on=place).sort(place)
    fields = ["hits", "cycles", "exposed_cycles", "loop"]
    assert sums.rows() == [
        (it["code_object"], int(it["address"], 16), *(it[field] for field in fields))
        for it in explained["instructions"]
    ]


def test_producers_are_those_that_waits_were_blamed_on(any_capture):
    explained, tables = loaded(any_capture)
    instructions = tables["instructions"]
    waits = instructions.drop_nulls("producer_position").filter(
        pl.col("stall_cycles") > 0
    )
    producers = instructions.select(*WAVE, producer_position="position", at="address")
    joined = waits.join(producers, on=[*WAVE, "producer_position"])
    assert joined["at"].to_list() == joined["producer_address"].to_list()
    assert joined.height == waits.height

    found = Counter()
    for *pair, cycles in waits["address", "producer_address", "stall_cycles"].rows():
        found[tuple(pair)] += cycles
    expected = Counter()
    for wait in explained["waits"]:
        for producer in wait["producers"]:
            pair = int(wait["address"], 16), int(producer["address"], 16)
            expected[pair] += producer["cycles"]
    assert found == expected


def test_findings_occupancy_and_counters(any_capture):
    explained, tables = loaded(any_capture)
    fields = ["remedy", "confidence", "kind", "cause", "loop", "title", "max_saving"]
    expected = [tuple(it[field] for field in fields) for it in explained["findings"]]
    assert tables["findings"][fields].rows() == expected

    seen = tables["occupancy"].filter(pl.col("is_start") | pl.col("is_unpaired"))
    assert seen.height == explained["verdict"]["waves_seen"]
    assert tables["dispatches"]["waves_seen"].to_list() == [seen.height]

    sums = tables["counters"].group_by("counter").agg(pl.col("count").sum())
    totals = [counter["total"] for counter in explained["counters"]]
    assert sorted(filter(None, sums["count"])) == sorted(filter(None, totals))


def test_the_parquet_files_hold_the_same_tables(any_capture, tmp_path):
    command("export", any_capture, "--to=parquet", "-o", tmp_path)
    names = typing.get_args(wavetap.TableName)
    assert sorted(file.stem for file in tmp_path.iterdir()) == sorted(names)
    capture = wavetap.open(any_capture)
    for name in names:
        exported = pq.read_table(tmp_path / f"{name}.parquet")
        assert pa.table(capture.table(name)).equals(exported), name


def test_pandas_and_duckdb_read_a_table_as_often_as_they_like(demo):
    explained, _ = loaded(demo)
    waves = wavetap.open(demo).table("waves", ["wave_cycles", "simd"])
    frame = pd.DataFrame.from_arrow(waves)
    assert list(frame.columns) == waves.columns == ["wave_cycles", "simd"]
    assert frame["wave_cycles"].sum() == explained["wave_cycles"]
    sql = "SELECT sum(wave_cycles) FROM waves WHERE simd IN (SELECT simd FROM waves)"
    assert duckdb.sql(sql).fetchall() == [(explained["wave_cycles"],)]


def test_a_capture_streams_each_of_its_dispatches(demo, tmp_path):
    capture = wavetap.open(demo, shutil.copytree(demo, tmp_path / "copy"))
    counts = pl.DataFrame(capture.table("waves")).group_by("dispatch_key").len()
    assert counts["len"].to_list() == [loaded(demo)[1]["waves"].height] * 2
