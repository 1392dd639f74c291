"""The library gives what the command does."""

import json
import multiprocessing
import pickle
import shutil
import typing

import pytest
import wavetap
from support import command, command_json


def test_explain_and_stats_are_the_json(demo):
    [dispatch] = wavetap.open(demo).dispatches
    [expected] = command_json("explain", demo)["dispatches"]
    assert dispatch.verdict == expected["verdict"]
    assert dispatch.explain() == expected
    assert dispatch.explain().findings[0].remedy == expected["findings"][0]["remedy"]
    for by in ["instruction", "line", "kernel", "opcode"]:
        [expected] = command_json("stats", demo, "--by", by, "--top=2")["dispatches"]
        assert dispatch.stats(by, top=2) == expected


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({}, []),
        ({"loop": 0, "fold": True}, ["--loop=1", "--top=400"]),
        ({"line": "gemm.hip:32"}, ["--line=gemm.hip:32"]),
        ({"function": "demo_gemm"}, ["--function=demo_gemm"]),
    ],
)
def test_a_listing_is_the_json(demo, keywords, flags):
    listing = wavetap.open(demo).dispatches[0].listing(**keywords)
    assert [listing] == command_json("listing", demo, *flags)["dispatches"]
    assert "s_waitcnt" in str(listing)


def test_diff_takes_paths_captures_dispatches_and_runs(demo, tmp_path):
    copy = shutil.copytree(demo, tmp_path / "copy")
    expected = command_json("diff", demo, copy)
    assert wavetap.diff(demo, str(copy)) == expected
    assert wavetap.diff([demo, demo], copy) == expected
    assert (
        wavetap.diff(wavetap.open(demo), wavetap.open(copy).dispatches[0]) == expected
    )
    runs = command_json("diff", demo, copy, "--before", copy, "--after", demo)
    assert wavetap.diff([demo, copy], [copy, demo]) == runs


def test_crash_is_the_json(cores):
    crash = wavetap.crash(cores, fault_address=0x1000)
    assert crash == command_json("crash", cores, "--fault-address=0x1000")
    assert crash.groups[0].source[0].line == 22
    assert f"{crash}\n" == command("crash", cores, "--fault-address=0x1000").stdout


def test_view_writes_the_page_of_a_capture_or_a_dispatch(demo, tmp_path):
    copy = shutil.copytree(demo, tmp_path / "copy")
    command("view", demo, "-o", tmp_path / "command.html")
    wavetap.open(demo).view(tmp_path / "library.html")
    pages = [
        (tmp_path / f"{name}.html").read_bytes() for name in ["command", "library"]
    ]
    assert pages[0] == pages[1]

    both = wavetap.open(demo, copy)
    assert len(both.view(tmp_path / "both.html").verdicts) == 2
    page = both.dispatches[1].view(tmp_path / "one.html", source=False)
    assert (len(page.verdicts), page.embedded) == (1, [])


def test_code_can_be_given_by_id(demo, tmp_path):
    [trace], [code] = demo.glob("*.att"), demo.glob("*.out")
    shutil.copy(trace, tmp_path)
    assert not wavetap.open(tmp_path).dispatches[0].verdict.clean
    assert wavetap.open(tmp_path, code={1: code}, threads=1).dispatches[0].verdict.clean


def check_types(value):
    for item in value if isinstance(value, list) else []:
        check_types(item)
    if isinstance(value, dict):
        assert not set(value) & set(dir(dict)), "a method would hide a field"
        for name, hint in typing.get_type_hints(type(value)).items():
            is_list = typing.get_origin(hint) is list
            assert isinstance(getattr(value, name), list if is_list else hint), name
        check_types(list(value.values()))


@pytest.mark.filterwarnings("ignore::wavetap.DoubtWarning")
def test_results_have_their_declared_types(any_capture, cores, tmp_path):
    dispatch = wavetap.open(any_capture).dispatches[0]
    check_types([dispatch.explain(), dispatch.stats()])
    if dispatch.explain().instructions:
        check_types(dispatch.listing())
    check_types([wavetap.diff(dispatch, dispatch), wavetap.crash(cores)])
    check_types(dispatch.view(tmp_path / "page.html", max_instructions=10))


def test_a_result_is_a_plain_value_that_prints_as_the_report(demo):
    explanation = wavetap.open(demo).dispatches[0].explain()
    assert json.loads(json.dumps(explanation)) == explanation
    assert str(pickle.loads(pickle.dumps(explanation))) == str(explanation)
    assert str(explanation).splitlines()[0] in command("explain", demo).stdout
    assert "findings" in dir(explanation)
    with pytest.raises(AttributeError, match="no field 'finding'"):
        _ = explanation.finding


def test_a_notebook_gets_a_summary_in_which_names_stay_text(demo, tmp_path):
    odd = shutil.copytree(demo, tmp_path / "<b>&")
    for capture in [wavetap.open(odd), wavetap.open(odd, demo)]:
        html = capture._repr_html_()
        assert "demo_gemm" in html
        assert "&lt;b&gt;&amp;" in html
        assert "<b>" not in html


def kernel_of(path):
    return wavetap.open(path).dispatches[0].explain().kernel


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_decode_after_its_parent(demo):
    expected = kernel_of(demo)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(kernel_of, [demo]).get(timeout=120) == expected
