import gc
import importlib
import os
import subprocess
import sys

import numpy as np
import pytest

import inventor_cuda as ic
from inventor_cuda import nodes

coin = pytest.importorskip("pivy.coin")


def test_our_node_lives_on_in_a_scene_of_pivys():
    root = coin.SoSeparator()
    root.addChild(nodes.SoCudaSlice(input=np.ones((3, 5)), def_name="slice").to_pivy())
    gc.collect()
    box = coin.SoGetBoundingBoxAction(coin.SbViewportRegion())
    box.apply(root)
    assert box.getBoundingBox().getSize().getValue()[:2] == (5, 3)
    assert ic.from_pivy(root).find("slice").input.statistics().sum == 15


def test_pivys_node_goes_into_ours_and_both_see_its_fields():
    cube = coin.SoCube()
    cube.setName("box")
    ours = nodes.Separator(cube).find("box")
    ours.width = 7
    assert cube.width.getValue() == 7
    del cube
    assert ours.to_pivy().width.getValue() == 7


def test_passing_to_and_fro_leaves_no_reference():
    node = nodes.SoCudaNoise()
    held = node.to_pivy()
    count = held.getRefCount()
    for _ in range(3):
        assert ic.from_pivy(node.to_pivy()) == node
    assert held.getRefCount() == count


@pytest.mark.skipif("DISPLAY" not in os.environ, reason="it needs a display")
@pytest.mark.filterwarnings("ignore:.*cannot share memory")
def test_a_window_of_pivys_and_our_renderer_take_turns():
    array = np.zeros((9, 9))
    shape = nodes.SoCudaSlice(input=array, colorMap=nodes.SoCudaColorMap(range=(0, 1), colors=[(1, 0, 0), (0, 1, 0)]))
    scene = nodes.Separator(nodes.OrthographicCamera(position=(4, 4, 5)), shape)
    window = importlib.import_module("pivy_host").Window()
    for value, color in enumerate([[255, 0, 0], [0, 255, 0]]):
        array[:] = value
        shape.input.touch()
        assert window.middle_of(scene.to_pivy()) == color
        assert ic.render(scene, (8, 8))[4, 4].tolist() == color


def test_time_starts_at_zero_also_when_pivy_comes_first():
    code = (
        "from pivy import coin; import inventor_cuda as ic; cube = ic.nodes.Cube(); "
        "cube.connect('width', ic.nodes.ElapsedTime(), 'timeOut'); ic.set_time(2.5); print(cube.width)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "2.5\n"
