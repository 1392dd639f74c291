"""Prepare the released API for cargo-semver-checks, which cannot follow a re-export from another crate.

    moved_items.py OLD_PATHS_TEST RUSTDOC_FOLDER

The test names each moved item as `OLD => NEW`, and compiles only if both paths lead to one item. Exactly those
items are moved in the released API too, so the checker still compares their fields and methods, in their new crate.
"""
import json
import re
import sys
from pathlib import Path
from typing import Any

Crate = dict[str, Any]
MOVE = re.compile(r"^\s*(?:type|fn) wavetap::(\w+)::([\w:]+) => (wavetap_\w+)::([\w:]+);$", re.MULTILINE)


def members(crate: Crate, module: int) -> list[int]:
    listed: list[int] = crate["index"][str(module)]["inner"]["module"]["items"]
    return listed


def name_of(item: dict[str, Any]) -> str:
    return str(item["name"] or item["inner"].get("use", {}).get("name"))


def find(crate: Crate, path: list[str]) -> tuple[int, int] | None:
    """The module that lists the item at this path, and the item."""
    parent = item = crate["root"]
    for name in path:
        public = (crate["index"][str(member)] for member in members(crate, item))
        found = [member["id"] for member in public if member["visibility"] == "public" and name_of(member) == name]
        if not found:
            return None
        parent, item = item, found[0]
    return parent, item


def locate(crate: Crate, path: list[str]) -> tuple[int, int]:
    """The same, for an item that must be there."""
    found = find(crate, path)
    if found is None:
        raise LookupError(f"no public item {'::'.join(path)}")
    return found


def add_module(crate: Crate, name: str, is_crate: bool) -> int:
    module = 1 + max(map(int, [*crate["index"], *crate["paths"]]))
    inner = {"module": {"is_crate": is_crate, "items": [], "is_stripped": False}}
    crate["index"][str(module)] = {**crate["index"][str(crate["root"])], "id": module, "name": name, "inner": inner}
    return module


def with_only(crate: Crate, name: str, items: list[tuple[list[str], int]]) -> Crate:
    """A copy of the crate under another name, which exports nothing but these items at these paths."""
    copy: Crate = json.loads(json.dumps(crate))
    copy["root"] = add_module(copy, name, is_crate=True)
    for path, item in items:
        module = copy["root"]
        for depth, part in enumerate(path[:-1], 1):
            if find(copy, path[:depth]) is None:
                members(copy, module).append(add_module(copy, part, is_crate=False))
            module = locate(copy, path[:depth])[1]
        members(copy, module).append(item)
    return copy


def remove(crate: Crate, path: list[str]) -> None:
    """Takes the item out of its module, and the module too once it exports nothing."""
    parent, item = locate(crate, path)
    members(crate, parent).remove(item)
    if len(path) > 1 and all(crate["index"][str(left)]["visibility"] != "public" for left in members(crate, parent)):
        remove(crate, path[:-1])


def main(test: Path, folder: Path) -> None:
    moves = MOVE.findall(test.read_text())
    for layer in {layer for layer, *_ in moves}:
        file = folder / f"wavetap_{layer}.json"
        crate = json.loads(file.read_text())
        # An item that had moved before the release is not listed in it.
        paths = [(old.split("::"), home, new.split("::")) for of, old, home, new in moves if of == layer]
        listed = [(old, home, new, found[1]) for old, home, new in paths if (found := find(crate, old))]
        for home in {home for _, home, _, _ in listed}:
            arrived = with_only(crate, home, [(new, item) for _, to, new, item in listed if to == home])
            (folder / f"{home}.from-{layer}.json").write_text(json.dumps(arrived))
        for old, *_ in listed:
            remove(crate, old)
        file.write_text(json.dumps(crate))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
