"""The levels of TIFF pyramids, against tifffile and GDAL."""

import numpy as np
import rasterio
import tifffile
from numpy.testing import assert_allclose, assert_array_equal


def matrix_of(facts):
    return np.reshape(facts["matrix"], (4, 4))


def edges_of(facts):
    """The world's places of the outer corners of the first and the last sample."""
    return matrix_of(facts)[:3] @ np.transpose([[-0.5, -0.5, -0.5, 1], [*np.subtract(facts["dimensions"], 0.5), 1]])


def write_ome(path, values):
    with tifffile.TiffWriter(path, ome=True) as file:
        file.write(values[0, 0, 0, :9], metadata={"Name": "label"})
        sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 2}
        options = {"tile": (16, 32), "photometric": "minisblack", "compression": "zlib"}
        file.write(values, subifds=2, metadata={"axes": "TZCYX", "Name": "scan", **sizes}, **options)
        for step in (2, 4):
            file.write(values[..., ::step, ::step], subfiletype=1, **options)
    return path


def test_omes_subdirectories(ivcuda, tmp_path, noise):
    path = write_ome(tmp_path / "a.ome.tif", noise((2, 3, 2, 75, 101), "u2"))
    assert ivcuda.info(path)["levels"] == 1
    full = ivcuda.info(path, array="scan")
    assert full["levels"] == 3
    for level in range(3):
        expected = tifffile.imread(path, series=1, level=level)
        assert_array_equal(ivcuda.read(path, array="scan", level=level, frame=1), np.moveaxis(expected[1], 1, -1))
        assert_allclose(edges_of(ivcuda.info(path, array="scan", level=level)), edges_of(full), atol=1e-9)
    assert_array_equal(ivcuda.read(path, array="scan", level=2, channel=1), expected[0, :, 1])
    assert "there is no level 3: the first is 0, and the last is 2" in ivcuda.refusal(path, array="scan", level=3)


def test_a_box_of_a_level(ivcuda, tmp_path, noise):
    values = noise((1, 3, 1, 150, 300), "u2")
    write_ome(tmp_path / "a.tif", values)
    scene = ivcuda.scene("""DEF box SoCudaExtract { origin 37 21 1  size 70 30 2
        input SoCudaFile { filename "a.tif"  array "scan"  level 1 } }""")
    assert ivcuda.call("run", scene, "--memory", "32K", "--save", "box=box.npy") == 0, ivcuda.messages
    assert_array_equal(np.load(tmp_path / "box.npy"), values[0, 1:, 0, ::2, ::2][:, 21:51, 37:107])


def test_gdals_overviews(ivcuda, tmp_path, noise):
    path, values = tmp_path / "a.tif", noise((1, 75, 101), "i2")
    place = {"crs": "EPSG:32632", "transform": rasterio.Affine(30, 0, 5e5, 0, -20, 4e6)}
    with rasterio.open(path, "w", "GTiff", 101, 75, 1, dtype="int16", nodata=values[0, 0, 0], **place) as file:
        file.write(values)
        file.write_mask(values[0] != values[0, 0, 0])
        file.scales = [0.5]
        file.build_overviews([2, 8])
    for level in (1, 2):
        facts = ivcuda.info(path, level=level)
        assert (facts["levels"], facts["space"]) == (3, "EPSG:32632")
        with rasterio.open(path, overview_level=level - 1) as file:
            assert_array_equal(
                ivcuda.read(path, level=level), file.read(1, masked=True).astype("f4").filled(np.nan) / 2
            )
            assert_allclose((matrix_of(facts) @ [3, 5, 0, 1])[:2], file.xy(5, 3), rtol=1e-12)


def test_reduced_pages_of_a_stack(ivcuda, tmp_path, noise):
    path, values = tmp_path / "a.tif", noise((5, 40, 60), "u1")
    with tifffile.TiffWriter(path) as file:
        file.write(values)
        for reduced in (values[:, ::4, ::4], values[0, ::5, ::5], values[:, :10, :30], values[:, ::2, ::2]):
            file.write(reduced, subfiletype=1)
    assert ivcuda.info(path)["levels"] == 3
    assert_array_equal(ivcuda.read(path, level=1), values[:, ::2, ::2])
    assert_array_equal(ivcuda.read(path, level=2), values[:, ::4, ::4])


def test_a_slide_of_aperios(ivcuda, tmp_path, noise):
    path, values = tmp_path / "a.svs", noise((128, 192, 3), "u1")
    options = {"description": "Aperio Image Library\n192x128|AppMag = 20|MPP = 0.499", "metadata": None}
    with tifffile.TiffWriter(path) as file:
        file.write(values, tile=(32, 32), **options)
        file.write(values[::8, ::8], **options)
        file.write(values[::4, ::4], tile=(32, 32), **options)
        file.write(values[:20, :20], subfiletype=1, **options)
    facts = ivcuda.info(path, level=1)
    assert (facts["levels"], facts["axisUnits"][0]) == (2, "um")
    assert_allclose(matrix_of(facts)[0, 0], 4 * 0.499)
    assert_array_equal(ivcuda.read(path, level=1), tifffile.imread(path, level=1))


def test_a_damaged_level_leaves_the_full_image(ivcuda, tmp_path, noise):
    path, values = tmp_path / "a.tif", noise((40, 60), "u1")
    with tifffile.TiffWriter(path) as file:
        file.write(values, subifds=1)
        file.write(values[::2, ::2], subfiletype=1)
    path.write_bytes(path.read_bytes()[:-100])
    assert_array_equal(ivcuda.read(path), values)
    assert "was left out: the file is truncated" in ivcuda.messages
