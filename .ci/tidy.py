#!/usr/bin/env python3
"""Runs clang-tidy on the named sources, or on all.

It spends most of its time in the libraries' headers, so a folder's sources are checked as one text. Where that finds
anything they are checked one by one, which gives the true places.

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
MOST_IN_A_BATCH = 24
# They are only configured, for each source's own command.
BUILDS = {
    "build-tidy/cpu": ["-DINVENTOR_CUDA_WITH_CUDA=OFF", "-DINVENTOR_CUDA_BUILD_PYTHON=ON", "-DCMAKE_BUILD_TYPE=None"],
    "build-tidy/cuda": [],
}


def joined(sources: list[Path]) -> str:
    """Leaves out an #include that an earlier source has, which would count as a duplicate."""
    lines: list[str] = []
    for source in sources:
        earlier = {line for line in lines if line.startswith("#include")}
        lines += [line for line in source.read_text().splitlines() if line not in earlier]
    return "\n".join(lines) + "\n"


def findings(build: str, sources: list[Path], *options: str) -> str:
    """The sources take the first one's place, and so its flags and its settings."""
    with tempfile.TemporaryDirectory() as scratch:
        text, overlay = Path(scratch, "text"), Path(scratch, "overlay.json")
        text.write_text(joined(sources))
        stand_in = {"type": "file", "name": str(sources[0]), "external-contents": str(text)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [stand_in]}))
        # clang finds deprecated calls inside g++'s library.
        flags = ["--extra-arg=-Wno-error", "--extra-arg=-Wno-deprecated-declarations", f"--vfsoverlay={overlay}"]
        command = ["clang-tidy-19", "--quiet", "-p", str(ROOT / build), *flags, *options, str(sources[0])]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return f"{sources[0]} fails:\n{done.stdout}" if done.returncode != 0 else ""


def check(build: str, sources: list[Path]) -> str:
    if len(sources) == 1:
        return findings(build, sources)
    # Private names of two sources may clash, which one cheap check shows.
    if findings(build, sources, "--checks=-*,misc-unused-alias-decls"):
        half = len(sources) // 2
        return check(build, sources[:half]) + check(build, sources[half:])
    return "".join(findings(build, [source]) for source in sources) if findings(build, sources) else ""


def batches(sources: list[Path]) -> list[tuple[str, list[Path]]]:
    commands: dict[Path, tuple[str, str]] = {}
    for build, option in BUILDS.items():
        configure = ["cmake", "-S", ".", "-B", build, "-G", "Ninja", "-DINVENTOR_CUDA_UNITY_BUILD=OFF", *option]
        subprocess.run(configure, cwd=ROOT, stdout=subprocess.DEVNULL, check=True)
        for entry in json.loads((ROOT / build / "compile_commands.json").read_text()):
            if "nvcc" not in entry["command"].split()[0]:
                commands[Path(entry["file"])] = (build, re.sub(r" -o .*", "", entry["command"]))
    groups: dict[tuple[str, str, Path], list[Path]] = defaultdict(list)
    for source in sources:
        if source in commands:
            groups[(*commands[source], source.parent)].append(source)
        else:
            print(f"not compiled as C++ here, so not checked: {source}")
    return [
        (build, group[start : start + MOST_IN_A_BATCH])
        for (build, _, _), group in groups.items()
        for start in range(0, len(group), MOST_IN_A_BATCH)
    ]


def main() -> int:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp", "*.cu", ":!tests/released"]
    names = sys.argv[1:] or subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(lambda batch: check(*batch), batches([ROOT / name for name in sorted(names)])))
    print(report, end="")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
