"""TIFF, PNG and grids mean here what they mean to their own libraries, before and after saving."""

import numpy as np
import pytest
import rasterio
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps
from rasterio.transform import Affine

PLACE = Affine(30, 0, 500000, 0, -30, 5400000)
SAID = ["type", "dimensions", "components", "meaning", "axisUnits", "space", "names", "colors"]


def said(facts):
    return {key: facts.get(key) for key in SAID}


def spacing(facts):
    return np.linalg.norm(np.array(facts["matrix"])[:3, :3], axis=0)


def write_map(path, bands, crs="EPSG:32632", **options):
    count, height, width = bands.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, crs, PLACE, bands.dtype, **options) as file:
        file.write(bands)
    return path


def write_ome(path, values, *images):
    xml = "".join(
        f'<Image ID="Image:{n}" Name="{name}"><Pixels DimensionOrder="XYZCT" Type="uint8" SizeX="8" SizeY="6" '
        f'SizeC="1" SizeZ="{slices}" SizeT="{times}" PhysicalSizeX="0.5" PhysicalSizeY="0.5" PhysicalSizeZ="2000" '
        f'PhysicalSizeZUnit="nm">{data}</Pixels></Image>'
        for n, (name, slices, times, data) in enumerate(images)
    )
    xml = f'<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="me">{xml}</OME>'
    pages = np.array([np.full((6, 8), value, "u1") for value in values])
    tifffile.imwrite(path, pages, photometric="minisblack", description=xml, metadata=None)
    return path


def test_ome_places_its_pages(ivcuda, tmp_path):
    places = "".join(f'<TiffData IFD="{page}" FirstZ="{z}"/>' for page, z in enumerate([2, 0, 3, 1]))
    path = write_ome(tmp_path / "a.tif", [30, 10, 40, 20], ("Hot Pixels > 3", 4, 1, places))
    assert list(ivcuda.read(path)[:, 0, 0]) == [10, 20, 30, 40]
    assert_allclose(spacing(ivcuda.facts), [0.5, 0.5, 2])
    assert ivcuda.facts["axisUnits"] == ["um"] * 3


def test_ome_images_are_arrays(ivcuda, tmp_path):
    wells = [(f"well {n}", 3, 1, f'<TiffData IFD="{3 * n}" PlaneCount="3"/>') for n in range(2)]
    path = write_ome(tmp_path / "a.tif", range(6), *wells)
    assert list(ivcuda.read(path)[:, 0, 0]) == [0, 1, 2]
    assert "well 1" in ivcuda.messages
    assert list(ivcuda.read(path, array="well 1")[:, 0, 0]) == [3, 4, 5]
    assert ivcuda.info(path)["arrays"] == ["well 0", "well 1"]
    assert "well 0" in ivcuda.refusal(path, array="well 2")


def test_ome_that_lacks_planes_keeps_its_axes(ivcuda, tmp_path):
    stopped = write_ome(tmp_path / "a.tif", range(7), ("a", 3, 5, "<TiffData/>"))
    assert list(ivcuda.read(stopped, frame=1)[:, 0, 0]) == [3, 4, 5]
    assert ivcuda.facts["frames"] == 2
    parts = "".join(
        f'<TiffData FirstT="{t}" PlaneCount="3"><UUID>{file}</UUID></TiffData>'
        for t, file in enumerate(["other", "me"])
    )
    assert list(ivcuda.read(write_ome(tmp_path / "b.tif", range(3), ("b", 3, 2, parts)))[:, 0, 0]) == [0, 1, 2]
    assert "promises 6 pages" in ivcuda.messages


@pytest.mark.parametrize("flavour", ["imagej", "ome", "shaped"])
@pytest.mark.parametrize(("slices", "channels"), [(3, 2), (3, 6), (1, 6)])
def test_channel_and_frame(ivcuda, tmp_path, noise, flavour, slices, channels):
    stack = noise((2, slices, channels, 6, 7), "u2")
    tifffile.imwrite(tmp_path / "a.tif", stack, photometric="minisblack", metadata={"axes": "TZCYX"}, **{flavour: True})
    assert_array_equal(ivcuda.read(tmp_path / "a.tif", channel=1, frame=1), stack[1, :, 1].squeeze())
    assert [ivcuda.facts[key] for key in ["frames", "channels", "meaning"]] == [2, channels, "VALUES"]
    assert ivcuda.info(tmp_path / "a.tif")["channels"] == channels
    assert f"no channel {channels}" in ivcuda.refusal(tmp_path / "a.tif", channel=channels)


def test_imagej_channels_are_saved_as_channels(ivcuda, tmp_path, noise):
    stack = noise((3, 2, 6, 7), "u2")
    tables = [np.outer(color, np.arange(256)).astype("u1") for color in [(0, 1, 0), (1, 0, 1)]]
    about = {"axes": "ZCYX", "unit": "\\u00B5m", "spacing": 2, "LUTs": tables}
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, resolution=(4, 4), metadata=about)
    first = ivcuda.info(tmp_path / "a.tif")
    assert [first["meaning"], first["axisUnits"], first["colors"]] == [
        "CHANNELS",
        ["um"] * 3,
        [[0, 255, 0], [255, 0, 255]],
    ]
    with tifffile.TiffFile(ivcuda.convert(tmp_path / "a.tif", "b.tif")) as file:
        assert file.series[0].axes == "ZCYX"
        assert_array_equal(file.asarray(), stack)
        assert_array_equal(file.imagej_metadata["LUTs"], tables)
        assert [file.imagej_metadata["unit"], file.imagej_metadata["spacing"], file.pages[0].resolution] == [
            "micron",
            2,
            (4, 4),
        ]
    for name in ["c.tif", "c.ome.tif", "c.nrrd", "c.nii.gz"]:
        again = ivcuda.info(ivcuda.convert(tmp_path / "a.tif", name))
        assert said(again) == said(first), name
        assert_allclose(again["matrix"], first["matrix"])


def test_names_of_channels_stay_text(ivcuda, tmp_path, noise):
    stack, names = noise((3, 2, 6, 7), "f8"), ['<a b="c">&amp;', "Grün\\"]
    about = {"axes": "ZCYX", "Channel": {"Name": names}, "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
    tifffile.imwrite(tmp_path / "a.ome.tif", stack, photometric="minisblack", metadata=about)
    names = ivcuda.info(tmp_path / "a.ome.tif")["names"]
    assert names[0].startswith('<a b="c">')
    assert ivcuda.info(tmp_path / "a.ome.tif", channel=1)["names"] == ["Grün\\"]
    for name in ["b.nrrd", "b.nii", "b.tif"]:
        assert ivcuda.info(ivcuda.convert(tmp_path / "a.ome.tif", name))["names"] == names
    pixels = tifffile.xml2dict(tifffile.tiffcomment(tmp_path / "b.tif"))["OME"]["Image"]["Pixels"]
    assert [channel["Name"] for channel in pixels["Channel"]] == names
    assert_array_equal(tifffile.imread(tmp_path / "b.tif"), stack)


@pytest.mark.parametrize(
    ("curve", "expected", "dtype"),
    [
        ({"cf": 0, "c0": -32768, "c1": 1}, lambda x: x - 32768, "i2"),
        ({"cf": 1, "c0": 1, "c1": 2, "c2": 0.5}, lambda x: 1 + 2 * x + x * x / 2, "f4"),
        ({"cf": 5, "c0": 3, "c1": 0.5}, lambda x: 3 * np.sqrt(x), "f4"),
    ],
)
def test_imagej_calibration(ivcuda, tmp_path, noise, curve, expected, dtype):
    stored = noise((6, 7), "u2")
    tifffile.imwrite(tmp_path / "a.tif", stored, imagej=True, metadata=curve)
    values = ivcuda.read(tmp_path / "a.tif")
    assert values.dtype == dtype
    assert_allclose(values, expected(stored.astype("f8")), rtol=1e-6)


def test_zero_for_white(ivcuda, tmp_path, noise):
    tifffile.imwrite(tmp_path / "a.tif", noise((6, 7), "u1"), photometric="miniswhite")
    assert_array_equal(ivcuda.read(tmp_path / "a.tif"), Image.open(tmp_path / "a.tif"))


def test_palette(ivcuda, tmp_path):
    colors = np.array([[200, 30, 30], [30, 200, 30], [30, 30, 200]])
    palette = np.zeros((3, 256), "u2")
    palette[:, :3] = 257 * colors.T
    indices = np.arange(3, dtype="u1").repeat(20)[None].repeat(40, axis=0)
    tifffile.imwrite(tmp_path / "a.tif", indices, photometric="palette", colormap=palette)
    assert_array_equal(ivcuda.read(tmp_path / "a.tif"), indices)
    assert_array_equal(Image.open(ivcuda.convert(tmp_path / "a.tif", "b.tif")).convert("RGB"), colors[indices])
    picture = np.asarray(Image.open(ivcuda.render(tmp_path / "a.tif", "--size", "120x80")))
    assert_allclose(picture[40, [25, 60, 95]], colors, atol=2)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("source", ["a.jpg", "a.png", "a.tif"])
def test_turned_pictures_stay_turned(ivcuda, tmp_path, noise, source, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(noise((6, 9, 3), "u1")).save(tmp_path / source, exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / source)))

    samples, matrix = ivcuda.read(tmp_path / source), np.array(ivcuda.facts["matrix"], int)
    y, x = np.indices(samples.shape[:2])
    right, up = (matrix[row, 0] * x + matrix[row, 1] * y + matrix[row, 3] for row in range(2))
    assert_array_equal(upright[::-1][up, right], samples)
    for name in ["b.png", "b.tif"]:
        assert_array_equal(ImageOps.exif_transpose(Image.open(ivcuda.convert(tmp_path / source, name))), upright)
        assert ivcuda.info(tmp_path / name)["matrix"] == matrix.tolist()


def test_resolution_is_in_millimetres(ivcuda, tmp_path, noise):
    tifffile.imwrite(tmp_path / "a.tif", noise((6, 7), "u1"), resolution=(254, 254), resolutionunit="inch")
    saved = ivcuda.convert(tmp_path / "a.tif", "b.tif")
    assert ivcuda.facts["axisUnits"] == ivcuda.info(saved)["axisUnits"] == ["mm"] * 3
    assert_allclose(spacing(ivcuda.facts), 0.1)
    assert Image.open(saved).info["dpi"] == pytest.approx((254, 254))


@pytest.mark.parametrize(
    ("dtype", "mark", "wide"), [("i2", -9999, "f4"), ("i4", -9999, "f8"), ("f4", -3.4028235e38, "f4")]
)
@pytest.mark.parametrize("crs", ["EPSG:32632", "EPSG:4326", "+proj=laea +lat_0=52 +lon_0=11 +ellps=GRS80"])
def test_map_keeps_its_projection_and_holes(ivcuda, tmp_path, dtype, mark, wide, crs):
    heights = np.arange(48).reshape(1, 6, 8).astype(dtype)
    heights[0, 0] = mark
    source = write_map(tmp_path / "a.tif", heights, crs, nodata=mark)
    values = ivcuda.read(source)
    assert values.dtype == wide
    assert_array_equal(values, np.where(heights == heights[0, 0, 0], np.nan, heights)[0])
    assert ivcuda.facts["axisUnits"][0] == ("degree" if crs == "EPSG:4326" else "m")
    assert ivcuda.facts["space"] == crs or crs.startswith("+")

    for saved in [ivcuda.convert(source, "b.tif"), ivcuda.convert(ivcuda.convert(source, "c.nrrd"), "c.tif")]:
        with rasterio.open(source) as before, rasterio.open(saved) as after:
            assert (after.crs, after.transform) == (before.crs, before.transform)
            assert_array_equal(after.read_masks(), before.read_masks())
        assert said(ivcuda.info(saved)) == said(ivcuda.info(source))


def test_bands_have_scales_and_names(ivcuda, tmp_path, noise):
    counts = noise((2, 6, 8), "u2")
    with rasterio.open(write_map(tmp_path / "a.tif", counts), "r+") as file:
        file.scales, file.offsets, file.descriptions = (0.1, 2), (100, 0), ("red & <b>", "NIR")
    assert_allclose(ivcuda.read(tmp_path / "a.tif"), np.dstack([counts[0] * 0.1 + 100, counts[1] * 2.0]), rtol=1e-6)
    assert [ivcuda.facts["meaning"], ivcuda.facts["names"]] == ["CHANNELS", ["red & <b>", "NIR"]]
    with rasterio.open(ivcuda.convert(tmp_path / "a.tif", "b.tif")) as file:
        assert file.descriptions == ("red & <b>", "NIR")


def test_no_data_comes_back_with_the_integers(ivcuda, tmp_path):
    heights = np.array([[[-9999, 0, 7]]], "i2")
    write_map(tmp_path / "a.tif", heights, nodata=-9999)
    scene = ivcuda.scene('DEF data SoCudaConvert { type INT16 input SoCudaFile { filename "a.tif" } }')
    with rasterio.open(ivcuda.convert(scene, "b.tif")) as file:
        assert file.nodata == -9999
        assert_array_equal(file.read(), heights)


def test_tiles_that_are_left_out_have_no_data(ivcuda, tmp_path):
    heights = np.full((1, 32, 32), -9999, "i2")
    heights[0, :16, :16] = 5
    write_map(tmp_path / "a.tif", heights, nodata=-9999, tiled=True, blockxsize=16, blockysize=16, sparse_ok=True)
    assert ivcuda.run(tmp_path / "a.tif") == 0
    assert [ivcuda.facts["mean"], ivcuda.facts["nanCount"]] == [5, 768]


def test_classes_with_no_data_keep_their_palette(ivcuda, tmp_path):
    classes = np.array([[[1, 2, 255, 1, 1]] * 2], "u1")
    with rasterio.open(write_map(tmp_path / "a.tif", classes, nodata=255), "r+") as file:
        file.write_colormap(1, {1: (255, 0, 0), 2: (0, 0, 255)})
    with rasterio.open(ivcuda.convert(tmp_path / "a.tif", "b.tif")) as file:
        assert ivcuda.facts["max"] == 2
        assert (file.nodata, file.colormap(1)[2][:3]) == (255, (0, 0, 255))
        assert_array_equal(file.read(), classes)


@pytest.mark.parametrize(
    "text",
    [
        "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\nNODATA_value null\nnull 2 3\n4 null 7\n",
        "ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\n-9999 2 3\n4 -9999 7\n",
        "north: 20\nsouth: 0\neast: 30\nwest: 0\nrows: 2\ncols: 3\n* 2 3\n4 * 7\n",
        "north:20\nsouth:0\neast:30\nwest:0\nrows:2\ncols:3\nnull: -1\ntype: int\n-1 2 3\n4 -1 7\n",
    ],
)
def test_grids_in_text(ivcuda, tmp_path, text):
    (tmp_path / "a.asc").write_text(text)
    assert_array_equal(ivcuda.read(tmp_path / "a.asc"), [[np.nan, 2, 3], [4, np.nan, 7]])
    with rasterio.open(ivcuda.convert(tmp_path / "a.asc", "b.tif")) as file:
        assert file.transform == Affine(10, 0, 0, 0, -10, 20)
    assert ivcuda.facts["space"] == ivcuda.info(tmp_path / "b.tif")["space"] == "map"


def test_a_missing_slice_moves_no_other(ivcuda, tmp_path):
    for number in [0, 1, 2, 4, 5]:
        Image.new("L", (6, 5), number).save(tmp_path / f"s{number}.png")
    assert_array_equal(ivcuda.read(tmp_path / "s*.png")[:, 0, 0], [0, 1, 2, np.nan, 4, 5])
    assert "missing" in ivcuda.messages
