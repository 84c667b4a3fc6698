"""Writes fields.md, the reference of fields, from what `ivcuda nodes` prints."""

from __future__ import annotations

import argparse
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

PAGE = Path(__file__).resolve().with_name("fields.md")

# This compute node adds no field to those of its base class.
PLAIN_NODE = "SoCudaState"

INTRODUCTION = """\
# Fields

Look up a field's type, default and allowed values here. `ivcuda nodes CLASS` prints the same for one class.
[Nodes](nodes.md) explains how to connect the classes, and links to the pages on what they compute and draw.

A type that starts with `SF` holds one value, and one that starts with `MF` holds a list. An `SFNode` holds another
node, such as an input. "Until it is set" means that the node chooses the value itself, and ignores the default.

This page is generated from the declarations in the source. To update it, build and run `python3 docs/write_fields.py`.
"""

# A line with the name, the type, the default and an enum's choices, and then a line of help, which may end in a range.
FIELD = re.compile(
    r"  (?P<name>\w+) +(?P<type>\w+) +(?P<default>.+?)(?:  \((?P<choices>[\w ]+)\))?\n"
    r"(?: {6}(?P<help>.+?)(?: It must be (?P<range>.+)\.)?\n)?"
)


@dataclass(frozen=True)
class NodeClass:
    name: str
    summary: str
    rows: list[str]


def plain(text: str) -> str:
    """Escapes what Markdown would take for formatting."""
    return re.sub(r"[*|<`\\]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def row_of(field: re.Match[str]) -> str:
    default = field["default"]
    cells = [
        f"`{field['name']}`",
        field["type"],
        default if default in ("(empty)", "(output)") else f"`{default}`",
        f"`{field['choices']}`" if field["choices"] else field["range"] or "",
        plain(field["help"] or ""),
    ]
    return f"| {' | '.join(cells)} |"


def read_class(program: Path, name: str) -> NodeClass:
    heading, fields = subprocess.check_output([program, "nodes", name], encoding="utf-8").split("\n", 1)
    if unread := FIELD.sub("", fields):
        raise ValueError(f"`ivcuda nodes {name}` printed what is not a field: {unread!r}")
    return NodeClass(name, plain(heading.removeprefix(f"{name}: ")), [row_of(f) for f in FIELD.finditer(fields)])


def table(header: list[str], rows: list[str]) -> str:
    return "\n".join([f"| {' | '.join(header)} |", "|---" * len(header) + "|", *rows, ""])


def field_table(rows: list[str]) -> str:
    return table(["Field", "Type", "Default", "Choices or range", "Meaning"], rows)


def section(node: NodeClass, shared: list[str]) -> str:
    computes = all(row in node.rows for row in shared)
    own = [row for row in node.rows if not (computes and row in shared)]
    note = f" It {'also' if own else 'only'} has [the shared fields](#shared-fields)." if computes else ""
    return f"## {node.name}\n\n{node.summary}.{note}\n" + (f"\n{field_table(own)}" if own else "")


def page(program: Path) -> str:
    listing = subprocess.check_output([program, "nodes"], encoding="utf-8")
    names = [line.split()[0] for line in listing.splitlines()]
    classes = [read_class(program, name) for name in names]
    shared = classes[names.index(PLAIN_NODE)].rows
    index = [f"| [{node.name}](#{node.name.lower()}) | {node.summary} |" for node in classes]
    return "\n".join(
        [
            INTRODUCTION,
            table(["Class", "Summary"], index),
            f"## Shared fields\n\nEvery compute node has these fields.\n\n{field_table(shared)}",
            *(section(node, shared) for node in classes),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PAGE.parents[1] / "build/bin/ivcuda", help="the ivcuda to ask")
    parser.add_argument("--output", type=Path, default=PAGE, help="the file to write")
    arguments = parser.parse_args()
    arguments.output.write_text(page(arguments.program), encoding="utf-8")


if __name__ == "__main__":
    main()
