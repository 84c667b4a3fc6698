"""A node or an engine, with its fields as attributes."""

from __future__ import annotations

import functools
import os
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _axes, _dlpack, _fields, _lazy, _native, _pivy


class Statistics(NamedTuple):
    """Of the elements that are not NaN."""

    min: float
    max: float
    sum: float
    mean: float
    stddev: float
    integral: float
    valid_count: int
    nan_count: int


class Description(NamedTuple):
    """What an array's numbers stand for. A unit or a space that is not known is empty."""

    meaning: str
    axis_units: tuple[str, ...]
    space: str
    names: tuple[str, ...]


class Mesh(NamedTuple):
    """Each array has a row for each vertex, but for `indices`. One that the shape lacks is None."""

    vertices: NDArray[np.floating[Any]]
    indices: NDArray[np.uint32] | None
    """A row for each triangle or line. Points have none."""
    normals: NDArray[np.float32] | None
    colors: NDArray[np.uint8] | None
    tex_coords: NDArray[np.float32] | None
    labels: NDArray[Any] | None


class Node:
    """Make one through `nodes`. Its fields are attributes, and items too: node.cutoff or node["cutoff"].

    A node that has an array computes it when it is needed, and raises Error if that fails.
    """

    __slots__ = ("_folder", "_handle", "_scene")
    _handle: _native.Handle
    _folder: str | None
    _scene: Node | None  # What find() was asked, which is kept so that save() can spare the files that it reads.

    def __init__(self, *children: Any, def_name: str = "", **fields: Any) -> None:
        kind = next((kind for kind in type(self).__mro__ if Node in kind.__bases__), None)
        if kind is None:
            raise TypeError("make a node through its class, such as nodes.SoCudaNoise")
        self._handle, self._folder = _native.create(kind.__name__), None
        self.def_name = def_name
        for name, value in fields.items():
            setattr(self, name, value)
        self.add(*children)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and hash(self) == hash(other)

    def __hash__(self) -> int:
        return _native.address_of(self._handle)

    def __repr__(self) -> str:
        return f"<{f'{type(self).__name__} {self.def_name}'.strip()}>"

    def _repr_png_(self) -> bytes | None:
        from ._scenes import notebook_picture  # That module needs this one.

        return notebook_picture(self)

    def __reduce__(self) -> tuple[Any, ...]:
        from ._pickling import pickled, unpickled  # That module needs this one.

        return unpickled, tuple(pickled(self))

    @property
    def def_name(self) -> str:
        """The name after DEF in a scene file."""
        return _native.def_name(self._handle)

    @def_name.setter
    def def_name(self, name: str) -> None:
        _native.rename(self._handle, name)

    # Fields

    @property
    def fields(self) -> dict[str, str]:
        """The type of each, by its name."""
        return dict(_native.fields(self._handle))

    def _type_of(self, name: str, error: type[Exception]) -> str:
        fields = self.fields
        if name not in fields:
            hint = _fields.suggestion(str(name), fields) or f"; it has {', '.join(fields)}"
            if _native.has_array(self._handle) and (not isinstance(name, str) or hasattr(np.ndarray, name)):
                hint = "; numpy() gives its array, and statistics() its mean and range"
            raise error(f"{type(self).__name__} has no field {name}{hint}")
        return fields[name]

    def __getitem__(self, name: str) -> Any:
        field_type = self._type_of(name, KeyError)
        if field_type[2:] != "Node":
            return _fields.from_texts(_native.get_texts(self._handle, name), field_type)
        held = [node_for(handle) for handle in _native.get_nodes(self._handle, name)]
        return held if field_type == "MFNode" else next(iter(held), None)

    def __setitem__(self, name: str, value: Any) -> None:
        field_type = self._type_of(name, KeyError)
        if field_type[2:] == "Node":
            held = value if field_type == "MFNode" else [] if value is None else [value]
            return _native.set_nodes(self._handle, name, [as_node(part)._handle for part in held])
        try:
            self._set(name, field_type, value)
        except (TypeError, ValueError) as error:
            raise type(error)(f"{type(self).__name__}.{name}: {_fields.shortened(str(error))}") from None

    def _set(self, name: str, field_type: str, value: Any) -> None:
        if value is None:
            _native.reset(self._handle, name)
        elif field_type[2:] not in _fields.STRINGS:
            _native.set_text(self._handle, name, _fields.to_text(value, field_type))
        elif field_type.startswith("MF"):
            _native.set_strings(self._handle, name, _fields.to_strings(value))
        else:
            _native.set_text(self._handle, name, "\n".join(_fields.to_strings(value)))

    def is_set(self, field: str) -> bool:
        """Some fields, such as `matrix` and `level`, mean something else until they are set. None unsets one."""
        self._type_of(field, KeyError)
        return _native.is_set(self._handle, field)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._type_of(name, AttributeError)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or name in ("def_name", "affine"):
            return object.__setattr__(self, name, value)
        if name not in self.fields and _native.class_of(self._handle) == "SoCudaKernel":
            if not name[0].isupper():
                raise AttributeError(f"SoCudaKernel has no field {name}, and your own start with a capital letter")
            self.declare(name, _fields.type_to_declare(value))
        self._type_of(name, AttributeError)
        self[name] = value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.fields]

    def connect(self, field: str, source: Node, output: str) -> None:
        """Has an engine's output, or another node's field, drive the field until that is set or the node goes."""
        self._type_of(field, KeyError)
        _native.connect(self._handle, field, as_node(source)._handle, output)

    def declare(self, field: str, field_type: str) -> None:
        """Gives an SoCudaKernel a field of a type such as "SFFloat". Setting a capitalised name does so too."""
        _native.declare(self._handle, field, field_type)

    def trust(self) -> Node:
        """Lets the source of every SoCudaKernel in it run, as native code with all your rights. Returns the node."""
        _native.trust(self._handle)
        return self

    def touch(self) -> None:
        """Tells it that its file, or arrays of yours that it or its inputs show, have been changed in place."""
        for handle in _native.objects_under(self._handle):
            if wrapped := _native.source_of(handle):
                source, stream = wrapped
                source.refresh(stream)
                _native.touch(handle)
        _native.touch(self._handle)

    # The scene

    @property
    def child_nodes(self) -> list[Node]:
        return [node_for(handle) for handle in _native.children(self._handle)]

    def add(self, *children: Any) -> None:
        for child in children:
            self.insert(sys.maxsize, child)

    def insert(self, index: int, child: Any) -> None:
        _native.insert_child(self._handle, index, as_node(child)._handle)

    def remove(self, child: Node) -> None:
        _native.remove_child(self._handle, as_node(child)._handle)

    def find(self, def_name: str) -> Node:
        """Looks inside fields too. Of several with the name, the last is meant."""
        named = {_native.def_name(handle): handle for handle in _native.objects_under(self._handle)}
        named.pop("", None)
        if def_name not in named:
            raise KeyError(f"nothing in the scene is named {def_name}; its names are {sorted(named)}")
        found = node_for(named[def_name])
        found._scene = self
        return found

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a scene for .iv or .iv.gz, and otherwise the array or the mesh in the format of the extension."""
        scene = getattr(self, "_scene", self)
        _lazy.require_unread(path, scene._handle)
        _native.save(self._handle, os.fsdecode(path), self._folder or os.getcwd(), scene._handle)

    def to_pivy(self) -> Any:
        """The same node as an object of pivy.coin."""
        return _pivy.to_pivy(self._handle)

    # The array

    def _layout(self) -> tuple[int, list[int], int, int]:
        if not _native.has_array(self._handle):
            raise AttributeError("it has no array")
        return _native.layout(self._handle)

    @property
    def shape(self) -> tuple[int, ...]:
        """(z, y, x, components), without the leading axes and the component axis where those are 1."""
        return tuple(self._layout()[1])

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def _full_shape(self) -> tuple[int, ...]:
        _, shape, components, _ = _native.layout(self._handle)
        return (1, 1, 1, *shape, *[1] * (components == 1))[-4:]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(_dlpack.DTYPES[self._layout()[0]])

    @property
    def affine(self) -> NDArray[np.float64]:
        """Takes the column (x, y, z, 1) of a sample's indices to the world. Setting it sets `matrix`, its transpose."""
        return np.reshape(_native.to_world(self._handle), (4, 4))

    @affine.setter
    def affine(self, rows: ArrayLike) -> None:
        self["matrix"] = np.transpose(rows)

    @property
    def description(self) -> Description:
        meaning, units, space, names = _native.description(self._handle)
        return Description(meaning, tuple(units), space, tuple(names))

    def statistics(self) -> Statistics:
        return Statistics(*_native.statistics(self._handle))

    def found_level(self) -> float:
        """Of an SoCudaThreshold: its `level`, or until that is set the one that its `method` finds."""
        return _native.found_level(self._handle)

    def table(self) -> NDArray[np.void]:
        """A table whose columns have names, as a structured array. pandas.DataFrame() takes that as it is."""
        if self.description.meaning != "TABLE" or not (names := self.description.names):
            raise ValueError("its array is no table with names for its columns")
        cells = self._copy().reshape(-1, len(names))
        counts = ("label", "count", "first", "last") if self._has_records() else ()
        records = np.empty(len(cells), [(name, np.int64 if name.startswith(counts) else cells.dtype) for name in names])
        for name, column in zip(records.dtype.names or (), cells.T):
            records[name] = column
        return records

    def _has_records(self) -> bool:
        return _native.class_of(self._handle) == "SoCudaRegions"

    def numpy(self) -> NDArray[Any]:
        """A copy on the host, which for SoCudaRegions is table(). A library's from_dlpack(node) makes no copy."""
        return self.table() if self._has_records() else self._copy()

    def _copy(self) -> NDArray[Any]:
        kind, shape, _, _ = _native.layout(self._handle)
        result = np.empty(shape, _dlpack.DTYPES[kind])
        _native.copy_to_host(self._handle, result.ctypes.data, result.nbytes)
        return result

    def mesh(self) -> Mesh:
        """Of a shape such as an SoCudaIsosurface: a copy on the host, in the shape's own coordinates."""
        *arrays, labels = (
            part and np.frombuffer(part[2], _dlpack.DTYPES[part[0]]).reshape(-1, part[1])
            for part in _native.mesh(self._handle)
        )
        return Mesh._make([*arrays, None if labels is None else labels[:, 0]])

    def to_dask(self, chunks: Any = "auto") -> Any:
        """A lazy Dask array of the node as it is now, whose tasks compute a box each. `chunks` is as in Dask."""
        from ._dask import to_dask  # Dask is optional.

        return to_dask(self, chunks)

    def to_zarr(self, path: str | os.PathLike[str], chunks: Any = "auto") -> None:
        """Has Dask's workers write the OME-Zarr that save() would. `chunks` are the sizes of their boxes."""
        from ._dask import to_zarr

        to_zarr(self, path, chunks)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.from_dlpack(self) if copy is False else np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        index = _native.layout(self._handle)[3]
        return (_dlpack.CPU, 0) if index < 0 else (_dlpack.CUDA, index)

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> Any:
        own = self.__dlpack_device__()
        wanted = own if dl_device is None else tuple(dl_device)
        if wanted == own and not copy:
            return _native.to_capsule(self._handle, stream or 1)
        if wanted == own and own[0] != _dlpack.CPU:
            # The capsule keeps the array when the node has gone.
            return _native.to_capsule(_native.copy_on_device(self._handle), stream or 1)
        if wanted[0] == _dlpack.CPU and copy is not False:
            versioned = max_version and np.lib.NumpyVersion(np.__version__) >= "2.1.0"
            return self._copy().__dlpack__(**({"max_version": max_version} if versioned else {}))
        raise BufferError(f"the array is on the DLPack device {own}, and can go only to the CPU, as a copy")


@functools.cache
def class_for(name: str) -> type[Node]:
    lines = [f"Coin's {name}."]
    if summary := dict(_native.classes()).get(name):
        node = _native.create(name)
        lines = [summary + ".", ""]
        for field, kind in _native.fields(node):
            default = (
                "None" if kind.endswith("Node") else repr(_fields.from_texts(_native.get_texts(node, field), kind))
            )
            choices = _native.choices(node, field)
            lines += [f"{field} = {default}" + (f", of {', '.join(choices)}" if choices else "")]
            lines += ["    " + _native.help(node, field)]
    return type(name, (Node,), {"__slots__": (), "__doc__": "\n".join(lines), "__module__": "inventor_cuda.nodes"})


def node_for(handle: _native.Handle, folder: str | None = None) -> Node:
    node = object.__new__(class_for(_native.class_of(handle)))
    node._handle, node._folder = handle, folder
    return node


def from_array(
    array: Any,
    *,
    axes: str | None = None,
    has_components: bool | None = None,
    spacing: ArrayLike | None = None,
    copy: bool | None = None,
) -> Node:
    """A node that shows a NumPy, CuPy or PyTorch array, and keeps that alive. After a change in place, call touch().

    `axes` names the axes, as in "CZYX": C holds 1 to 4 channels, and S the colours of a pixel. Without it they are
    (z, y, x), or the last of those, and with `has_components` one more holds a sample's 1 to 4 components.
    Unless you say, a last axis of 2 to 4 items is that one, as for an RGB image or a list of points.
    `spacing` is the distance between samples, in the order of the axes.

    The memory is shared where its type and layout allow. Otherwise the node has a copy, which touch() renews.
    `copy=False` refuses that, and `copy=True` takes a copy that no longer follows the array.

    A lazy array, as of Zarr, h5py, Dask or xarray, is read box by box when it is needed.
    """
    if axes is not None and has_components is not None:
        raise TypeError("give axes or has_components, and not both")
    axes = axes.upper() if axes is not None else _lazy.axes_of(array) if has_components is None else None
    if _lazy.is_lazy(array) and not copy:
        node = node_for(_lazy.Lazy.of(array, axes, has_components).wrap())
        meaning = _axes.by_name(np.broadcast_to(0, array.shape), axes)[1] if axes else None
    elif axes is None:
        node, meaning = (
            node_for(_dlpack.wrap(*_axes.by_position(_dlpack.accepted(array, copy), has_components), copy)),
            None,
        )
    else:
        view, meaning = _axes.by_name(_dlpack.accepted(array, copy), axes)
        node = node_for(_dlpack.wrap(view, True, copy))
    if meaning:
        node.meaning = meaning
    if spacing is not None:
        node.affine = np.diag([*_axes.steps_of(spacing, axes, node._full_shape()), 1])
    return node


def from_pivy(node: Any) -> Node:
    """The same node as one of ours."""
    return node_for(_pivy.from_pivy(node))


def for_a_look(value: Any, **options: Any) -> Node:
    """As as_node(), but it takes lists too. The options are those of from_array()."""
    if isinstance(value, Node) or _pivy.is_pivys(value):
        return as_node(value)
    if isinstance(value, (str, os.PathLike)):
        raise TypeError("this takes a node or an array; load() reads a file")
    return from_array(value, **options, copy=None if _dlpack.is_array(value) or _lazy.is_lazy(value) else True)


def as_node(value: Any) -> Node:
    if isinstance(value, Node):
        return value
    return from_pivy(value) if _pivy.is_pivys(value) else from_array(value)
