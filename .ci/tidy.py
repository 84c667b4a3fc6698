#!/usr/bin/env python3
"""Runs clang-tidy on the named sources, or on all.

It spends much of its time parsing the libraries' headers, so a unit's sources are checked as one text.
Releases before 22 also run every check on those headers, and take more than twice as long.

It sees the .cu files as the build without CUDA compiles them, and leaves what only nvcc compiles to nvcc's warnings.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# They are only configured, for their commands. A source is checked as the first of them compiles it.
BUILDS = {
    "build-tidy/cuda": [],
    "build-tidy/cpu": ["-DINVENTOR_CUDA_WITH_CUDA=OFF", "-DINVENTOR_CUDA_BUILD_PYTHON=ON", "-DCMAKE_BUILD_TYPE=None"],
}
# clang finds deprecated calls inside g++'s library. The analyser follows each function's paths until it has seen so
# many states, and with its usual 225,000 would take most of CI's time.
COMPILER_FLAGS = [
    "-Wno-error",
    "-Wno-unused-command-line-argument",
    "-Wno-deprecated-declarations",
    "-Xclang=-analyzer-config",
    "-Xclang=max-nodes=10000",
]


@dataclass
class Unit:
    entry: dict[str, str]  # Of compile_commands.json.
    sources: list[Path]


def joined(sources: list[Path]) -> list[tuple[str, str]]:
    """Each line with its place. An #include that an earlier source has would count as a duplicate."""
    lines: list[tuple[str, str]] = []
    for source in sources:
        earlier = {line for line, _ in lines if line.startswith("#include")}
        numbered = enumerate(source.read_text().splitlines(), 1)
        lines += [(line, f"{source}:{number}") for number, line in numbered if line not in earlier]
    return lines


def findings(unit: Unit) -> str:
    """The text takes the first source's place, and so its settings."""
    lines, first = joined(unit.sources), str(unit.sources[0])
    with tempfile.TemporaryDirectory() as scratch:
        text, overlay = Path(scratch, "text"), Path(scratch, "overlay.json")
        text.write_text("".join(line + "\n" for line, _ in lines))
        stand_in = {"type": "file", "name": first, "external-contents": str(text)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [stand_in]}))
        entry = {**unit.entry, "file": first, "command": unit.entry["command"].replace(unit.entry["file"], first)}
        Path(scratch, "compile_commands.json").write_text(json.dumps([entry]))
        flags = [*(f"--extra-arg={flag}" for flag in COMPILER_FLAGS), f"--vfsoverlay={overlay}"]
        command = ["clang-tidy-22", "--quiet", "-p", scratch, *flags, first]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    report = re.sub(re.escape(first) + r":(\d+)", lambda place: lines[int(place[1]) - 1][1], done.stdout)
    return f"clang-tidy fails:\n{report}" if done.returncode != 0 else ""


def sources_of(compiled: Path) -> list[Path]:
    if compiled.parent.name != "units":
        return [compiled]
    return [ROOT / name for name in re.findall(r'"(.+)"', compiled.read_text())]


def units_of(sources: set[Path]) -> list[Unit]:
    """The longest come first, so that no core is left alone with one at the end."""
    units = []
    for build, options in BUILDS.items():
        configure = ["cmake", "-S", ".", "-B", build, "-G", "Ninja", "-DINVENTOR_CUDA_UNITY_BUILD=ON", *options]
        subprocess.run(configure, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
        for entry in json.loads((ROOT / build / "compile_commands.json").read_text()):
            own = [source for source in sources_of(Path(entry["file"])) if source in sources]
            if own and "nvcc" not in entry["command"].split()[0]:
                units.append(Unit(entry, own))
                sources = sources - set(own)
    for source in sorted(sources):
        print(f"not compiled as C++ here, so not checked: {source}")
    return sorted(units, key=lambda unit: -sum(source.stat().st_size for source in unit.sources))


def main() -> int:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp", "*.cu", ":!tests/released"]
    names = sys.argv[1:] or subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(findings, units_of({ROOT / name for name in names})))
    print(report, end="")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
