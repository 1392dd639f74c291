"""The wheel's command, which the library's results are compared with."""

import json
import os
import subprocess


def command(*arguments, status=0):
    # Importing readline sets COLUMNS, which the command wraps its text to.
    env = {name: value for name, value in os.environ.items() if name != "COLUMNS"}
    ended = subprocess.run(
        ["wavetap", *map(str, arguments)],
        capture_output=True,
        text=True,
        check=False,
        env=env,
    )
    assert ended.returncode == status, ended.stderr
    return ended


def command_json(*arguments):
    document = json.loads(command(*arguments, "--format=json").stdout)
    assert document.pop("schema") == 1
    return document
