"""Scans keep their units, spaces and vectors, before and after saving."""

import itertools
import struct

import meshio
import mrcfile
import nibabel
import nrrd
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

LPS = {"space": "left-posterior-superior", "space origin": [12, 22, 32]}


def write_nifti(path, samples, affine, unit="mm", code=1, intent=0):
    image = nibabel.Nifti1Image(samples.T, None)
    image.set_sform(np.array(affine), code)
    image.set_qform(np.array(affine), code)
    image.header.set_xyzt_units(unit)
    image.header.set_intent(intent)
    nibabel.save(image, path)
    return path


@pytest.mark.parametrize("code", range(5))
def test_nifti_keeps_its_unit_code_and_labels(ivcuda, tmp_path, noise, code):
    source = write_nifti(tmp_path / "a.nii", noise((5, 6, 7), "u1"), np.diag([5, 5, 5, 1]), "micron", code, "label")
    header = nibabel.load(ivcuda.convert(source, "b.nii.gz")).header
    assert [ivcuda.facts[key] for key in ["meaning", "axisUnits", "space"]] == [
        "LABELS",
        ["um"] * 3,
        "RAS" if code else "",
    ]
    assert (header.get_xyzt_units()[0], header.get_zooms(), header["sform_code"], header["qform_code"]) == (
        "micron",
        (5, 5, 5),
        code,
        code,
    )
    assert header.get_intent()[0] == "label"
    for name in ["c.nrrd", "c.tif"]:
        again = ivcuda.info(ivcuda.convert(source, name))
        assert all(again[key] == ivcuda.facts[key] for key in ["meaning", "axisUnits", "space", "matrix"]), name


def test_nifti_gets_units_and_origins_that_it_lacks(ivcuda, tmp_path, noise):
    with mrcfile.new(tmp_path / "a.mrc", noise((5, 6, 7), "f4")) as file:
        file.voxel_size = 2
    header = nibabel.load(ivcuda.convert(tmp_path / "a.mrc", "b.nii")).header
    assert (header.get_xyzt_units()[0], header.get_zooms()) == ("micron", pytest.approx([2e-4] * 3))
    far = ivcuda.convert(
        tmp_path / "a.mrc", "c.nii", matrix="1 0 0 0 0 1 0 0 0 0 1 0 5400000.123 0 0 1", lengthUnit="m"
    )
    assert nibabel.load(far).affine[0, 3] == 5400000.123


def test_info_reads_the_header_alone(ivcuda, tmp_path, noise):
    path = write_nifti(tmp_path / "a.nii", noise((2, 5, 6, 7), "i2"), np.eye(4))
    whole = ivcuda.info(path)
    path.write_bytes(path.read_bytes()[:352])
    assert ivcuda.info(path) == whole
    assert [whole[key] for key in ["type", "dimensions", "frames", "channels", "levels"]] == [
        "INT16",
        [7, 6, 5],
        2,
        1,
        1,
    ]
    assert "truncated" in ivcuda.refusal(path)


def test_no_matrix_is_not_the_identity(ivcuda, tmp_path, noise):
    np.save(tmp_path / "a.npy", noise((5, 6, 7), "u1"))
    bare = ivcuda.convert(tmp_path / "a.npy", "b.nrrd")
    assert not ivcuda.facts["hasMatrix"]
    assert not ivcuda.info(bare)["hasMatrix"]
    assert not any(key.startswith("space") for key in nrrd.read_header(str(bare)))
    placed = ivcuda.convert(tmp_path / "a.npy", "c.nrrd", matrix=" ".join(map(str, np.eye(4).ravel())))
    assert ivcuda.info(placed)["hasMatrix"]
    assert "space" not in nrrd.read_header(str(placed))
    assert ivcuda.info(ivcuda.convert(placed, "d.nii"))["space"] == ""
    assert ivcuda.info(ivcuda.convert(bare, "e.nii", matrix=" ".join(map(str, np.eye(4).ravel()))))["space"] == "RAS"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_nrrd_units_become_one(ivcuda, tmp_path, encoding):
    header = (
        "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nencoding: ascii\nspace dimension: 3\n"
        'space directions: (0.5,0,0) (0,0.05,0) (0,0,500)\nspace units: "mm" "cm" "µm"\nspace origin: (1,1,1000)\n\n'
    )
    (tmp_path / "a.nrrd").write_text(header + "1 " * 8, encoding)
    saved = nrrd.read_header(str(ivcuda.convert(tmp_path / "a.nrrd", "b.nrrd")))
    assert_allclose(ivcuda.facts["matrix"][:3], [[0.5, 0, 0, 1], [0, 0.5, 0, 10], [0, 0, 0.5, 1]])
    assert saved["space units"] == ["mm"] * 3


@pytest.mark.parametrize("frame", [None, [[0, 1, 0], [0, 0, 1], [1, 0, 0]]])
def test_vectors_turn_with_their_space(ivcuda, tmp_path, noise, frame):
    vectors = noise((5, 6, 7, 3), "i2")
    header = {**LPS, "kinds": ["vector", *["domain"] * 3], "space directions": np.vstack([[np.nan] * 3, np.eye(3)])}
    nrrd.write(
        str(tmp_path / "a.nrrd"), vectors, header | ({"measurement frame": frame} if frame else {}), index_order="C"
    )
    in_ras = vectors @ np.array(frame or np.eye(3)) * [-1, -1, 1]
    values, saved = nrrd.read(str(ivcuda.convert(tmp_path / "a.nrrd", "b.nrrd")), index_order="C")
    assert (saved["space"], saved["kinds"][0]) == ("right-anterior-superior", "vector")
    assert_array_equal(values, in_ras)
    assert (
        nibabel.load(ivcuda.convert(ivcuda.convert(tmp_path / "a.nrrd", "c.nii"), "d.nii")).header["intent_code"]
        == 1006
    )
    assert_array_equal(ivcuda.read(tmp_path / "b.nrrd"), in_ras)
    assert_array_equal(ivcuda.read(tmp_path / "a.nrrd", channel=1), in_ras[..., 1])


def test_a_surface_names_its_space(ivcuda, tmp_path):
    ball = (((np.indices((16, 16, 16)) - 8) ** 2).sum(axis=0) <= 16).astype("u1")
    nrrd.write(str(tmp_path / "a.nrrd"), ball, {**LPS, "space directions": np.eye(3)})
    saved = ivcuda.convert(tmp_path / "a.nrrd", "b.ply", node="surface")
    assert b"\ncomment SPACE=RAS\n" in saved.read_bytes()
    assert_allclose(meshio.read(saved).points.mean(axis=0), [-20, -30, 40], atol=1e-3)
    assert ivcuda.info(saved)["space"] == "RAS"


@pytest.mark.parametrize(("low", "high", "mean"), [(0, 255, 127.5), (-128, 127, -0.5), (0, 0, -0.5)])
def test_old_mrc_bytes_go_by_their_range(ivcuda, tmp_path, low, high, mean):
    header = struct.pack("<10i6f3i2f", 8, 8, 4, 0, 0, 0, 0, 8, 8, 4, 8, 8, 4, 90, 90, 90, 1, 2, 3, low, high)
    (tmp_path / "a.mrc").write_bytes(header.ljust(1024, b"\0") + bytes(range(256)))
    assert ivcuda.read(tmp_path / "a.mrc").mean() == mean


def write_segy(path, order=range(20), revision=(1, 0), survey_type=0, stanza=None, late=()):
    """Four inlines of five crosslines of eight samples, which count up from 1."""
    data = bytearray(3600)
    struct.pack_into(">hxxhxxh", data, 3216, 4000, 8, 3)
    struct.pack_into(">BBhhhh", data, 3500, *revision, 1, -1 if stanza else 0, 0, survey_type)
    data += stanza.ljust(3200, b"\0") if stanza else b""
    for number in order:
        header = bytearray(240)
        struct.pack_into(">h", header, 108, 8 if number in late else 0)
        struct.pack_into(">ii", header, 188, 100 + number // 5, 200 + 2 * (number % 5))
        data += header + struct.pack(">8h", *range(8 * number + 1, 8 * number + 9))
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    "options",
    [
        {"revision": (2, 1), "survey_type": 2},
        {"stanza": "((SEG: ENDTEXT))".encode("cp037")},
        {"stanza": b"((seg: endtext))"},
        {"order": [0, 1, 2, 4, 3, *range(10, 20), *range(5, 10)]},
    ],
)
def test_segy_cube(ivcuda, tmp_path, options):
    assert_array_equal(ivcuda.read(write_segy(tmp_path / "a.sgy", **options)), np.arange(1, 161).reshape(4, 5, 8))
    assert (
        ivcuda.facts["axisUnits"]
        == ivcuda.info(ivcuda.convert(tmp_path / "a.sgy", "b.nrrd"))["axisUnits"]
        == ["s", "", ""]
    )


def test_segy_with_missing_traces(ivcuda, tmp_path):
    cube = np.arange(1.0, 161).reshape(20, 8)
    cube[[0, 7, 13]] = np.nan
    path = write_segy(tmp_path / "a.sgy", sorted(set(range(20)) - {0, 7, 13}))
    assert_array_equal(ivcuda.read(path), cube.reshape(4, 5, 8))
    assert [row[3] for row in ivcuda.facts["matrix"][1:3]] == [200, 100]
    envelope = ivcuda.scene('DEF data SoCudaSeismic { input SoCudaFile { filename "a.sgy" } }')
    assert_array_equal(np.isnan(ivcuda.read(envelope)), np.isnan(cube).reshape(4, 5, 8))


def test_segy_traces_start_at_their_own_times(ivcuda, tmp_path):
    cube = ivcuda.read(write_segy(tmp_path / "a.sgy", late=[1]))
    assert_array_equal(cube[0, :2], [[*range(1, 9), 0, 0], [0, 0, *range(9, 17)]])


def mean_under_mask(ivcuda, scan, mask):
    return ivcuda.scene(
        f'DEF data SoCudaCalculator {{ a SoCudaFile {{ filename "{scan}" }}'
        f' b SoCudaFile {{ filename "{mask}" }} expression "b > 0.5 ? a : nan" }}'
    )


def test_a_mask_meets_its_scan_across_formats_and_units(ivcuda, tmp_path, noise):
    scan, mask = noise((5, 6, 7), "f4"), (noise((5, 6, 7), "f4")[::-1] > 0).astype("u1")
    write_nifti(tmp_path / "scan.nii", scan, np.diag([700, 700, 700, 1]), "micron")
    header = {"space": "LPS", "space directions": np.diag([0.7, -0.7, 0.7]), "space origin": [-4.2, 0, 0]}
    nrrd.write(str(tmp_path / "mask.nrrd"), mask[..., ::-1].copy(), header, index_order="C")
    assert_array_equal(ivcuda.read(mean_under_mask(ivcuda, "scan.nii", "mask.nrrd")), np.where(mask, scan, np.nan))


def test_files_with_no_space_go_by_index(ivcuda, tmp_path, noise):
    scan, mask = noise((6, 7), "f4"), (noise((6, 7), "f4")[::-1] > 0).astype("u1")
    tifffile.imwrite(tmp_path / "scan.tif", scan, resolution=(3, 3))
    np.save(tmp_path / "mask.npy", mask)
    for name in ["mask.png", "mask.tif", "mask.nii", "mask.nrrd"]:
        ivcuda.convert(tmp_path / "mask.npy", name)
        assert_array_equal(ivcuda.read(mean_under_mask(ivcuda, "scan.tif", name)), np.where(mask, scan, np.nan))


def test_masks_that_the_first_release_saved_with_no_matrix_go_by_index(ivcuda, tmp_path, noise):
    scan, mask = noise((5, 6, 7), "f4"), (noise((5, 6, 7), "f4")[::-1] > 0).astype("u1")
    write_nifti(tmp_path / "scan.nii", scan, np.diag([-2, 2, 2, 1]))
    write_nifti(tmp_path / "mask.nii", mask, np.eye(4), "unknown")
    (tmp_path / "mask.nrrd").write_bytes(
        b"NRRD0004\ntype: uint8\ndimension: 3\nspace: right-anterior-superior\nsizes: 7 6 5\n"
        b"space directions: (1,0,0) (0,1,0) (0,0,1)\nkinds: domain domain domain\nendian: little\nencoding: raw\n"
        b"space origin: (0,0,0)\n\n" + mask.tobytes()
    )
    write_nifti(tmp_path / "picture.nii", scan, [[1, 0, 0, 0], [0, -1, 0, 5], [0, 0, 1, 0], [0, 0, 0, 1]], "unknown")
    for names in itertools.product(["scan.nii", "picture.nii"], ["mask.nii", "mask.nrrd"]):
        assert_array_equal(ivcuda.read(mean_under_mask(ivcuda, *names)), np.where(mask, scan, np.nan))
