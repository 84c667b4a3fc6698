"""Takes other libraries' arrays."""

from __future__ import annotations

import reprlib
import sys
from contextlib import nullcontext
from typing import Any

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


def copied(array: Any) -> Any:
    """Dense, of a type that nodes take, and on the same device."""
    if not hasattr(array, "__dlpack__"):
        array = np.asarray(array)
    name = STAND_INS.get(dtype_name(array), dtype_name(array))
    if name not in DTYPES:
        raise TypeError(f"an array of {name} cannot be taken: nodes take {', '.join(DTYPES)}")
    if not is_tensor(array):
        return array.astype(name, order="C", copy=True)
    return array.new_empty(array.shape, dtype=getattr(sys.modules["torch"], name)).copy_(array)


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


def wrap(array: Any, has_components: bool | None, copy: bool) -> _native.Handle:
    if is_tensor(array):
        array = array.detach()
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask: pass array.filled(numpy.nan)")
    if copy:
        array = copied(array)
    if not hasattr(array, "__dlpack__"):
        remedy = "; from_array(copy=True) takes a list of numbers" if isinstance(array, (list, tuple)) else ""
        raise TypeError(
            f"this takes a node or an array, and not the {type(array).__name__} {reprlib.repr(array)}{remedy}"
        )
    shape = tuple(getattr(array, "shape", ()))
    if has_components is None:
        has_components = len(shape) > 1 and 2 <= shape[-1] <= 4
    which = f"the {dtype_name(array)} array of shape {shape} cannot be taken"
    try:
        return _native.wrap(capsule_of(array), array, has_components)
    except (TypeError, BufferError) as error:
        is_of_type = dtype_name(array) not in DTYPES
        stand_in = STAND_INS.get(dtype_name(array)) if is_of_type else "a dense copy"
        remedy = f"from_array(copy=True) makes {stand_in} of it" if stand_in else f"nodes take {', '.join(DTYPES)}"
        raise (TypeError if is_of_type else ValueError)(f"{which}: {error}; {remedy}") from None
    except ValueError as error:
        raise ValueError(f"{which}: {error}") from None
