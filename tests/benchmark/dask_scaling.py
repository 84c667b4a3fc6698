#!/usr/bin/env python3
"""Times a median, a Gaussian and an automatic threshold from one Zarr into another, on local Dask workers."""

import argparse
import importlib
import tempfile
import time
from pathlib import Path
from typing import Any

distributed: Any = importlib.import_module("distributed")
ic: Any = importlib.import_module("inventor_cuda")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workers", type=int, nargs="+")
    parser.add_argument("--size", type=int, nargs=3, default=(512, 512, 256))
    parser.add_argument("--chunks", type=int, default=128)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    ic.set_device(options.device)
    with tempfile.TemporaryDirectory() as folder:
        noise = ic.nodes.SoCudaNoise(dimensions=options.size)
        ic.nodes.SoCudaConvert(input=noise, type="UINT16", scale=1000).save(Path(folder, "scan.zarr"))
        scan = ic.nodes.SoCudaFile(filename=Path(folder, "scan.zarr"))
        mask = ic.nodes.SoCudaThreshold(input=ic.nodes.SoCudaGaussian(input=ic.nodes.SoCudaMedian(input=scan), sigma=2))
        for count in options.workers:
            with distributed.Client(n_workers=count, threads_per_worker=1, dashboard_address=None) as client:
                client.run(ic.set_device, options.device)
                start = time.perf_counter()
                mask.to_zarr(Path(folder, f"{count}.zarr"), chunks=options.chunks)
                print(f"{count} workers: {time.perf_counter() - start:.2f} s", flush=True)
        start = time.perf_counter()
        mask.save(Path(folder, "alone.zarr"))
        print(f"save(), with all cores: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
