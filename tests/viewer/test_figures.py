"""Figures, movies and batches, from the command line."""

import json
import subprocess

import nibabel
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage


def picture(ivcuda, source, *arguments, mode="RGB"):
    return np.asarray(Image.open(ivcuda.render(source, "--samples", "1", *arguments)).convert(mode)).astype(int)


def placed(ivcuda, values, steps, unit):
    np.save(ivcuda.folder / "a.npy", values)
    matrix = " ".join(map(str, np.diag([*steps, 1]).flat))
    return ivcuda.folder / "a.npy", "--set", f"data.matrix={matrix}", "--set", f"data.lengthUnit={unit}"


def test_a_scale_bar_is_as_long_as_it_says(ivcuda):
    source = placed(ivcuda, np.arange(20 * 50).reshape(20, 50) + 0.5, [0.2, 0.2, 1], "um")
    red = "--set", "colors.colors=1 0 0", "--background", "black", "--scale-bar"
    for length, arguments in ((2, ()), (3, ("--set", "scaleBar.length=3"))):
        found = picture(ivcuda, *source, *red, *arguments)
        width = ((found == [255, 0, 0]).all(2)).sum(1).max()
        assert (found[..., 2] > 200).sum(1).max() == pytest.approx(width * length / 10, abs=1.5)


def test_ticks_stand_at_round_coordinates(ivcuda):
    values = np.zeros((30, 50), "f4")
    values[:, 20] = 1
    found = picture(
        ivcuda, *placed(ivcuda, values, [0.5, 0.5, 1], "mm"), "--set", "colors.colors=[0 0 0.5, 0 1 0]", "--axes"
    )
    rows, columns = np.nonzero((found[..., 1] > 200) & (found[..., 0] < 50))
    ticks = ndimage.find_objects(ndimage.label(found[rows.max() + 5, :, 0] > 200)[0])
    places = [(tick.start + tick.stop - 1) / 2 for (tick,) in ticks]
    assert len(places) == 5
    assert places[2] == pytest.approx(columns.mean(), abs=1)


@pytest.mark.parametrize("order", [[[0, 1], [1, 1], [2, 1]], [[2, -1], [0, 1], [1, -1]]])
def test_a_patient_is_seen_as_radiologists_do_in_any_order_of_samples(ivcuda, tmp_path, order):
    values = np.zeros((20, 20, 20), "f4")
    values[12:, 12:, 12:] = 1  # Right, anterior and superior.
    nibabel.save(nibabel.Nifti1Image(values, np.diag([2, 2, 2, 1])).as_reoriented(np.array(order)), tmp_path / "a.nii")
    settings = "--set", "panes.position=30", "--set", "window.colors=[0 0 0, 0 0 1]", "--size", "400x400"
    found = picture(ivcuda, tmp_path / "a.nii", "--view", "slices", *settings)
    blue = (found[..., 2] > 200) & (found[..., 0] < 30)
    for pane in (blue[:200, :200], blue[200:, :200], blue[200:, 200:]):
        assert_allclose(ndimage.center_of_mass(pane), 100 - 0.3 * 184, atol=3)


def test_a_mask_on_another_grid_follows_a_slice_and_has_an_outline(ivcuda):
    def scene(fields):
        return ivcuda.scene(f"""
            DEF scan SoCudaSlice {{ index 7  colorMap SoCudaColorMap {{ colors 0 0 1 }}
              input SoCudaNoise {{ dimensions 40 40 10 }} }}
            SoCudaSlice {{ like USE scan  {fields}  colorMap SoCudaColorMap {{ map LABELS  colors 1 0 0  opacity 0.5 }}
              input SoCudaCalculator {{ dimensions 10 10 5  expression "z == 3 && x > 2 && x < 8 && y > 2 && y < 8"
                matrix 4 0 0 0  0 4 0 0  0 0 2 0  1.5 1.5 1 1 }} }}""")

    filled = picture(ivcuda, scene(""))
    inside = filled[..., 0] > 100
    assert inside.sum() == pytest.approx((filled[..., 2] > 100).sum() / 4, rel=0.02)
    assert_allclose(filled[inside].mean(0), [128, 0, 127], atol=2)
    border = picture(ivcuda, scene("outline TRUE"))[..., 0] > 250
    assert_array_equal(ndimage.binary_fill_holes(border), inside)
    assert border.sum() < inside.sum() / 10
    assert (picture(ivcuda, scene(""), "--set", "scan.index=2")[..., 0] < 100).all()


def test_a_transparent_picture_can_go_on_any_background(ivcuda):
    scene = ivcuda.scene("""Material { diffuseColor 0.2 0.9 0.4  transparency 0.5 } Sphere { radius 6 }
        SoCudaVolume { input SoCudaNoise { dimensions 12 12 12 }  colorMap SoCudaColorMap { opacity 0.1 } }""")
    found = picture(ivcuda, scene, "--background", "transparent", mode="RGBA")
    opacity = found[..., 3:] / 255
    assert opacity[0, 0] == 0
    assert 0.3 < np.median(opacity[opacity > 0]) < 0.9
    for name, color in (("white", 255), ("black", 0), ("blue", [0, 0, 255])):
        assert_allclose(
            found[..., :3] * opacity + (1 - opacity) * color, picture(ivcuda, scene, "--background", name), atol=4
        )


def test_writing_on_a_slice_leaves_it_opaque(ivcuda):
    scene = ivcuda.scene("SoCudaSlice { input SoCudaNoise { dimensions 12 12 12 } }")
    figures = "--view", "slices", "--scale-bar", "--set", "panes.zoom=3", "--set", "panes.shown=Z"
    assert picture(ivcuda, scene, *figures, "--background", "transparent", mode="RGBA")[..., 3].min() == 255


def test_a_movie_has_the_frames_of_an_orbit_or_of_a_series(ivcuda, tmp_path):
    scene = ivcuda.scene("Material { diffuseColor 1 0.3 0 } Translation { translation 1 0 0 } Cube { width 6 }")
    name = "-i $(a b) %d.mp4"
    size = "--size", "97x64"
    assert ivcuda.call("render", scene, "--orbit", "360", "--frames", "8", *size, f"--output={name}") == 0
    decode = ["ffmpeg", "-loglevel", "error", "-i", tmp_path / name, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    frames = np.frombuffer(subprocess.check_output(decode), "u1").reshape(8, 64, 98, 3)[:, :, :97]
    for frame in (0, 1, 2):
        assert np.abs(frames[frame] - picture(ivcuda, scene, *size, "--orbit", str(45 * frame))).mean() < 4
    assert np.abs(frames[2] - frames[0].astype(int)).mean() > 10

    nibabel.save(
        nibabel.Nifti1Image(np.ones((9, 8, 1, 1), "f4") * np.float32([0, 1, 2, 3, 4]), np.eye(4)), tmp_path / "t.nii"
    )
    assert ivcuda.call("render", "t.nii", "--set", "colors.range=0 4", *size, "-o", "t.gif") == 0
    assert ivcuda.messages == ""
    with Image.open(tmp_path / "t.gif") as movie:
        greys = [movie.seek(frame) or movie.convert("L").getpixel((48, 32)) for frame in range(movie.n_frames)]
    assert_allclose(greys, [0, 64, 128, 191, 255], atol=2)

    assert ivcuda.call("render", scene, "--orbit", "360", "--frames", "12", "--fps", "60", *size, "-o", "t.gif") == 0
    with Image.open(tmp_path / "t.gif") as movie:
        assert {movie.seek(frame) or movie.info["duration"] for frame in range(movie.n_frames)} == {20}


def test_a_movie_that_fails_leaves_the_old_one(ivcuda, tmp_path, monkeypatch):
    scene = ivcuda.scene("Cube { }")
    (tmp_path / "a.mp4").write_text("old")
    assert ivcuda.call("render", scene, "-o", "a.mp4") == 2
    monkeypatch.setenv("PATH", str(tmp_path))
    assert ivcuda.call("render", scene, "--orbit", "360", "-o", "a.mp4") == 1
    assert "needs the program ffmpeg" in ivcuda.messages
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\necho no codec >&2\nexit 1\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    assert ivcuda.call("render", scene, "--orbit", "360", "-o", "a.mp4") == 1
    assert "no codec" in ivcuda.messages
    assert (tmp_path / "a.mp4").read_text() == "old"


@pytest.fixture
def batch(ivcuda, tmp_path, noise):
    arrays = {name: noise((6, 7, 8 + number), "f4") + number for number, name in enumerate(["a", "b.1", "c {stem}"])}
    for name, values in arrays.items():
        np.save(tmp_path / f"{name}.npy", values)
    (tmp_path / "scenes").mkdir()
    text = 'DEF blur SoCudaGaussian { input DEF scan SoCudaFile { filename "none.npy" } }'
    return ivcuda.scene(text, "scenes/blur.iv"), arrays


def test_a_batch_goes_on_past_a_bad_file(ivcuda, tmp_path, batch, device):
    scene, arrays = batch
    ivcuda.device = device
    files = [f"{name}.npy" for name in arrays]
    (tmp_path / "cut.npy").write_bytes((tmp_path / "a.npy").read_bytes()[:-9])
    each = "--each", "scan", "gone.npy", files[0], "cut.npy", *files[1:]
    assert (
        ivcuda.call("run", scene, *each, "--set", "blur.sigma=2", "--print", "blur", "--save", "blur={stem}_blur.npy")
        == 1
    )
    assert all(words in ivcuda.messages for words in ('"gone.npy" has failed', '"cut.npy" has failed', "2 of 5 files"))
    assert [json.loads(line)["file"] for line in ivcuda.output.splitlines()] == files
    assert len(list(tmp_path.glob("*_blur.npy"))) == 3
    for name, values in arrays.items():
        assert_allclose(np.load(tmp_path / f"{name}_blur.npy"), ndimage.gaussian_filter(values, 2), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("{stem}.npy", "reads"), ("{stem}.1.npy", "reads"), ("out.npy", "needs {stem}"), ("none/{stem}.npy", "none/")],
)
def test_a_batch_replaces_none_of_its_files(ivcuda, tmp_path, batch, name, cause):
    np.save(tmp_path / "b.npy", batch[1]["a"])
    before = {path: path.read_bytes() for path in tmp_path.glob("*.npy")}
    assert ivcuda.call("run", batch[0], "--each", "scan", "b.npy", "b.1.npy", "--save", f"blur={name}") != 0
    assert cause in ivcuda.messages
    assert {path: path.read_bytes() for path in tmp_path.glob("*.npy")} == before
