"""Writes nodes.pyi into the folder that holds the built _native, so that editors know each of our classes' fields."""

import importlib
import keyword
import sys
from pathlib import Path
from typing import Any

HEADER = """from os import PathLike
from typing import Any, Literal, SupportsFloat, SupportsIndex

from numpy.typing import ArrayLike

from ._node import Node
"""
TYPES = {
    "SFBool": ("bool", "bool"),
    "SFInt32": ("int", "SupportsIndex"),
    "SFFloat": ("float", "SupportsFloat"),
    "SFDouble": ("float", "SupportsFloat"),
    "SFString": ("str", "str | PathLike[str]"),
    "SFVec2f": ("tuple[float, float]", "ArrayLike"),
    "SFVec3f": ("tuple[float, float, float]", "ArrayLike"),
    "SFVec3i32": ("tuple[int, int, int]", "ArrayLike"),
}
"""What a field gives, and what it takes."""


def stub_of(native: Any, name: str, summary: str) -> str:
    node = native.create(name)
    fields = {
        field: (f"Literal{native.choices(node, field)}",) * 2 if kind == "SFEnum" else TYPES.get(kind, ("Any", "Any"))
        for field, kind in native.fields(node)
        if not keyword.iskeyword(field)
    }
    parameters = "".join(f", {field}: {taken} = ..." for field, (_, taken) in fields.items())
    declared = ", **declared: Any" if name == "SoCudaKernel" else ""
    lines = [
        f"class {name}(Node):",
        repr(summary + "."),
        *(
            f"@property\n    def {field}(self) -> {given}:\n        {native.help(node, field)!r}\n"
            f"    @{field}.setter\n    def {field}(self, value: {taken} | None) -> None: ..."
            for field, (given, taken) in fields.items()
        ),
        f"def __init__(self, *, def_name: str = ...{parameters}{declared}) -> None: ...",
    ]
    return "\n    ".join(lines) + "\n"


def main() -> None:
    sys.path.insert(0, sys.argv[1])
    native = importlib.import_module("_native")
    stubs = [stub_of(native, name, summary) for name, summary in native.classes()]
    stock = sorted(set(native.all_class_names()) - set(dict(native.classes())))
    stubs += [f"class {name}(Node): ...\nSo{name} = {name}" for name in stock if name.isidentifier()]
    Path(sys.argv[1], "nodes.pyi").write_text("\n".join([HEADER, *stubs]))


if __name__ == "__main__":
    main()
