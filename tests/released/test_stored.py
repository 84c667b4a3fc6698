"""What a release saved still opens, and gives the results that it gave there. Its files never change."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

STORED = Path(__file__).parent / "0.3.0/stored"
every_scene = pytest.mark.parametrize("scene", ["text.iv", "binary.iv", "packed.iv.gz"])


@every_scene
def test_each_node_gives_its_result(ivcuda, tmp_path, device, scene):
    expected = np.load(STORED / "results.npz")
    saves = [word for name in expected for word in ("--save", f"{name}={name}.npy")]
    ivcuda.device = device
    assert ivcuda.call("run", STORED / scene, "--trust", *saves) == 0, ivcuda.messages
    for name, array in expected.items():
        result = np.load(tmp_path / f"{name}.npy")
        assert (name, result.dtype, result.shape) == (name, array.dtype, array.shape)
        error = 0 if array.dtype.kind in "iu" else 3e-6 * np.abs(array).max()
        np.testing.assert_allclose(result, array, rtol=0, atol=error, err_msg=name)


@every_scene
def test_the_picture_stays(ivcuda, device, scene):
    ivcuda.device = device
    picture = np.asarray(Image.open(ivcuda.render(STORED / scene, "--trust", "--size", "280x200")), int)
    expected = np.asarray(Image.open(STORED / "picture.png"), int)
    # Renderers differ along edges.
    assert np.mean(np.abs(picture - expected).max(axis=2) > 24) < 0.01


def test_a_saved_volume_keeps_its_place(ivcuda):
    for name in ("scan.nrrd", "scan.nii.gz"):
        matrix = np.reshape(ivcuda.info(STORED / name)["matrix"], (4, 4))
        np.testing.assert_array_equal(matrix, [[0.5, 0, 0, -10], [0, 0.75, 0, 20], [0, 0, 2, 5], [0, 0, 0, 1]])


def test_a_filter_that_left_its_boundary_unset_gets_the_corrected_edges(ivcuda):
    result = ivcuda.read(STORED / "ramp.iv").ravel()
    np.testing.assert_allclose(result[[0, 50, 100]], [0.853, 50, 99.147], atol=0.001)
