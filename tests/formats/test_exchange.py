"""What other fields' programs trade in: LAS, MetaImage, STL, OBJ, MRC and SEG-Y, against their libraries."""

import ctypes
import zlib

import laspy
import meshio
import mrcfile
import numpy as np
import pytest
import segyio
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from rasterio.crs import CRS

LAS_ARRAYS = {
    "intensity": "intensity",
    "classification": "classification",
    "returnNumber": "return_number",
    "numberOfReturns": "number_of_returns",
    "pointSource": "point_source_id",
    "gpsTime": "gps_time",
    "infrared": "nir",
}


def survey(version, form):
    header = laspy.LasHeader(version=version, point_format=form)
    header.scales, header.offsets = [0.001, 0.002, 0.01], [5e5, 5e6, -3]
    header.add_extra_dim(laspy.ExtraBytesParams("more", "u2"))
    points = laspy.ScaleAwarePointRecord.zeros(300, header=header)
    points.array.view("u1")[:] = np.random.default_rng(1).integers(0, 256, points.array.nbytes)
    if "gps_time" in points.array.dtype.names:
        points.gps_time = np.arange(300) / 7
    return laspy.LasData(header, points)


def assert_same_points(ivcuda, path, cloud):
    assert_allclose(ivcuda.read(path), cloud.xyz, rtol=0, atol=1e-8)
    has = set(cloud.point_format.dimension_names)
    arrays = {ours: cloud[theirs] for ours, theirs in LAS_ARRAYS.items() if theirs in has}
    if "red" in has:
        arrays["colors"] = np.c_[cloud.red, cloud.green, cloud.blue]
    assert set(ivcuda.info(path)["arrays"]) == {"vertices", *arrays}
    for name, expected in arrays.items():
        assert_array_equal(ivcuda.read(path, array=name), expected)


@pytest.mark.parametrize(("version", "form"), [("1.2", 0), ("1.2", 2), ("1.2", 3), ("1.3", 5), ("1.4", 6), ("1.4", 10)])
def test_las(ivcuda, tmp_path, version, form):
    path, cloud = tmp_path / "a.las", survey(version, form)
    cloud.write(path)
    assert_same_points(ivcuda, path, cloud)
    path.write_bytes(path.read_bytes()[:-9])
    assert "room for 299 of its 300 points" in ivcuda.refusal(path)


@pytest.mark.parametrize(("version", "form"), [("1.2", 3), ("1.4", 8)])
def test_laz_is_read_or_names_the_library_that_it_needs(ivcuda, tmp_path, version, form):
    path, cloud = tmp_path / "a.laz", survey(version, form)
    cloud.write(path)
    try:
        ctypes.CDLL("liblaszip.so.8")
    except OSError:
        assert "install LASzip" in ivcuda.refusal(path)
        return
    assert_same_points(ivcuda, path, cloud)
    path.write_bytes(path.read_bytes()[:-900])
    assert "truncated" in ivcuda.refusal(path)


@pytest.mark.parametrize(
    ("system", "version", "space", "unit"),
    [
        ("EPSG:25832+7837", "WKT1_GDAL", "EPSG:25832", "m,m,m"),
        ("EPSG:26910+6360", "WKT1_GDAL", "EPSG:26910", "m,m,"),
        ("EPSG:25832", "WKT2_2019", "EPSG:25832", "m,m,m"),
        ("EPSG:2994", "WKT1_GDAL", "EPSG:2994", ",,"),
        ("EPSG:4326", "WKT2_2019", "EPSG:4326", "degree,degree,"),
    ],
)
def test_a_survey_names_its_projection(ivcuda, tmp_path, system, version, space, unit):
    cloud = survey("1.4", 6)
    cloud.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(CRS.from_string(system).to_wkt(version=version)))
    cloud.write(tmp_path / "a.las")
    facts = ivcuda.info(tmp_path / "a.las")
    assert (facts["space"], ",".join(facts["axisUnits"])) == (space, unit)


def test_a_survey_is_drawn_in_the_colors_of_its_classes(ivcuda, tmp_path):
    cloud = survey("1.2", 0)
    for kind, color in ((0, (1, 1, 1)), (9, (80 / 255, 150 / 255, 1))):
        cloud.classification[:] = kind
        cloud.write(tmp_path / "a.las")
        path = ivcuda.render(tmp_path / "a.las", "--set", "data.array=classification")
        pixels = np.asarray(Image.open(path).convert("RGB")).reshape(-1, 3)
        brightest = pixels[pixels.sum(1).argmax()]
        assert brightest.max() > 150
        assert_allclose(brightest / brightest.max(), color, atol=0.03)


@pytest.mark.parametrize("storage", ["local", "compressed", "detached", "moved", "text", "list", "pattern"])
def test_metaimage(ivcuda, tmp_path, noise, storage):
    values = noise((3, 4, 5), "i2")
    raw = values.astype(">i2").tobytes()
    (tmp_path / "a b.raw").write_bytes(b"skip" + raw)
    for z in range(3):
        (tmp_path / f"s{z + 1}").write_bytes(raw[40 * z : 40 * z + 40])
    end = {
        "local": b"ElementDataFile = LOCAL\n" + raw,
        "compressed": b"CompressedData = True\nElementDataFile = LOCAL\n" + zlib.compress(raw),
        "detached": b"HeaderSize = -1\nElementDataFile = a b.raw",
        "text": b"BinaryData = False\nElementDataFile = LOCAL\n" + " ".join(map(str, values.flat)).encode(),
        "list": b"ElementDataFile = LIST\ns1\ns2\ns3\n",
        "pattern": b"ElementDataFile = s%d",
        "moved": b'HeaderSize = 4\nElementDataFile = "D:\\scans\\a b.raw"',
    }[storage]
    (tmp_path / "a.mhd").write_bytes(
        b"ObjectType = Image\nNDims = 3\nBinaryDataByteOrderMSB = True\nTransformMatrix = 0 1 0 -1 0 0 0 0 1\n"
        b"Offset = 7 8 9\nElementSpacing = 2 3 4\nDimSize = 5 4 3\nElementType = MET_SHORT\n" + end
    )
    assert_array_equal(ivcuda.read(tmp_path / "a.mhd"), values, strict=True)
    assert ivcuda.facts["matrix"][:3] == [[0, 3, 0, -7], [-2, 0, 0, -8], [0, 0, 4, 9]]
    assert (ivcuda.facts["space"], ivcuda.facts["axisUnits"], ivcuda.messages) == ("RAS", ["mm"] * 3, "")


@pytest.mark.parametrize(("name", "kind"), [("a.stl", "stl"), ("a.stl", "stl_ascii"), ("a.obj", "obj")])
def test_meshes_are_read(ivcuda, tmp_path, name, kind):
    ball, path = trimesh.creation.icosphere(3), tmp_path / name
    ball.export(path, kind)
    if kind == "stl":
        path.write_bytes(b"solid by its first word, and with no count".ljust(84, b"\0") + path.read_bytes()[84:])
    vertices = ivcuda.read(path)
    assert len(vertices) == len(ball.vertices)
    assert_allclose(vertices[ivcuda.read(path, array="indices")], ball.triangles, atol=1e-7)
    if kind != "obj":
        ball.export(path, kind)
        path.write_bytes(path.read_bytes()[:-60])
        assert "truncated" in ivcuda.refusal(path)


def test_obj_as_modellers_write_it(ivcuda, tmp_path):
    path = tmp_path / "a.obj"
    text = (
        "# SPACE=LPS\nmtllib a.mtl\no L\nv 0 0 0 1 0 0\nv 2 0 0 0 1 0\nv 2 1 0 0 0 1 # corner\nv 1 1 0 1 1 1\n"
        "v 1 2 0 0 0 0\nv 0 2 0 0 0 0.5\nvt 0 0\nvt 1 1\nvn 0 0 1\nf 3/1/1 4/1/1 5/1/1 \\\n -1/1/1 1/1/1 2/1/1\n"
    )
    path.write_text(text)
    mesh = trimesh.Trimesh(ivcuda.read(path), ivcuda.read(path, array="indices"))
    assert (mesh.area, mesh.bounds[0].tolist()) == (3, [-2, -2, 0])
    assert ivcuda.read(path, array="colors")[5].tolist() == [0, 0, 0.5]
    path.write_text(text + "f 1/2/1 2/2/1 3/2/1\n")
    assert ivcuda.info(path)["arrays"] == ["vertices", "normals", "colors", "indices"]
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvn -1.#IND00 -1.#IND00 -1.#IND00\nf 1/1/1 2/2/1 3/3/1\n")
    assert ivcuda.info(path)["arrays"] == ["vertices", "indices"]
    for line, cause in (("f 1 2 7", "the vertex 7, and there are 6"), ("f 1 2", "line 15 ends"), ("v 1 x 2", '"x"')):
        path.write_text(text + line)
        assert cause in ivcuda.refusal(path)


def placed(ivcuda, values, matrix, fields=""):
    np.save(ivcuda.folder / "a.npy", values)
    numbers = " ".join(map(str, np.r_[matrix, [[0, 0, 0, 1]]].T.flat))
    return f'DEF data SoCudaFile {{ filename "a.npy"  components 1  matrix {numbers}  {fields} }}'


@pytest.mark.filterwarnings("ignore:overflow")  # meshio first takes STL in text for binary.
@pytest.mark.parametrize(
    ("unit", "millimetres", "origin"), [("mm", 1, 10), ("um", 1e-3, 10), ("angstrom", 1, 10), ("", 1, 2**23)]
)
def test_a_surface_goes_to_a_printer_in_millimetres(ivcuda, unit, millimetres, origin):
    cube = np.pad(np.ones((4, 4, 4), "u1"), 2)
    array = placed(ivcuda, cube, [[-2, 0, 0, origin], [0, 1, 0, 0], [0, 0, 1, 0]], f'lengthUnit "{unit}"')
    scene = ivcuda.scene(f"DEF surface SoCudaIsosurface {{ level 0.3  input {array} }}")
    reference = trimesh.load(ivcuda.convert(scene, "a.ply", "surface"), process=False)
    for name, scale in (("a.stl", millimetres), ("a.obj", 1)):
        path = ivcuda.convert(scene, name, "surface")
        mesh, other = trimesh.load(path, force="mesh"), meshio.read(path)
        assert mesh.is_watertight
        assert mesh.volume == pytest.approx(reference.volume * scale**3, rel=1e-3)
        for triangles in (mesh.triangles, other.points[other.cells[0].data]):
            assert_allclose(triangles, reference.triangles * scale, rtol=0, atol=1e-5 * scale)
        assert ivcuda.info(path)["axisUnits"][0] == (unit if name == "a.obj" else "mm" if unit in ("mm", "um") else "")


def places_of(values, matrix):
    """Each value with its place, in the order of the values."""
    order = np.argsort(values, axis=None)
    indices = np.array(np.unravel_index(order, values.shape))[::-1]
    return np.r_[[values.flat[order]], np.array(matrix)[:3] @ np.r_[indices, [np.ones(values.size)]]]


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "u2", "u4", "f4", "f8"])
def test_mrcfile_reads_a_map_in_angstroms(ivcuda, dtype):
    values = np.arange(60, dtype=dtype).reshape(3, 4, 5)
    scene = ivcuda.scene(
        placed(ivcuda, values, [[0.25, 0, 0, 1], [0, -0.5, 0, 2], [0, 0, 2, 3]], 'lengthUnit "nm"  meaning LABELS')
    )
    path = ivcuda.convert(scene, "a.mrc")
    assert mrcfile.validate(path)
    with mrcfile.open(path) as found:
        assert_array_equal(found.data, values[:, ::-1])
        assert (found.voxel_size.tolist(), found.header.origin.tolist()) == ((2.5, 5, 20), (10, 5, 30))
    assert ivcuda.info(path)["meaning"] == "LABELS"


def test_the_name_of_an_mrc_file_tells_its_kind(ivcuda):
    scene = ivcuda.scene(placed(ivcuda, np.ones((3, 4, 5), "f4"), [[2, 0, 0, -20], [0, 2, 0, 10], [0, 0, 2, 0]]))
    with mrcfile.open(ivcuda.convert(scene, "a.ccp4")) as found:
        assert (found.nstart.tolist(), found.header.origin.tolist()) == ((-10, 5, 0), (0, 0, 0))
    path = ivcuda.convert(scene, "a.mrcs")
    assert mrcfile.validate(path)
    with mrcfile.open(path) as found:
        assert (found.is_image_stack(), found.voxel_size.tolist()) == (True, (2, 2, 2))
    ivcuda.read(path)
    assert "separate images" in ivcuda.messages


@pytest.mark.parametrize("origin", [[2, -6, 9], [0.3, 0.1, 0.2]])
def test_a_crystal_keeps_its_cell(ivcuda, origin):
    values = np.arange(60, dtype="f4").reshape(3, 4, 5)
    matrix = np.c_[[[1, -2, 0], [0, 0, 2], [-3, 0, 0]], origin]
    found = ivcuda.read(ivcuda.convert(ivcuda.scene(placed(ivcuda, values, matrix)), "a.ccp4"))
    assert_allclose(places_of(found, ivcuda.facts["matrix"]), places_of(values, matrix), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "value", "turn", "cause"),
    [
        ("a.mrc", 1, 0.1, "turned"),
        ("a.mrc", 2**24 + 1, 0, "16777217"),
        ("a.sgy", 1, 0.1, "turned"),
        ("a.stl", 1, 0, "for a shape"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(ivcuda, name, value, turn, cause):
    scene = ivcuda.scene(
        placed(ivcuda, np.full((3, 4, 5), value, "u4"), [[1, -turn, 0, 0], [turn, 1, 0, 0], [0, 0, 1, 0]])
    )
    assert ivcuda.call("run", scene, "--save", f"data={name}") == 1
    assert cause in ivcuda.messages
    assert not (ivcuda.folder / name).exists()


@pytest.mark.parametrize("endian", ["big", "little"])
def test_segy_keeps_the_headers_of_its_source(ivcuda, tmp_path, noise, endian):
    values, spec = noise((3, 4, 20), "f4"), segyio.spec()
    spec.ilines, spec.xlines, spec.samples = [10, 12, 14], [7, 6, 5, 4], 100 + 2 * np.arange(20)
    spec.format, spec.sorting, spec.endian, spec.iline, spec.xline = 1, 2, endian, 9, 21
    with segyio.create(tmp_path / "a.sgy", spec) as source:
        source.text[0], source.trace = b"C 1 A SURVEY".ljust(3200), values.reshape(12, 20)
        for trace in range(12):
            lines = {9: spec.ilines[trace // 4], 21: spec.xlines[trace % 4]}
            source.header[trace] = {**lines, 181: 5000 + trace, 185: 77 * trace, 71: -10, 109: 100, 115: 20, 117: 2000}
    file = 'SoCudaFile { filename "a.sgy"  inlineByte 9  crosslineByte 21 }'
    whole = ivcuda.convert(ivcuda.scene(f'DEF data SoCudaCalculator {{ a {file} expression "2 * a" }}'), "whole.sgy")
    part = ivcuda.convert(
        ivcuda.scene(f"DEF data SoCudaExtract {{ input {file} origin 3 1 1  step 2 1 1 }}"), "part.sgy"
    )
    faster = file.replace("}", "matrix 0.001 0 0 0  0 -1 0 0  0 0 2 0  0.1 7 10 1 }")
    with segyio.open(
        ivcuda.convert(ivcuda.scene("DEF data " + faster), "fast.sgy"), "r", 9, 21, endian=endian
    ) as found:
        assert (found.samples[1], found.attributes(181)[3]) == (101, 5003)
    options = {"iline": 9, "xline": 21, "endian": endian}
    with segyio.open(tmp_path / "a.sgy", **options) as source, segyio.open(whole, **options) as found:
        assert found.text[0] == source.text[0]
        assert [dict(header) for header in found.header] == [dict(header) for header in source.header]
        assert_array_equal(segyio.cube(found), 2 * segyio.cube(source))
        with segyio.open(part, **options) as box:
            assert_array_equal(segyio.cube(box), segyio.cube(source)[1:, 1:, 3::2])
            assert_array_equal(box.samples, source.samples[3::2])
            assert box.attributes(181)[:].tolist() == [5005, 5006, 5007, 5009, 5010, 5011]


def test_segy_of_an_array_numbers_its_lines_and_leaves_missing_traces_out(ivcuda, noise):
    values = noise((3, 4, 20), "f4")
    matrix = [[0.5, 0, 0, 2.5], [0, 2, 0, 100], [0, 0, 1, 30]]
    with segyio.open(ivcuda.convert(ivcuda.scene(placed(ivcuda, values, matrix)), "a.sgy")) as found:
        assert_array_equal(segyio.cube(found), values)
        assert (found.ilines.tolist(), found.xlines.tolist()) == ([30, 31, 32], [100, 102, 104, 106])
        assert_allclose(found.samples, 2.5 + 0.5 * np.arange(20))
        assert found.text[0].startswith(b"C 1 WRITTEN BY INVENTORCUDA")
    values[1, 2] = np.nan
    path = ivcuda.convert(ivcuda.scene(placed(ivcuda, values, matrix)), "a.sgy")
    assert path.stat().st_size == 3600 + 11 * 320
    assert_array_equal(ivcuda.read(path), values)
