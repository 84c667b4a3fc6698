"""A node as plain values: the text of its scene, and beside that the arrays that it shows."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._lazy import Lazy
from ._node import Node, class_for, from_array, node_for

OWN_FIELDS = ("matrix", "meaning", "lengthUnit")
STAND_IN = "_pickled_array_"


class Input(NamedTuple):
    """An array node that is written as its samples, or as the lazy array that has those."""

    samples: Any
    def_name: str
    fields: dict[str, Any]

    @staticmethod
    def of(node: Node) -> Input:
        fields = {name: node[name] for name in OWN_FIELDS if node.is_set(name)}
        source = _native.source_of(node._handle)
        if source and isinstance(source[0], Lazy):
            return Input(source[0], node.def_name, fields)
        if not source:
            fields["affine"] = node.affine
        is_shared = source and isinstance(source[0].array, np.ndarray)
        samples = source[0].array if source and is_shared else node._copy()
        return Input(samples.reshape(node._full_shape()), node.def_name, fields)

    def node(self) -> Node:
        is_lazy = isinstance(self.samples, Lazy)
        node = node_for(self.samples.wrap()) if is_lazy else from_array(self.samples, has_components=True)
        node.def_name = self.def_name
        for name, value in self.fields.items():
            setattr(node, name, value)
        return node


class Pickled(NamedTuple):
    text: bytes
    inputs: list[Input]

    @staticmethod
    def of(root: Node, arrays: Iterable[Node], *, keeps_connections: bool = True) -> Pickled:
        arrays = list(arrays)
        stand_ins = [class_for("SoCudaMemset")(def_name=f"{STAND_IN}{number}") for number in range(len(arrays))]
        with tempfile.TemporaryDirectory(prefix="inventor_cuda-") as folder:
            path = Path(folder, "pickled.iv")
            old, new = [node._handle for node in arrays], [node._handle for node in stand_ins]
            _native.save_for_pickle(root._handle, str(path), root._folder or os.getcwd(), old, new, keeps_connections)
            return Pickled(path.read_bytes(), [Input.of(node) for node in arrays])

    def load(self) -> tuple[Node, list[Node]]:
        """The node, with no trust in any source, and the nodes of the inputs."""
        with tempfile.TemporaryDirectory(prefix="inventor_cuda-") as folder:
            path = Path(folder, "pickled.iv")
            path.write_bytes(self.text)
            scene = node_for(_native.load(str(path), False))
        arrays = [array.node() for array in self.inputs]
        for handle in _native.objects_under(scene._handle):
            if (name := _native.def_name(handle)).startswith(STAND_IN):
                _native.replace(scene._handle, handle, arrays[int(name.removeprefix(STAND_IN))]._handle)
        return scene.child_nodes[0], arrays


def pickled(root: Node) -> Pickled:
    return Pickled.of(root, [node_for(part) for part in _native.objects_under(root._handle) if _native.source_of(part)])


def unpickled(text: bytes, inputs: list[Input]) -> Node:
    return Pickled(text, inputs).load()[0]
