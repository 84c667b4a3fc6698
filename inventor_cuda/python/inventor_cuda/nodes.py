"""A class for each node and engine, ours and Coin's, by its name in a scene file: SoCudaFftFilter, Separator."""

from . import _native
from ._fields import suggestion
from ._node import Node, class_for


def __getattr__(name: str) -> type[Node]:
    found = not name.startswith("_") and _native.class_name(name)
    if not found:
        raise AttributeError(f"there is no class {name}{suggestion('SoCuda' + name.removeprefix('SoCuda'), __dir__())}")
    return class_for(found)


def __dir__() -> list[str]:
    return [name for name, _ in _native.classes()]
