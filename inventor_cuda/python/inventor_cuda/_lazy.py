"""Arrays that are read box by box, as those of Zarr, h5py, Dask and xarray."""

from __future__ import annotations

import ctypes
import gc
import os
import string
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _axes, _dlpack, _native


def is_lazy(value: Any) -> bool:
    has_all = all(hasattr(value, name) for name in ("shape", "dtype", "__getitem__"))
    return has_all and not _dlpack.is_array(value) and not isinstance(value, np.generic)


def is_dask(array: Any) -> bool:
    return hasattr(array, "__dask_keys__") and hasattr(array, "numblocks")


def computed(block: Any) -> Any:
    """Its tasks may use nodes. In this process's other threads they would wait for their turn, which is this one's."""
    import dask.base

    client = getattr(dask.base.get_scheduler(), "__self__", None)
    is_elsewhere = client and (client.futures_of(block) or not client.scheduler.address.startswith("inproc"))
    return block.compute() if is_elsewhere else block.compute(scheduler="synchronous")


def unmasked(block: Any) -> Any:
    if not isinstance(block, np.ma.MaskedArray) or not np.any(block.mask):
        return np.asarray(block)
    if block.dtype.kind not in "fc":
        raise ValueError("some of its integers are masked, and only floats can be NaN")
    return np.where(block.mask, np.nan, block.data)


def axes_of(array: Any) -> str | None:
    """Those that xarray's names give, if they are such as ours."""
    names = [str(name).upper() for name in getattr(array, "dims", ()) if isinstance(name, str)]
    return "".join(names) if names and set(names) <= set("TCZYX") else None


class ReadPath(str):
    """A file or a store that an array is read from."""


class Lazy(NamedTuple):
    """What a node reads."""

    array: Any
    axes: str
    paths: tuple[ReadPath, ...] = ()

    @staticmethod
    def of(array: Any, axes: str | None, has_components: bool | None) -> Lazy:
        paths = tuple(paths_of(array))
        if hasattr(array, "dims") and getattr(array, "chunks", None) and is_dask(getattr(array, "data", None)):
            array = array.data
        if not np.isfinite(array.shape).all():
            raise ValueError("the array's shape is not known; Dask has compute_chunk_sizes()")
        if axes is None:
            view, has_components = _axes.by_position(np.broadcast_to(0, array.shape), has_components)
            if view.ndim - has_components > 3:
                raise ValueError(
                    f"an array has at most three axes and one of components, and not the shape {array.shape}; "
                    'name them, as in axes="CZYX"'
                )
            axes = "ZYX"[3 - view.ndim + has_components :] + "C" * has_components
            axes = string.ascii_lowercase[: len(array.shape) - len(axes)] + axes
        return Lazy(array, axes, paths)

    @property
    def dtype(self) -> str:
        name = _dlpack.dtype_name(self.array)
        return _dlpack.STAND_INS.get(name, name)

    @property
    def full_shape(self) -> tuple[int, ...]:
        """(z, y, x, components)."""
        return tuple(_axes.by_name(np.broadcast_to(0, self.array.shape), self.axes)[0].shape)

    def wrap(self) -> _native.Handle:
        if self.dtype not in _dlpack.DTYPES:
            raise TypeError(f"an array of {self.dtype} cannot be taken: nodes take {', '.join(_dlpack.DTYPES)}")
        *size, components = self.full_shape
        if not 1 <= components <= 4:
            raise ValueError(f"a sample has 1 to 4 components, and not {components}")
        if max(size) >= 2**31:
            raise ValueError("an axis has 2^31 - 1 items at most")
        return _native.wrap_lazily(self, _dlpack.DTYPES.index(self.dtype), size[::-1], components)

    def slices(self, origin: Sequence[int], size: Sequence[int]) -> tuple[slice, ...]:
        """Of a box, which is given x first."""
        box = {letter: slice(first, first + length) for letter, first, length in zip("XYZ", origin, size)}
        return tuple(box.get(letter, slice(0, length)) for letter, length in zip(self.axes, self.array.shape))

    def read(self, origin: Sequence[int], size: Sequence[int], address: int) -> None:
        block = self.array[self.slices(origin, size)]
        block = _axes.by_name(unmasked(computed(block) if is_dask(block) else block), self.axes)[0]
        _dlpack.require_exact_doubles(block)
        components = self.full_shape[3]
        if block.shape != (*size[::-1], components):
            raise ValueError(f"it has given the shape {block.shape} for a box of {(*size[::-1], components)}")
        memory = (ctypes.c_byte * (block.size * np.dtype(self.dtype).itemsize)).from_address(address)
        np.frombuffer(memory, self.dtype).reshape(block.shape)[...] = block

    def refresh(self, stream: int) -> None:
        """It keeps no copy."""


def paths_of(array: Any) -> set[ReadPath]:
    """Where Zarr, h5py, xarray and our own graphs say that they read. Dask and xarray wrap them in many ways."""
    paths, seen, waiting = set(), {id(array)}, [array]
    while waiting:
        one = waiting.pop()
        package = str(type(one).__module__).partition(".")[0]
        if isinstance(one, ReadPath):
            paths.add(one)
        elif one is array or package in ("zarr", "h5py", "xarray"):
            store, encoding = getattr(one, "store", None), getattr(one, "encoding", None)
            names = (
                getattr(store, "root", None),
                getattr(store, "path", None),
                getattr(getattr(one, "file", None), "filename", None),
                encoding.get("source") if isinstance(encoding, dict) else None,
            )
            paths |= {ReadPath(os.path.realpath(name)) for name in names if name and isinstance(name, (str, Path))}
        if isinstance(one, (dict, list, tuple)) or package in ("dask", "xarray", "functools", __package__):
            inside = {id(part): part for part in gc.get_referents(one) if id(part) not in seen}
            seen.update(inside)
            waiting += inside.values()
    return paths


def paths_read_by(scene: _native.Handle) -> tuple[ReadPath, ...]:
    """Those of its lazy arrays."""
    sources = filter(None, map(_native.source_of, _native.objects_under(scene)))
    return tuple(path for source, _ in sources if isinstance(source, Lazy) for path in source.paths)


def require_unread(path: str | os.PathLike[str], scene: _native.Handle) -> None:
    """As the library spares the files of its own nodes."""
    target = Path(path).resolve()
    for read in map(Path, paths_read_by(scene)):
        is_store = any((read / name).exists() for name in ("zarr.json", ".zarray", ".zgroup"))
        if read.is_relative_to(target) or (is_store and target.is_relative_to(read)):
            raise _native.Error(f'cannot write "{os.fspath(path)}": a lazy array reads it, so choose another name')
