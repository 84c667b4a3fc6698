"""Runs the ivcuda that comes with the package."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import _native
from ._node import Node, as_node, from_array
from ._pivy import is_pivys

PROGRAM = Path(__file__).parent / "bin" / "ivcuda"


def show(what: Any, *, has_components: bool = False, spacing: Sequence[float] | None = None) -> None:
    """Opens a copy of an array, a node or a scene in the viewer, and waits until that is closed.

    The options are those of from_array(). The viewer is another process, so it cannot disturb a notebook or a GUI.
    """
    is_node = isinstance(what, Node) or is_pivys(what)
    node = as_node(what) if is_node else from_array(what, has_components=has_components, spacing=spacing, copy=True)
    with tempfile.TemporaryDirectory(prefix="inventor_cuda-") as folder:
        path = Path(folder, "array.nrrd" if _native.has_array(node._handle) else "scene.iv")
        node.save(path)
        trust = ["--trust"] if _native.is_trusted(node._handle) else []
        done = subprocess.run(
            [PROGRAM, "view", path, *trust], stderr=subprocess.PIPE, text=True, errors="replace", check=False
        )
    # Any other failure has been seen in the window.
    if done.returncode not in (0, 1) or "cannot open a window" in done.stderr:
        cause = done.stderr.strip().replace("ivcuda render FILE -o OUT.png", "inventor_cuda.render()")
        raise _native.Error(cause or f"the viewer has ended with the status {done.returncode}")


def main() -> None:
    os.execv(PROGRAM, ["ivcuda", *sys.argv[1:]])
