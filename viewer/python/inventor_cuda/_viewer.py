"""Runs the ivcuda that comes with the package."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from . import _native, _plugins
from ._node import Node, class_for, for_a_look

PROGRAM = Path(__file__).parent / "bin" / "ivcuda"


def with_first_row_on_top(node: Node) -> Node:
    """As render() draws an image. The viewer would go by a file's matrix."""
    if not _native.has_array(node._handle):
        return node
    _, shape, components, _ = _native.layout(node._handle)
    if len(shape) - (components > 1) != 2 or min(node.affine.diagonal()[:2]) <= 0:
        return node
    return class_for("SoCudaExtract")(input=node, affine=node.affine * [[1], [-1], [1], [1]])


def show(what: Any, *, has_components: bool | None = None, spacing: ArrayLike | None = None) -> None:
    """Opens a copy of an array, a node or a scene in the viewer, and waits until that is closed.

    The options are those of from_array(). The viewer is another process, so it cannot disturb a notebook or a GUI.
    """
    node = with_first_row_on_top(for_a_look(what, has_components, spacing))
    with tempfile.TemporaryDirectory(prefix="inventor_cuda-") as folder:
        path = Path(folder, "array.nrrd" if _native.has_array(node._handle) else "scene.iv")
        node.save(path)
        options = ["--trust"] if _native.is_trusted(node._handle) else []
        options += [f"--plugin={plugin}" for plugin in _plugins.loaded]
        done = subprocess.run(
            [PROGRAM, "view", path, *options], stderr=subprocess.PIPE, text=True, errors="replace", check=False
        )
    # Any other failure has been seen in the window.
    if done.returncode not in (0, 1) or "cannot open a window" in done.stderr:
        cause = done.stderr.strip().replace("ivcuda render FILE -o OUT.png", "inventor_cuda.render()")
        raise _native.Error(cause or f"the viewer has ended with the status {done.returncode}")


def main() -> None:
    os.execv(PROGRAM, ["ivcuda", *sys.argv[1:]])
