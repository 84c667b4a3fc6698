"""What awkward files look like with no settings, on every device."""

import nibabel
import nrrd
import numpy as np
import pytest
import tifffile
from PIL import Image

UTM = np.array([500000.0, 5400000.0, 300.0])
RED, GREEN, BLUE = (200, 30, 30), (30, 200, 30), (30, 30, 200)


@pytest.fixture
def look(ivcuda, device):
    """Draws a file of the test's folder, on black."""
    ivcuda.device = device

    def draw(name, *settings, size="160x120", options=()):
        words = [word for setting in settings for word in ("--set", setting)]
        path = ivcuda.render(ivcuda.folder / name, "--size", size, "--background", "black", *words, *options)
        return np.asarray(Image.open(path).convert("RGB")).astype(int)

    return draw


def ball(shape, centre, radius):
    return sum((axis - middle) ** 2 for axis, middle in zip(np.indices(shape), centre, strict=True)) <= radius**2


def shown(picture):
    return picture.max(axis=-1) > 20


def cropped(picture):
    rows, columns = np.nonzero(shown(picture))
    return picture[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def colors_across(picture, count):
    """At the middles of equal parts of what shows."""
    part = cropped(picture)
    return np.array([part[len(part) // 2, part.shape[1] * (2 * n + 1) // (2 * count)] for n in range(count)])


def hues(picture, least=40):
    """How many hues cover at least so many pixels."""
    lit = picture[picture.max(axis=-1) > 60]
    bins = np.round(8 * (lit - lit.min(axis=1, keepdims=True)) / np.maximum(np.ptp(lit, axis=1, keepdims=True), 1))
    return (np.unique(bins, axis=0, return_counts=True)[1] >= least).sum()


def differing(a, b, tolerance=12):
    return (np.abs(a - b).max(axis=-1) > tolerance).mean()


def write_ply(path, vertices, faces=(), kind="uchar", more=""):
    header = f"ply\nformat ascii 1.0\n{more}element vertex {len(vertices)}\n"
    header += "".join(f"property double {name}\n" for name in "xyz")
    header += "".join(f"property {kind} {name}\n" for name in ["red", "green", "blue", "alpha"][: len(vertices[0]) - 3])
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    rows = [*vertices, *([len(face), *face] for face in faces)]
    path.write_text(header + "".join(" ".join(f"{number:.12g}" for number in row) + "\n" for row in rows))


def saved_mesh(ivcuda, source, node, *arrays):
    assert ivcuda.call("run", source, "--save", f"{node}=mesh.ply") == 0, ivcuda.messages
    for array in arrays:
        assert ivcuda.call("run", "mesh.ply", "--set", f"data.array={array}", "--save", f"data={array}.npy") == 0
    return [np.load(ivcuda.folder / f"{array}.npy").squeeze() for array in arrays]


def enclosed(vertices, triangles):
    return np.linalg.det(vertices.astype(float)[triangles]).sum() / 6


def write_map(path, heights, cell, corner, keys):
    tags = [(33550, "d", 3, (cell, cell, 0), True), (33922, "d", 6, (0, 0, 0, *corner, 0), True)]
    tifffile.imwrite(path, heights.astype("f4"), extratags=[*tags, (34735, "H", len(keys), keys, True)])


IN_UTM = (1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32632)
IN_DEGREES = (1, 1, 0, 2, 1024, 0, 1, 2, 2048, 0, 1, 4326)


@pytest.mark.parametrize("count", [2, 3, 4, 7])
@pytest.mark.parametrize("view", ["image", "volume", "composite", "slice", "projection"])
def test_each_channel_is_bright_in_a_colour_of_its_own(look, tmp_path, count, view):
    spots = [ball((32, 32 * count), (16, 16 + 32 * channel), 15) * 300 * 2**channel + 100 for channel in range(count)]
    stack = np.array([spots] * (1 if view == "image" else 24), "u2")
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, metadata={"axes": "ZCYX"})
    settings = {"composite": ["volume.mode=COMPOSITE", "volume.lighting=0"], "slice": ["slice.index=1"]}
    settings["projection"] = ["projection.axis=Z"]
    colors = colors_across(look("a.tif", *settings.get(view, []), size="400x120", options=["--view", "z"]), count)
    assert (colors.max(axis=1) > 180).all()
    assert all(np.abs(a - b).max() > 80 for index, a in enumerate(colors) for b in colors[:index])


def test_channels_have_the_colours_of_their_file_and_add_up(look, tmp_path):
    x = np.indices((8, 30))[1]
    ramp = np.arange(256, dtype="u1")
    tables = [np.array([ramp, 0 * ramp, 0 * ramp]), np.array([0 * ramp, 0 * ramp, ramp])]
    metadata = {"axes": "CYX", "mode": "composite", "LUTs": tables}
    tifffile.imwrite(tmp_path / "a.tif", np.array([x < 20, x >= 10], "u2") * 900, imagej=True, metadata=metadata)
    assert colors_across(look("a.tif"), 3).tolist() == [[255, 0, 0], [255, 0, 255], [0, 0, 255]]
    assert colors_across(look("a.tif", "channel1.range=0 1800"), 3)[2].tolist() == [0, 0, 128]


@pytest.mark.parametrize(("kind", "gain"), [("u2", 20), ("u2", 5), ("f4", 20), ("i4", 1000)])
@pytest.mark.parametrize("slices", [1, 40])
def test_colours_go_by_their_data_and_not_their_type(look, tmp_path, kind, gain, slices):
    bars = np.array([RED, GREEN, BLUE]).repeat(20, axis=0)[None, None].repeat(40, axis=1).repeat(slices, axis=0)
    tifffile.imwrite(tmp_path / "a.tif", (bars * gain).astype(kind), photometric="rgb")
    colors = colors_across(look("a.tif", options=["--view", "z"]), 3)
    assert (colors.diagonal() > 200).all() and (colors[~np.eye(3, dtype=bool)] < 70).all()


@pytest.mark.parametrize("outlier", [65535, -1e9])
@pytest.mark.parametrize("side", [16, 128, 1500])
def test_one_outlier_does_not_take_the_range(look, tmp_path, outlier, side):
    ramp = np.linspace(1100, 100, side)[:, None].repeat(side, axis=1)
    ramp[side // 2, side // 2] = outlier
    tifffile.imwrite(tmp_path / "a.tif", ramp.astype("u2" if outlier > 0 else "f4"))
    picture = look("a.tif")[:, 40:120]
    assert picture[10:60].mean() > picture[60:110].mean() + 80


@pytest.mark.parametrize("name", ["upside_down.tif", "negative.tif", "turned.png", "near_1e9.npy", "huge.npy"])
def test_a_picture_stands_upright(look, tmp_path, name):
    upright = np.full((40, 60), 40, "u1")
    upright[:20, :30] = 240
    tifffile.imwrite(tmp_path / "upside_down.tif", upright[::-1], extratags=[(274, "H", 1, 4, True)])
    tifffile.imwrite(tmp_path / "negative.tif", 255 - upright, photometric="miniswhite")
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / "turned.png", exif=exif)
    np.save(tmp_path / "near_1e9.npy", 1e9 + upright / 255)
    np.save(tmp_path / "huge.npy", 1e39 * upright.astype("f8"))
    bright = look(name)[..., 0] > 128
    assert bright[15:55, 10:75].all() and not bright[65:].any() and not bright[:, 85:].any()


def test_a_palette_gives_the_colours(look, tmp_path):
    palette = np.zeros((3, 256), "u2")
    palette[:, :3] = 257 * np.array([RED, GREEN, BLUE]).T
    indices = np.arange(3, dtype="u1").repeat(20)[None].repeat(40, axis=0)
    tifffile.imwrite(tmp_path / "a.tif", indices, photometric="palette", colormap=palette)
    assert np.abs(colors_across(look("a.tif"), 3) - [RED, GREEN, BLUE]).max() <= 1


def test_neither_an_offset_nor_a_spacing_changes_a_picture(look, tmp_path):
    def write_nrrd(name, values, spacing):
        sizes, spacings = " ".join(map(str, values.shape[::-1])), " ".join([str(spacing)] * values.ndim)
        header = f"NRRD0004\ntype: double\ndimension: {values.ndim}\nsizes: {sizes}\nspacings: {spacings}\n"
        (tmp_path / name).write_bytes(f"{header}endian: little\nencoding: raw\n\n".encode() + values.tobytes())
        return name

    blob = np.round(250 * np.exp(-((np.indices((32, 32, 32)) - 15.5) ** 2).sum(axis=0) / 100))
    for values in [blob, blob[15, 10:]]:
        plain = look(write_nrrd("plain.nrrd", values, 1))
        assert shown(plain).mean() > 0.04
        for offset, spacing in [(1e9, 1), (0, 1.01), (0, 1e-9), (0, 1e9)]:
            assert differing(look(write_nrrd("other.nrrd", values + offset, spacing)), plain) < 0.005


def four_labels(folder, kind="i2", highest=2035):
    centres = {1: (12, 12, 12), 2: (12, 12, 36), 41: (12, 36, 12), highest: (12, 36, 36)}
    labels = sum(number * ball((24, 48, 48), at, 7) for number, at in centres.items()).astype(kind)
    nibabel.save(nibabel.Nifti1Image(labels.T, np.eye(4)), folder / "a.nii.gz")
    return labels


@pytest.mark.parametrize("view", ["volume.lighting=1", "volume.mode=MAXIMUM", "slice.index=12", "projection.axis=Z"])
@pytest.mark.parametrize(("kind", "highest"), [("i2", 2035), ("f4", 2035), ("u4", 4_000_000_008)])
def test_every_label_has_its_colour(look, tmp_path, view, kind, highest):
    four_labels(tmp_path, kind, highest)
    picture = cropped(look("a.nii.gz", view, options=["--view", "z", "--samples", "1"]))
    rows, columns = picture.shape[:2]
    colors = [picture[rows * y // 5, columns * x // 5] for y in (1, 4) for x in (1, 4)]
    assert all(a.max() > 120 and np.abs(a - b).max() > 30 for index, a in enumerate(colors) for b in colors[:index])
    assert not shown(picture)[rows // 2].any()
    if not view.startswith("volume"):
        assert len(np.unique(picture.reshape(-1, 3), axis=0)) == 5, "nothing is interpolated"


def test_meaning_overrides_the_guess(look, tmp_path):
    four_labels(tmp_path)
    assert np.ptp(look("a.nii.gz", "data.meaning=VALUES", "slice.index=12"), axis=-1).max() == 0
    rings = np.round(9 - np.hypot(*(np.indices((200, 200)) - 100)) / 10).clip(0).astype("u1")
    np.save(tmp_path / "rings.npy", rings)
    assert np.ptp(look("rings.npy"), axis=-1).max() == 0
    assert hues(look("rings.npy", "data.meaning=LABELS")) >= 8


def test_each_label_has_a_closed_smooth_surface(ivcuda, look, tmp_path):
    labels = four_labels(tmp_path)
    vertices, triangles, numbers = saved_mesh(ivcuda, "a.nii.gz", "surface", "vertices", "indices", "label")
    assert np.unique(numbers).tolist() == [1, 2, 41, 2035]
    for number in np.unique(numbers):
        own = triangles[numbers[triangles[:, 0]] == number]
        assert enclosed(vertices, own) == pytest.approx((labels == number).sum(), rel=0.03)
        points = vertices[numbers == number]
        # Marching cubes of the mask alone has 0.21.
        assert np.linalg.norm(points - points.mean(axis=0), axis=1).std() < 0.15
    assert hues(look("a.nii.gz", "surface.capped=1", options=["--view", "z"])) >= 4


@pytest.mark.parametrize("mirror", [1, -1])
def test_the_surfaces_of_any_labels_are_closed_and_face_outwards(ivcuda, device, tmp_path, mirror):
    ivcuda.device = device
    image = nibabel.Nifti1Image(np.random.default_rng(1).integers(-1, 4, (37, 9, 7), "i2"), np.diag([mirror, 2, 1, 1]))
    image.header.set_intent("label")
    nibabel.save(image, tmp_path / "a.nii")
    vertices, triangles, numbers = saved_mesh(ivcuda, "a.nii", "surface", "vertices", "indices", "label")
    assert (numbers[triangles] == numbers[triangles[:, :1]]).all()
    edges = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=-1).reshape(-1, 2)
    forwards = set(map(tuple, edges))
    assert len(forwards) == len(edges) and forwards == set(map(tuple, edges[:, ::-1]))
    assert all(enclosed(vertices, triangles[numbers[triangles[:, 0]] == n]) > 0 for n in (-1, 1, 2, 3))


@pytest.mark.parametrize(("inside", "intent"), [(1, "none"), (255, "none"), (1, "label")])
def test_a_mask_has_its_surface_halfway(ivcuda, device, tmp_path, inside, intent):
    ivcuda.device = device
    image = nibabel.Nifti1Image((inside * ball((16, 16, 16), (8, 8, 8), 4)).astype("u1"), np.eye(4))
    image.header.set_intent(intent)
    nibabel.save(image, tmp_path / "a.nii")
    assert enclosed(*saved_mesh(ivcuda, "a.nii", "surface", "vertices", "indices")) == pytest.approx(248.2, rel=0.01)


@pytest.mark.parametrize(
    ("kind", "gain"), [("ushort", 1), ("int", 1), ("float", 1), ("ushort", 257), ("float", 1 / 255)]
)
def test_a_mesh_has_its_colour_in_any_type(look, tmp_path, kind, gain):
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    write_ply(tmp_path / "bytes.ply", np.hstack([square, [[120, 70, 30]] * 4]), [range(4)])
    write_ply(tmp_path / "other.ply", np.hstack([square, [np.array([120, 70, 30, 0]) * gain] * 4]), [range(4)], kind)
    assert np.abs(look("bytes.ply")[60, 80] - [120, 70, 30]).max() < 20
    assert differing(look("other.ply"), look("bytes.ply"), 1) == 0


def test_a_concave_face_leaves_its_notch_open(look, tmp_path):
    letter = [[0, 0, 0], [3, 0, 0], [3, 3, 0], [2, 3, 0], [2, 1, 0], [1, 1, 0], [1, 3, 0], [0, 3, 0]]
    write_ply(tmp_path / "a.ply", letter, [range(8)])
    assert shown(cropped(look("a.ply"))).mean() == pytest.approx(7 / 9, abs=0.02)


def test_faces_have_their_colours(look, tmp_path):
    header = "ply\nformat ascii 1.0\nelement vertex 4\n" + "".join(f"property float {name}\n" for name in "xyz")
    header += "element face 2\nproperty list uchar int vertex_indices\n"
    header += "".join(f"property uchar {name}\n" for name in ["red", "green", "blue"]) + "end_header\n"
    (tmp_path / "a.ply").write_text(header + "0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 200 30 30\n3 0 2 3 30 30 200\n")
    assert np.abs(colors_across(look("a.ply"), 2) - [BLUE, RED]).max() < 25


def test_a_mesh_and_a_scan_in_lps_overlay(ivcuda, look, tmp_path):
    header = {"space": "left-posterior-superior", "space directions": np.eye(3), "space origin": [12, 22, 32]}
    nrrd.write(str(tmp_path / "mask.nrrd"), ball((17, 17, 17), (8, 8, 8), 6).astype("u1"), header)
    square = np.array([[-2, -2, 8], [2, -2, 8], [2, 2, 8], [-2, 2, 8]]) + np.array([20, 30, 40])
    write_ply(tmp_path / "square.ply", square, [range(4)], more="comment SPACE=LPS\n")
    ivcuda.scene(
        'LightModel { model BASE_COLOR } SoCudaIsosurface { input SoCudaFile { filename "mask.nrrd" } }'
        ' BaseColor { rgb 1 0 0 } SoCudaShape { shapeType TRIANGLES  vertices SoCudaFile { filename "square.ply" }'
        ' indices SoCudaFile { filename "square.ply"  array "indices" } }'
    )
    colors = colors_across(look("scene.iv", options=["--view", "z"]), 3)
    assert (colors[:, 0] - colors[:, 1] > 200).tolist() == [False, True, False] and colors[:, 0].min() > 100


def hill():
    x, y = np.indices((40, 40)).reshape(2, -1) / 39
    return np.column_stack([2 * x, 2 * y, 0.3 * np.sin(3 * x) * np.sin(3 * y)]).round(3)


def test_a_mesh_and_a_cloud_are_as_exact_on_a_map_as_at_the_origin(ivcuda, look, tmp_path):
    turns = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    disc = np.vstack([np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]), [0, 0, 0.2]]).round(3)
    for name, place in [("near", [0, 0, 300]), ("far", UTM)]:
        write_ply(tmp_path / f"{name}.ply", disc + place, [[corner, (corner + 1) % 48, 48] for corner in range(48)])
        np.savetxt(tmp_path / f"{name}.xyz", hill() + place, "%.3f")
        text = f'SoCudaShape {{ shapeType TRIANGLES  vertices SoCudaFile {{ filename "{name}.ply" }}'
        ivcuda.scene(f'{text} indices SoCudaFile {{ filename "{name}.ply" array "indices" }} }}', f"{name}.iv")
    for ending in ["ply", "xyz", "iv"]:
        near = look(f"near.{ending}")
        assert shown(near).mean() > 0.15
        assert differing(look(f"far.{ending}"), near) < 0.01


def test_a_grid_has_its_true_elevations_and_meets_a_cloud_of_the_same_ground(ivcuda, look, tmp_path):
    y, x = np.indices((41, 41))
    heights = 800 + 2 * np.sin(x / 9) * np.cos(y / 7)
    write_map(tmp_path / "grid.tif", heights, 0.25, UTM[:2], IN_UTM)
    ground = np.column_stack([UTM[0] + (x.ravel() + 0.5) / 4, UTM[1] - (y.ravel() + 0.5) / 4, heights.ravel()])
    np.savetxt(tmp_path / "cloud.xyz", ground, "%.4f")
    ivcuda.scene(
        "LightModel { model BASE_COLOR } DEF terrain SoCudaHeightField { input SoCudaFile {"
        ' filename "grid.tif" } } DEF style DrawStyle { pointSize 3 } BaseColor { rgb 1 0 0 }'
        ' SoCudaPointCloud { vertices SoCudaFile { filename "cloud.xyz" } }'
    )
    np.testing.assert_allclose(saved_mesh(ivcuda, "scene.iv", "terrain", "vertices")[0], ground, rtol=0, atol=1e-3)
    for view in "xyz":
        both = look("scene.iv", options=["--view", view])
        terrain = shown(look("scene.iv", "style.style=INVISIBLE", options=["--view", view]))
        red = (both[..., 0] > 200) & (both[..., 1] < 50)
        assert red.sum() > 100 and terrain[red].mean() > 0.6
    for setting, top in [("exaggeration=3", 3 * heights.max()), ("height=5", 5)]:
        assert ivcuda.call("run", "scene.iv", "--set", f"terrain.{setting}", "--save", "terrain=a.ply") == 0
        assert ivcuda.call("run", "a.ply", "--save", "data=a.npy") == 0
        assert np.load(tmp_path / "a.npy")[..., 2].max() == pytest.approx(top)


def test_degrees_become_metres_in_the_picture(ivcuda, look, tmp_path):
    metres = hill() * 200
    degrees = metres / [111195 / 2, 111195, 1] + [8.5, 60, 0]
    np.savetxt(tmp_path / "metres.csv", metres, "%.9f", ",")
    np.savetxt(tmp_path / "degrees.csv", degrees, "%.9f", ",", header="longitude,latitude,elevation", comments="")
    assert (shown(look("degrees.csv")) != shown(look("metres.csv"))).mean() < 0.03

    write_map(tmp_path / "grid.tif", 500 + np.indices((40, 80))[0], 0.001, (8.5, 60), IN_DEGREES)
    ivcuda.scene('DEF terrain SoCudaHeightField { input SoCudaFile { filename "grid.tif" } }')
    for name, settings in [("scene.iv", []), ("grid.tif", ["colors.range=0 1"])]:
        rows, columns = cropped(look(name, *settings)).shape[:2]
        assert columns == pytest.approx(rows, rel=0.05)
    assert np.abs(saved_mesh(ivcuda, "scene.iv", "terrain", "vertices")[0][0] - [8.5005, 59.9995, 500]).max() < 1e-8


@pytest.mark.parametrize("stray", [[5000, 3000, 4000], [-5000, 3000, -4000], -UTM])
def test_a_stray_point_does_not_shrink_the_view(ivcuda, look, tmp_path, stray):
    around = np.random.default_rng(1).normal(size=(2000, 3))
    sphere = around / np.linalg.norm(around, axis=1, keepdims=True)
    np.savetxt(tmp_path / "a.xyz", np.vstack([sphere, stray]) + UTM, "%.3f")
    assert shown(look("a.xyz")).mean() > 0.4
    ivcuda.scene('DrawStyle { pointSize 6 } SoCudaPointCloud { vertices SoCudaFile { filename "a.xyz" } }')
    assert shown(look("scene.iv")).mean() > 0.4


@pytest.mark.parametrize(("axis", "aspect"), [("X", 60 / 40), ("Y", 20 / 40), ("Z", 20 / 60)])
def test_an_oblique_slice_is_seen_square_on(look, tmp_path, axis, aspect):
    matrix = np.eye(4)
    matrix[:3, :3] = nibabel.eulerangles.euler2mat(0.3, 0.25, -0.35)
    nibabel.save(nibabel.Nifti1Image(np.indices((20, 60, 40), "f4").sum(axis=0), matrix), tmp_path / "a.nii")
    covered = shown(cropped(look("a.nii", f"slice.axis={axis}", "colors.range=-9 -8")))
    assert covered.mean() > 0.99 and len(covered) > 90
    assert covered.shape[1] / len(covered) == pytest.approx(aspect, rel=0.04)


@pytest.mark.parametrize("name", ["own.iv", "saved.nrrd", "saved.tif", "saved.nii"])
def test_seismic_data_keeps_a_usable_aspect(ivcuda, look, tmp_path, name):
    header = "NRRD0004\ntype: float\ndimension: 3\nsizes: 50 30 30\nspacings: 0.004 1 1\n"
    header += 'units: "s" "" ""\nendian: little\nencoding: raw\n\n'
    (tmp_path / "a.nrrd").write_bytes(header.encode() + np.sin(np.indices((30, 30, 50), "f4")[2]).tobytes())
    band = 'DEF band SoCudaFftFilter { axes 1 0 0  cutoff 0.3  input SoCudaFile { filename "a.nrrd" } }'
    ivcuda.scene(f"SoCudaSlice {{ input {band} colorMap SoCudaColorMap {{ map SEISMIC }} }}", "own.iv")
    if name != "own.iv":
        assert ivcuda.call("run", "own.iv", "--save", f"band={name}") == 0, ivcuda.messages
    rows, columns = cropped(look(name)).shape[:2]
    assert 0.5 < rows / columns < 2


def test_a_transparent_solid_shows_its_near_side_in_front(ivcuda, look):
    cube = "LightModel { model BASE_COLOR } MaterialBinding { value PER_PART } Cube { }"
    ivcuda.scene("Material { transparency 0.2  diffuseColor [ 1 0 0, 0 0 1, 0 0 1, 0 0 1, 0 0 1, 0 0 1 ] }" + cube)
    red, _, blue = look("scene.iv")[60, 80]
    assert red > 190 and 20 < blue < 60
    ivcuda.scene(
        'Material { transparency 0.2 } Cube { width 9 } Translation { translation 0 3 0 } Text2 { string "MMM" }'
    )
    assert shown(look("scene.iv"))[:50].sum() > 30


def test_a_legend_suits_its_background_and_names_the_unit(ivcuda, look, tmp_path):
    for name, unit in [("bare.nrrd", ""), ("named.nrrd", 'sample units: "Hounsfield"\n')]:
        header = f"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 4 4 4\n{unit}encoding: raw\n\n"
        (tmp_path / name).write_bytes(header.encode() + bytes(range(64)))
    bare, named = (look(name, size="800x400")[:, 620:] for name in ["bare.nrrd", "named.nrrd"])
    assert cropped(named).shape[1] > cropped(bare).shape[1] + 50
    light = Image.open(ivcuda.render(tmp_path / "bare.nrrd", "--size", "800x400", "--background", "white"))
    dark_share = (np.asarray(light.convert("L"))[220:, 720:] < 100).mean()
    assert 0.002 < dark_share < 0.05


def test_a_frame_of_many_channels_is_a_time(look, tmp_path):
    stack = np.zeros((3, 6, 8, 60), "u2")
    for channel in range(6):
        stack[2, channel, :, 10 * channel : 10 * channel + 10] = 500
    tifffile.imwrite(tmp_path / "a.ome.tif", stack, metadata={"axes": "TCYX"})
    assert len(np.unique(colors_across(look("a.ome.tif", "data.frame=2"), 6), axis=0)) == 6
    assert look("a.ome.tif", "data.frame=2", "colors.range=0 1000").max() == 128


def test_a_channel_of_noise_stays_dark(look, tmp_path):
    noise = np.random.default_rng(1).normal(100, 8, (2, 64, 64)) + [
        900 * ball((64, 64), (32, 32), 9),
        np.zeros((64, 64)),
    ]
    tifffile.imwrite(tmp_path / "a.tif", noise.astype("u2"), imagej=True, metadata={"axes": "CYX"})
    assert look("a.tif").max(axis=(0, 1)).tolist() == pytest.approx([10, 250, 10], abs=8)


def test_an_atlas_of_many_small_parcels_with_no_background_is_labels(look, tmp_path):
    z, y, x = np.indices((30, 30, 30)) // 5
    np.save(tmp_path / "a.npy", (1 + (x + 6 * y + 36 * z) * 7 % 216).astype("i2"))
    assert hues(look("a.npy", "slice.index=3")) > 12


def test_a_grid_that_does_not_say_that_it_is_in_degrees_is_no_needle(ivcuda, look, tmp_path):
    rows = "\n".join(" ".join([str(500 + row)] * 80) for row in range(40))
    (tmp_path / "a.asc").write_text(f"ncols 80\nnrows 40\nxllcorner 10\nyllcorner 60\ncellsize 0.000045\n{rows}\n")
    ivcuda.scene('SoCudaHeightField { input SoCudaFile { filename "a.asc" } }')
    assert shown(look("scene.iv")).mean() > 0.3


def test_a_scan_beyond_the_budget_is_drawn_from_bricks(look, tmp_path):
    z, y, x = np.ogrid[-1:1:160j, -1:1:160j, -1:1:160j]
    np.save(tmp_path / "ball.npy", np.exp(-3 * (x * x + y * y + z * z)))
    whole = look("ball.npy")
    assert differing(look("ball.npy", options=["--memory", "40M"]), whole) < 0.002
    assert differing(look("ball.npy", options=["--memory", "8M"]), whole) < 0.02


@pytest.mark.parametrize(
    "matrix", ["", "-1 0 0 0  0 1 0 0  0 0 1 0  5 5 0 1", "0 2 0 0  -1 0 0 0  0 0 1 0  0 0 0 1"], ids=len
)
def test_an_image_beyond_the_budget_stands_as_a_small_one_does(look, tmp_path, matrix):
    y, x = np.ogrid[0:1:1200j, 0:1:1600j]
    np.save(tmp_path / "ramp.npy", (x + 3 * y * y).astype("f4"))
    settings = [f"data.matrix={matrix}"] if matrix else []
    assert differing(look("ramp.npy", *settings, options=["--memory", "8M"]), look("ramp.npy", *settings), 4) < 0.04


def test_an_image_that_is_longer_than_a_texture_keeps_every_sample(ivcuda, look, tmp_path):
    np.save(tmp_path / "stripes.npy", np.tile(np.uint8([0, 255]), (40, 20000)))
    assert ivcuda.call("render", "stripes.npy", "-o", "all.png") == 0
    assert ivcuda.messages == ""
    camera = "OrthographicCamera { position 39001.5 20 5  height 12 }"
    ivcuda.scene(camera + 'SoCudaSlice { input SoCudaFile { filename "stripes.npy" } interpolation NEAREST }')
    assert list(look("scene.iv")[60, 5::10, 0]) == [0, 255] * 8
