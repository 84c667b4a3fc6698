"""Other programs read what we write, with the same values and orientation."""

import subprocess

import meshio
import nibabel
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8", "c8", "c16"]
MIRRORED = np.array([[0, -0.6, -2.4, 10], [2, 0, 0, -20], [0, 0.8, -1.8, 30], [0, 0, 0, 1]])


@pytest.fixture
def saved(ivcuda, tmp_path):
    def save(array, name):
        np.save(tmp_path / "source.npy", array)
        return ivcuda.convert(tmp_path / "source.npy", name, matrix=" ".join(map(str, MIRRORED.T.ravel())))

    return save


def unu(*arguments):
    return subprocess.run(["teem-unu", *arguments], capture_output=True, check=True).stdout


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(5, 6, 7), (5, 6, 7, 2)])
def test_volume(saved, noise, dtype, shape):
    volume = noise(shape, dtype)
    assert np.load(saved(volume, "a.npy")).tobytes() == volume.tobytes()

    image = nibabel.load(saved(volume, "a.nii.gz"))
    assert image.get_data_dtype() == dtype
    assert_array_equal(np.asarray(image.dataobj).squeeze().swapaxes(0, 2), volume)
    assert_allclose(image.get_sform(coded=True)[0], MIRRORED, atol=1e-6)
    assert_allclose(image.get_qform(coded=True)[0], MIRRORED, atol=1e-5)

    with tifffile.TiffFile(saved(volume, "a.tif")) as file:
        assert file.asarray().dtype == dtype
        assert_array_equal(file.asarray(), volume)
        assert_allclose(file.geotiff_metadata["ModelTransformation"], MIRRORED, atol=1e-6)
        assert_allclose(file.pages[0].resolution, (0.5, 1), rtol=1e-6)

    header, data = unu("save", "-f", "nrrd", "-e", "raw", "-i", saved(volume, "a.nrrd")).split(b"\n\n", 1)
    fields = dict(line.split(": ", 1) for line in header.decode().splitlines() if ": " in line)
    vectors = f"{fields['space directions']} {fields['space origin']}".replace("none", "").split()
    assert data == volume.tobytes()
    assert fields["sizes"].endswith("7 6 5")
    assert fields["space dimension"] == "3"
    assert_allclose([np.fromstring(vector[1:-1], sep=",") for vector in vectors], MIRRORED[:3].T, atol=1e-6)


def test_long_and_coloured_nifti(saved, noise):
    row = noise((40000,), "i2")
    assert_array_equal(np.asarray(nibabel.load(saved(row, "a.nii")).dataobj).ravel(), row)
    colours = noise((5, 6, 7, 3), "u1")
    assert_array_equal(np.asarray(nibabel.load(saved(colours, "b.nii")).dataobj)["G"].T, colours[..., 1])


def test_imagej_stack(saved, noise):
    with tifffile.TiffFile(saved(noise((5, 7, 9), "u1"), "a.tif")) as file:
        assert file.imagej_metadata["spacing"] == pytest.approx(3)
        assert file.series[0].axes == "ZYX"
        assert file.series[0].dataoffset is not None


@pytest.mark.parametrize("name", ["b.png", "b.tif"])
@pytest.mark.parametrize(
    ("shape", "dtype"), [((6, 7), "u1"), ((6, 7), "u2"), ((6, 7, 2), "u1"), ((6, 7, 3), "u1"), ((6, 7, 4), "u1")]
)
def test_picture(ivcuda, tmp_path, noise, name, shape, dtype):
    picture = noise(shape, dtype)
    Image.fromarray(picture).save(tmp_path / "a.png")
    assert_array_equal(Image.open(ivcuda.convert(tmp_path / "a.png", name)), picture)


def test_points_and_mesh(ivcuda, saved, tmp_path, noise):
    points, triangles = noise((50, 3), "f4"), np.arange(48, dtype="i4").reshape(-1, 3)
    assert_array_equal(meshio.read(saved(points.astype("f8"), "a.ply")).points, points)
    colours = dict(zip(["red", "green", "blue"], noise((3, 50), "u1"), strict=True))
    meshio.Mesh(points, [("triangle", triangles)], colours).write(tmp_path / "b.ply")
    mesh = meshio.read(ivcuda.convert(tmp_path / "b.ply", "c.ply", node="mesh"))
    assert_array_equal(mesh.points, points)
    assert_array_equal(mesh.cells_dict["triangle"], triangles)
    assert_array_equal(mesh.point_data["green"], colours["green"])
    ivcuda.convert(tmp_path / "b.ply", "d.ply")
    assert "vertices only" in ivcuda.messages
