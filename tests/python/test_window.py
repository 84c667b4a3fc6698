import os
import subprocess
import sys
import time

import numpy as np
import pytest

import inventor_cuda as ic
from inventor_cuda import nodes

with_display = pytest.mark.skipif("DISPLAY" not in os.environ, reason="it needs a display")


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def xdotool_in(title, *commands):
    search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", f"ivcuda - {title}"]
    return subprocess.check_output([*search, *commands], timeout=90, text=True).strip()


def fills_the_window(color):
    grab = ["-f", "x11grab", "-draw_mouse", "0", "-window_id", xdotool_in("scene.iv"), "-i", os.environ["DISPLAY"]]
    pixel = ["-frames:v", "1", "-vf", "crop=1:1:900:400", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]
    return tuple(subprocess.check_output(["ffmpeg", "-nostdin", "-v", "error", *grab, *pixel])) == color


@pytest.mark.parametrize("block", [True, False])
def test_show_without_a_display_points_to_render(block, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(ic.Error, match=r"inventor_cuda.render\(\)"):
        ic.show(np.arange(6).reshape(2, 3), block=block)


@with_display
def test_show_waits_for_its_window():
    program = subprocess.Popen([sys.executable, "-c", "import inventor_cuda as ic; ic.show([range(6), range(6)])"])
    xdotool_in("array.nrrd", "mousemove", "--window", "%1", "900", "600")
    assert program.poll() is None
    subprocess.run(["xdotool", "key", "q"], check=True)
    assert program.wait(60) == 0


@with_display
def test_a_live_window_follows_arrays_and_fields_and_then_rests():
    array = np.zeros((6, 6), np.int64)
    colors = nodes.SoCudaColorMap(range=(0, 1), colors=[(1, 0, 0), (0, 1, 0)])
    camera = nodes.OrthographicCamera(position=(2.5, 2.5, 5), height=1)
    window = ic.show(nodes.Separator(camera, nodes.SoCudaSlice(input=array, colorMap=colors)), block=False)
    until(lambda: fills_the_window((255, 0, 0)))
    array += 1
    window.touch()
    until(lambda: fills_the_window((0, 255, 0)))
    colors.colors = [(1, 0, 0), (0, 0, 1)]
    until(lambda: fills_the_window((0, 0, 255)))
    written = window._path.stat().st_mtime_ns
    time.sleep(1)
    assert window._path.stat().st_mtime_ns == written
    assert window.is_open
    window.close()
    window.wait()
    assert not window.is_open
    assert not window._path.parent.exists()


@with_display
def test_a_live_window_gets_no_source_that_is_not_trusted():
    scene = nodes.Separator(nodes.Cube())
    window = ic.show(scene, block=False)
    with pytest.warns(UserWarning, match="not trusted") as warned:
        scene.add(nodes.SoCudaKernel(source="out = 12345;"))
        until(lambda: len(warned) > 0)
    assert "12345" not in window._path.read_text()
    window.close()


@with_display
def test_a_live_window_closes_with_python(tmp_path):
    code = "import inventor_cuda as ic; print(ic.show([range(6), range(6)], block=False)._program.pid)"
    pid = subprocess.check_output([sys.executable, "-c", code], env={**os.environ, "TMPDIR": tmp_path}, timeout=90)
    assert not os.path.exists(f"/proc/{int(pid)}")
    assert not list(tmp_path.iterdir())
