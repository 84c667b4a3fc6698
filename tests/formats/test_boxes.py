"""Files that are larger than the budget are read and written box by box."""

import os
import signal
import subprocess
import time

import mrcfile
import nibabel
import numpy as np
import pytest
import segyio
import tifffile
from conftest import PROGRAM
from PIL import Image

SHAPE = (40, 150, 170)


def write_series(path, values):
    path.mkdir()
    for index, image in enumerate(values):
        Image.fromarray(image).save(path / f"slice{index}.png")


def write_nrrd(path, values):
    header = "NRRD0004\ntype: ushort\ndimension: 3\nsizes: 170 150 40\nendian: big\nencoding: raw\n\n"
    path.write_bytes(header.encode() + values.astype(">u2").tobytes())


WRITERS = {
    "a.npy": np.save,
    "fortran.npy": lambda path, values: np.save(path, np.asfortranarray(values)),
    "a.npz": np.savez_compressed,
    "a_170x150x40_uint16.raw": lambda path, values: values.tofile(path),
    "a.nrrd": write_nrrd,
    "a.nii": lambda path, values: nibabel.save(nibabel.Nifti1Image(values.T, np.eye(4)), path),
    "a.nii.gz": lambda path, values: nibabel.save(nibabel.Nifti1Image(values.T, np.eye(4)), path),
    "a.mrc": mrcfile.write,
    "strips.tif": lambda path, values: tifffile.imwrite(path, values, rowsperstrip=7, compression="zlib"),
    "tiles.tif": lambda path, values: tifffile.imwrite(path, values, tile=(32, 48)),
    "a.sgy": lambda path, values: segyio.tools.from_array3D(str(path), values.astype("f4"), format=5),
    "series": write_series,
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_gives_any_box(ivcuda, noise, tmp_path, name):
    values = noise(SHAPE, "u2")
    WRITERS[name](tmp_path / name, values)
    scene = ivcuda.scene(f"""DEF all SoCudaFile {{ filename "{name}" }}
        DEF box SoCudaExtract {{ input USE all  origin 33 21 5  size 100 120 30 }}""")
    assert ivcuda.call("run", scene, "--memory", "700K", "--save", "box=box.npy") == 0, ivcuda.messages
    assert np.array_equal(np.load(tmp_path / "box.npy"), values[5:35, 21:141, 33:133])
    assert ivcuda.call("run", scene, "--memory", "700K", "--save", "all=all.npy") == 0, ivcuda.messages
    assert np.array_equal(np.load(tmp_path / "all.npy"), values)


def test_a_page_in_one_large_strip_gives_a_box(ivcuda, noise, tmp_path):
    values = noise((4200, 4100), "u2")
    tifffile.imwrite(tmp_path / "a.tif", values, byteorder=">")
    scene = ivcuda.scene('DEF box SoCudaExtract { input SoCudaFile { filename "a.tif" }  origin 7 4001 0 }')
    assert ivcuda.call("run", scene, "--memory", "1M", "--save", "box=box.npy") == 0, ivcuda.messages
    assert np.array_equal(np.load(tmp_path / "box.npy"), values[4001:, 7:])


def test_a_check_of_the_scene_finds_what_cannot_fit(ivcuda):
    scene = ivcuda.scene("SoCudaFftFilter { mode HIGH_PASS  input SoCudaNoise { dimensions 99 99 99 } }")
    assert ivcuda.call("run", scene, "--memory", "1M") == 1
    assert "needs the whole array at once" in ivcuda.messages


@pytest.mark.parametrize("name", ["out.npy", "out.nrrd", "out.nii.gz", "out.tif", "out.ome.tif"])
def test_a_file_is_the_same_at_any_budget(ivcuda, tmp_path, name):
    scene = ivcuda.scene("DEF out SoCudaGaussian { input SoCudaNoise { dimensions 90 80 70  components 2 } }")
    assert ivcuda.call("run", scene, "--save", "out=whole.npy") == 0
    assert ivcuda.call("run", scene, "--memory", "1M", "--save", f"out={name}") == 0, ivcuda.messages
    assert np.array_equal(ivcuda.read(tmp_path / name), np.load(tmp_path / "whole.npy"))


@pytest.mark.parametrize("size", ["", "lots", "-1G", "1e30G", "8Q"])
def test_a_budget_is_a_size(ivcuda, size):
    assert ivcuda.call("run", "example:terrain", "--memory", size) == 2
    assert "--memory" in ivcuda.messages


def test_ctrl_c_leaves_no_file(ivcuda, tmp_path):
    scene = ivcuda.scene("DEF out SoCudaMedian { size 9 9 9  input SoCudaNoise { dimensions 900 900 900 } }")
    command = [PROGRAM, "run", scene, "--device", "cpu", "--memory", "64M", "--save", f"out={tmp_path / 'out.npy'}"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as running:
        while len(os.listdir(tmp_path)) == 1 and running.poll() is None:
            time.sleep(0.01)
        running.send_signal(signal.SIGINT)
    assert running.returncode == -signal.SIGINT
    assert os.listdir(tmp_path) == ["scene.iv"]
