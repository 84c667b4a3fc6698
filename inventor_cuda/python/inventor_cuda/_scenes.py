"""Loads scenes and draws them, with no display."""

from __future__ import annotations

import math
import os
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._node import Node, as_node, for_a_look, from_array, node_for

Axis = Literal["x", "y", "z"]
Way = Literal["volume", "surface", "slice", "projection", "mesh"]
WAYS = get_args(Way)
SIZE = (1280, 720)
BACKGROUND = (0.09, 0.10, 0.12)
SAMPLES = 4
NOTEBOOK_SIZE = (640, 480)


def load(path: str | os.PathLike[str], *, trust: bool = False) -> Node:
    """Reads a scene. A data file gets one as from scene_for(), in which its array is named `data`.

    `trust` lets the scene's own source run, as native code with all your rights.
    """
    name = os.path.abspath(os.fsdecode(path))
    return node_for(_native.load(name, trust), os.path.dirname(name))


def scene_for(array: Any, *ways: Way, legend: bool = True) -> Node:
    """A scene that suits an array or its node, with a `camera`, a colour map named `colors`, and the named ways."""
    if unknown := set(ways) - set(WAYS):
        raise ValueError(f"the ways to show an array are {', '.join(WAYS)}, and not {unknown.pop()!r}")
    return node_for(_native.scene_for(as_node(array)._handle, ways, legend))


def set_time(seconds: float) -> None:
    """Sets the time that engines see, which starts at 0. From then on it no longer follows a viewer's clock."""
    if not math.isfinite(seconds):
        raise ValueError("the time must be finite")
    _native.set_time(seconds)


class Pick(NamedTuple):
    """What lies under a pixel. Only our own shapes and textures have the last three."""

    shape: Node
    position: tuple[float, ...]
    """In the shape's own coordinates, x first."""
    indices: tuple[int, ...]
    """Of the nearest sample, as (z, y, x)."""
    values: tuple[float, ...]
    primitive: int | None
    """The number of the triangle, the line or the point."""


class Renderer:
    """Draws a scene again and again, and keeps what has not changed. An array or its node gets scene_for().

    It adds a camera and a light where the scene has none. `view` shows all of it from the positive end of an axis.
    """

    __slots__ = ("_renderer", "_scene", "_shape")

    def __init__(
        self,
        scene: Any,
        size: tuple[int, int] = SIZE,
        *,
        view: Axis | None = None,
        background: Sequence[float] = BACKGROUND,
        samples: int = SAMPLES,
    ) -> None:
        if np.shape(size) != (2,) or not all(1 <= side < 2**15 for side in size):
            raise ValueError(f"the size is a width and a height from 1 to 32767, and not {size!r}")
        if view not in (None, "x", "y", "z"):
            raise ValueError(f'the view is "x", "y" or "z", and not {view!r}')
        if isinstance(background, str) or len(background) != 3 or not all(0 <= part <= 1 for part in background):
            raise ValueError(f"the background is red, green and blue from 0 to 1, and not {background!r}")
        if not 1 <= samples <= 32:
            raise ValueError(f"a pixel has 1 to 32 samples, and not {samples!r}")
        node = as_node(scene)
        is_array = _native.has_array(node._handle)
        self._scene = scene_for(node, legend=_native.has_room_for_legend(*size)) if is_array else node
        self._shape = (size[1], size[0], 3)
        self._renderer = _native.make_renderer(self._scene._handle, *size, background, samples, "xyz".find(view or "?"))

    @property
    def scene(self) -> Node:
        return self._scene

    def view_all(self) -> None:
        """Moves the camera along its line of sight until all shows, as is needed when shapes have been added."""
        _native.view_all(self._renderer)

    def render(self) -> NDArray[np.uint8]:
        """The picture as (height, width, 3), with its top row first."""
        return np.frombuffer(_native.draw(self._renderer), np.uint8).reshape(self._shape)

    def pick(self, column: int, row: int) -> Pick | None:
        """What lies under `render()[row, column]`."""
        if not (0 <= column < self._shape[1] and 0 <= row < self._shape[0]):
            raise ValueError(f"the picture has {self._shape[1]} columns and {self._shape[0]} rows")
        if not (hit := _native.pick(self._renderer, column, row)):
            return None
        shape, position, index, values, primitive = hit
        return Pick(
            node_for(shape), tuple(position), tuple(index[::-1]), tuple(values), None if primitive < 0 else primitive
        )

    def _repr_png_(self) -> bytes:
        with tempfile.TemporaryDirectory(prefix="inventor_cuda-") as folder:
            path = Path(folder, "picture.png")
            from_array(self.render(), axes="YXS").save(path)
            return path.read_bytes()

    def orbit(self, right: float, up: float = 0) -> None:
        """Moves the camera around what it looks at, by degrees."""
        if not math.isfinite(right + up):
            raise ValueError("the angles must be finite")
        _native.orbit(self._renderer, right, up)


def render(
    scene: Any,
    size: tuple[int, int] = SIZE,
    *,
    view: Axis | None = None,
    background: Sequence[float] = BACKGROUND,
    samples: int = SAMPLES,
) -> NDArray[np.uint8]:
    """One picture, as a Renderer draws it."""
    return Renderer(for_a_look(scene), size, view=view, background=background, samples=samples).render()


def notebook_picture(node: Node) -> bytes | None:
    """A PNG, or None for what is better shown by its name, such as a material, an engine or a table."""
    if not _native.is_node(node._handle) or (_native.has_array(node._handle) and node.description.meaning == "TABLE"):
        return None
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*nothing shows")
        try:
            return Renderer(node, NOTEBOOK_SIZE)._repr_png_()
        except UserWarning:
            return None
