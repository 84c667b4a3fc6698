"""Brings an array's axes into the order of a node's, which is (z, y, x, components). It makes only views."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._dlpack import is_tensor

MEANINGS = {"C": "CHANNELS", "S": "COLORS"}
"""Of the axes that hold components, by their letters in tifffile and OME."""


def by_position(array: Any, has_components: bool | None) -> tuple[Any, bool]:
    """The view, and whether its last axis holds components."""
    if has_components is None:
        has_components = len(array.shape) > 1 and 2 <= array.shape[-1] <= 4
    while len(array.shape) > 3 + has_components and array.shape[0] == 1:
        array = array[0]
    return array, has_components


def by_name(array: Any, axes: str) -> tuple[Any, str | None]:
    """The view, with all four axes, and what its components mean if it has several."""
    shape = tuple(array.shape)
    if len(axes) != len(shape) or len(set(axes)) != len(axes) or not axes.isalpha():
        raise ValueError(f"the shape {shape} needs {len(shape)} different letters as its axes, and not {axes!r}")
    sizes = dict(zip(axes, shape))
    component = next((letter for letter in MEANINGS if sizes.get(letter, 1) != 1), None)
    kept = "ZYX" + (component or "C")
    for letter, size in sizes.items():
        if letter not in kept and size != 1:
            raise ValueError(
                f"the axis {letter} has {size} items, and a node's array has only Z, Y, X and either C or S; "
                f"pick one, as in array[{':, ' * axes.index(letter)}:1]"
            )
    order = [axes.index(letter) for letter in sorted(axes, key=kept.find)]
    ordered = array.permute(order) if is_tensor(array) else array.transpose(order)
    return ordered.reshape([sizes.get(letter, 1) for letter in kept]), MEANINGS.get(component or "")


def steps_of(spacing: ArrayLike, axes: str | None, sizes: Sequence[int]) -> list[float]:
    """Along x, y and z. `sizes` are along z, y and x."""
    steps = np.asarray(spacing, float)
    least = 3 if sizes[0] > 1 else 2 if sizes[1] > 1 else 1
    letters = [letter for letter in axes or "ZYX"[-max(steps.size, least) :] if letter in "ZYX"]
    if steps.shape not in ((), (len(letters),)):
        raise ValueError(f"spacing needs one number, or one for each of {', '.join(letters)}, and not {spacing!r}")
    if not steps.all():
        raise ValueError("a spacing cannot be 0")
    given = dict(zip(letters, steps)) if steps.ndim else dict.fromkeys("XYZ", steps)
    return [float(given.get(letter, 1)) for letter in "XYZ"]
