"""Libraries of an application's own nodes, shapes and formats."""

from __future__ import annotations

import os

from . import _native

loaded: list[str] = []
"""The viewer that show() starts needs them too."""


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Runs a plug-in, which is native code with all your rights. Its classes are then in `nodes`."""
    full = os.path.abspath(os.fsdecode(path))
    _native.load_plugin(full)
    loaded.append(full)
