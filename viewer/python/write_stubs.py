"""Writes nodes.pyi into the folder that holds the built _native, so that editors know each of our classes' fields."""

import importlib
import keyword
import sys
from pathlib import Path
from typing import Any

HEADER = """from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal

from ._node import Node

def __getattr__(name: str) -> type[Node]: ...
"""
TYPES = {
    "SFBool": "bool",
    "SFInt32": "int",
    "SFFloat": "float",
    "SFDouble": "float",
    "SFString": "str | PathLike[str]",
    "SFVec2f": "Sequence[float]",
    "SFVec3f": "Sequence[float]",
    "SFVec3i32": "Sequence[int]",
}


def stub_of(native: Any, name: str, summary: str) -> str:
    node = native.create(name)
    fields = {
        field: f"Literal{native.choices(node, field)}" if kind == "SFEnum" else TYPES.get(kind, "Any")
        for field, kind in native.fields(node)
        if not keyword.iskeyword(field)
    }
    parameters = "".join(f", {field}: {kind} = ..." for field, kind in fields.items())
    declared = ", **declared: Any" if name == "SoCudaKernel" else ""
    lines = [
        f"class {name}(Node):",
        repr(summary + "."),
        *(f"{field}: {kind}" for field, kind in fields.items()),
        f"def __init__(self, *, def_name: str = ...{parameters}{declared}) -> None: ...",
    ]
    return "\n    ".join(lines) + "\n"


def main() -> None:
    sys.path.insert(0, sys.argv[1])
    native = importlib.import_module("_native")
    stubs = [stub_of(native, name, summary) for name, summary in native.classes()]
    Path(sys.argv[1], "nodes.pyi").write_text("\n".join([HEADER, *stubs]))


if __name__ == "__main__":
    main()
