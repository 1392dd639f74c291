"""Exceptions have the command's messages, and doubts are never silent."""

import shutil

import pytest
import wavetap
from support import command


def same_message(caught, *arguments):
    assert f"error: {caught.value}\n" in command(*arguments, status=1).stderr


@pytest.mark.parametrize(("flag", "value"), [("kernel", "none"), ("dispatch", 99)])
def test_a_choice_that_matches_nothing(demo, flag, value):
    with pytest.raises(wavetap.OpenError) as caught:
        wavetap.open(demo, **{flag: value})
    same_message(caught, "explain", demo, f"--{flag}={value}")


@pytest.mark.parametrize("name", ["", "missing"])
def test_a_path_with_nothing_in_it(tmp_path, name):
    with pytest.raises(wavetap.OpenError) as caught:
        wavetap.open(tmp_path / name)
    same_message(caught, "explain", tmp_path / name)
    with pytest.raises(wavetap.CrashError) as caught:
        wavetap.crash(tmp_path / name)
    same_message(caught, "crash", tmp_path / name)


def test_a_page_never_replaces_a_trace(demo):
    [trace] = demo.glob("*.att")
    before = trace.read_bytes()
    with pytest.raises(wavetap.WriteError) as caught:
        wavetap.open(demo).view(trace)
    same_message(caught, "view", demo, "-o", trace)
    assert trace.read_bytes() == before


@pytest.mark.parametrize(
    ("call", "phrase"),
    [
        (lambda it: it.table("wave"), "instructions, waves, code"),
        (lambda it: it.table("waves", ["simd", "CU"]), "engine, wave, cu"),
        (lambda it: it.table("waves", ["cu", "cu"]), "only once"),
        (lambda it: it.stats("file"), "opcode"),
        (lambda it: it.listing(loop=7), "loop"),
        (lambda it: it.listing(line="gemm.hip"), "a file and a line"),
        (lambda it: it.listing(loop=0, function="f"), "only one"),
        (lambda it: wavetap.open(it.origin.path, arch="sm_90"), "sm_90"),
    ],
)
def test_a_wrong_argument_says_what_there_is(demo, call, phrase):
    with pytest.raises(wavetap.UsageError, match=phrase):
        call(wavetap.open(demo).dispatches[0])


def test_a_table_warns_of_doubts_at_the_callers_line(cut_off):
    [dispatch] = wavetap.open(cut_off).dispatches
    with pytest.warns(wavetap.DoubtWarning) as warned:
        dispatch.table("waves")
    assert dispatch.verdict.doubts[0].message in str(warned[0].message)
    assert warned[0].filename == __file__


def test_a_file_that_is_left_out_is_warned_of(demo, tmp_path):
    folder = shutil.copytree(demo, tmp_path / "copy")
    (folder / "demo_1_shader_engine_0_2.att").write_text("not a trace at all")
    with pytest.warns(wavetap.DoubtWarning, match="shader_engine_0_2"):
        capture = wavetap.open(folder)
    assert (len(capture.dispatches), len(capture.problems)) == (1, 1)


def test_trace_outside_record_only_warns(monkeypatch):
    monkeypatch.delenv("WAVETAP_HSA_TOOL", raising=False)
    with pytest.warns(wavetap.NotRecordingWarning) as warned, wavetap.trace():
        has_run = True
    assert has_run
    assert warned[0].filename == __file__


def test_the_command_keeps_its_exit_statuses(cut_off):
    assert "Usage: wavetap" in command("no-such-command", status=2).stderr
    command("stats", "--strict", cut_off, status=3)
    assert command("--version").stdout == f"wavetap {wavetap.__version__}\n"
