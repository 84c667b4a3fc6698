"""No command replaces a file that it should not, or leaves one behind."""

import json
import signal
import stat
import subprocess
import time

import nibabel
import numpy as np
import pytest
from conftest import PROGRAM
from PIL import Image

NOISE = "DEF noise SoCudaNoise { dimensions 8 8 1 } DEF bytes SoCudaConvert { input USE noise type UINT8 scale 255 }\n"


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def files(ivcuda, tmp_path):
    (tmp_path / "parts").mkdir()
    for name in ["cam.png", "s1.png", "s2.png", "parts/wood.png", "fixed.png"]:
        Image.new("L", (8, 8), 9).save(tmp_path / name)
    (tmp_path / "fixed.png").chmod(0o444)
    (tmp_path / "link.png").symlink_to("cam.png")
    nibabel.save(nibabel.Nifti1Image(np.ones((4, 4, 4, 2), "u1"), np.eye(4)), tmp_path / "e.nii.gz")
    np.save(tmp_path / "data.npy", np.ones(64, "u1"))
    (tmp_path / "a.nhdr").write_text(
        "NRRD0004\ntype: uint8\ndimension: 1\nsizes: 64\nencoding: raw\nbyte skip: -1\ndata file: data.npy\n"
    )
    ivcuda.scene('Texture2 { filename "wood.png" } Cube { }', "parts/part.iv")
    ivcuda.scene(NOISE + 'File { name "parts/part.iv" } SoCudaFile { filename "cam.png" }')
    return contents_of(tmp_path)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run e.nii.gz --save data=e.nii.gz", "the scene reads"),
        ("render cam.png -o cam.png", "the scene reads"),
        ("render cam.png -o parts/../link.png", "the scene reads"),
        ("render s*.png -o s%d.png --frames 3", "the scene reads"),
        ("run a.nhdr --save data=data.npy", "the scene reads"),
        ("run scene.iv --save bytes=cam.png", "the scene reads"),
        ("run scene.iv --save bytes=parts/wood.png", "the scene reads"),
        ("run scene.iv --save bytes=b.npy --save noise=./b.npy", "two outputs"),
        ("run scene.iv --save bytes=fixed.png", "read-only"),
        ("run scene.iv --print noise --save bytes=b.npy --save noise=nowhere/c.npy", "No such file"),
        ("run scene.iv --print noise --save bytes=b.npy --save noise=c.doc", "must end in"),
        ("run e.nii.gz --save data=b.npy --save surface=c.npy", "must end in one of .ply"),
        ("render scene.iv -o s1.png --set noise.components=9 --set bytes.scale=1e999", "no value"),
    ],
)
def test_refused_before_anything_is_written(ivcuda, tmp_path, files, command, cause):
    assert ivcuda.call(*command.split()) != 0
    assert cause in ivcuda.messages
    assert ivcuda.output == ""
    assert contents_of(tmp_path) == files


def test_a_failed_render_keeps_the_old_picture(ivcuda, tmp_path):
    scene = ivcuda.scene(NOISE + "SoCudaHeightField { input USE noise }")
    before = ivcuda.render(scene).read_bytes()
    assert ivcuda.call("render", scene, "-o", "picture.png", "--set", "noise.components=9") == 1
    assert "not replaced" in ivcuda.messages
    assert (tmp_path / "picture.png").read_bytes() == before


@pytest.mark.parametrize(
    ("pattern", "names"),
    [("100%done.png", ["100%done.png"]), ("a%4d.png", ["a0000.png", "a0001.png"]), ("a%d.png", ["a0.png", "a1.png"])],
)
def test_names_of_frames(ivcuda, tmp_path, pattern, names):
    assert ivcuda.call("render", ivcuda.scene("Cube { }"), "-o", pattern, "--frames", "2", "--size", "16x16") == 0
    assert sorted(path.name for path in tmp_path.glob("*.png")) == names


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_save_is_private_and_leaves_nothing(ivcuda, tmp_path, ending):
    scene = ivcuda.scene("DEF noise SoCudaNoise { dimensions 256 256 256 }")
    target = tmp_path / "a.nii.gz"
    target.write_text("old")
    target.chmod(0o600)
    before = contents_of(tmp_path)
    command = [PROGRAM, "run", scene, "--device", "cpu", "--save", f"noise={target}"]
    # A shell's background jobs ignore SIGINT.
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)) as process:
        while not (drafts := list(tmp_path.glob(".*.part"))) and process.poll() is None:
            time.sleep(0.001)
        assert stat.S_IMODE(drafts[0].stat().st_mode) == 0o600
        process.send_signal(ending)
    assert process.returncode == -ending
    assert contents_of(tmp_path) == before


@pytest.mark.parametrize("name", ["a\x1b[2J\r\n\u009b.npy", "a\x1b[2J\r\n\u009b.iv"])
@pytest.mark.parametrize("exists", [False, True])
def test_a_name_commands_no_terminal(ivcuda, tmp_path, name, exists):
    if exists:
        (tmp_path / name).write_text("x")
    assert ivcuda.call("run", name) == 1
    assert "[2J" in ivcuda.messages
    assert ivcuda.messages[:-1].isprintable()


def test_whole_numbers_are_decimal_and_do_not_wrap(ivcuda):
    scene = ivcuda.scene("DEF data SoCudaHistogram { input SoCudaNoise { } bins 010 }")
    assert ivcuda.read(scene).shape == (10,)
    assert ivcuda.read(scene, bins="020").shape == (20,)
    assert ivcuda.run(scene, bins=4294967552) == 2
    assert ivcuda.run(ivcuda.scene("DEF data SoCudaHistogram { bins 4294967552 }")) == 1
    assert "4294967552" in ivcuda.messages


def test_a_misspelt_class_is_named(ivcuda):
    scene = ivcuda.scene("SoCudaHeightFeild { fields [ SFNode input ] input DEF a SoCudaNoise { } }")
    assert ivcuda.call("run", scene, "--print", "a") == 1
    assert "SoCudaHeightFeild" in ivcuda.messages
    assert json.loads(ivcuda.output)["node"] == "a"
