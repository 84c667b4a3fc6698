#!/usr/bin/env python3
"""Times reading and writing a zstd Zarr with the ivcuda that IVCUDA names, and with TensorStore.

Both move the volume between host memory and the page cache. ivcuda is a program, so the time that it takes to start, or
to start and load an npy file, is measured too and taken off. It also writes a pyramid, which TensorStore does not.
"""

import argparse
import importlib
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

np: Any = importlib.import_module("numpy")
tensorstore: Any = importlib.import_module("tensorstore")

PROGRAM = os.environ.get("IVCUDA", str(Path(__file__).parents[2] / "build/bin/ivcuda"))


def scan_of(side: int) -> Any:
    """Waves with six bits of noise, which compress about as a scan does."""
    wave = (1000 + 900 * np.sin(np.arange(side) / 20)).astype(np.uint16)
    values = np.random.default_rng(1).integers(0, 64, (side,) * 3, dtype=np.uint16)
    for shape in ((-1, 1, 1), (-1, 1), (-1,)):
        values += wave.reshape(shape)
    return values


def ivcuda(*arguments: str | Path) -> None:
    subprocess.run([PROGRAM, *arguments, "--device", "cpu"], check=True, stdout=subprocess.DEVNULL)


def open_store(path: Path, **more: object) -> Any:
    # Neither side waits for the disk.
    spec = {"driver": "zarr3", "kvstore": {"driver": "file", "path": str(path)}, "context": {"file_io_sync": False}}
    return tensorstore.open(spec | more).result()


def write_store(path: Path, values: Any, chunk: int) -> None:
    metadata = {
        "shape": values.shape,
        "data_type": "uint16",
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [chunk] * 3}},
        "codecs": [{"name": "bytes"}, {"name": "zstd", "configuration": {"level": 1}}],
    }
    open_store(path, metadata=metadata, create=True).write(values, can_reference_source_data_indefinitely=True).result()


def milliseconds(work: Callable[[], object], repeats: int, output: Path | None = None) -> float:
    times = []
    for _ in range(repeats):
        if output:
            shutil.rmtree(output, ignore_errors=True)
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def compare(folder: Path, side: int, chunk: int, repeats: int) -> None:
    values = scan_of(side)
    npy, tiny, ours, theirs = (folder / name for name in ("scan.npy", "tiny.npy", "ours.zarr", "theirs.zarr"))
    np.save(npy, values)
    np.save(tiny, values[0, 0])
    start = milliseconds(lambda: ivcuda("run", tiny), repeats)
    load = milliseconds(lambda: ivcuda("run", npy), repeats)
    their_write = milliseconds(lambda: write_store(theirs, values, chunk), repeats, theirs)
    our_write = milliseconds(lambda: ivcuda("run", npy, "--save", f"data={ours}"), repeats, ours)
    their_read = milliseconds(lambda: open_store(theirs).read().result(), repeats)
    our_read = milliseconds(lambda: ivcuda("run", theirs), repeats)

    ivcuda("run", theirs, "--save", f"data={npy}")
    for result in (np.load(npy, mmap_mode="r"), open_store(ours / "0").read().result()):
        if not np.array_equal(result, values):
            raise SystemExit("the samples differ")
    print(f"{values.nbytes >> 20} MiB of uint16 on {len(os.sched_getaffinity(0))} cores, medians of {repeats} in ms\n")
    print("| Work | TensorStore | ivcuda | The whole process |\n|---|---|---|---|")
    print(f"| Reading | {their_read:.0f} | {our_read - start:.0f} | {our_read:.0f} |")
    print(f"| Writing | {their_write:.0f} | {our_write - load:.0f} | {our_write:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="needs room for three times the volume")
    parser.add_argument("--side", type=int, default=1024, help="of the volume; 1024 makes 2 GiB")
    parser.add_argument("--chunk", type=int, default=64, help="the side of TensorStore's chunks, which both read")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        compare(Path(folder), arguments.side, arguments.chunk, arguments.repeats)


if __name__ == "__main__":
    main()
