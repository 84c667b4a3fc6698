"""What Dask's workers run. A box is its origin and then its size, each along x, y and z."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._lazy import ReadPath, unmasked
from ._node import Node, class_for, node_for
from ._pickling import Pickled

Box = Sequence[int]
Slices = tuple[slice, ...]

running = threading.local()
"""Its `pieces` are those that this thread's task has got: an input's number, a place in that, and the samples."""


@dataclass
class Pieces:
    """Stands for a Dask array, of which each task is given what it reads."""

    number: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __getitem__(self, wanted: Slices) -> NDArray[Any]:
        block = np.empty([part.stop - part.start for part in wanted], self.dtype)
        is_filled = np.zeros(block.shape, bool)
        for number, place, samples in getattr(running, "pieces", ()):
            if number == self.number and (both := overlap(place, wanted)):
                block[within(both, wanted)] = unmasked(samples[within(both, place)])
                is_filled[within(both, wanted)] = True
        if not is_filled.all():
            raise ValueError("the task needs more than its box's surroundings; give it smaller chunks or more memory")
        return block


def overlap(first: Slices, second: Slices) -> Slices | None:
    both = tuple(slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in zip(first, second))
    return both if all(part.start < part.stop for part in both) else None


def within(part: Slices, whole: Slices) -> Slices:
    return tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(part, whole))


def piece(slices: Slices, chunk: Any) -> NDArray[Any]:
    """A copy, so that only the piece travels, and the chunk can be freed."""
    return np.array(unmasked(chunk[slices]))


@dataclass
class Scene:
    """Each worker loads it once. Nodes go by their places in the order of its text."""

    pickled: Pickled
    is_trusted: bool
    levels: dict[int, float] = field(default_factory=dict)
    files: tuple[ReadPath, ...] = ()
    """So that a save can tell what the graph reads."""
    loaded: list[Node] = field(default_factory=list, init=False)

    @property
    def nodes(self) -> list[Node]:
        self.loaded = nodes = self.loaded or self.load()
        return nodes

    def load(self) -> list[Node]:
        root, _ = self.pickled.load()
        if self.is_trusted:
            root.trust()
        handles = _native.objects_under(root._handle)
        for place, level in self.levels.items():
            _native.set_level(handles[place], level)
        return [node_for(handle) for handle in handles]

    def __reduce__(self) -> tuple[Any, ...]:
        return Scene, (self.pickled, self.is_trusted, self.levels, self.files)


def on_box(
    work: Callable[..., Any],
    place: int,
    shape: tuple[int, ...],
    box: Box,
    places: Sequence[tuple[int, Slices]],
    scene: Scene,
    pieces: Sequence[NDArray[Any]],
    *further: Any,
) -> Any:
    outer = getattr(running, "pieces", ())
    running.pieces = [(*where, samples) for where, samples in zip(places, pieces)]
    try:
        if scene.nodes[place].shape != shape:
            raise ValueError(
                f"{scene.nodes[place]!r} has the shape {scene.nodes[place].shape} here, and had {shape} in to_dask()"
            )
        part = class_for("SoCudaExtract")(input=scene.nodes[place], origin=box[:3], size=box[3:])
        return work(scene, part, *further)
    except _native.Error:
        # A node stays failed, and the next try should not.
        scene.loaded = []
        raise
    finally:
        running.pieces = outer


def samples_of(dimensions: int, _: Scene, part: Node) -> NDArray[Any]:
    samples = part._copy()
    return samples.reshape((1,) * (dimensions - samples.ndim) + samples.shape)


def range_of(_: Scene, part: Node) -> tuple[float, float]:
    return _native.finite_range(part._handle)


def widest(ranges: Sequence[tuple[float, float]]) -> tuple[float, float]:
    return float(np.fmin.reduce(ranges)[0]), float(np.fmax.reduce(ranges)[1])


def counts_of(threshold: int, scene: Scene, part: Node, ends: tuple[float, float]) -> NDArray[np.float64]:
    has_choice = ends[0] < ends[1]
    return np.array(_native.counts_for_level(scene.nodes[threshold]._handle, *ends, part._handle) if has_choice else [])


def with_level(threshold: int, scene: Scene, ends: tuple[float, float], counts: NDArray[np.float64]) -> Scene:
    level = _native.level_for(scene.nodes[threshold]._handle, *ends, counts.tolist()) if counts.size else ends[1]
    return replace(scene, levels={**scene.levels, threshold: level})


def write_box(draft: str, box: Box, scene: Scene, part: Node) -> None:
    samples = part._copy()
    _native.write_zarr(draft, scene.nodes[0]._handle, 0, box, samples.ctypes.data)


def shrink_box(draft: str, level: int, box: Box, scene: Scene, _: object) -> None:
    _native.write_zarr(draft, scene.nodes[0]._handle, level, box, 0)
