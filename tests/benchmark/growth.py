#!/usr/bin/env python3
"""Times nodes and formats at a usual size and at ten times that. The status is 1 if a cost grows too fast."""

import importlib
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

PROGRAM = os.environ.get("IVCUDA", str(Path(__file__).resolve().parents[2] / "build/bin/ivcuda"))
MOST_GROWTH = 13
SIZES = ("128 128 128", "276 276 276")
MASK = "SoCudaThreshold { input USE scan }"
LABELS = f"SoCudaLabel {{ input {MASK} }}"
NODES = {
    "Threshold": "input USE scan",
    "Morphology": "input USE scan  radius 3 3 3",
    "Distance": f"input {MASK}",
    "Label": f"input {MASK}",
    "Watershed": f"mask {MASK}",
    "Regions": f"labels {LABELS}  values USE scan",
    "RegionMap": f'labels {LABELS}  expression "diameter"',
    "Resample": "input USE scan  spacing 0.8 0.8 1.3",
    "Deconvolve": "input USE scan  sigma 1 1 1  iterations 3",
    "Denoise": "input USE scan  method TOTAL_VARIATION  iterations 5",
    "Denoise, non-local": "input USE scan  method NON_LOCAL_MEANS",
}
ARRAY_FORMATS = ("zarr", "mrc", "ome.tif", "sgy")
MESH_FORMATS = ("stl", "obj")
READ_FORMATS = ("dicom", "h5", "nc", "mha", "las")


def cost_of(folder: Path, *arguments: str) -> tuple[float, float]:
    """Seconds and MiB."""
    start = time.perf_counter()
    with subprocess.Popen([PROGRAM, "run", *arguments], cwd=folder, stdout=subprocess.DEVNULL) as program:
        _, status, usage = os.wait4(program.pid, 0)
    if status != 0:
        sys.exit(f"ivcuda run {' '.join(arguments)} has failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def write_foreign_files(folder: Path) -> None:
    """The scan in the formats that we only read."""
    libraries: list[Any] = [importlib.import_module(name) for name in ("numpy", "h5py", "netCDF4", "laspy", "pydicom")]
    np, h5py, netcdf, laspy, pydicom = libraries
    scan = (np.load(folder / "scan.npy") * 65535).astype("u2")
    with h5py.File(folder / "in.h5", "w") as file:
        file.create_dataset("scan", data=scan, compression="gzip", compression_opts=1)
    with netcdf.Dataset(folder / "in.nc", "w") as file:
        axes = [file.createDimension(name, length) for name, length in zip("zyx", scan.shape, strict=True)]
        file.createVariable("scan", "u2", axes)[:] = scan
    size = " ".join(map(str, scan.shape[::-1]))
    header = f"NDims = 3\nDimSize = {size}\nElementType = MET_USHORT\nElementDataFile = LOCAL\n"
    (folder / "in.mha").write_bytes(header.encode() + scan.tobytes())
    cloud = laspy.create(point_format=0)
    cloud.z, cloud.y, cloud.x = np.nonzero(scan > np.median(scan))
    cloud.write(folder / "in.las")
    (folder / "in.dicom").mkdir()
    for depth, pixels in enumerate(scan):
        image = pydicom.Dataset()
        image.update({"SOPClassUID": pydicom.uid.CTImageStorage, "SeriesInstanceUID": "1.2.3", "PixelSpacing": [1, 1]})
        image.update({"ImageOrientationPatient": [1, 0, 0, 0, 1, 0], "ImagePositionPatient": [0, 0, depth]})
        image.set_pixel_data(pixels, "MONOCHROME2", 16)
        image.save_as(folder / f"in.dicom/{depth}", enforce_file_format=True)


def costs_at(size: str, folder: Path) -> dict[str, tuple[float, float]]:
    def run(text: str, *arguments: str) -> tuple[float, float]:
        (folder / "scene.iv").write_text(f"#Inventor V2.1 ascii\n{text}\n")
        return cost_of(folder, "scene.iv", *arguments)

    run(f"DEF n SoCudaGaussian {{ input SoCudaNoise {{ dimensions {size} }} sigma 4 4 4 }}", "--save", "n=scan.npy")
    scan = 'DEF scan SoCudaFile { filename "scan.npy" }'
    costs = {
        name: run(f"{scan} DEF n SoCuda{name.split(',')[0]} {{ {fields} }}", "--print", "n")
        for name, fields in NODES.items()
    }
    for ending in ARRAY_FORMATS + MESH_FORMATS:
        node = "SoCudaIsosurface" if ending in MESH_FORMATS else "SoCudaExtract"
        costs[f"Writing {ending}"] = run(f"{scan} DEF n {node} {{ input USE scan }}", "--save", f"n=out.{ending}")
        costs[f"Reading {ending}"] = cost_of(folder, f"out.{ending}", "--print", "data")
    # In a process of its own, since a program's peak of memory starts at its parent's.
    writer = multiprocessing.Process(target=write_foreign_files, args=(folder,))
    writer.start()
    writer.join()
    for ending in READ_FORMATS:
        costs[f"Reading {ending}"] = cost_of(folder, f"in.{ending}", "--print", "data")
    return costs


def main() -> int:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small, large = costs_at(SIZES[0], Path(first)), costs_at(SIZES[1], Path(second))
    misses = 0
    for name, (seconds, mebibytes) in large.items():
        growth = seconds / small[name][0], mebibytes / small[name][1]
        misses += max(growth) > MOST_GROWTH
        print(f"{name:20}{seconds:7.2f} s, {growth[0]:5.1f} times {mebibytes:7.0f} MiB, {growth[1]:5.1f} times")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
