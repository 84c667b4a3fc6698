"""Turns a node into a graph of Dask's tasks, each of which computes a box."""

from __future__ import annotations

import dataclasses
import itertools
import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import dask.array
import numpy as np
from dask.array.core import normalize_chunks
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph

from . import _lazy, _native, _tasks
from ._node import Node, node_for
from ._pickling import Pickled
from ._tasks import Box, Slices

Chunks = tuple[tuple[int, ...], ...]
FAN_IN = 16


def inputs_first(root: Node, is_leaf: Callable[[Node], bool] = lambda _: False) -> list[Node]:
    found: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node in found:
            return
        for name, kind in {} if is_leaf(node) else node.fields.items():
            for handle in _native.get_nodes(node._handle, name) if kind[2:] == "Node" else []:
                visit(node_for(handle))
        found[node] = None

    visit(root)
    return list(found)


def repeated_in(root: Node) -> set[Node]:
    """What an iteration computes in each step has no one value to share."""
    loops = [node for node in inputs_first(root) if type(node).__name__ == "SoCudaIterate"]
    return {node for loop in loops if loop.next is not None for node in inputs_first(loop.next)}


def is_summary(node: Node) -> bool:
    kind = type(node).__name__
    return kind == "SoCudaHistogram" or (kind == "SoCudaReduce" and node.axis == "ALL")


def boxes_of(chunks: Chunks) -> list[list[int]]:
    """`chunks` are along z, y and x."""
    spans = [zip(itertools.accumulate(lengths, initial=0), lengths) for lengths in chunks]
    return [[x[0], y[0], z[0], x[1], y[1], z[1]] for z, y, x in itertools.product(*spans)]


def chunks_under(array: Any, wanted: Slices) -> Iterator[tuple[tuple[int, ...], Slices]]:
    """The index and the place of each chunk of a Dask array that holds a part of it."""
    axes = []
    for lengths, part in zip(array.chunks, wanted):
        edges = np.cumsum((0, *lengths))
        numbers = range(np.searchsorted(edges, part.start, "right") - 1, np.searchsorted(edges, part.stop))
        axes.append([(number, slice(int(edges[number]), int(edges[number + 1]))) for number in numbers])
    for chunk in itertools.product(*axes):
        yield tuple(number for number, _ in chunk), tuple(place for _, place in chunk)


class Graph:
    """The node's scene as it is now, and tasks on it."""

    def __init__(self, node: Node) -> None:
        if not _native.has_array(node._handle):
            raise TypeError(f"{node!r} has no array")
        for part in inputs_first(node, is_summary):
            if type(part).__name__ == "SoCudaRegions":
                raise ValueError(
                    f"{part!r} needs the whole array, even for its size; table() computes it in one process"
                )
        repeated, is_trusted = repeated_in(node), _native.is_trusted(node._handle)

        def is_input(part: Node) -> bool:
            return bool(_native.source_of(part._handle)) or (is_summary(part) and part not in repeated)

        pickled = Pickled.of(node, filter(is_input, inputs_first(node, is_input)), keeps_connections=False)
        self.lazy = {
            number: given.samples
            for number, given in enumerate(pickled.inputs)
            if isinstance(given.samples, _lazy.Lazy) and _lazy.is_dask(given.samples.array)
        }
        # Planning goes by a copy, in which thresholds can be given levels.
        self.root, self.sources = pickled.load()
        if is_trusted:
            self.root.trust()
        self.places = [node_for(handle) for handle in _native.objects_under(self.root._handle)]
        repeated_in_copy = repeated_in(self.root)
        self.thresholds = [
            part
            for part in inputs_first(self.root)
            if type(part).__name__ == "SoCudaThreshold" and not part.is_set("level") and part not in repeated_in_copy
        ]
        for threshold in self.thresholds:
            threshold.level = 0

        for number, (array, axes, _) in self.lazy.items():
            stand_in = _lazy.Lazy(_tasks.Pieces(number, array.shape, array.dtype), axes)
            pickled.inputs[number] = pickled.inputs[number]._replace(samples=stand_in)
        self.token = uuid.uuid4().hex
        self.tasks: dict[Any, Any] = {}
        self.numbers = itertools.count()
        files = tuple(_lazy.ReadPath(os.path.realpath(name)) for name in _native.data_files_under(node._handle))
        # Each run gets a copy of its own, and so lets go of the nodes when it ends.
        self.scene = self.add("scene", partial(dataclasses.replace, _tasks.Scene(pickled, is_trusted, files=files)))

    def name(self, job: str) -> str:
        return f"inventor-cuda-{job}-{self.token}"

    def add(self, job: str, *task: Any) -> tuple[str, int]:
        key = (self.name(job), next(self.numbers))
        self.tasks[key] = task
        return key

    def merge(self, job: str, function: Callable[..., Any], keys: list[Any]) -> Any:
        while True:
            keys = [self.add(job, function, keys[first : first + FAN_IN]) for first in range(0, len(keys), FAN_IN)]
            if len(keys) == 1:
                return keys[0]

    def finished(self, name: str) -> Any:
        return HighLevelGraph.from_collections(name, self.tasks, [lazy.array for lazy in self.lazy.values()])

    def chunks_for(self, node: Node, wish: Any = "auto") -> Chunks:
        """Along z, y and x. `wish` is for the node's shape."""
        *size, components = node._full_shape()
        shape, lines = node.shape, _native.whole_lines_for(node._handle)[::-1]
        if 0 in size:
            raise ValueError("the array is empty")
        axes = len(shape) - (components > 1)
        is_auto = isinstance(wish, str)
        if not is_auto and 0 in np.ravel(np.asarray(wish, object)):
            raise ValueError("chunks cannot be 0; -1 stands for a whole axis")
        if is_auto:
            wish = tuple(-1 if needs else wish for needs in lines[3 - axes :]) + (-1,) * (components > 1)
        alike = [lazy.array.chunks for lazy in self.lazy.values() if lazy.array.shape == shape]
        chunks = normalize_chunks(wish, shape, dtype=node.dtype, previous_chunks=next(iter(alike), None))
        # A sample's components stay together. Dask allows empty chunks, and makes them when it selects.
        chunks = ((1,),) * (3 - axes) + tuple(tuple(filter(None, lengths)) for lengths in chunks[:axes])
        is_uncut = all(needs or length == 1 for needs, length in zip(lines, size))
        for letter, needs, lengths in zip("zyx", lines, chunks):
            if needs and is_uncut and node is self.root and (is_auto or len(lengths) > 1):
                raise ValueError(
                    f"{needs} needs the whole array, so that cannot be cut into boxes. "
                    "save() computes it in one process at any size, and chunks=-1 makes it one task"
                )
            if needs and len(lengths) > 1:
                raise ValueError(f"{needs} needs whole lines along {letter}, so chunks must be -1 for that axis")
        return tuple(chunks)

    def pieces_for(self, node: Node, boxes: Sequence[Box]) -> Iterator[tuple[list[tuple[int, Slices]], list[Any]]]:
        """For each box, the places and the keys of what it reads of Dask's arrays."""
        sources = [self.sources[number] for number in self.lazy]
        if len(boxes) == 1 and any(_native.whole_lines_for(node._handle)):
            reads = [[[[0, 0, 0, *source._full_shape()[2::-1]]] for source in sources]]
        else:
            reads = _native.boxes_read(node._handle, boxes, [source._handle for source in sources])
        for read in reads:
            places, keys = [], []
            for (number, lazy), parts in zip(self.lazy.items(), read):
                for wanted in (lazy.slices(part[:3], part[3:]) for part in parts):
                    for index, chunk in chunks_under(lazy.array, wanted):
                        if both := _tasks.overlap(chunk, wanted):
                            key, cut = (lazy.array.name, *index), partial(_tasks.piece, _tasks.within(both, chunk))
                            places.append((number, both))
                            keys.append(key if both == chunk else self.add("piece", cut, key))
            yield places, keys

    def on_boxes(self, node: Node, chunks: Chunks, work: Callable[[Box], Any], *further: Any) -> list[Any]:
        boxes, place, shape = boxes_of(chunks), self.places.index(node), node.shape
        return [
            (partial(_tasks.on_box, work(box), place, shape, box, places), self.scene, keys, *further)
            for box, (places, keys) in zip(boxes, self.pieces_for(node, boxes))
        ]

    def find_levels(self, chunks: Chunks) -> None:
        """From then on the scene has those of the automatic thresholds."""
        for threshold in self.thresholds:
            self.find_level(threshold, chunks)

    def find_level(self, threshold: Node, chunks: Chunks) -> None:
        source, place = threshold.input, self.places.index(threshold)
        if source._full_shape()[:3] != self.root._full_shape()[:3]:
            chunks = self.chunks_for(source)
        ranges = self.on_boxes(source, chunks, lambda _: _tasks.range_of)
        ends = self.merge("range", _tasks.widest, [self.add("range", *task) for task in ranges])
        counts = self.on_boxes(source, chunks, lambda _: partial(_tasks.counts_of, place), ends)
        total = self.merge("counts", sum, [self.add("counts", *task) for task in counts])
        self.scene = self.add("level", partial(_tasks.with_level, place), self.scene, ends, total)


def to_dask(node: Node, wish: Any) -> Any:
    graph = Graph(node)
    root, name = graph.root, graph.name("box")
    chunks, shape, components = graph.chunks_for(root, wish), root.shape, root._full_shape()[3]
    graph.find_levels(chunks)
    tasks = graph.on_boxes(root, chunks, lambda _: partial(_tasks.samples_of, len(shape)))
    chunks = (chunks + ((components,),) * (components > 1))[-len(shape) :]
    graph.tasks.update(((name, *index), task) for index, task in zip(np.ndindex(*map(len, chunks)), tasks))
    return dask.array.Array(graph.finished(name), name, chunks, meta=np.empty((0,) * len(shape), root.dtype))


def to_zarr(node: Node, path: str | os.PathLike[str], wish: Any) -> None:
    name = os.fsdecode(path).rstrip("/")
    if not name.lower().endswith(".zarr"):
        raise ValueError(f"the result is a Zarr store of its own, whose name ends in .zarr, and {name!r} does not")
    _lazy.require_unread(name, getattr(node, "_scene", node)._handle)
    graph = Graph(node)
    wanted = graph.chunks_for(graph.root, wish)
    store = _native.begin_zarr(graph.root._handle, name, getattr(node, "_scene", node)._handle)
    try:
        draft, levels = _native.zarr_levels(store)
        if not levels:
            return node.save(name)
        written = None
        for level, numbers in enumerate(levels):
            # Whole blocks, so that no two tasks write one file.
            sides = [-(-max(lengths) // block) * block for lengths, block in zip(wanted, numbers[:2:-1])]
            chunks = normalize_chunks(tuple(sides), tuple(numbers[2::-1]))
            if level == 0:
                graph.find_levels(chunks)
                tasks = graph.on_boxes(graph.root, chunks, lambda box: partial(_tasks.write_box, draft, box))
            else:
                tasks = [
                    (partial(_tasks.shrink_box, draft, level, box), graph.scene, written) for box in boxes_of(chunks)
                ]
            written = graph.merge("written", len, [graph.add("write", *task) for task in tasks])
        Delayed(written, graph.finished(graph.name("written")), layer=graph.name("written")).compute()
        _native.finish_zarr(store)
    finally:
        _native.abandon_zarr(store)
