#!/usr/bin/env python3
"""Times ivcuda on bad scenes, and on large ones beside a tenth of their size. The status is 1 if a target is missed."""

import gzip
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/ivcuda"
HEADER = "#Inventor V2.1 ascii\n"
SECONDS_FOR_A_BAD_SCENE = 1
MOST_GROWTH_FOR_TEN_TIMES = 13


class Cost(NamedTuple):
    status: int
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.mebibytes:5.0f} MiB"


def levels(first: str, step: str, count: int) -> str:
    """In `step`, @ stands for a level's name and % for that of the level before."""
    return first + "".join(step.replace("@", f"n{k + 1}").replace("%", f"n{k}") + "\n" for k in range(count))


def placed(count: int, shape: str) -> str:
    return "".join(
        f"Separator {{ Translation {{ translation {k % 100 * 5} {k // 100 * 5} 0 }} {shape} }}\n" for k in range(count)
    )


BAD = {
    "100,000 nested groups": "Separator {\n" * 100_000 + "}" * 100_000,
    "A million digits": f"Cube {{ width {'1' * 1_000_000} }}",
    "An unknown declared field": "Cube { fields [ SFFloat girth ] } Cube { }",
    "A file that includes itself": 'File { name "scene.iv" }',
    "A chain of 100,000 nodes": levels("DEF n0 SoCudaNoise { }", "DEF @ SoCudaConvert { input USE % }", 100_000),
    "Twelve transforms, all joined": "".join(f"DEF t{k} Transform {{ }}\n" for k in range(12))
    + "".join(f"ROUTE t{j}.translation TO t{k}.translation\n" for j in range(12) for k in range(12) if j != k),
    "Doubling includes": 'File { name "50.iv" }',
    "Doubling groups": levels("DEF n0 Cube { }", "DEF @ Group { USE % USE % }", 50),
    "Doubling engines": levels(
        "Sphere { radius = DEF n0 Calculator { a = ElapsedTime { } . timeOut } . oa }",
        "Sphere { radius = DEF @ Calculator { a = USE % . oa  b = USE % . oa } . oa }",
        50,
    ),
}

SMOOTH_NOISE = "SoCudaGaussian {{ input SoCudaNoise {{ dimensions {} }} }}"
LARGE: dict[str, tuple[int, Callable[[int], str]]] = {
    "Stock shapes": (5000, lambda count: placed(count, "Cube { }")),
    "Filtered height fields": (
        1000,
        lambda count: placed(count, f"SoCudaHeightField {{ input {SMOOTH_NOISE.format('4 4 1')} }}"),
    ),
    "Nodes in a chain": (
        99,
        lambda count: (
            levels("DEF n0 SoCudaNoise { dimensions 256 256 1 }", "DEF @ SoCudaGaussian { input USE % }", count)
            + f"SoCudaSlice {{ input USE n{count} }}"
        ),
    ),
    "Slices of 512 x 512 in a volume": (
        50,
        lambda count: f"SoCudaVolume {{ input {SMOOTH_NOISE.format(f'512 512 {count}')} }}",
    ),
}


def cap_memory_and_time() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (6 << 30, 6 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))


def cost_of(contents: bytes) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        for level in range(51):
            Path(folder, f"{level}.iv").write_text(HEADER + f'File {{ name "{level - 1}.iv" }}\n' * 2 * (level > 0))
        Path(folder, "scene.iv").write_bytes(contents)
        render = [str(PROGRAM), "render", "scene.iv", "-o", "out.png", "--size", "64x64", "--device", "cpu"]
        command = ["/usr/bin/time", "--format", "%e %M", *render]
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=False, preexec_fn=cap_memory_and_time
        )
    seconds, kibibytes = done.stderr.split()[-2:]
    return Cost(done.returncode, float(seconds), int(kibibytes) / 1024)


def report(name: str, figures: str, *, is_met: bool) -> bool:
    print(f"{name:45}{figures}{'' if is_met else '  MISSED'}")
    return is_met


def main() -> int:
    bad = {name: (HEADER + text).encode() for name, text in BAD.items()}
    start = gzip.compress(f"{HEADER}Coordinate3 {{ point [".encode())
    bad["12 GB in gzip"] = start + gzip.compress(b"0 0 0," * 2_000_000) * 1000
    results = []
    for name, contents in bad.items():
        cost = cost_of(contents)
        results.append(report(name, str(cost), is_met=cost.status <= 1 and cost.seconds < SECONDS_FOR_A_BAD_SCENE))
    for name, (count, make) in LARGE.items():
        small, large = (cost_of((HEADER + make(size)).encode()) for size in (count, 10 * count))
        growth = max(large.seconds / small.seconds, large.mebibytes / small.mebibytes)
        is_met = small.status == large.status == 0 and growth <= MOST_GROWTH_FOR_TEN_TIMES
        results.append(report(f"{name}, {count} and {10 * count}", f"{small} {large}", is_met=is_met))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
