"""Takes other libraries' arrays."""

from __future__ import annotations

import os
import reprlib
import sys
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np

from . import _native

CPU, CUDA, PINNED, MANAGED = 1, 2, 3, 13

DTYPES = ("uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64", "complex64", "complex128")
"""In the order of the library's types."""
STAND_INS = {"bool": "uint8", "float16": "float32", "bfloat16": "float32", "int64": "float64", "uint64": "float64"}


def is_tensor(array: Any) -> bool:
    return any(kind.__module__ == "torch" for kind in type(array).__mro__)


def dtype_name(array: Any) -> str:
    dtype = getattr(array, "dtype", "unknown type")
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


def is_array(value: Any) -> bool:
    return hasattr(value, "__dlpack__")


def copied(array: Any) -> Any:
    """Dense, of a type that nodes take, and on the same device."""
    name = STAND_INS.get(dtype_name(array), dtype_name(array))
    if name not in DTYPES:
        raise TypeError(f"an array of {name} cannot be taken: nodes take {', '.join(DTYPES)}")
    if not is_tensor(array):
        return array.astype(name, order="C", copy=True)
    return array.new_empty(array.shape, dtype=getattr(sys.modules["torch"], name)).copy_(array)


def require_exact_doubles(array: Any) -> None:
    if dtype_name(array) not in ("int64", "uint64") or 0 in array.shape:
        return
    # PyTorch has no max() of uint64.
    numbers = array.double() if is_tensor(array) else array
    if max(int(numbers.max()), -int(numbers.min())) >= 2**53:
        raise ValueError("nodes take 64-bit integers as float64, which rounds from 2^53 on; copy=True accepts that")


class Source(NamedTuple):
    """What a node shows."""

    array: Any
    original: Any = None
    """The user's array, where `array` is a copy that stands in for it."""

    def refresh(self, stream: int) -> None:
        if self.original is not None:
            require_exact_doubles(self.original)
            self.array[...] = self.original
        if stream:
            capsule_on(stream, self.array)


def capsule_on(stream: int, array: Any) -> object:
    """The library makes the stream wait for its current one, which it looks for on its current device."""
    is_cupys = type(array).__module__.startswith("cupy")
    with (
        sys.modules["torch"].cuda.device(array.device)
        if is_tensor(array)
        else array.device
        if is_cupys
        else nullcontext()
    ):
        return array.__dlpack__(stream=stream)


def capsule_of(array: Any) -> object:
    kind, index = array.__dlpack_device__()
    if kind in (CUDA, MANAGED):
        return capsule_on(_native.stream_on(index), array)
    if kind not in (CPU, PINNED):
        raise ValueError(f"it is on a device of the DLPack type {int(kind)}, and not on the CPU or on CUDA")
    try:
        # Only this version has read-only arrays.
        return array.__dlpack__(max_version=(1, 0))
    except TypeError:
        return array.__dlpack__()


def accepted(value: Any, copy: bool | None) -> Any:
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask: pass array.astype(float).filled(numpy.nan)")
    if is_array(value):
        return value.detach() if is_tensor(value) else value
    if copy:
        return np.asarray(value)
    remedy = "; from_array(copy=True) takes a list of numbers" if isinstance(value, (list, tuple)) else ""
    if isinstance(value, (str, os.PathLike)):
        remedy = "; nodes.SoCudaFile(filename=...) reads a file"
    raise TypeError(f"this takes a node or an array, and not the {type(value).__name__} {reprlib.repr(value)}{remedy}")


def wrap(array: Any, has_components: bool, copy: bool | None) -> _native.Handle:
    def node_of(source: Source) -> _native.Handle:
        return _native.wrap(capsule_of(source.array), source, has_components)

    which = f"the {dtype_name(array)} array of shape {tuple(array.shape)} cannot be taken"
    try:
        if copy:
            return node_of(Source(copied(array)))
        try:
            return node_of(Source(array))
        except (TypeError, BufferError) as error:
            if copy is not None:
                kind = ValueError if dtype_name(array) in DTYPES else TypeError
                raise kind(f"{error}, and copy=False forbids a copy") from None
        require_exact_doubles(array)
        return node_of(Source(copied(array), array))
    except ValueError as error:
        raise ValueError(f"{which}: {error}") from None
