"""Python's values to and from the text that Coin has for a field. A field's type is a name such as SFVec3f."""

from __future__ import annotations

import difflib
import math
import numbers
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

WHOLE_NUMBERS = ("Int32", "UInt32", "Short", "UShort")
REAL_NUMBERS = ("Float", "Double", "Time")
STRINGS = ("String", "Name")


def suggestion(wrong: str, names: Iterable[str]) -> str:
    close = difflib.get_close_matches(wrong, list(names), 1, 0.75)
    return f"; did you mean {close[0]}?" if close else ""


def is_tuple(kind: str) -> bool:
    return kind.startswith(("Vec", "Box", "Color", "Rotation", "Plane", "Matrix"))


def is_whole(kind: str) -> bool:
    return kind in WHOLE_NUMBERS or (kind.startswith(("Vec", "Box")) and not kind.endswith(("f", "d")))


def is_numeric(kind: str) -> bool:
    return kind == "Bool" or kind in WHOLE_NUMBERS or kind in REAL_NUMBERS or is_tuple(kind)


def parsed(text: str, kind: str) -> Any:
    if kind == "Bool":
        return text == "TRUE"
    if not is_numeric(kind):
        return text
    values = tuple(int(word, 0) if is_whole(kind) else float(word) for word in text.split())
    if kind == "Matrix":
        return tuple(values[start : start + 4] for start in range(0, 16, 4))
    return values if is_tuple(kind) else values[0]


def from_texts(texts: list[str], field_type: str) -> Any:
    values = [parsed(text, field_type[2:]) for text in texts]
    return values if field_type.startswith("MF") else values[0]


def words_of(value: Any, kind: str) -> Iterator[str]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str) and not is_numeric(kind):
        yield value
    elif isinstance(value, numbers.Integral):
        if is_whole(kind) and not (-(2**31) <= int(value) < (2**32 if kind == "UInt32" else 2**31)):
            raise ValueError(f"{value} is too large")
        yield str(int(value))
    elif isinstance(value, numbers.Real):
        if not math.isfinite(value):
            raise ValueError("its numbers must be finite")
        yield repr(float(value))
    elif isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
        for item in value:
            yield from words_of(item, kind)
    else:
        raise TypeError(f"it takes {'numbers' if is_numeric(kind) else 'text'}, and not {value!r}")


def width_of(kind: str) -> int:
    """The numbers in one value."""
    if kind.startswith(("Vec", "Box")):
        return int(kind[3]) * (2 if kind.startswith("Box") else 1)
    return {"Color": 3, "Matrix": 16}.get(kind, 4)


def fitted(value: Any, field_type: str) -> Any:
    """Coin would regroup rows of another width."""
    kind = field_type[2:]
    shape = np.shape(np.asarray(value, object))
    if shape == () and field_type.startswith("SFVec3"):
        return [value] * 3
    if shape[-1:] not in ((width_of(kind),), (0,)) and (kind, shape[-2:]) != ("Matrix", (4, 4)):
        order = {"Vec3": ", x first", "Rota": ", an axis and an angle"}.get(kind[:4], "")
        raise ValueError(f"a value has {width_of(kind)} numbers{order}, and this has the shape {shape}")
    return value


def to_text(value: Any, field_type: str) -> str:
    kind = field_type[2:]
    text = " ".join(words_of(fitted(value, field_type) if is_tuple(kind) else value, kind))
    return f"[ {text} ]" if field_type.startswith("MF") else text


def shortened(message: str) -> str:
    return message if len(message) < 400 else f"{message[:100]} … {message[-200:]}"


def to_strings(value: Any) -> list[str]:
    items = [value] if isinstance(value, (str, os.PathLike)) or not isinstance(value, Iterable) else list(value)
    if not all(isinstance(item, (str, os.PathLike)) for item in items):
        raise TypeError(f"it takes text, and not {value!r}")
    return [os.fsdecode(item) for item in items]


def type_to_declare(value: Any) -> str:
    """For a kernel's parameter."""
    if isinstance(value, bool):
        return "SFBool"
    if isinstance(value, numbers.Real):
        return "SFInt32" if isinstance(value, numbers.Integral) else "SFFloat"
    return f"SFVec{len(value)}f" if isinstance(value, (tuple, list)) and 2 <= len(value) <= 4 else "SFNode"
