#!/usr/bin/env python3
"""Makes scenes of our nodes with random fields, and computes and draws them under a budget.

A scene may fail with an error. It must not crash, and an array must be the same in tiles, whole, and after pickling.
Each seed is printed before its scene runs, and --show prints the scene too.
"""

import argparse
import contextlib
import copy
import faulthandler
import importlib
import random
import signal
import warnings
from typing import Any

ic: Any = importlib.import_module("inventor_cuda")
np: Any = importlib.import_module("numpy")

NUMBERS = [0, 1, 2, 3, 5] * 4 + [9, -1, 0.1, 0.5, 1.5, 40, 1e-30, 1e30, 2**31 - 1]
EXPRESSIONS = ["a", "a > 0.5", "a * b", "a / 0", "floor(a * 9)", "volume > 3 ? label : 0", "x + y * z", "mm"]
LEFT_OUT = ("Device", "Context", "File", "Kernel", "State", "Iterate", "Statistics", "GLBuffer", "ColorMap", "Panes")
CLASSES = [name for name in dir(ic.nodes) if not any(word in name for word in LEFT_OUT)]


class TooSlowError(Exception):
    pass


def random_array(luck: random.Random) -> Any:
    shape = [luck.choice([1, 2, 17, 40, 40, 53, 70, 70]) for _ in range(3)] + [luck.choice([1, 1, 1, 1, 2, 3, 4])]
    values = np.random.default_rng(luck.getrandbits(32)).random(shape) ** luck.choice([1, 4]) * luck.choice([1, 3, 120])
    array = values.astype(luck.choice(["u1", "u1", "i2", "u4", "f4", "f4", "f4", "f8", "c8"]))
    if array.dtype.kind == "f" and luck.random() < 0.3:
        array[values < 0.01] = luck.choice([np.nan, np.inf])
    return ic.from_array(array, has_components=True, spacing=luck.choice([None, (2, 1, 0.5), (1e-6, -1, 1e4)]))


def random_value(luck: random.Random, node: Any, field: str, arrays: list[Any]) -> Any:
    kind = node.fields[field]
    if kind.endswith("Node"):
        part = random_node(luck, "SoCudaColorMap", arrays) if "Map" in field else luck.choice(arrays[-2:])
        return [part] if kind == "MFNode" else part
    if kind.endswith("String"):
        return luck.choice(EXPRESSIONS)
    if choices := ic._native.choices(node._handle, field):
        return luck.choice(choices)
    if kind == "SFBool":
        return luck.random() < 0.5
    if kind == "SFMatrix":
        return [[luck.choice(NUMBERS) for _ in range(3)] + [row == 3] for row in range(4)]
    shape = {"SFVec2f": 2, "SFVec3f": 3, "SFVec3i32": 3, "SFPlane": 4, "MFColor": (2, 3)}.get(kind, ())
    if kind in ("MFFloat", "MFDouble"):
        shape = luck.randrange(4)
    return np.vectorize(lambda _: luck.choice(NUMBERS), [object])(np.empty(shape)).tolist()


def random_node(luck: random.Random, name: str, arrays: list[Any]) -> Any:
    node = getattr(ic.nodes, name)()
    for field in node.fields:
        is_needed = field in ("input", "a", "labels", "vertices", "weights", "expression", "mask")
        is_rare = field in ("matrix", "meaning", "lengthUnit", "c", "d", "e", "f", "g", "h")
        if field != "context" and (is_needed or luck.random() < (0.05 if is_rare else 0.35)):
            with contextlib.suppress(ValueError, TypeError):
                node[field] = random_value(luck, node, field, arrays)
    return node


def samples_of(node: Any, budget: int) -> Any:
    """None if it fails. A copy shares no result with the node."""
    ic.set_memory_limit(budget)
    with contextlib.suppress(ic.Error):
        return copy.deepcopy(node)._copy() if np.prod(node.shape, dtype=float) < 1e7 else None
    return None


def check_array(luck: random.Random, node: Any) -> bool:
    whole, tiled = samples_of(node, 256 << 20), samples_of(node, luck.choice([150, 300, 600]) << 10)
    if whole is not None and tiled is not None:
        finite = abs(whole[np.isfinite(whole)].astype(complex))
        rounding = 0 if whole.dtype.kind in "iu" else 1e-4 * finite.max(initial=0)
        np.testing.assert_allclose(tiled, whole, rtol=0, atol=rounding)
    return whole is not None


def run(seed: int, *, shows: bool) -> None:
    luck = random.Random(seed)
    arrays, scene = [random_array(luck)], ic.nodes.Separator()
    for _ in range(5):
        node = random_node(luck, luck.choice(CLASSES), arrays)
        if shows:
            print(
                node,
                {field: node[field] for field in node.fields if node.is_set(field)},
                arrays[-1].shape,
                arrays[-1].dtype,
                flush=True,
            )
        if "context" not in node.fields:
            scene.add(node)
        elif check_array(luck, node):
            arrays.append(node)
    ic.set_memory_limit(luck.choice([1, 4, 64]) << 20)
    for shown in (scene, arrays[-1]):
        with contextlib.suppress(ic.Error):
            renderer = ic.Renderer(shown, (48, 32), samples=1)
            renderer.render()
            renderer.pick(24, 16)


def give_up(*_: object) -> None:
    raise TooSlowError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("end", type=int)
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, give_up)
    differences = 0
    for seed in range(options.first, options.end):
        print(seed, flush=True)
        # Fields may ask for hours of work, which must then stop.
        faulthandler.dump_traceback_later(30, exit=True)
        try:
            signal.setitimer(signal.ITIMER_REAL, 2)
            run(seed, shows=options.show)
            signal.setitimer(signal.ITIMER_REAL, 0)
        except TooSlowError:
            pass
        except AssertionError as error:
            signal.setitimer(signal.ITIMER_REAL, 0)
            print(f"Seed {seed} differs in tiles: {error}")
            differences += 1
    raise SystemExit(differences > 0)


if __name__ == "__main__":
    main()
