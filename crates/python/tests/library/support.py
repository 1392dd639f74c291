"""The wheel's command, which the library's results are compared with."""

import json
import subprocess


def command(*arguments, status=0):
    ended = subprocess.run(
        ["wavetap", *map(str, arguments)], capture_output=True, text=True, check=False
    )
    assert ended.returncode == status, ended.stderr
    return ended


def command_json(*arguments):
    document = json.loads(command(*arguments, "--format=json").stdout)
    assert document.pop("schema") == 1
    return document
