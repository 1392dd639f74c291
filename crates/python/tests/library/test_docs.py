"""The Python examples of the manual run as they are printed."""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[4]


def run_examples(page):
    names = {}
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    for block in blocks:
        exec(compile(block, page, "exec"), names)  # noqa: S102
    return names


@pytest.fixture(autouse=True)
def files(demo, cores, tmp_path, monkeypatch):
    for name, source in [("run", demo), ("new-run", demo), ("cores", cores)]:
        shutil.copytree(source, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("ignore::wavetap.NotRecordingWarning")
def test_the_manuals_figures_are_those_of_explain():
    names = run_examples("docs/python.md")
    explanation, gaps = names["explanation"], names["gaps"]
    causes = {cost.cause: cost.cycles for cost in explanation.causes}
    assert dict(names["causes"].rows()) == causes
    loop = explanation.loops[0]
    assert gaps["iteration"].to_list() == list(range(loop.iterations // loop.entries))
    assert gaps["longest"].min() > 0


def test_the_packages_front_page(capsys):
    run_examples("crates/python/README.md")
    assert "demo_gemm" in capsys.readouterr().out
