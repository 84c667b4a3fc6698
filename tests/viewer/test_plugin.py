"""The node, the shape and the format of docs/examples/own_plugin.cpp."""

from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM
from PIL import Image
from scipy import ndimage

LIBRARY = Path(PROGRAM).parents[1] / "lib/libown_plugin.so"
PLUGIN = f"--plugin={LIBRARY}"
STEMS = "DEF stems Stems { input SoCudaBufferObject { values [ 1, 4, 2 ] } }"


def test_a_node_and_a_format_get_tiles(ivcuda, device, noise, tmp_path):
    ivcuda.device = device
    values = noise((3, 4, 400_000), "f4")
    np.save(tmp_path / "in.npy", values)
    assert ivcuda.call("run", "in.npy", "--save", "data=in.CUBE", PLUGIN) == 0, ivcuda.messages
    scene = ivcuda.scene('DEF out Smear { radius 7  input SoCudaFile { filename "in.CUBE" } }')
    assert ivcuda.call("run", scene, "--save", "out=out.npy", "--memory", "1M", PLUGIN) == 0, ivcuda.messages
    assert np.array_equal(np.load(tmp_path / "out.npy"), ndimage.maximum_filter1d(values, 15))


def test_a_field_gets_its_help_and_its_check(ivcuda):
    assert ivcuda.call("nodes", "Smear", PLUGIN) == 0
    assert "How far it reaches, in samples. It must be from 0 to 50." in ivcuda.output
    assert ivcuda.call("run", ivcuda.scene("DEF out Smear { radius 51  input SoCudaNoise { } }"), PLUGIN) == 1
    assert 'Smear "out": radius: 51 is out of range: it must be from 0 to 50' in ivcuda.messages


def test_a_shape_is_framed_drawn_and_saved(ivcuda, device, tmp_path):
    ivcuda.device = device
    scene = ivcuda.scene(STEMS)
    picture = ivcuda.render(scene, "--size", "200x200", "--background", "black", "--samples", "1", PLUGIN)
    lengths = (np.array(Image.open(picture).convert("L")) > 0).sum(axis=0)
    assert lengths.max() > 100
    assert lengths[lengths > 0] / lengths.max() == pytest.approx([0.25, 1, 0.5], abs=0.02)
    assert ivcuda.call("run", scene, "--save", "stems=stems.ply", PLUGIN) == 0
    assert ivcuda.read(tmp_path / "stems.ply", array="vertices")[1::2].tolist() == [[0, 1, 0], [1, 4, 0], [2, 2, 0]]


def test_failures_of_a_format_name_the_file_and_leave_none(ivcuda, tmp_path):
    (tmp_path / "short.cube").write_bytes(np.array([9, 9, 9]).tobytes())
    assert ivcuda.call("info", "short.cube", PLUGIN) == 1
    assert 'short.cube": its size is not what its header says' in ivcuda.messages
    scene = ivcuda.scene("DEF pairs SoCudaNoise { components 2 }")
    assert ivcuda.call("run", scene, "--save", "pairs=pairs.cube", PLUGIN) == 1
    assert 'cannot write "pairs.cube": a cube holds single floats' in ivcuda.messages
    assert {path.name for path in tmp_path.iterdir()} == {"short.cube", "scene.iv"}


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("libz.so.1", "No such file"),
        (LIBRARY.with_name("libInventorCuda.so"), "does not define initInventorCudaPlugin"),
    ],
)
def test_what_is_no_plugin_is_refused(ivcuda, path, cause):
    assert ivcuda.call("nodes", "--plugin", path) == 1
    assert cause in ivcuda.messages


def test_a_scene_loads_no_library(ivcuda, monkeypatch, tmp_path):
    (tmp_path / "libStems.so").symlink_to(LIBRARY)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("LD_DEBUG", "files")
    assert ivcuda.call("run", ivcuda.scene(STEMS)) == 1
    assert "libInventorCuda.so" in ivcuda.messages
    assert "libStems.so" not in ivcuda.messages
