"""`cargo xtask test python` runs these on the wheel, and names any capture it lacks."""

import os
from pathlib import Path

import pytest
from support import command

REAL = sorted(Path(os.environ["WAVETAP_TEST_CAPTURES"]).iterdir())


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    command("demo", "-o", folder)
    return folder


@pytest.fixture(scope="session")
def cut_off(demo, tmp_path_factory):
    """The demo, with a trace that ends while waves run."""
    folder = tmp_path_factory.mktemp("cut-off")
    for file in [*demo.glob("*.att"), *demo.glob("*.out")]:
        data = file.read_bytes()
        kept = len(data) // 16 * 8 if file.suffix == ".att" else len(data)
        (folder / file.name).write_bytes(data[:kept])
    return folder


@pytest.fixture(
    scope="session", params=["demo", "cut_off", *(path.name for path in REAL)]
)
def any_capture(request):
    real = {path.name: path for path in REAL}
    return real.get(request.param) or request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def cores():
    return Path(os.environ["WAVETAP_TEST_CORES"])
