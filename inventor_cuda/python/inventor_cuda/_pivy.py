"""Nodes pass to and from Pivy by a name that they have for a moment, which works only if both use the same Coin."""

from __future__ import annotations

import importlib
import uuid
from typing import Any

from . import _native

TWO_COINS = "Pivy uses another copy of Coin than inventor_cuda does; build the package against Pivy's"


def is_pivys(node: Any) -> bool:
    return any(kind.__module__ == "pivy.coin" for kind in type(node).__mro__)


def to_pivy(handle: _native.Handle) -> Any:
    coin = importlib.import_module("pivy.coin")
    name, mark = _native.def_name(handle), f"_{uuid.uuid4().hex}"
    _native.rename(handle, mark)
    try:
        found = coin.SoBase.getNamedBase(mark, coin.SoFieldContainer.getClassTypeId())
    finally:
        _native.rename(handle, name)
    if found is None:
        raise _native.Error(TWO_COINS)
    # Pivy holds no reference to what it finds.
    vars(found)["_inventor_cuda_handle"] = handle
    return found


def from_pivy(node: Any) -> _native.Handle:
    if not is_pivys(node) or not hasattr(node, "getAllFields"):
        raise TypeError(f"{node!r} is no node or engine of Pivy's")
    name, mark = node.getName().getString(), f"_{uuid.uuid4().hex}"
    node.setName(mark)
    try:
        found = _native.named(mark)
    finally:
        node.setName(name)
    if found is None:
        raise _native.Error(TWO_COINS)
    return found
