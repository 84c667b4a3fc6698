"""Runs the ivcuda that comes with the package."""

from __future__ import annotations

import atexit
import os
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from pathlib import Path
from typing import Any, Literal, overload

from . import _native, _plugins
from ._node import Node, class_for, for_a_look

PROGRAM = Path(__file__).parent / "bin" / "ivcuda"
PAUSE = 0.2
"""The least seconds between two copies for a window."""


def with_first_row_on_top(node: Node) -> Node:
    """As render() draws an image. The viewer would go by a file's matrix."""
    if not _native.has_array(node._handle):
        return node
    _, shape, components, _ = _native.layout(node._handle)
    if len(shape) - (components > 1) != 2 or min(node.affine.diagonal()[:2]) <= 0:
        return node
    return class_for("SoCudaExtract")(input=node, affine=node.affine * [[1], [-1], [1], [1]])


class Window:
    """A viewer that show() has started. It is sent a new copy when its `node` has changed, and closes with Python."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self._revision = _native.revision(node._handle)
        self._is_trusted = _native.is_trusted(node._handle)
        self._folder = tempfile.TemporaryDirectory(prefix="inventor_cuda-")
        self._path = Path(self._folder.name, "array.nrrd" if _native.has_array(node._handle) else "scene.iv")
        self._is_closing = threading.Event()
        self._failure = ""
        try:
            self._send()
            options = ["--trust"] if self._is_trusted else []
            options += [f"--plugin={plugin}" for plugin in _plugins.loaded]
            with self._path.with_name("messages").open("wb") as messages:
                self._program = subprocess.Popen([PROGRAM, "view", self._path, *options], stderr=messages)
        except BaseException:
            self._folder.cleanup()
            raise
        self._follower = threading.Thread(target=self._follow, daemon=True)
        atexit.register(self.close)
        self._follower.start()

    @property
    def is_open(self) -> bool:
        return self._program.poll() is None

    def touch(self) -> None:
        """Tells it that the arrays that it shows have been changed in place."""
        self.node.touch()

    def wait(self) -> None:
        """Returns when the window has been closed. Raises Error if it could not open."""
        self._follower.join()
        if self._failure:
            raise _native.Error(self._failure)

    def close(self) -> None:
        self._is_closing.set()
        self._follower.join()

    def _send(self) -> None:
        draft = self._path.with_stem("next")
        with_first_row_on_top(self.node).save(draft)
        # The viewer trusts its file, whatever that comes to hold.
        if self._is_trusted and not _native.is_trusted(self.node._handle):
            raise _native.Error("the scene has got a kernel that is not trusted")
        draft.replace(self._path)

    def _follow(self) -> None:
        pause = PAUSE
        while not self._is_closing.wait(pause) and self.is_open:
            start = time.monotonic()
            revision = _native.revision(self.node._handle)
            if revision != self._revision:
                self._revision = revision
                try:
                    self._send()
                except (_native.Error, OSError) as error:
                    warnings.warn(f"the window keeps its last picture: {error}", stacklevel=1)
            # So that the caller's own work keeps four fifths of the time.
            pause = max(PAUSE, 4 * (time.monotonic() - start))
        self._end()

    def _end(self) -> None:
        if self.is_open:
            self._program.terminate()
        status = self._program.wait()
        messages = self._path.with_name("messages").read_text(errors="replace").strip()
        self._folder.cleanup()
        atexit.unregister(self.close)
        # Any other failure has been seen in the window.
        if "cannot open a window" in messages or (status not in (0, 1) and not self._is_closing.is_set()):
            cause = messages.replace("ivcuda render FILE -o OUT.png", "inventor_cuda.render()")
            self._failure = cause or f"the viewer has ended with the status {status}"


@overload
def show(what: Any, *, block: Literal[True] = True, **options: Any) -> None: ...
@overload
def show(what: Any, *, block: Literal[False], **options: Any) -> Window: ...
def show(what: Any, *, block: bool = True, **options: Any) -> Window | None:
    """Opens a copy of an array, a node or a scene in the viewer, and with `block` waits until that is closed.

    Without, the window follows touch() and changes to fields. The options are from_array()'s `axes`, `has_components`
    and `spacing`. The viewer is another process, so it cannot disturb a notebook or a GUI.
    """
    window = Window(for_a_look(what, **options))
    # With no display the viewer fails at once, and the caller should hear of that.
    if not block and (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return window
    try:
        window.wait()
    finally:
        window.close()
    return None


def main() -> None:
    os.execv(PROGRAM, ["ivcuda", *sys.argv[1:]])
