#!/usr/bin/env python3
"""Builds into dist/ a manylinux wheel that needs only Python and OpenGL's drivers.

Run it on Debian, in an environment that has pip, auditwheel, patchelf and wheel. The wheel then serves every system
whose C library is at least as new. CUDAARCHS chooses other cards.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-wheel"
# A card runs the code of any older one of its generation, and later generations compile the last one's PTX.
ARCHITECTURES = "75-real;80-real;90-real;100-real;120"
# These lead to the system's drivers.
DRIVERS = ("libEGL.so.1", "libGLX.so.0", "libGLdispatch.so.0")
# Their code is compiled in.
SOURCE_PACKAGES = ("libcli11-dev", "libdlpack-dev", "libeigen3-dev", "libimgui-dev", "nlohmann-json3-dev")
# Where Debian's notice is free text, or first names the licence of programs that come with the library.
LICENCES = {
    "BSD-2-Clause": "libaec0 libsz2 libopenjp2-7",
    "BSD-3-Clause": "libuuid1 libwebp7 libzip4",
    "GPL-3+ with the GCC runtime exception": "libgfortran5 libgomp1",
    "IJG, BSD-3-Clause and Zlib": "libjpeg62-turbo",
    "LGPL-2.1+": "libgnutls30 libkeyutils1 libquadmath0 librtmp1 libtasn1-6",
    "LGPL-3+ or GPL-2+": "libidn2-0",
    "MIT-style": "libcom-err2 libfontconfig1 libgssapi-krb5-2 libk5crypto3 libkrb5-3 libkrb5support0",
    "public domain": "libnifti2-2 libznz3",
}
MOST_BYTES = 100_000_000


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def tool(*command: str | Path) -> str:
    return run(sys.executable, "-m", *command)


def only(folder: Path, pattern: str) -> Path:
    (found,) = folder.glob(pattern)
    return found


def unpacked(wheel: Path) -> Path:
    tool("wheel", "unpack", wheel, "--dest", wheel.parent)
    return only(wheel.parent, "*/")


def add_libraries(package: Path) -> None:
    """auditwheel does not see what is loaded on first use, and would rename Coin, which a host may have loaded."""
    library = only(package / "lib", "libInventorCuda.so.*")
    sonames = re.findall(r'"(lib(?!cufft|cublas|nvrtc)\S+)"', (BUILD / "generated/Sonames.h").read_text())
    sonames += re.findall(r"libCoin\S+", run("patchelf", "--print-needed", library))
    for soname in [*sonames, "libopenblas.so.0"]:
        shutil.copy(run("c++", f"-print-file-name={soname}").strip(), package / "lib" / soname)
    for binary in package.rglob("*"):
        if binary.is_file() and binary.read_bytes().startswith(b"\x7fELF"):
            ours = os.path.relpath(package / "lib", binary.parent)
            folders = f"$ORIGIN/{ours}" + ":$ORIGIN/../../nvidia/cu13/lib" * (binary == library)
            run("patchelf", "--set-rpath", folders, binary)
            # It has the same functions, and comes with every driver.
            run("patchelf", "--replace-needed", "libOpenGL.so.0", "libGL.so.1", binary)


def licence_of(package: str, notice: str) -> str:
    found = re.search(r"^Files:\s+\*\s*$.*?^License: *([^\n]+)", notice, re.MULTILINE | re.DOTALL)
    known = [name for name, packages in LICENCES.items() if package in packages.split()]
    return known[0] if known else found[1].strip() if found else "see its notice"


def add_licences(tree: Path) -> None:
    libraries = [*tree.glob("inventor_cuda/lib/lib*"), *tree.glob("inventor_cuda.libs/*")]
    names = [re.sub(r"-[0-9a-f]{8}(?=\.)", "", file.name) for file in libraries if "InventorCuda" not in file.name]
    owners = run("dpkg-query", "--search", *(f"*/{name}" for name in names))
    info = only(tree, "*.dist-info")
    licences, files = ["BSD-3-Clause for InventorCuda itself. As a whole it is under the GPL, by FFTW. It holds:"], []
    for package in sorted({*re.findall(r"^[^:\n]+", owners, re.MULTILINE), *SOURCE_PACKAGES}):
        notice = Path("/usr/share/doc", package, "copyright")
        source = run("dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}", package)
        licences.append(f"{package} (Debian's source {source}): {licence_of(package, notice.read_text())}")
        files.append(shutil.copy(notice, info / "licenses" / package))
    licences.append("NVIDIA's CUDA runtime and CUB: the CUDA Toolkit's EULA, and BSD-3-Clause")
    shutil.copytree("/usr/share/common-licenses", info / "licenses/common-licenses")

    head, body = (info / "METADATA").read_text().split("\n\n", 1)
    head = re.sub(r"^License:.*(\n[ \t].*)*\n?", "", head, flags=re.MULTILINE).rstrip("\n")
    lines = [head, "License: " + "\n        ".join(licences), *(f"License-File: {Path(file).name}" for file in files)]
    (info / "METADATA").write_text("\n".join(lines) + "\n\n" + body)


def main() -> None:
    os.environ.setdefault("CUDAARCHS", ARCHITECTURES)
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        built, filled, repaired = (Path(folder, name) for name in ("built", "filled", "repaired"))
        tool("pip", "wheel", "--no-deps", f"--config-settings=build-dir={BUILD}", "--wheel-dir", built, ROOT)
        tree = unpacked(only(built, "*.whl"))
        add_libraries(tree / "inventor_cuda")
        filled.mkdir()
        tool("wheel", "pack", tree, "--dest-dir", filled)
        exclusions = [f"--exclude={name}" for name in DRIVERS]
        tool("auditwheel", "repair", *exclusions, "--wheel-dir", repaired, only(filled, "*.whl"))
        wheel = only(repaired, "*.whl")
        tree = unpacked(wheel)
        add_licences(tree)
        (ROOT / "dist").mkdir(exist_ok=True)
        tool("wheel", "pack", tree, "--dest-dir", ROOT / "dist")
    result = ROOT / "dist" / wheel.name
    print(f"{result} has {result.stat().st_size / 1e6:.1f} MB")
    if result.stat().st_size >= MOST_BYTES:
        sys.exit("That is more than PyPI takes")


if __name__ == "__main__":
    main()
