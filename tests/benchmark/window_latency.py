#!/usr/bin/env python3
"""Times how soon the window shows an answer to the pointer while a slow filter runs. It needs an X display and xdotool.

Usage: window_latency.py IVCUDA [OPTION ...]. The status is 1 if a median is over 50 ms.
"""

import ctypes
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCENE = """#Inventor V2.1 ascii
SoCudaVolume { input DEF slow SoCudaDenoise { method TOTAL_VARIATION  strength 0.1  iterations 1
  input SoCudaNoise { dimensions 256 256 256 } } }
"""
X11, XTEST = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
X11.XOpenDisplay.restype = X11.XGetImage.restype = ctypes.c_void_p
DISPLAY = ctypes.c_void_p(X11.XOpenDisplay(None))
Point = tuple[int, int]


def xdotool(*words: object) -> str:
    return subprocess.check_output(["xdotool", *map(str, words)], text=True)


def pixels(window: int, corner: Point, size: Point) -> bytes:
    image = X11.XGetImage(DISPLAY, ctypes.c_ulong(window), *corner, *size, ctypes.c_ulong(-1), 2)
    found = ctypes.string_at(ctypes.c_void_p.from_address(image + 16), 4 * size[0] * size[1])
    X11.XDestroyImage(ctypes.c_void_p(image))
    return found


def median_answer(name: str, window: int, step: Point, corner: Point, size: Point) -> float:
    """The pointer goes back and forth, and each time that part of the window has to change."""
    times = []
    for turn in range(40):
        time.sleep(0.25)
        before, start = pixels(window, corner, size), time.perf_counter()
        XTEST.XTestFakeRelativeMotionEvent(DISPLAY, *(-part if turn % 2 else part for part in step), 0)
        while pixels(window, corner, size) == before and time.perf_counter() < start + 1:
            time.sleep(0.001)
        times.append(1000 * (time.perf_counter() - start))
    print(f"{name}: median {statistics.median(times):.0f} ms, at most {max(times):.0f} ms")
    return statistics.median(times)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder) / "slow.iv"
        scene.write_text(SCENE)
        with subprocess.Popen([sys.argv[1], scene, *sys.argv[2:]]) as viewer:
            try:
                window = int(xdotool("search", "--sync", "--onlyvisible", "--name", "^ivcuda").split()[0])
                xdotool("sleep", 8, "mousemove", "--window", window, 900, 300)
                scene.write_text(SCENE.replace("iterations 1", "iterations 100000"))
                xdotool("sleep", 3, "mousedown", 1, "mousemove_relative", 20, 0)
                camera = median_answer("The camera", window, (40, 0), (400, 360), (800, 4))
                xdotool("mouseup", 1, "mousemove", "--window", window, 50, 39)
                panels = median_answer("The panels", window, (110, 0), (10, 39), (300, 1))
            finally:
                viewer.kill()
    return int(max(camera, panels) > 50)


if __name__ == "__main__":
    sys.exit(main())
