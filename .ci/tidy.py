#!/usr/bin/env python3
"""Runs clang-tidy on the named sources, or on all.

It spends most of its time in the libraries' headers, so many sources are checked as one text.

clang 19 cannot parse CUDA 13, so it sees the .cu files as the build without CUDA compiles them, and leaves what only
nvcc compiles to nvcc's warnings.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# They are only configured, for each source's own command.
BUILDS = {
    "build-tidy/cpu": ["-DINVENTOR_CUDA_WITH_CUDA=OFF", "-DINVENTOR_CUDA_BUILD_PYTHON=ON", "-DCMAKE_BUILD_TYPE=None"],
    "build-tidy/cuda": [],
}
# clang finds deprecated calls inside g++'s library. The analyser follows each function's paths until it has seen so
# many states, and with its usual 225,000 would take most of CI's time.
COMPILER_FLAGS = ["-Wno-error", "-Wno-deprecated-declarations", "-Xclang=-analyzer-config", "-Xclang=max-nodes=25000"]


def joined(sources: list[Path]) -> list[tuple[str, str]]:
    """Each line with its place. An #include that an earlier source has would count as a duplicate."""
    lines: list[tuple[str, str]] = []
    for source in sources:
        earlier = {line for line, _ in lines if line.startswith("#include")}
        numbered = enumerate(source.read_text().splitlines(), 1)
        lines += [(line, f"{source}:{number}") for number, line in numbered if line not in earlier]
    return lines


def findings(build: str, sources: list[Path], *options: str) -> str:
    """The sources take the first one's place, and so its flags and its settings."""
    lines = joined(sources)
    with tempfile.TemporaryDirectory() as scratch:
        text, overlay = Path(scratch, "text"), Path(scratch, "overlay.json")
        text.write_text("".join(line + "\n" for line, _ in lines))
        stand_in = {"type": "file", "name": str(sources[0]), "external-contents": str(text)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [stand_in]}))
        flags = [*(f"--extra-arg={flag}" for flag in COMPILER_FLAGS), f"--vfsoverlay={overlay}"]
        command = ["clang-tidy-19", "--quiet", "-p", str(ROOT / build), *flags, *options, str(sources[0])]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    report = re.sub(re.escape(str(sources[0])) + r":(\d+)", lambda place: lines[int(place[1]) - 1][1], done.stdout)
    return f"clang-tidy fails:\n{report}" if done.returncode != 0 else ""


def check(build: str, sources: list[Path]) -> str:
    # Private names of two sources may clash, which one cheap check shows.
    if len(sources) > 1 and findings(build, sources, "--checks=-*,misc-unused-alias-decls", "--warnings-as-errors=-*"):
        half = len(sources) // 2
        return check(build, sources[:half]) + check(build, sources[half:])
    return findings(build, sources)


def family_of(source: Path) -> Path:
    """Sources of one family have the same settings, and as a rule no private name in common."""
    path = source.relative_to(ROOT)
    if path.parts[0] == "docs" or "fuzz" in path.parts:
        return path
    if path.parts[1] in ("drawing", "scenes", "shapes"):
        return Path("drawing")
    depth = 2 if path.parts[0] == "tests" or path.parts[1] == "formats" else 1
    return Path(*path.parts[:depth], path.suffix)


def batches(sources: list[Path]) -> list[tuple[str, list[Path]]]:
    commands: dict[Path, tuple[str, str]] = {}
    for build, options in BUILDS.items():
        configure = ["cmake", "-S", ".", "-B", build, "-G", "Ninja", "-DINVENTOR_CUDA_UNITY_BUILD=OFF", *options]
        subprocess.run(configure, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
        for entry in json.loads((ROOT / build / "compile_commands.json").read_text()):
            if "nvcc" not in entry["command"].split()[0]:
                commands[Path(entry["file"])] = (build, re.sub(r" -o .*", "", entry["command"]))
    groups: dict[tuple[str, str, Path], list[Path]] = defaultdict(list)
    for source in sources:
        if source in commands:
            groups[(*commands[source], family_of(source))].append(source)
        else:
            print(f"not compiled as C++ here, so not checked: {source}")
    return sorted(((build, group) for (build, _, _), group in groups.items()), key=lambda batch: -len(batch[1]))


def main() -> int:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp", "*.cu", ":!tests/released"]
    names = sys.argv[1:] or subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(lambda batch: check(*batch), batches([ROOT / name for name in sorted(names)])))
    print(report, end="")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
