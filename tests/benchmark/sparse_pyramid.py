#!/usr/bin/env python3
"""Times the ivcuda that IVCUDA names, from its start, on an OME-Zarr of 1 TiB with only the chunks of some balls."""

import argparse
import importlib
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
import zlib
from pathlib import Path
from typing import Any

np: Any = importlib.import_module("numpy")

PROGRAM = os.environ.get("IVCUDA", str(Path(__file__).parents[2] / "build/bin/ivcuda"))
SIDE, CHUNK, LEVELS, RADIUS = 8192, 64, 8, 160


def write_level(folder: Path, stride: int, centres: Any) -> None:
    folder.mkdir()
    array = {"zarr_format": 2, "shape": [SIDE // stride] * 3, "chunks": [CHUNK] * 3, "dtype": "<u2", "order": "C"}
    (folder / ".zarray").write_text(
        json.dumps(array | {"compressor": {"id": "zlib"}, "fill_value": 0, "filters": None})
    )
    balls: dict[tuple[int, ...], list[Any]] = {}
    for centre in centres:
        spans = [range((at - RADIUS) // stride // CHUNK, (at + RADIUS) // stride // CHUNK + 1) for at in centre]
        for index in itertools.product(*spans):
            balls.setdefault(index, []).append(centre)
    for index, near in balls.items():
        z, y, x = np.ix_(*((np.arange(CHUNK, dtype="f4") + at * CHUNK + 0.5) * stride for at in index))
        squares = np.min([(z - c) ** 2 + (y - b) ** 2 + (x - a) ** 2 for c, b, a in np.float32(near)], axis=0)
        values = np.maximum(4000 * (1 - squares / RADIUS**2), 0).astype("<u2")
        (folder / ".".join(map(str, index))).write_bytes(zlib.compress(values.tobytes(), 1))


def write_pyramid(store: Path) -> None:
    store.mkdir()
    centres = np.random.default_rng(1).integers(RADIUS, SIDE - RADIUS, (4, 3))
    datasets = []
    for level in range(LEVELS):
        write_level(store / str(level), 2**level, centres)
        datasets.append({"path": str(level), "coordinateTransformations": [{"type": "scale", "scale": [2**level] * 3}]})
    axes = [{"name": name, "type": "space"} for name in "zyx"]
    (store / ".zgroup").write_text('{"zarr_format": 2}')
    (store / ".zattrs").write_text(
        json.dumps({"multiscales": [{"version": "0.4", "axes": axes, "datasets": datasets}]})
    )


def seconds_to_draw(file: Path, picture: Path, size: str) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run([PROGRAM, "render", file, "-o", picture, "--size", size, "--memory", "2G"], check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="gets the last one")
    picture = parser.parse_args().picture
    with tempfile.TemporaryDirectory() as folder:
        store, tiny = Path(folder) / "balls.ome.zarr", Path(folder) / "tiny.npy"
        write_pyramid(store)
        np.save(tiny, np.arange(512.0).reshape(8, 8, 8))
        print("| Picture | s |\n|---|---|")
        for file, size in ((tiny, "128x72"), (store, "128x72"), (store, "1920x1080")):
            print(f"| {file.name} at {size} | {seconds_to_draw(file, picture, size):.2f} |")


if __name__ == "__main__":
    main()
