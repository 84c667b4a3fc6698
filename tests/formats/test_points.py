"""Meshes, points and tables lose no column, colour or digit."""

import csv

import meshio
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
HALVES = [[0, 1, 2], [0, 2, 3]]
UTM = np.array([500000.1, 5400000.2, 300.3])


def text_of(rows):
    return "".join(" ".join(f"{number:.15g}" for number in row) + "\n" for row in rows)


def write_ply(path, vertices, faces, color_type="", comment="", face_colors=None):
    names = ["red", "green", "blue", "alpha"]
    header = ["ply", "format ascii 1.0", f"comment {comment}", f"element vertex {len(vertices)}"]
    header += [f"property double {name}" for name in "xyz"]
    header += [f"property {color_type} {name}" for name in names[: len(vertices[0]) - 3]]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    header += [f"property uchar {name}" for name in names[:3] if face_colors]
    rows = [[len(face), *face, *(face_colors[n] if face_colors else [])] for n, face in enumerate(faces)]
    path.write_text("\n".join([*header, "end_header\n"]) + text_of(vertices) + text_of(rows))
    return path


def saved_mesh(ivcuda, source, node="mesh"):
    return meshio.read(ivcuda.convert(source, "saved.ply", node=node))


def colors_of(mesh):
    return np.column_stack([mesh.point_data[name] for name in ["red", "green", "blue", "alpha"]])


@pytest.mark.parametrize(
    ("kind", "scale", "alpha"),
    [
        ("ushort", 1, []),
        ("int", 1, []),
        ("float", 1, []),
        ("ushort", 257, []),
        ("float", 1 / 255, []),
        ("uchar", 1, [0]),
        ("int", 1, [255]),
    ],
)
def test_colours_on_any_scale(ivcuda, tmp_path, kind, scale, alpha):
    vertices = np.hstack([SQUARE, [[120 * scale, 70 * scale, 30 * scale, *alpha]] * 4])
    assert_array_equal(
        colors_of(saved_mesh(ivcuda, write_ply(tmp_path / "a.ply", vertices, HALVES, kind))), [[120, 70, 30, 255]] * 4
    )


def test_colours_of_faces(ivcuda, tmp_path):
    colors = [[200, 30, 30], [30, 30, 200]]
    mesh = saved_mesh(ivcuda, write_ply(tmp_path / "a.ply", SQUARE, [range(4), [0, 1, 2]], face_colors=colors))
    assert_array_equal(
        colors_of(mesh)[mesh.cells_dict["triangle"]][..., :3], np.repeat(colors, [6, 3], axis=0).reshape(3, 3, 3)
    )


@pytest.mark.parametrize("start", range(8))
@pytest.mark.parametrize("way", [1, -1])
def test_concave_face(ivcuda, tmp_path, start, way):
    letter = np.array([[0, 0, 0], [3, 0, 0], [3, 0, 3], [2, 0, 3], [2, 0, 1], [1, 0, 1], [1, 0, 3], [0, 0, 3]])
    a, b, c = letter[
        ivcuda.read(write_ply(tmp_path / "a.ply", letter, [np.roll(range(8), start)[::way]]), array="indices").T
    ]
    areas = -way * np.cross(b - a, c - a)[:, 1] / 2
    assert (areas.sum(), areas.min() >= 0) == (7, True)


def test_places_on_a_map_are_saved_whole(ivcuda, tmp_path):
    places = UTM + SQUARE * 0.123
    assert_allclose(saved_mesh(ivcuda, write_ply(tmp_path / "a.ply", places, HALVES)).points, places, rtol=0, atol=1e-8)
    (tmp_path / "a.xyz").write_text(text_of(places))
    assert_allclose(saved_mesh(ivcuda, tmp_path / "a.xyz", "cloud").points, places, rtol=0, atol=1e-8)

    matrix = f"matrix 1 0 0 0 0 1 0 0 0 0 1 0 {text_of([UTM])} 1"
    scene = ivcuda.scene(
        f'DEF data SoCudaCalculator {{ dimensions 2 2 2 expression "x" {matrix} }}'
        "DEF wall SoCudaIsosurface { input USE data level 0.25 }"
        "DEF ground SoCudaHeightField { input SoCudaExtract { input USE data size 2 2 1 } }"
    )
    assert_allclose(saved_mesh(ivcuda, scene, "wall").points.min(axis=0) - UTM, [0.25, 0, 0], atol=1e-6)
    assert_allclose(saved_mesh(ivcuda, scene, "ground").points.min(axis=0) - UTM, 0, atol=1e-6)


def test_a_model_in_lps_is_turned(ivcuda, tmp_path):
    source = write_ply(tmp_path / "a.ply", SQUARE + 5, HALVES, comment="3D Slicer output. SPACE=LPS")
    assert_array_equal(saved_mesh(ivcuda, source).points, (SQUARE + 5) * [-1, -1, 1])
    assert_array_equal(ivcuda.read(tmp_path / "saved.ply"), (SQUARE + 5) * [-1, -1, 1])


@pytest.mark.parametrize(
    "form", ["{} {} {},", "{}\t{}\t{};", "({}, {}, {})", "[{} {} {}]", "[[{}, {}, {}]],", "{} m {} m {} m"]
)
def test_points_as_programs_print_them(ivcuda, tmp_path, form):
    points = np.arange(12).reshape(4, 3) + 0.5
    (tmp_path / "a.txt").write_text("".join(form.format(*point) + "\n" for point in points))
    assert_array_equal(ivcuda.read(tmp_path / "a.txt"), points)


@pytest.mark.parametrize(
    ("line", "cause"), [("1.5,2.5,3.5 m", "3.5 m"), ("1.5,2.5,3m", "3m"), ("x=1.5 2.5 3.5 4", "x=1.5")]
)
def test_a_coordinate_with_text_is_named(ivcuda, tmp_path, line, cause):
    (tmp_path / "a.txt").write_text(f"{line}\n" * 3)
    assert cause in ivcuda.refusal(tmp_path / "a.txt")


def test_point_numbers_are_no_coordinate(ivcuda, tmp_path):
    (tmp_path / "a.txt").write_text("1,5400000.1,500000.2,101.5,TREE\n2,5400001.1,500002.2,101.7,POLE\n")
    assert '"3,2,4"' in ivcuda.refusal(tmp_path / "a.txt")
    assert_array_equal(ivcuda.read(tmp_path / "a.txt", array="3,2,4")[0], [500000.2, 5400000.1, 101.5])


@pytest.mark.parametrize(("shape", "dtype"), [((10, 10), "f8"), ((10, 10), "u1"), ((7, 7), "u1"), ((50, 8), "f8")])
def test_a_matrix_is_an_image(ivcuda, tmp_path, noise, shape, dtype):
    (tmp_path / "a.txt").write_text(text_of(noise(shape, dtype)))
    assert_allclose(ivcuda.read(tmp_path / "a.txt"), noise(shape, dtype))


def test_points_with_normals_and_more_are_no_matrix(ivcuda, tmp_path, noise):
    rows = noise((50, 8), "f8")
    rows[:, 3:6] /= np.linalg.norm(rows[:, 3:6], axis=1, keepdims=True)
    (tmp_path / "a.txt").write_text(text_of(rows))
    assert_allclose(ivcuda.read(tmp_path / "a.txt"), rows[:, :3])


def test_opacity_after_the_colours(ivcuda, tmp_path):
    (tmp_path / "a.xyz").write_text("0.5 1 2 200 30 30 255\n1.5 1 2 30 200 30 255\n")
    assert_array_equal(ivcuda.read(tmp_path / "a.xyz", array="colors"), [[200, 30, 30], [30, 200, 30]])


def test_several_scans_in_one_file(ivcuda, tmp_path):
    (tmp_path / "a.pts").write_text("3\n" + text_of(SQUARE[:3]) + "1\n" + text_of(SQUARE[3:]))
    assert_array_equal(ivcuda.read(tmp_path / "a.pts"), SQUARE)
    (tmp_path / "a.pts").write_text("3\n" + text_of(SQUARE[:3]) + "2\n" + text_of(SQUARE[3:]))
    assert "truncated" in ivcuda.refusal(tmp_path / "a.pts")


def test_columns_get_one_unit(ivcuda, tmp_path):
    (tmp_path / "a.csv").write_text("x (mm),y (mm),z (um)\n1,2,3000\n")
    assert_allclose(ivcuda.read(tmp_path / "a.csv"), [[1, 2, 3]])


def test_degrees(ivcuda, tmp_path):
    (tmp_path / "a.csv").write_text("latitude,longitude,elevation (m)\n47.3,8.5,400\n47.4,8.6,410\n")
    assert ivcuda.run(tmp_path / "a.csv") == 0
    assert ivcuda.facts["axisUnits"] == ["degree", "degree", "m"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_names_in_any_encoding(ivcuda, tmp_path, encoding):
    (tmp_path / "a.csv").write_text("x;y;Höhe\n1;2;1\u00a0003,5\n4;5;6,5\n", encoding)
    assert_array_equal(ivcuda.read(tmp_path / "a.csv", array="x,y,Höhe")[:, 2], [1003.5, 6.5])
    assert ivcuda.facts["names"] == ["x", "y", "Höhe"]


def test_a_table_is_saved_with_its_names_as_text(ivcuda, tmp_path):
    names, rows = ["=1+1", 'a "b", c', "@d", "Höhe"], [[1, 0.1, 123456789012, 1e-300], [np.nan, -2, 3, 4]]
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([names, *rows])
    with ivcuda.convert(tmp_path / "a.csv", "b.csv", array="table").open(encoding="utf-8") as file:
        header, *cells = csv.reader(file)
    assert header == ["'=1+1", 'a "b", c', "'@d", "Höhe"]
    assert_array_equal(np.array(cells, float), rows)
    assert_array_equal(ivcuda.read(tmp_path / "b.csv", array="table"), rows)
    assert [ivcuda.facts[key] for key in ["type", "meaning", "names"]] == ["DOUBLE", "TABLE", names]
    columns = ivcuda.scene(
        'DEF data SoCudaExtract { input SoCudaFile { filename "b.csv" array "table" } origin 1 0 0 step 2 1 1 }'
    )
    assert ivcuda.run(columns) == 0
    assert ivcuda.facts["names"] == names[1::2]
